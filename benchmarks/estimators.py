"""The estimators beside SciPy and scikit-learn, and how their cost grows."""

import tracemalloc
from functools import partial

import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import gaussian_kde
from sklearn.model_selection import GridSearchCV, LeaveOneOut
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from benchmarks.timing import duration, heading, medians, ratio_row, row
from labcore import KNNClassifier, KNNDensity, Parzen, leave_one_out_by_k, load

random = np.random.default_rng(0)


def compare(work, ours, peers, repeats=5, fastest_only=False):
    for peer in peers.values():
        assert_allclose(ours(), peer(), rtol=1e-6)
    own, *times = medians(ours, *peers.values(), repeats=repeats)
    for name, seconds in zip(peers, times, strict=True):
        if not fastest_only or seconds == min(times):
            ratio_row(work, name, own, seconds)


def against_libraries():
    heading("Work", "Beside", "labcore", "Peer", "Ratio")
    parzen()
    on_the_labs_table()
    for n, d, metric in (10**4, 8, "euclidean"), (10**4, 2, "euclidean"), (10**4, 8, "chebyshev"):
        large_knn(n, d, metric)
    print()
    heading("Leave-one-out by k, 10,000 rows", "Continuous", "0/1 features", "Ratio")
    for d in (2, 8, 12, 30):
        tied_rows(d)


def tied_rows(d):
    X, y = random.normal(size=(10_000, d)), random.integers(0, 2, 10_000)
    jobs = (partial(leave_one_out_by_k, KNNClassifier(), t, y, range(1, 26)) for t in (X, X > 0))
    plain, tied = medians(*jobs, repeats=3)
    row(f"{d} features", duration(plain), duration(tied), f"{tied / plain:.2f}×")


def parzen(h=0.3):
    X, points = random.normal(size=(2, 10_000, 3))
    X = X @ np.linalg.inv(np.linalg.cholesky(np.cov(X.T))).T  # so that SciPy's window is round
    peers = {
        "SciPy `gaussian_kde`": lambda: gaussian_kde(X.T, h)(points.T),
        "scikit-learn `KernelDensity`": (
            lambda: np.exp(KernelDensity(bandwidth=h).fit(X).score_samples(points))
        ),
    }
    compare("Parzen, 10,000 × 10,000 × 3", lambda: Parzen(h).fit(X).density(points), peers, 3)


def large_knn(n, d, metric):
    X, points = random.normal(size=(2, n, d))
    y = (X.sum(axis=1) > 0).astype(int)

    def run(model):
        return model.fit(X, y).predict(points)

    peers = {
        f"scikit-learn's fastest (`{way}`)": partial(
            run, KNeighborsClassifier(5, algorithm=way, metric=metric, n_jobs=-1)
        )
        for way in ("brute", "kd_tree", "ball_tree")
    }
    ours = partial(run, KNNClassifier(5, "uniform", metric, scale=False))
    compare(f"kNN, {n:,} × {n:,} × {d}, {metric}", ours, peers, fastest_only=True)


def on_the_labs_table():
    features, labels = load("diagnosis_result")
    X, y, held = features.to_numpy(), (labels == "Positive").to_numpy(int), features.index % 3 == 0

    train, truth, test = X[~held], y[~held], X[held]

    def run(model):
        return model.fit(train, truth).predict(test)

    def relative(distances):
        k = distances.shape[1]
        return 1 - distances / distances.sum(axis=1, keepdims=True) * (k > 1)

    peer = {
        "scikit-learn's pipeline": lambda: run(
            make_pipeline(MinMaxScaler(), KNeighborsClassifier())
        )
    }
    compare("kNN with scaling, 67 × 33 × 8", lambda: run(KNNClassifier()), peer, repeats=500)

    ks = range(1, 26)
    search = GridSearchCV(
        make_pipeline(MinMaxScaler(), KNeighborsClassifier(weights=relative)),
        {"kneighborsclassifier__n_neighbors": ks},
        cv=LeaveOneOut(),
        refit=False,
    )
    compare(
        "Leave-one-out, k = 1 to 25",
        lambda: (leave_one_out_by_k(KNNClassifier(), X, y, ks) == y).mean(axis=1),
        {"`GridSearchCV`": lambda: search.fit(X, y).cv_results_["mean_test_score"]},
        repeats=3,
    )


def growth():
    heading("10,000 points × 3", "10,000 samples", "100,000 samples", "Ratio", "Peak memory")
    X, points = random.normal(size=(100_000, 3)), random.normal(size=(10_000, 3))
    y = (X[:, 0] > 0).astype(int)
    jobs = {
        "Parzen": lambda n: Parzen(0.3).fit(X[:n]).density(points),
        "kNN density": lambda n: KNNDensity(5).fit(X[:n]).density(points),
        "kNN classifier": lambda n: KNNClassifier(5).fit(X[:n], y[:n]).predict(points),
    }
    for name, job in jobs.items():
        small, large = medians(partial(job, 10_000), partial(job, 100_000), repeats=9)
        tracemalloc.start()
        job(100_000)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(name, duration(small), duration(large), f"{large / small:.1f}×", f"{peak / 1e6:.0f} MB")
