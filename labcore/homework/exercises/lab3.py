"""Lab 3's exercises, and the mistakes that we know how to name."""

from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.covariance import whitening
from labcore.estimators.evaluation import leave_one_out
from labcore.estimators.inputs import FloatArray, Labels
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.scaling import MinMaxScaler
from labcore.homework.exercises.exercise import Arguments, Exercise, covariance_matrix, table

DELEGATES = ("labcore", "sklearn")
K_IS_1 = "At k = 1 the formula gives the only neighbour weight 0, so no class wins. Let it weigh 1."
ZERO_RANGE = (
    "A constant feature has range 0. Its scaled column must be 0 in every row, whatever X holds."
)
NO_WEIGHTS = (
    "You only counted the neighbours. When the count is tied, the relative weights must decide."
)
VOTE_FIRST = " Make knn_predict pass first."
INVERSE = "You weighed by 1/r. The relative vote weighs 1 − r_i / (r_1 + ... + r_k)."


def _scaled(X: FloatArray, X_train: FloatArray) -> FloatArray:
    return MinMaxScaler().fit(X_train).transform(X)


def _distance(a: FloatArray, b: FloatArray, covariance: FloatArray) -> float:
    return float(np.linalg.norm((a - b) @ whitening(covariance, "")[0]))


def _predict(
    x: FloatArray, X: FloatArray, y: Labels, k: int, weights: str = "relative", scale: bool = False
) -> Any:
    model = KNNClassifier(min(k, len(X)), weights, scale=scale)
    return model.fit(X, y).predict(x[None])[0]


def _accuracy(X: FloatArray, y: Labels, k: int, **settings: Any) -> float:
    return float(np.mean(leave_one_out(KNNClassifier(k, **settings), X, y) == y))


def _by_head_count(x: FloatArray, X: FloatArray, y: Labels, k: int, last: bool) -> Any:
    model = KNNClassifier(k, "uniform", scale=False).fit(X, y)
    shares = model.predict_proba(x[None])[0]
    return model.classes_[shares == shares.max()][-last]


def _head_count_accuracy(X: FloatArray, y: Labels, k: int) -> float:
    folds = [(X[i], np.delete(X, i, axis=0), np.delete(y, i)) for i in range(len(y))]
    found = [_by_head_count(_scaled(x, T)[0], _scaled(T, T), t, k, False) for x, T, t in folds]
    return float(np.mean(found == y))


def _without_nearest(x: FloatArray, X: FloatArray, y: Labels) -> tuple[FloatArray, Labels]:
    nearest = np.linalg.norm(X - x, axis=1).argmin()
    return np.delete(X, nearest, axis=0), np.delete(y, nearest)


def _two_tables(random: Generator, n: int, d: int) -> Arguments:
    X_train, X = table(random, n, d), table(random, n - 1, d)
    X[0, 0] = X_train[:, 0].max() + 10  # an outlier shows whose range was used
    return dict(X=X, X_train=X_train)


def _constant_column(random: Generator, n: int, d: int) -> Arguments:
    arguments = _two_tables(random, n, d)
    arguments["X_train"][:, -1] = arguments["X"][-1, -1]
    return arguments


def _two_points(random: Generator, _n: int, d: int) -> Arguments:
    a, b = table(random, 2, d)
    return dict(a=a, b=b, covariance=covariance_matrix(random, d))


def _labels(random: Generator, n: int) -> Labels:
    names = np.array(["Negative", "Positive"] if n < 9 else [7, 2, 5] if n < 20 else list("ABC"))
    return random.permutation(np.resize(names, n))


def _query(random: Generator, n: int, d: int, k: int | None = None) -> Arguments:
    """A case in which no rule for ties is needed: distances differ, and one class leads."""
    while True:
        X, y = table(random, n + 2, d), _labels(random, n + 2)
        x, size = table(random, 2, d)[0] + 0.03, k or int(random.integers(2, min(n, 8) + 1))
        second, best = np.sort(KNNClassifier(size, scale=False).fit(X, y).predict_proba([x])[0])[
            -2:
        ]
        if best - second > 1e-3 and np.diff(np.sort(np.linalg.norm(X - x, axis=1))).min() > 1e-6:
            return dict(x=x, X=X, y=y, k=size)


def _one_neighbour(random: Generator, n: int, d: int) -> Arguments:
    """The winner is first in sorted order for some n and last for others, so no default passes."""
    while True:
        arguments = _query(random, n, d, k=1)
        if _predict(**arguments) == np.unique(arguments["y"])[-(n % 2)]:
            return arguments


def _exact_matches(random: Generator, n: int, d: int) -> Arguments:
    arguments = _query(random, n, d, k=3)
    X, y = arguments["X"], arguments["y"]
    fewer, more = np.unique(y)[[0, -1] if n % 2 else [-1, 0]]
    X[-3:], y[-3:] = arguments["x"], [fewer, more, more]
    return arguments


def _one_match(random: Generator, n: int, d: int) -> Arguments:
    """Two against two, where the class with the exact match wins on weight alone."""
    x, names = table(random, 2, d)[0], ["Negative", "Positive"][:: 1 if n % 2 else -1]
    X = x + np.outer([3, 0, 4, 5, 9], np.ones(d))
    return dict(x=x, X=X, y=np.array(names)[[0, 1, 0, 1, 0]], k=4)


def _folds(random: Generator, n: int, d: int, k: int | None = None) -> Arguments:
    """Features in unlike units, with an outlier, and no tie in any fold."""
    n, d = min(n + 4, 14), max(d, 2)
    while True:
        X = (random.normal(5, 1, (n, d)) * np.resize([1, 100, 10], d)).round(2)
        X[0, 0] += 30
        y, size = _labels(random, n), k or int(random.choice([2, 4, 5]))
        if _is_clear(X, y, size):
            return dict(X=X, y=y, k=size)


def _is_clear(X: FloatArray, y: Labels, k: int) -> bool:
    for row, point in enumerate(X):
        others = np.delete(X, row, axis=0), np.delete(y, row)
        gaps = np.diff(KNNClassifier(k + 1).fit(*others).neighbours([point]).distances)
        shares = np.sort(KNNClassifier(k).fit(*others).predict_proba([point])[0])
        if min(gaps.min(), shares[-1] - shares[-2]) < 1e-6:
            return False
    return True


def _folds_with_constant(random: Generator, n: int, d: int) -> Arguments:
    arguments = _folds(random, n, d)
    return arguments | {"X": np.insert(arguments["X"], 1, 4.0, axis=1)}


EXERCISES = [
    Exercise(
        "minmax_scale",
        draw=_two_tables,
        answer=_scaled,
        mistakes={
            "You used the range of X itself. The min and max come from X_train.": (
                lambda X, X_train: _scaled(X, X)
            ),
            "You took the range of X and X_train together: that is scaling before splitting.": (
                lambda X, X_train: _scaled(X, np.vstack([X, X_train]))
            ),
            "You scaled X_train. Return X, scaled by the ranges of X_train.": (
                lambda X, X_train: _scaled(X_train, X_train)
            ),
            "You used one min and max for the whole table. Each column has its own: axis=0.": (
                lambda X, X_train: (X - X_train.min()) / np.ptp(X_train)
            ),
            "You divided by the max. Divide by the range, max − min.": (
                lambda X, X_train: (X - X_train.min(axis=0)) / X_train.max(axis=0)
            ),
            "You did not subtract the min.": lambda X, X_train: X / np.ptp(X_train, axis=0),
            "You clipped to [0, 1]. A value outside the training range should stay outside.": (
                lambda X, X_train: _scaled(X, X_train).clip(0, 1)
            ),
            "That is the z-score. Use the min and the range, not the mean and the spread.": (
                lambda X, X_train: (X - X_train.mean(axis=0)) / X_train.std(axis=0)
            ),
        },
        traps={ZERO_RANGE: _constant_column},
        delegates=DELEGATES,
    ),
    Exercise(
        "mahalanobis",
        draw=_two_points,
        answer=_distance,
        mistakes={
            "That is the squared distance. Take its square root.": lambda **a: _distance(**a) ** 2,
            "You multiplied by the covariance. Use its inverse.": (
                lambda a, b, covariance: _distance(a, b, np.linalg.inv(covariance))
            ),
            "That is the Euclidean distance: you ignored the covariance.": (
                lambda a, b, covariance: _distance(a, b, np.eye(len(a)))
            ),
            "You used only the diagonal of the covariance.": (
                lambda a, b, covariance: _distance(a, b, np.diag(np.diag(covariance)))
            ),
            "1 / covariance inverts each entry. The matrix inverse is np.linalg.inv.": (
                lambda a, b, covariance: np.sqrt((a - b) @ (1 / covariance) @ (a - b))
            ),
            "You added a ridge of 5·I, which swamps the data. Use the covariance as it is.": (
                lambda a, b, covariance: _distance(a, b, covariance + 5 * np.eye(len(a)))
            ),
        },
        delegates=(*DELEGATES, "scipy.spatial", "scipy.stats"),
    ),
    Exercise(
        "knn_predict",
        draw=_query,
        answer=_predict,
        mistakes={
            NO_WEIGHTS: lambda **a: _by_head_count(**a, last=False),
            f"{NO_WEIGHTS} You gave it to the last label.": (
                lambda **a: _by_head_count(**a, last=True)
            ),
            "You only counted the neighbours, and gave a tie to the nearest. Sum the weights.": (
                lambda **a: _predict(**a, weights="uniform")
            ),
            INVERSE: lambda **a: _predict(**a, weights="inverse"),
            "You scaled the features. This function takes them as they are.": (
                lambda **a: _predict(**a, scale=True)
            ),
            "Only the nearest neighbour voted. All k should.": lambda x, X, y, k: _predict(
                x, X, y, 1
            ),
            "You took k − 1 neighbours, as if x were one of the samples.": (
                lambda x, X, y, k: _predict(x, X, y, max(k - 1, 1))
            ),
            "That is a place among the sorted labels. Return the label itself.": (
                lambda x, X, y, k: np.searchsorted(np.unique(y), _predict(x, X, y, k))
            ),
            "You took k + 1 neighbours.": lambda x, X, y, k: _predict(x, X, y, k + 1),
            "You skipped the nearest neighbour, as if it were x itself. Here x is not in X.": (
                lambda x, X, y, k: _predict(x, *_without_nearest(x, X, y), k)
            ),
            "You weighed by squared distances. Take their square roots first.": (
                lambda x, X, y, k: _predict(np.zeros(1), ((X - x) ** 2).sum(axis=1), y, k)
            ),
        },
        traps={
            K_IS_1: _one_neighbour,
            "On an exact match all k distances can be 0, and the formula is 0 / 0. "
            "Then let the neighbours weigh the same.": _exact_matches,
            "The weights are equal only when all k distances are 0, not when one is.": _one_match,
        },
        delegates=DELEGATES,
    ),
    Exercise(
        "leave_one_out_accuracy",
        draw=_folds,
        answer=_accuracy,
        mistakes={
            "You scaled before splitting, so the held-out row helped to set the ranges. "
            "Take them from the other rows, inside the loop.": (
                lambda X, y, k: _accuracy(_scaled(X, X), y, k, scale=False)
            ),
            "You did not scale the features.": lambda **a: _accuracy(**a, scale=False),
            "The held-out row stayed in the training rows, and voted for itself.": (
                lambda X, y, k: np.mean(KNNClassifier(k).fit(X, y).predict(X) == y)
            ),
            "That is the number of right rows. Divide it by n.": (
                lambda X, y, k: _accuracy(X, y, k) * len(y)
            ),
            "You divided by n − 1. There are n predictions.": (
                lambda X, y, k: _accuracy(X, y, k) * len(y) / (len(y) - 1)
            ),
            "That is a percentage. Return a fraction.": lambda **a: 100 * _accuracy(**a),
            "That is the error rate. Return the share that is right.": (
                lambda **a: 1 - _accuracy(**a)
            ),
            "You dropped the held-out row from X but not from y, so the labels slid.": (
                lambda X, y, k: np.mean(
                    [
                        _predict(x, np.delete(X, row, axis=0), y[:-1], k, scale=True) == y[row]
                        for row, x in enumerate(X)
                    ]
                )
            ),
            NO_WEIGHTS + VOTE_FIRST: _head_count_accuracy,
            INVERSE + VOTE_FIRST: lambda **a: _accuracy(**a, weights="inverse"),
        },
        traps={
            K_IS_1 + VOTE_FIRST: lambda random, n, d: _folds(random, n, d, k=1),
            ZERO_RANGE: _folds_with_constant,
        },
        delegates=DELEGATES,
    ),
]
