"""Lab 3's exercises, and the mistakes that we know how to name."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.evaluation import leave_one_out
from labcore.estimators.inputs import FloatArray, Labels
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.scaling import MinMaxScaler
from labcore.estimators.whitening import whitening
from labcore.homework.exercises.exercise import (
    LABELS,
    NAMES,
    Arguments,
    Draw,
    Exercise,
    covariance_matrix,
    edge_cases,
    table,
)
from labcore.language import N_

DELEGATES = ("labcore.estimators", "sklearn")
K_IS_1 = N_(
    "At k = 1 the formula gives the only neighbour weight 0, so nobody wins. Let it weigh 1."
)
ZERO_RANGE = N_(
    "A constant feature has range 0. Its scaled column must be 0 in every row, whatever X holds."
)
NO_WEIGHTS = N_(
    "You only counted the neighbours. When the count is tied, the relative weights must decide."
)
INVERSE = N_("You weighed by 1/r. The relative weight is 1 − r_i / Σr.")


def _scaled(X: FloatArray, X_train: FloatArray) -> FloatArray:
    return MinMaxScaler().fit(X_train).transform(X).reshape(X.shape)


def _distance(a: FloatArray, b: FloatArray, covariance: FloatArray) -> float:
    return float(np.linalg.norm((a - b) @ whitening(covariance)[0]))


def _predict(
    x: FloatArray, X: FloatArray, y: Labels, k: int, weights: str = "relative", scale: bool = False
) -> Any:
    model = KNNClassifier(min(k, len(X)), weights, scale=scale)
    return model.fit(X, y).predict(x.reshape(1, -1))[0]


def _accuracy(X: FloatArray, y: Labels, k: int, **settings: Any) -> float:
    return float(np.mean(leave_one_out(KNNClassifier(k, **settings), X, y) == y))


def _by_head_count(x: FloatArray, X: FloatArray, y: Labels, k: int, last: bool) -> Any:
    model = KNNClassifier(k, "uniform", scale=False).fit(X, y)
    shares = model.predict_proba(x[None])[0]
    return model.classes_[shares == shares.max()][-last]


def _scaled_folds(X: FloatArray, y: Labels) -> Iterator[tuple[FloatArray, FloatArray, Labels]]:
    for row in range(len(y)):
        others = np.arange(len(y)) != row
        scaled = _scaled(X, X[others])
        yield scaled[row], scaled[others], y[others]


def _head_count_accuracy(X: FloatArray, y: Labels, k: int) -> float:
    found = [_by_head_count(x, T, t, k, False) for x, T, t in _scaled_folds(X, y)]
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
    place = (0, d, d // 2)[n % 3]
    X, X_train = (np.insert(arguments[key], place, n - 4.0, axis=1) for key in arguments)
    X[0, place] += 2
    return dict(X=X, X_train=X_train)


def _constant_columns(random: Generator, n: int, d: int) -> Arguments:
    arguments = _two_tables(random, n, d + 1)
    arguments["X_train"][:, 1 - n % 2 :] = arguments["X_train"][0, 1 - n % 2 :]
    return arguments


def _few_rows(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=table(random, 4, d + 2)[: n % 4 + 1], X_train=table(random, 2, d + 2))


def _two_points(random: Generator, _n: int, d: int) -> Arguments:
    a, b = table(random, 2, d)
    return dict(a=a, b=b, covariance=covariance_matrix(random, d))


def _labels(random: Generator, n: int) -> Labels:
    return random.permutation(np.resize(["Negative", "Positive"], n))


def _other_labels(draw: Draw) -> Draw:
    """Two or three classes under other names. The last name wins, so no default passes."""

    def relabelled(random: Generator, n: int, d: int) -> Arguments:
        names = np.array(NAMES[n % 4])
        while True:
            a = draw(random, n + 3, d)
            a["y"] = random.permutation(np.resize(names, len(a["y"])))
            if _is_clear(**a) and ("x" not in a or _predict(**a) == names[-1]):
                return a

    return relabelled


def _on_a_line(near: list[float], far: list[float], k: int) -> Draw:
    """Two classes at these distances from x, under either name."""

    def draw(random: Generator, n: int, d: int) -> Arguments:
        x, names = random.integers(-8, 9, d) / 4, ["Negative", "Positive"][:: 1 if n % 2 else -1]
        order = random.permutation(len(near + far))
        X = x + np.outer(near + far, np.eye(d)[n % d])
        return dict(x=x, X=X[order], y=np.repeat(names, [len(near), len(far)])[order], k=k)

    return draw


def _query(random: Generator, n: int, d: int, k: int | None = None) -> Arguments:
    """A case in which no rule for ties is needed: distances differ, and one class leads."""
    while True:
        X, y = table(random, n + 2, d), _labels(random, n + 2)
        x, size = table(random, 2, d)[0] + 0.03, k or int(random.integers(2, min(n, 8) + 1))
        if _is_clear(X, y, size, x):
            return dict(x=x, X=X, y=y, k=size)


def _one_neighbour(random: Generator, n: int, d: int) -> Arguments:
    """The winner is first in sorted order for some n and last for others, so no default passes."""
    while True:
        arguments = _query(random, n, d, k=1)
        if _predict(**arguments) == np.unique(arguments["y"])[-(n % 2)]:
            return arguments


def _even_vote(random: Generator, n: int, d: int) -> Arguments:
    """Two against two, where the class with the nearest and the farthest neighbour loses."""
    return _on_a_line([1, 6, 9], [2, 3], k=4)(random, n, d)


def _folds(random: Generator, n: int, d: int, k: int | None = None) -> Arguments:
    """Features in unlike units, with an outlier, and no tie in any fold."""
    n, d = min(n + 4, 14), max(d, 2)
    while True:
        X = (random.normal(5, 1, (n, d)) * np.resize([1, 100, 10], d)).round(2)
        X[0, 0] += 30
        y, size = _labels(random, n), k or int(random.choice([2, 4, 5]))
        if _is_clear(X, y, size):
            return dict(X=X, y=y, k=size)


def _is_clear(X: FloatArray, y: Labels, k: int, x: FloatArray | None = None) -> bool:
    """Whether the vote at x, or else in every fold, can do without a rule for ties."""
    if x is None:
        return all(_is_clear(T, t, k, row) for row, T, t in _scaled_folds(X, y))
    gaps = np.diff(np.sort(np.linalg.norm(X - x, axis=1))[: k + 2])
    shares = np.sort(KNNClassifier(k, scale=False).fit(X, y).predict_proba([x])[0])
    return bool(gaps.min() > 1e-4 and shares[-1] - shares[-2] > 1e-4)


def _folds_with_constant(random: Generator, n: int, d: int) -> Arguments:
    """A feature that is constant, or, for odd n, is so once its one odd row is held out."""
    while True:
        a = _folds(random, n, d)
        column = np.where(np.arange(len(a["y"])) == 1, 4.0 + 50 * (n % 2), 4.0)
        a["X"] = np.insert(a["X"], n % 3, column, axis=1)
        if _is_clear(**a):
            return a


def _folds_with_twins(random: Generator, n: int, d: int) -> Arguments:
    a = _folds(random, n, d, k=1)
    return dict(X=np.vstack([a["X"], a["X"][:4]]), y=np.r_[a["y"], a["y"][:4]], k=1)


def _all_vote(random: Generator, n: int, d: int) -> Arguments:
    """The farthest row of some fold decides its vote."""
    while True:
        a = _folds(random, n, d, k=n + 3)
        if _accuracy(**a) != _accuracy(a["X"], a["y"], n + 2):
            return a


def _lone_label(random: Generator, n: int, d: int) -> Arguments:
    a = _folds(random, n, d, k=1)
    a["y"][n] = "Unknown"
    return a


def _clipped_accuracy(X: FloatArray, y: Labels, k: int) -> float:
    found = [_predict(x.clip(0, 1), T, t, k) for x, T, t in _scaled_folds(X, y)]
    return float(np.mean(found == y))


def _weighed_by(weight: Callable[[FloatArray], FloatArray]) -> Callable[..., Any]:
    def predict(x: FloatArray, X: FloatArray, y: Labels, k: int) -> Any:
        distances = np.linalg.norm(X - x, axis=1)
        near = distances.argsort()[:k]
        return max(np.unique(y), key=lambda c: weight(distances[near])[y[near] == c].sum())

    return predict


EXERCISES = [
    Exercise(
        "minmax_scale",
        draw=_two_tables,
        answer=_scaled,
        mistakes={
            N_("You used the range of X itself. The min and max come from X_train."): (
                lambda X, X_train: _scaled(X, X)
            ),
            N_("You took the range of X and X_train together: that is scaling before splitting."): (
                lambda X, X_train: _scaled(X, np.vstack([X, X_train]))
            ),
            N_("You scaled X_train. Return X, scaled by the ranges of X_train."): (
                lambda X, X_train: _scaled(X_train, X_train)
            ),
            N_("You used one min and max for the whole table. Each column has its own: axis=0."): (
                lambda X, X_train: (X - X_train.min()) / np.ptp(X_train)
            ),
            N_("You divided by the max. Divide by the range, max − min."): (
                lambda X, X_train: (X - X_train.min(axis=0)) / X_train.max(axis=0)
            ),
            N_("You did not subtract the min."): lambda X, X_train: X / np.ptp(X_train, axis=0),
            N_("You clipped to [0, 1]. A value outside the training range should stay outside."): (
                lambda X, X_train: _scaled(X, X_train).clip(0, 1)
            ),
            N_("That is the z-score. Use the min and the range, not the mean and the spread."): (
                lambda X, X_train: (X - X_train.mean(axis=0)) / X_train.std(axis=0)
            ),
        },
        traps={
            ZERO_RANGE: _constant_column,
            N_("Several features can be constant, or all of them."): _constant_columns,
            N_("X may have one row, and either table fewer rows than features."): _few_rows,
            **edge_cases(_two_tables, ["X", "X_train"]),
        },
        delegates=DELEGATES,
    ),
    Exercise(
        "mahalanobis",
        draw=_two_points,
        answer=_distance,
        mistakes={
            N_("That is the squared distance. Take its square root."): lambda **a: (
                _distance(**a) ** 2
            ),
            N_("You multiplied by the covariance. Use its inverse."): (
                lambda a, b, covariance: _distance(a, b, np.linalg.inv(covariance))
            ),
            N_("That is the Euclidean distance: you ignored the covariance."): (
                lambda a, b, covariance: _distance(a, b, np.eye(len(a)))
            ),
            N_("You used only the diagonal of the covariance."): (
                lambda a, b, covariance: _distance(a, b, np.diag(np.diag(covariance)))
            ),
            N_("1 / covariance inverts each entry. The matrix inverse is np.linalg.inv."): (
                lambda a, b, covariance: np.sqrt((a - b) @ (1 / covariance) @ (a - b))
            ),
            N_("You added a ridge of 5·I, which swamps the data. Use the covariance as it is."): (
                lambda a, b, covariance: _distance(a, b, covariance + 5 * np.eye(len(a)))
            ),
        },
        traps={
            N_("A point is at distance 0 from itself."): (
                lambda *size: (a := _two_points(*size)) | {"b": a["a"]}
            ),
            **edge_cases(_two_points, ["a", "b"], covariance=2),
        },
        delegates=(*DELEGATES, "scipy.spatial", "scipy.stats"),
    ),
    Exercise(
        "knn_predict",
        draw=_query,
        answer=_predict,
        mistakes={
            NO_WEIGHTS: lambda **a: _by_head_count(**a, last=False),
            N_("You gave a tied count to the last label. The relative weights must decide."): (
                lambda **a: _by_head_count(**a, last=True)
            ),
            N_(
                "You only counted the neighbours, and gave a tie to the nearest. Sum the weights."
            ): (lambda **a: _predict(**a, weights="uniform")),
            INVERSE: lambda **a: _predict(**a, weights="inverse"),
            N_("You weighed by 1 / (1 + r). The relative weight is 1 − r_i / Σr."): _weighed_by(
                lambda r: 1 / (1 + r)
            ),
            N_("You divided by the largest distance. The relative weight is 1 − r_i / Σr."): (
                _weighed_by(lambda r: 1 - r / r.max())
            ),
            N_(
                "You gave farther neighbours more weight. The relative weight is 1 − r_i / Σr."
            ): _weighed_by(lambda r: r),
            N_("You summed absolute differences. Use Euclidean distance."): (
                lambda x, X, y, k: _predict(np.zeros(1), np.abs(X - x).sum(axis=1), y, k)
            ),
            N_("You scaled the features. This function takes them as they are."): (
                lambda **a: _predict(**a, scale=True)
            ),
            N_("Only the nearest neighbour voted. All k should."): lambda x, X, y, k: _predict(
                x, X, y, 1
            ),
            N_("You took k − 1 neighbours, as if x were one of the samples."): (
                lambda x, X, y, k: _predict(x, X, y, max(k - 1, 1))
            ),
            N_("That is a place among the sorted labels. Return the label itself."): (
                lambda x, X, y, k: np.searchsorted(np.unique(y), _predict(x, X, y, k))
            ),
            N_("You took k + 1 neighbours."): lambda x, X, y, k: _predict(x, X, y, k + 1),
            N_("You skipped the nearest neighbour, as if it were x itself. Here x is not in X."): (
                lambda x, X, y, k: _predict(x, *_without_nearest(x, X, y), k)
            ),
            N_("You weighed by squared distances. Take their square roots first."): (
                lambda x, X, y, k: _predict(np.zeros(1), ((X - x) ** 2).sum(axis=1), y, k)
            ),
        },
        traps={
            K_IS_1: _one_neighbour,
            N_("An exact match weighs 1. It does not win by itself."): (
                _on_a_line([0, 9], [1, 2, 3], k=4)
            ),
            N_(
                "On an exact match all k distances can be 0, and the formula is 0 / 0. "
                "Then let the neighbours weigh the same."
            ): _on_a_line([0, 0], [0, 1, 2], k=3),
            N_("The weights are equal only when all k distances are 0, not when one is."): (
                _on_a_line([0, 4], [2, 3, 9], k=4)
            ),
            N_("A near neighbour weighs at most 1, so it cannot outvote two far ones."): (
                _on_a_line([1, 30], [9, 10], k=3)
            ),
            N_("Samples that are equally far, or the same, each have a vote."): (
                _on_a_line([1, 1.5, 7, 8], [2, -2, 2], k=5)
            ),
            N_("k can be as large as n. Then every row votes."): (
                _on_a_line([*range(1, 13)], [*range(13, 26)], k=25)
            ),
            LABELS: _other_labels(_query),
            **edge_cases(_even_vote, ["x", "X"]),
        },
        delegates=DELEGATES,
    ),
    Exercise(
        "leave_one_out_accuracy",
        draw=_folds,
        answer=_accuracy,
        mistakes={
            N_(
                "You scaled before splitting, so the held-out row helped to set the ranges. "
                "Take them from the other rows, inside the loop."
            ): (lambda X, y, k: _accuracy(_scaled(X, X), y, k, scale=False)),
            N_("You did not scale the features."): lambda **a: _accuracy(**a, scale=False),
            N_("The held-out row stayed in the training rows, and voted for itself."): (
                lambda X, y, k: np.mean(KNNClassifier(k).fit(X, y).predict(X) == y)
            ),
            N_("That is the number of right rows. Divide it by n."): (
                lambda X, y, k: _accuracy(X, y, k) * len(y)
            ),
            N_("You divided by n − 1. There are n predictions."): (
                lambda X, y, k: _accuracy(X, y, k) * len(y) / (len(y) - 1)
            ),
            N_("That is a percentage. Return a fraction."): lambda **a: 100 * _accuracy(**a),
            N_("That is the error rate. Return the share that is right."): (
                lambda **a: 1 - _accuracy(**a)
            ),
            N_("You dropped the held-out row from X but not from y, so the labels slid."): (
                lambda X, y, k: np.mean(
                    [
                        _predict(x, np.delete(X, row, axis=0), y[:-1], k, scale=True) == y[row]
                        for row, x in enumerate(X)
                    ]
                )
            ),
            N_("You clipped the held-out row to [0, 1]. It may lie outside."): _clipped_accuracy,
            NO_WEIGHTS: _head_count_accuracy,
            INVERSE: lambda **a: _accuracy(**a, weights="inverse"),
        },
        traps={
            K_IS_1: lambda random, n, d: _folds(random, n, d, k=1),
            ZERO_RANGE: _folds_with_constant,
            N_(
                "Hold out the one row only. An exact copy of it stays, and votes."
            ): _folds_with_twins,
            N_("k can be as large as n − 1. Then all the other rows vote."): _all_vote,
            N_("A row counts even if no other row has its label."): _lone_label,
            LABELS: _other_labels(_folds),
        },
        delegates=DELEGATES,
    ),
]
