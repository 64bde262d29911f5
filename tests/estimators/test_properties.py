"""What must hold for any data."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from labcore import (
    BayesClassifier,
    Gaussian,
    Histogram,
    KNNClassifier,
    KNNDensity,
    MinMaxScaler,
    Parzen,
    leave_one_out,
    likelihood_bandwidth,
    silverman_bandwidth,
)

randoms = st.integers(0, 10**6).map(np.random.default_rng)
DENSITIES = [
    Gaussian(),
    Gaussian("diagonal"),
    Histogram(4),
    Parzen(0.8),
    Parzen(1.5, "hypercube"),
    KNNDensity(3),
    KNNDensity(3, "chebyshev"),
    KNNDensity(3, "mahalanobis"),
]
CLASSIFIERS = [
    *map(BayesClassifier, DENSITIES),
    *(KNNClassifier(4, vote) for vote in ("relative", "inverse", "uniform")),
    KNNClassifier(3, metric="mahalanobis"),
    KNNClassifier(2, scale=False),
]


def table(random):
    """Multiples of 1/1024, so that adding 2³⁰ loses no digit."""
    X, points = (np.round(random.normal(size=(n, 2)) * 1024) / 1024 for n in (24, 15))
    return X, np.arange(24) % 3, points


@given(randoms, st.integers(1, 2), st.floats(0.3, 2))
def test_parzen_integrates_to_one(random, d, h):
    X = random.uniform(-1, 1, (7, d))
    axis = np.linspace(-1 - 6 * h, 1 + 6 * h, 120)
    grid = np.stack(np.meshgrid(*[axis] * d), axis=-1).reshape(-1, d)
    assert Parzen(h).fit(X).density(grid).sum() * (axis[1] - axis[0]) ** d == pytest.approx(1)
    # Boxes are flat between their edges, so this sum is exact.
    edges = np.sort(np.concatenate([X - h / 2, X + h / 2]), axis=0)
    middles = np.stack(np.meshgrid(*(edges[1:] + edges[:-1]).T / 2), axis=-1).reshape(-1, d)
    volumes = np.prod(np.meshgrid(*np.diff(edges, axis=0).T), axis=0).ravel()
    assert Parzen(h, "hypercube").fit(X).density(middles) @ volumes == pytest.approx(1)


@given(randoms, st.integers(1, 3), st.integers(1, 6))
def test_histogram_integrates_to_one(random, d, bins):
    X = random.normal(size=(20, d))
    widths = np.ptp(X, axis=0) / bins
    middles = X.min(axis=0) + widths * (np.indices([bins] * d).reshape(d, -1).T + 0.5)
    assert Histogram(bins).fit(X).density(middles).sum() * widths.prod() == pytest.approx(1)


@pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
@given(random=randoms)
def test_row_order_and_class_names_do_not_matter(model, random):
    X, y, points = table(random)
    order, names = random.permutation(len(X)), random.permutation(["a", "b", "c"])
    expected = names[model.fit(X, y).predict(points)]
    assert_array_equal(model.fit(X[order], names[y][order]).predict(points), expected)


@given(randoms, st.sampled_from(["relative", "inverse", "uniform"]), st.integers(1, 8))
def test_row_order_does_not_matter_among_ties(random, vote, k):
    X, y, order = random.integers(0, 4, (30, 2)), random.integers(0, 3, 30), random.permutation(30)
    first, second = KNNClassifier(k, vote).fit(X, y), KNNClassifier(k, vote).fit(X[order], y[order])
    assert_array_equal(first.predict(X + 0.5), second.predict(X + 0.5))
    assert_allclose(first.predict_proba(X), second.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
@given(random=randoms)
def test_a_large_shift_changes_nothing(model, random):
    X, y, points = table(random)
    expected = model.fit(X, y).predict_proba(points)
    assert_allclose(model.fit(X + 2**30, y).predict_proba(points + 2**30), expected, atol=1e-4)


@given(randoms, st.integers(-60, 60), st.integers(-60, 60))
def test_units_change_only_what_they_should(random, first, second):
    X, y, points = table(random)
    units, unit = 10.0 ** np.array([first, second]), 10.0**first
    for model in (Gaussian(), KNNDensity(3, "mahalanobis")):
        expected = model.fit(X).log_density(points) - np.log(units).sum()
        assert_allclose(model.fit(X * units).log_density(points * units), expected, atol=1e-8)
    for window in ("gaussian", "hypercube"):
        expected = Parzen(1, window).fit(X).density(points) / unit**2
        assert_allclose(Parzen(unit, window).fit(X * unit).density(points * unit), expected)
    expected = KNNClassifier().fit(X, y).predict(points)
    assert_array_equal(KNNClassifier().fit(X * units, y).predict(points * units), expected)
    for rule in (silverman_bandwidth, likelihood_bandwidth):
        assert rule(X[:, 0] * unit) / unit == pytest.approx(rule(X[:, 0] + 2**30), rel=1e-4)


@pytest.mark.parametrize("model", [*DENSITIES, *CLASSIFIERS, MinMaxScaler()])
def test_models_and_callers_share_no_arrays(model):
    X, y, points = originals = table(np.random.default_rng(0))
    before = copy.deepcopy(originals)
    if hasattr(model, "predict"):
        ask = model.fit(X, y).predict_proba
        leave_one_out(model, X[::-1], y[::-1])
    else:
        ask = getattr(model.fit(X), "density", None) or model.transform
    expected = ask(points)
    for now, then in zip(originals, before, strict=True):
        assert_array_equal(now, then)
    X[:], y[:] = 0, 0
    assert_array_equal(ask(points), expected)
