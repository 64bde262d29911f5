"""Lab 1's exercises, and the mistakes that we know how to name."""

import numpy as np
from numpy.random import Generator

from labcore.estimators.gaussian import Gaussian
from labcore.estimators.inputs import FloatArray
from labcore.homework.exercises.exercise import (
    TEN,
    Arguments,
    Exercise,
    covariance_matrix,
    edge_cases,
    table,
    table_shapes,
)
from labcore.language import N_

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


def _with_inverse(
    inverse: FloatArray, x: FloatArray, mean: FloatArray, covariance: FloatArray
) -> float:
    return _log_p(mean, mean, covariance) - float((x - mean) @ inverse @ (x - mean)) / 2


def _point_and_gaussian(random: Generator, _n: int, d: int) -> Arguments:
    x, mean = table(random, 2, d)
    return dict(x=x, mean=mean, covariance=covariance_matrix(random, d))


def _far_point(random: Generator, n: int, d: int) -> Arguments:
    a = _point_and_gaussian(random, n, d)
    return a | {"x": (a["mean"] + (9 + n) * np.linalg.cholesky(a["covariance"])[:, 0]).round(1)}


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
            N_("You left out the division by n."): lambda X: _full(X) * len(X),
            TEN: lambda X: _full(X) * len(X) / 10,
            N_("For a flat array r, r @ r.T is one number. The matrix of products is np.outer."): (
                lambda X: np.full_like(_full(X), np.trace(_full(X)))
            ),
            N_("You did not subtract the mean first."): lambda X: X.T @ X / len(X),
            N_("You subtracted one mean of all entries. Each column has its own: axis=0."): (
                lambda X: _full(X) + np.outer(*[X.mean(axis=0) - X.mean()] * 2)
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
            N_("You left out the division by n."): lambda X: _separable(X) * len(X),
            N_("That is the full covariance. The off-diagonal terms should be 0."): _full,
            N_(
                "Those are the right variances. Put them on the diagonal of a matrix: see np.diag."
            ): (lambda X: np.diag(_separable(X))),
            N_("Those are standard deviations. The diagonal holds their squares."): (
                lambda X: np.sqrt(_separable(X))
            ),
            N_("You did not subtract the mean first."): lambda X: np.diag((X**2).mean(axis=0)),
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
                lambda **a: _log_p(**a) - _log_p(**a | {"x": a["mean"]})
            ),
            N_("You left out the 1/2 on the squared distance."): (
                lambda **a: 2 * _log_p(**a) - _log_p(**a | {"x": a["mean"]})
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
            N_(
                "Far from the mean the density is tiny. Add nothing to it: work in logs."
            ): _far_point,
            N_("At the mean itself, only the constant and the determinant are left."): (
                lambda *size: (a := _point_and_gaussian(*size)) | {"x": a["mean"]}
            ),
            **edge_cases(_point_and_gaussian, ["x", "mean"], covariance=2),
        },
    ),
]
