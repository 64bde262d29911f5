"""Agreement with SciPy and scikit-learn on random data, and of fast paths with naive ones."""

import threading
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from scipy.spatial.distance import cdist
from sklearn import datasets, naive_bayes, neighbors, pipeline, preprocessing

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
from labcore.estimators import tuning


@pytest.fixture(params=[1, 2, 5])
def data(request):
    d, random = request.param, np.random.default_rng(request.param)
    mix = random.normal(size=(d, d)) + 2 * np.eye(d)
    X, points = random.normal(size=(403, d)) @ mix, random.normal(size=(190, d)) @ mix
    return X, random.integers(0, 3, len(X)), points


def test_gaussian(data):
    X, _, points = data
    covariance = np.cov(X.T, bias=True) + 0.3 * np.eye(X.shape[1])
    expected = stats.multivariate_normal(X.mean(axis=0), covariance).logpdf(points)
    assert_allclose(Gaussian(ridge=0.3).fit(X).log_density(points), expected)


def test_histogram(data):
    X = data[0]
    heights, edges = np.histogramdd(X, bins=4, density=True)
    cells = [np.digitize(X[:, j], edge[1:-1]) for j, edge in enumerate(edges)]
    assert_allclose(Histogram(4).fit(X).density(X), heights[tuple(cells)])
    assert Histogram(4).fit(X).density(X.max(axis=0) + 1e-9) == 0


def test_histogram_counts_samples_outside_its_range_in_n():
    assert_allclose(Histogram(1, (0, 2)).fit([0, 1, 2, 9]).density([1, 9]), [3 / (4 * 2), 0])


@pytest.mark.parametrize("h", [1e-4, 0.03, 0.7, 50])
def test_parzen(data, h, monkeypatch):
    monkeypatch.setattr(tuning, "CACHE_BLOCK", 900)
    X, _, points = data
    n, d = X.shape
    bumps = stats.norm.logpdf(points[:, None], X, h).sum(axis=2)
    expected = special.logsumexp(bumps, axis=1) - np.log(n)
    assert_allclose(Parzen(h).fit(X).log_density(points), expected, rtol=1e-10, atol=1e-9)
    counts = (cdist(points, X, "chebyshev") <= h / 2).sum(axis=1)
    assert_allclose(Parzen(h, "hypercube").fit(X).density(points), counts / (n * h**d))


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "mahalanobis"])
def test_knn_density(data, metric):
    X, _, points = data
    (n, d), S = X.shape, np.atleast_2d(np.cov(X.T, bias=True))
    extra = {"VI": np.linalg.inv(S)} if metric == "mahalanobis" else {}
    r = np.sort(cdist(points, X, metric, **extra))[:, 3]
    unit = 2**d if metric == "chebyshev" else np.pi ** (d / 2) / special.gamma(d / 2 + 1)
    volume = unit * r**d * (np.sqrt(np.linalg.det(S)) if extra else 1)
    assert_allclose(KNNDensity(4, metric).fit(X).density(points), 4 / (n * volume))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("uniform", "uniform"),
        ("inverse", "distance"),
        ("relative", lambda d: 1 - d / d.sum(axis=1, keepdims=True)),
    ],
)
def test_knn_classifier(data, ours, theirs):
    X, y, points = data
    oracle = pipeline.make_pipeline(
        preprocessing.MinMaxScaler(),
        neighbors.KNeighborsClassifier(6, weights=theirs, algorithm="kd_tree"),
    )
    found = KNNClassifier(6, ours).fit(X, y).predict_proba(points)
    assert_allclose(found, oracle.fit(X, y).predict_proba(points))


def test_bayes_and_scaler(data):
    X, y, points = data
    oracle = naive_bayes.GaussianNB(priors=[0.2, 0.5, 0.3], var_smoothing=0).fit(X, y)
    ours = BayesClassifier(Gaussian("diagonal"), {2: 0.3, 0: 0.2, 1: 0.5}).fit(X, y)
    assert_allclose(ours.predict_proba(points), oracle.predict_proba(points))
    scaled = preprocessing.MinMaxScaler().fit(X).transform(points)
    assert_allclose(MinMaxScaler().fit(X).transform(points), scaled)


def test_bandwidths(data):
    X = data[0][:40]

    def score(h):
        bumps = stats.norm.logpdf(X[:, None], X, h).sum(axis=2)
        np.fill_diagonal(bumps, -np.inf)
        return special.logsumexp(bumps, axis=1).sum()

    assert score(likelihood_bandwidth(X)) >= max(map(score, np.geomspace(0.01, 20, 200))) - 1e-6
    spread = min(stats.tstd(X[:, 0]), stats.iqr(X[:, 0]) / 1.34)
    assert silverman_bandwidth(X[:, 0]) == pytest.approx(0.9 * spread * 40**-0.2)


AWKWARD = {
    "ties": lambda random, n: random.integers(0, 4, (n, 3)).astype(float),
    "far clusters": lambda random, n: (
        random.normal(size=(n, 3)) + 1e9 * random.integers(0, 2, (n, 1))
    ),
    "tiny": lambda random, n: 1e-120 * random.normal(size=(n, 3)),
    "heavy tails": lambda random, n: random.standard_cauchy((n, 3)) ** 5,
    "all equal": lambda random, n: np.ones((n, 3)),
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("norm", ["euclidean", "chebyshev"])
def test_the_shortlist_misses_no_neighbour_and_no_tie(kind, norm, monkeypatch):
    monkeypatch.setattr(tuning, "SEARCH_BLOCK", 30_000)
    random = np.random.default_rng(0)
    X, points = AWKWARD[kind](random, 1003), AWKWARD[kind](random, 100)

    def offered(x, rows):
        times = np.zeros((len(x), len(X)), int)
        np.add.at(times, (np.arange(len(x))[:, None], rows), 1)
        return times

    times = tuning.with_candidates(offered, points, X, 5, norm)
    distances = cdist(points, X, norm)
    assert times[distances <= np.sort(distances)[:, 4:5]].all()
    assert times.max() == 1


def test_only_a_large_job_starts_threads(monkeypatch):
    X = np.random.default_rng(0).normal(size=(569, 30))
    model = Parzen(0.5, "hypercube").fit(X)
    threads = set()
    formula = model._formula
    model._formula = lambda *block: threads.add(threading.get_ident()) or formula(*block)
    alone = model.log_density(X + 0.01 * X[::-1] ** 4)
    assert threads == {threading.get_ident()}
    monkeypatch.setattr(tuning, "WORTH_THREADS", 1000)
    assert_array_equal(model.log_density(X + 0.01 * X[::-1] ** 4), alone)
    assert len(threads) > 1


@pytest.mark.parametrize("kind", ["ties", "far clusters", "heavy tails"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"scale": False}, {"weights": "inverse"}, {"weights": "uniform", "metric": "chebyshev"}],
)
def test_leave_one_out_by_k_equals_refitting(kind, settings, monkeypatch):
    monkeypatch.setattr(tuning, "CACHE_BLOCK", 2000)
    random = np.random.default_rng(1)
    X, y = AWKWARD[kind](random, 200), np.append(random.integers(0, 3, 199), 7)
    expected = [leave_one_out(KNNClassifier(k, **settings), X, y) for k in (1, 4)]
    assert_array_equal(leave_one_out_by_k(KNNClassifier(**settings), X, y, [1, 4]), expected)


def test_leave_one_out_by_k_refits_the_covariance():
    X, y = load("diagnosis_result")
    model = KNNClassifier(4, metric="mahalanobis")
    assert_array_equal(leave_one_out_by_k(model, X, y, [4])[0], leave_one_out(model, X, y))


@pytest.mark.parametrize(
    "model", [Parzen(), Parzen(1, "hypercube"), KNNDensity(3, "chebyshev"), KNNDensity()]
)
def test_the_matrix_of_all_pairs_is_never_held(model):
    X = np.random.default_rng(0).normal(size=(5000, 2))
    tracemalloc.start()
    model.fit(X).density(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 * 8 / 5


def test_the_shipped_measurements_are_the_original_ones():
    original, (X, y) = datasets.load_breast_cancer(), load("wdbc")
    assert_array_equal(X, original.data)
    assert_array_equal(y == "Positive", original.target == 0)
    small, labels = load("diagnosis_result")
    assert_array_equal(small, X[[f"mean_{name}" for name in small]][:100])
    assert_array_equal(labels, y[:100])
