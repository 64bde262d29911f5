"""Small inputs that are easy to get wrong, and bad ones that need a clear error."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from labcore import (
    BayesClassifier,
    Gaussian,
    Histogram,
    KNNClassifier,
    KNNDensity,
    MinMaxScaler,
    Parzen,
    leave_one_out,
    leave_one_out_by_k,
    likelihood_bandwidth,
    load,
    silverman_bandwidth,
)

X, y = load("density_samples")


def test_narrow_windows():
    angles = np.linspace(0, 2 * np.pi, 81)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    assert Parzen(0.05).fit(circle).log_density([0, 0]) == approx([-195.8464], abs=1e-4)
    assert Parzen(0.01).fit([0]).density(0) == approx([39.8942], abs=1e-4)


def test_bayes_where_every_density_underflows():
    bayes = BayesClassifier(Parzen(0.01)).fit(X, y)
    assert bayes.predict([50, 50, 50]) == y.iloc[np.linalg.norm(X - 50, axis=1).argmin()]
    assert bayes.predict_proba([50, 50, 50]).sum() == approx(1)


def test_neighbours_far_from_the_origin():
    assert KNNClassifier(1, scale=False).fit([1e9, 1e9 + 3], ["a", "b"]).predict(1e9 + 2) == "b"


@pytest.mark.parametrize("labels", [["b", "a"], ["a", "b"]])
def test_a_tied_vote_goes_to_the_nearest_and_then_to_the_first(labels):
    model = KNNClassifier(2, "uniform").fit([0, 3], labels)
    assert model.predict([1, 1.5]).tolist() == [labels[0], "a"]


def test_rows_tied_for_the_last_place_share_it():
    model = KNNClassifier(2, "uniform", scale=False).fit([0.2, 0.1, 0.3, 0.3], list("abcc"))
    assert_allclose(model.predict_proba(0.2), [[1 / 2, 1 / 6, 1 / 3]])
    assert_allclose(model.neighbours(0.2).weights, [1, 1 / 3, 1 / 3, 1 / 3])


def test_votes_at_k_1_and_on_exact_matches():
    assert KNNClassifier(1).fit([0, 1], ["a", "b"]).predict(0.9) == "b"
    assert_allclose(
        KNNClassifier(3).fit([0, 0, 0, 1], list("abba")).predict_proba(0), [[1 / 3, 2 / 3]]
    )
    assert_allclose(
        KNNClassifier(3, "inverse").fit([0, 1, 1], list("baa")).predict_proba(0), [[0, 1]]
    )


def test_a_face_of_the_cube_counts_despite_rounding():
    assert Parzen(1, "hypercube").fit([0.6]).density([1.1, 1.1001]).tolist() == [1, 0]


def test_rounding_in_the_data_is_not_information():
    assert Parzen(0.2, "hypercube").fit([10000.1]).density(10000.2) == approx([5])
    assert MinMaxScaler().fit([0.1 + 0.2, 0.3]).transform(0.31) == 0


def test_a_changed_setting_needs_a_new_fit():
    model = KNNClassifier().fit(X, y)
    model.scale = False
    with pytest.raises(ValueError, match="call fit"):
        model.predict(X)
    assert_array_equal(model.fit(X, y).predict(X), KNNClassifier(scale=False).fit(X, y).predict(X))


def test_units_do_not_make_a_covariance_singular():
    corners = [[a, b] for a in (1000, -1000) for b in (0.001, -0.001)]
    assert Gaussian().fit(corners).density([0, 0]) == approx([0.159155], abs=1e-6)
    raw, _ = load("diagnosis_result")
    assert np.isfinite(Gaussian().fit(raw).log_density(raw)).all()


@pytest.mark.parametrize(
    "samples", [X.assign(again=X.x1), X[:3], X.assign(constant=0.1), X[:3] + 1e9]
)
def test_a_singular_gaussian_can_be_read_but_not_evaluated(samples):
    model = Gaussian().fit(samples)
    assert_allclose(model.mean_, samples.mean())
    with pytest.raises(ValueError, match=r"singular.*ridge"):
        model.density(samples)
    with pytest.raises(ValueError, match=r"class a: .*singular.*ridge"):
        BayesClassifier(Gaussian()).fit(samples, ["a"] * len(samples)).predict(samples)
    with pytest.raises(ValueError, match="singular"):
        KNNDensity(1, "mahalanobis").fit(samples)
    assert np.isfinite(Gaussian(ridge=0.01).fit(samples).log_density(samples)).all()


def test_a_constant_column_moves_nothing():
    assert (MinMaxScaler().fit(X.assign(c=4)).transform(X.assign(c=-9))[:, -1] == 0).all()
    found = KNNClassifier().fit(X.assign(c=4), y).predict_proba((X + 0.3).assign(c=1e6))
    assert_allclose(found, KNNClassifier().fit(X, y).predict_proba(X + 0.3))


def test_bandwidths_on_repeated_values():
    assert silverman_bandwidth([3, 3, 3, 3, 8]) == approx(1.458591, abs=1e-6)
    line = X.x1[y == 3]
    assert likelihood_bandwidth(np.tile(line, 2)) == approx(likelihood_bandwidth(line))
    assert likelihood_bandwidth(line) == approx(0.098, abs=5e-4)


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "mahalanobis"])
def test_knn_density_is_infinite_at_a_sample(metric):
    assert KNNDensity(1, metric).fit(X).density(X.iloc[7]) == np.inf
    assert_array_equal(
        BayesClassifier(KNNDensity(1, metric)).fit(X, y).predict_proba(X).argmax(1) + 1, y
    )


@pytest.mark.parametrize(
    ("density", "point", "priors", "expected"),
    [
        (KNNDensity(1), 0, (0.1, 0.3, 0.6), (0.25, 0.75, 0)),  # two infinite densities
        (KNNDensity(1), 5, (0.5, 0.5, 0), (0.5, 0.5, 0)),  # infinite, but with no prior
        (Parzen(1, "hypercube"), 99, (0.1, 0.3, 0.6), (0.1, 0.3, 0.6)),  # no evidence
        (Parzen(1e-9), -7, (0.1, 0.3, 0.6), (0.25, 0.75, 0)),  # logs that dwarf the priors
    ],
)
def test_posteriors_at_the_extremes(density, point, priors, expected):
    bayes = BayesClassifier(density, dict(enumerate(priors))).fit([0, 0, 5], [0, 1, 2])
    assert_allclose(bayes.predict_proba(point), [expected])


@pytest.mark.parametrize("model", [KNNDensity(), Parzen()])
def test_400_dimensions(model):
    samples = np.random.default_rng(0).normal(size=(20, 400))
    assert np.isfinite(model.fit(samples).log_density(samples + 9)).all()


def test_named_points_are_matched_by_name():
    model = Parzen().fit(X)
    expected = model.density([1, 2, 3])
    named = {"x3": 3, "x1": 1, "x2": 2}
    for point in (
        named,
        pd.Series(named),
        pd.DataFrame([named]),
        {"X1": 1, "x2": 2, "x3": 3, "id": 9},
    ):
        assert model.density(point) == expected
    assert Parzen().fit(X[["x1"]]).density(X.x1).shape == (30,)
    assert model.density(np.empty((0, 3))).shape == (0,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian().fit([[1, np.nan]]), r"X\[0, 1\] = nan"),
        (lambda: Parzen().fit(X).density([1, np.inf, 1]), r"points\[1\] = inf"),
        (lambda: Parzen().fit([1e200, 0]), r"1e\+200"),
        (lambda: Parzen().fit([1e-200, 0]), "spans only 1e-200"),
        (lambda: Parzen().fit([]), "X is empty"),
        (lambda: Parzen().fit([[1, 2], [3]]), "X must hold only numbers"),
        (lambda: Parzen().fit([1 + 2j]), "complex"),
        (lambda: Parzen(h=0), "h=0"),
        (lambda: Parzen(h=np.nan), "h=nan"),
        (lambda: Parzen(window="box"), "window.*'box'"),
        (lambda: Gaussian(ridge=-1), "ridge=-1"),
        (lambda: KNNDensity(k=0), "k=0"),
        (lambda: KNNClassifier(k=2.5), "k=2.5"),
        (lambda: KNNClassifier(k=31).fit(X, y), "k=31.* 30 samples"),
        (lambda: leave_one_out_by_k(KNNClassifier(), X, y, [30]), "k=30.* 29 samples"),
        (lambda: BayesClassifier(KNNDensity(11)).fit(X, y), "class 1: k=11"),
        (lambda: Parzen().fit(X).density([1, 2]), "2 features.* 3"),
        (lambda: Parzen().fit(X).density({"x1": 1, "x2": 2, "z": 3}), "x3"),
        (lambda: BayesClassifier(Parzen(), {1: 0.5, 2: 0.5}).fit(X, y), r"priors.*\[1, 2, 3\]"),
        (lambda: BayesClassifier(Parzen(), {1: 1, 2: 1, 3: 1}).fit(X, y), "sum to 1"),
        (lambda: BayesClassifier(Parzen), "density must be"),
        (lambda: KNNClassifier().predict([1]), "not fitted"),
        (lambda: KNNClassifier().fit(X, y[:5]), "one label for each of 30"),
        (lambda: KNNClassifier(1).fit([1, 2], [1, np.nan]), "missing label"),
        (lambda: KNNClassifier(1).fit([1, 2], ["a", np.nan]), "missing label"),
        (lambda: leave_one_out(KNNClassifier(1), [1], [1]), "at least 2 rows"),
        (lambda: KNNClassifier().fit(X.sort_values("x1"), y), "different orders"),
        (lambda: Gaussian().fit(X[["x1"]]).density(X.x2), "'x2'.*'x1'"),
        (lambda: leave_one_out(Gaussian(), X, y), "must be a Classifier"),
        (lambda: setattr(KNNClassifier(), "metric", "manhattan"), "manhattan"),
        (lambda: Histogram([0, 1, 2]), "not edges"),
        (lambda: Histogram(10).fit(load("wdbc")[0]), "too large"),
        (lambda: Histogram().fit([2, 2]), "no width"),
        (lambda: silverman_bandwidth([0.1] * 7), "no spread"),
        (lambda: likelihood_bandwidth([0.1] * 7), "no spread"),
        (lambda: silverman_bandwidth(X), "one feature"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
