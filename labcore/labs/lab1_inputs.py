"""The inputs on which lab 1's exercises are tried, and the sample for its experiment."""

import numpy as np
from numpy.random import Generator

from labcore.estimators.inputs import FloatArray
from labcore.homework.course import Load
from labcore.homework.exercise import Arguments, covariance_matrix, edge_cases, table, table_shapes
from labcore.language import N_

TINY = N_("Far from the mean the density is tiny. Add nothing to it: work in logs.")


def point_and_gaussian(random: Generator, _n: int, d: int) -> Arguments:
    x, mean = table(random, 2, d)
    return dict(x=x, mean=mean, covariance=covariance_matrix(random, d))


def _far_point(random: Generator, n: int, d: int) -> Arguments:
    a = point_and_gaussian(random, n, d)
    one_step = np.linalg.cholesky(a["covariance"])[:, 0]  # of Mahalanobis length 1
    a["x"] = (a["mean"] + (9 + n) * one_step).round(1)
    return a


def _at_the_mean(random: Generator, n: int, d: int) -> Arguments:
    a = point_and_gaussian(random, n, d)
    a["x"] = a["mean"]
    return a


def samples(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=table(random, max(n, 2), d)[:n])


def _constant_feature(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=np.insert(table(random, n, d), n % (d + 1), 2.0, axis=1))


def _outlier(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=np.vstack([table(random, n + 10, d), np.full(d, 100.0)]))


TABLE_TRAPS = {
    N_("A sample far from the others counts like any other."): _outlier,
    **table_shapes(samples),
    **edge_cases(samples, ["X"]),
    N_("A feature can be constant. It keeps its place in the result."): _constant_feature,
}


def training_and_test_rows(random: Generator, n: int, d: int) -> Arguments:
    d = max(d, 2)  # with one feature, the two models are the same
    test_rows = max(n - 1, d + 1)  # never d, or the whole table could pass for one point
    while True:
        X = table(random, n + d + 1 + test_rows, d)
        X_train, X_test = X[: n + d + 1], X[n + d + 1 :]
        if np.linalg.cond(np.cov(X_train.T)) < 100:
            return dict(X_train=X_train, X_test=X_test)


def _one_test_row(random: Generator, n: int, d: int) -> Arguments:
    a = training_and_test_rows(random, n, d)
    a["X_test"] = a["X_test"][:1]
    return a


def _far_test_rows(random: Generator, n: int, d: int) -> Arguments:
    a = training_and_test_rows(random, n, d)
    a["X_test"] = a["X_test"] + 12
    return a


def draw_own_sample(random: Generator, _load: Load) -> tuple[FloatArray, FloatArray]:
    """A few training rows and 200 held-out ones, from one Gaussian of three features."""
    n = random.integers(12, 31)
    loadings = random.uniform(0.4, 1.4) * random.choice([-1, 1], 3)
    separate = random.normal(size=(n + 200, 3))
    common = random.normal(size=(n + 200, 1))
    mean = random.uniform(-3, 3, 3)
    spread = random.uniform(0.5, 2, 3)
    X = (mean + spread * (separate + common * loadings)).round(2)
    return X[:n], X[n:]


# The special inputs of each exercise, each with the hint for an answer that fails only on it.

MLE_MEAN_TRAPS = TABLE_TRAPS | table_shapes(samples, fewest=1)

GAUSSIAN_LOG_DENSITY_TRAPS = {
    TINY: _far_point,
    N_("At the mean itself, only the constant and the determinant are left."): _at_the_mean,
    **edge_cases(point_and_gaussian, ["x", "mean"], covariance=2),
}

COMPARE_MODELS_TRAPS = {
    N_("X_test may have only one row."): _one_test_row,
    TINY: _far_test_rows,
    **edge_cases(training_and_test_rows, ["X_train", "X_test"]),
}
