"""Lab 1, maximum likelihood: its exercises, the mistakes that we can name, and its sample."""

from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.gaussian import Gaussian
from labcore.estimators.inputs import FloatArray
from labcore.homework.course import Lab, Load
from labcore.homework.exercise import (
    Arguments,
    Exercise,
    covariance_matrix,
    edge_cases,
    table,
    table_shapes,
)
from labcore.labs.hints import SWAPPED, TEN
from labcore.language import N_

TINY = N_("Far from the mean the density is tiny. Add nothing to it: work in logs.")
NO_N = N_("You left out the division by n.")
NOT_CENTRED = N_("You did not subtract the mean first.")
LOG_2PI = np.log(2 * np.pi)
N_MINUS_1 = N_("You divided by n − 1 (as np.cov does by default). Maximum likelihood divides by n.")
RIDGE = N_("You added a ridge of 5·I, which swamps the data. The estimate here has no ridge.")


def _full(X: FloatArray) -> FloatArray:
    return np.array(Gaussian().fit(X).covariance_)


def _separable(X: FloatArray) -> FloatArray:
    return np.diag(np.diag(_full(X)))


def _log_p(x: FloatArray, mean: FloatArray, covariance: FloatArray) -> float:
    model = Gaussian().fit([mean])
    model.covariance_ = covariance
    return float(model.log_density([x])[0])


def _log_det(covariance: FloatArray) -> float:
    return float(np.linalg.slogdet(covariance)[1])


def _log_height(mean: FloatArray, covariance: FloatArray, **_: Any) -> float:
    """The log density at the mean: all of the formula but its exponent."""
    return _log_p(mean, mean, covariance)


def _with_inverse(
    inverse: FloatArray, x: FloatArray, mean: FloatArray, covariance: FloatArray
) -> float:
    squared_distance = float((x - mean) @ inverse @ (x - mean))
    return _log_height(mean, covariance) - squared_distance / 2


def _about_one_mean(X: FloatArray) -> Any:
    centred = X - X.mean()
    return centred.T @ centred / len(X)


def _point_and_gaussian(random: Generator, _n: int, d: int) -> Arguments:
    x, mean = table(random, 2, d)
    return dict(x=x, mean=mean, covariance=covariance_matrix(random, d))


def _far_point(random: Generator, n: int, d: int) -> Arguments:
    a = _point_and_gaussian(random, n, d)
    one_step = np.linalg.cholesky(a["covariance"])[:, 0]  # of Mahalanobis length 1
    a["x"] = (a["mean"] + (9 + n) * one_step).round(1)
    return a


def _at_the_mean(random: Generator, n: int, d: int) -> Arguments:
    a = _point_and_gaussian(random, n, d)
    a["x"] = a["mean"]
    return a


def _samples(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=table(random, max(n, 2), d)[:n])


def _constant_feature(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=np.insert(table(random, n, d), n % (d + 1), 2.0, axis=1))


def _outlier(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=np.vstack([table(random, n + 10, d), np.full(d, 100.0)]))


TABLE_TRAPS = {
    N_("A sample far from the others counts like any other."): _outlier,
    **table_shapes(_samples),
    **edge_cases(_samples, ["X"]),
    N_("A feature can be constant. It keeps its place in the result."): _constant_feature,
}

EXERCISES = [
    Exercise(
        "mle_mean",
        draw=_samples,
        answer=lambda X: Gaussian().fit(X).mean_,
        mistakes={
            N_("You averaged all entries together. Average each column: axis=0."): lambda X: (
                X.mean()
            ),
            N_("You averaged each row. Samples are rows, so average down the columns: axis=0."): (
                lambda X: X.mean(axis=1)
            ),
            N_("That is the sum. Divide it by n."): lambda X: X.sum(axis=0),
            N_("You divided by n − 1. A mean divides by n."): lambda X: (
                X.sum(axis=0) / (len(X) - 1)
            ),
            N_("You divided by the number of features, d. Divide by the number of samples, n."): (
                lambda X: X.sum(axis=0) / X.shape[1]
            ),
            TEN: lambda X: X.sum(axis=0) / 10,
            N_("That is the median, not the mean."): lambda X: np.median(X, axis=0),
        },
        traps=TABLE_TRAPS | table_shapes(_samples, fewest=1),
    ),
    Exercise(
        "mle_covariance",
        draw=_samples,
        answer=_full,
        mistakes={
            N_MINUS_1: lambda X: _full(X) * len(X) / (len(X) - 1),
            NO_N: lambda X: _full(X) * len(X),
            TEN: lambda X: _full(X) * len(X) / 10,
            N_("For a flat array r, r @ r.T is one number. The matrix of products is np.outer."): (
                lambda X: np.full_like(_full(X), np.trace(_full(X)))
            ),
            NOT_CENTRED: lambda X: X.T @ X / len(X),
            N_("You subtracted one mean of all entries. Each column has its own: axis=0."): (
                _about_one_mean
            ),
            N_("You treated rows as features, so the result is (n, n). It should be (d, d)."): (
                lambda X: _full(X.T)
            ),
            N_("The off-diagonal terms are missing: that is the separable model."): _separable,
            N_("That is the correlation matrix. Do not divide by the standard deviations."): (
                lambda X: _full(X / X.std(axis=0))
            ),
            RIDGE: lambda X: _full(X) + 5 * np.eye(X.shape[1]),
        },
        traps=TABLE_TRAPS,
    ),
    Exercise(
        "separable_covariance",
        draw=_samples,
        answer=_separable,
        mistakes={
            N_MINUS_1: lambda X: _separable(X) * len(X) / (len(X) - 1),
            NO_N: lambda X: _separable(X) * len(X),
            N_("That is the full covariance. The off-diagonal terms should be 0."): _full,
            N_(
                "Those are the right variances. Put them on the diagonal of a matrix: see np.diag."
            ): (lambda X: np.diag(_separable(X))),
            N_("Those are standard deviations. The diagonal holds their squares."): (
                lambda X: np.sqrt(_separable(X))
            ),
            NOT_CENTRED: lambda X: np.diag((X**2).mean(axis=0)),
            RIDGE: lambda X: _separable(X) + 5 * np.eye(X.shape[1]),
            TEN: lambda X: _separable(X) * len(X) / 10,
        },
        traps=TABLE_TRAPS,
    ),
    Exercise(
        "gaussian_log_density",
        draw=_point_and_gaussian,
        answer=_log_p,
        mistakes={
            N_("You left out the constant (2π)^(d/2), which is −(d/2) log 2π in logs."): (
                lambda **a: _log_p(**a) + len(a["x"]) / 2 * LOG_2PI
            ),
            N_("Your constant is for one dimension. (2π)^(d/2) depends on d."): (
                lambda **a: _log_p(**a) + (len(a["x"]) - 1) / 2 * LOG_2PI
            ),
            N_("Your constant is for two dimensions, as in the worked case. It depends on d."): (
                lambda **a: _log_p(**a) + (len(a["x"]) - 2) / 2 * LOG_2PI
            ),
            N_("1 / covariance inverts each entry. The matrix inverse is np.linalg.inv."): (
                lambda **a: _with_inverse(1 / a["covariance"], **a)
            ),
            N_("You divided by the variances alone. Use the inverse of the whole of Σ."): (
                lambda **a: _with_inverse(np.diag(1 / np.diag(a["covariance"])), **a)
            ),
            N_("You left out the determinant, −(1/2) log det Σ."): (
                lambda **a: _log_p(**a) + _log_det(a["covariance"]) / 2
            ),
            N_("The determinant has a square root on it, so its log is halved."): (
                lambda **a: _log_p(**a) - _log_det(a["covariance"]) / 2
            ),
            N_("That is the exponent alone. Add the logs of the constant and the determinant."): (
                lambda **a: _log_p(**a) - _log_height(**a)
            ),
            N_("That is twice the discriminant: the half and the constant are missing."): (
                lambda **a: 2 * _log_p(**a) + len(a["x"]) * LOG_2PI
            ),
            N_("You left out the 1/2 on the squared distance."): (
                lambda **a: 2 * _log_p(**a) - _log_height(**a)
            ),
            N_("You multiplied by Σ. The squared distance needs its inverse."): (
                lambda x, mean, covariance: (
                    _log_p(x, mean, np.linalg.inv(covariance)) - _log_det(covariance)
                )
            ),
            N_("You used only the diagonal of Σ."): (
                lambda x, mean, covariance: _log_p(x, mean, np.diag(np.diag(covariance)))
            ),
            RIDGE: (lambda x, mean, covariance: _log_p(x, mean, covariance + 5 * np.eye(len(x)))),
            N_("That is the density. Return its natural log."): lambda **a: np.exp(_log_p(**a)),
            N_("The sign is reversed."): lambda **a: -_log_p(**a),
            N_("You used log10. Use the natural log."): lambda **a: _log_p(**a) / np.log(10),
        },
        traps={
            TINY: _far_point,
            N_("At the mean itself, only the constant and the determinant are left."): _at_the_mean,
            **edge_cases(_point_and_gaussian, ["x", "mean"], covariance=2),
        },
    ),
]


# The experiment


def _scores(X_train: FloatArray, X_test: Any) -> Any:
    fits = (Gaussian(kind).fit(X_train) for kind in ("full", "diagonal"))
    return np.array([fit.log_density(X_test).mean() for fit in fits])


def _two_tables(random: Generator, n: int, d: int) -> Arguments:
    d = max(d, 2)  # with one feature, the two models are the same
    while True:
        X = table(random, 2 * n + d, d)
        X_train, X_test = X[: n + d + 1], X[n + d + 1 :]
        if np.linalg.cond(np.cov(X_train.T)) < 100:
            return dict(X_train=X_train, X_test=X_test)


def _one_test_row(random: Generator, n: int, d: int) -> Arguments:
    a = _two_tables(random, n, d)
    a["X_test"] = a["X_test"][:1]
    return a


def _far_test_rows(random: Generator, n: int, d: int) -> Arguments:
    a = _two_tables(random, n, d)
    a["X_test"] = a["X_test"] + 12
    return a


def _log_of_mean_density(X_train: FloatArray, X_test: FloatArray) -> Any:
    densities = np.exp([_scores(X_train, [x]) for x in X_test])
    return np.log(densities.mean(axis=0))


def _unbiased(X: FloatArray) -> Any:
    """Rows whose 1/n covariance is the 1/(n − 1) covariance of X."""
    return X.mean(axis=0) + (X - X.mean(axis=0)) * np.sqrt(len(X) / (len(X) - 1))


COMPARE_MODELS = Exercise(
    "compare_models",
    draw=_two_tables,
    answer=_scores,
    mistakes={
        SWAPPED: lambda **a: _scores(**a)[::-1],
        N_("You scored the training rows. Fit to X_train, but score X_test."): (
            lambda X_train, X_test: _scores(X_train, X_train)
        ),
        N_("You fitted to both tables. The held-out rows must have no say in the fit."): (
            lambda X_train, X_test: _scores(np.vstack([X_train, X_test]), X_test)
        ),
        N_("You took the mean of X_test. The mean is part of the fit, so it comes from X_train."): (
            lambda X_train, X_test: _scores(X_train, X_test - X_test.mean(0) + X_train.mean(0))
        ),
        N_("Those are sums. Divide them by the number of held-out rows."): (
            lambda **a: _scores(**a) * len(a["X_test"])
        ),
        N_("You divided by the number of training rows. Average over the held-out ones."): (
            lambda **a: _scores(**a) * len(a["X_test"]) / len(a["X_train"])
        ),
        N_("Your covariances divide by n − 1. Maximum likelihood divides by n."): (
            lambda X_train, X_test: _scores(_unbiased(X_train), X_test)
        ),
        N_("You took the log of the mean density. Take the mean of the log densities."): (
            _log_of_mean_density
        ),
        N_("You used the full covariance twice."): lambda **a: _scores(**a)[[0, 0]],
        N_("Only the last held-out row counted. Average over all of them."): (
            lambda X_train, X_test: _scores(X_train, X_test[-1:])
        ),
    },
    traps={
        N_("X_test may have only one row."): _one_test_row,
        TINY: _far_test_rows,
        **edge_cases(_two_tables, ["X_train", "X_test"]),
    },
)


def _own_sample(random: Generator, _load: Load) -> tuple[FloatArray, FloatArray]:
    """A few training rows and 200 held-out ones, from one Gaussian of three features."""
    n = random.integers(12, 31)
    loadings = random.uniform(0.4, 1.4) * random.choice([-1, 1], 3)
    separate = random.normal(size=(n + 200, 3))
    common = random.normal(size=(n + 200, 1))
    mean = random.uniform(-3, 3, 3)
    spread = random.uniform(0.5, 2, 3)
    X = (mean + spread * (separate + common * loadings)).round(2)
    return X[:n], X[n:]


LAB = Lab(
    number=1,
    notebooks={"en": "01_maximum_likelihood.ipynb", "zh": "zh/01_最大似然估计.ipynb"},
    in_the_lesson=EXERCISES,
    in_the_experiment=[COMPARE_MODELS],
    sample=_own_sample,
)
