"""Lab 3, kNN diagnosis: its exercises, the mistakes that we can name, and its sample."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.evaluation import leave_one_out, leave_one_out_by_k
from labcore.estimators.inputs import FloatArray, Labels
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.scaling import MinMaxScaler
from labcore.estimators.whitening import whitening
from labcore.homework.course import Lab, Load
from labcore.homework.exercise import (
    NAMES,
    Arguments,
    Draw,
    Exercise,
    covariance_matrix,
    edge_cases,
    table,
)
from labcore.labs.hints import LABELS, NOT_HELD_OUT, SWAPPED, TWINS
from labcore.language import N_

ANY_POSITIVE = N_(
    "The positive label is an argument. It may be any text or number, of any number of classes."
)
UNSCALED = N_("You did not scale the features.")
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
    return float(np.linalg.norm((a - b) @ whitening(covariance)))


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
    leaders = model.classes_[shares == shares.max()]
    return leaders[-1] if last else leaders[0]


def _scaled_folds(X: FloatArray, y: Labels) -> Iterator[tuple[FloatArray, FloatArray, Labels]]:
    """Each row in turn, with the other rows and their labels, all scaled by those others."""
    for row in range(len(y)):
        others = np.arange(len(y)) != row
        scaled = _scaled(X, X[others])
        yield scaled[row], scaled[others], y[others]


def _head_count_accuracy(X: FloatArray, y: Labels, k: int) -> float:
    found = [_by_head_count(*fold, k, last=False) for fold in _scaled_folds(X, y)]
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
    first = 0 if n % 2 else 1  # all of the columns, or all but one
    arguments["X_train"][:, first:] = arguments["X_train"][0, first:]
    return arguments


def _few_rows(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=table(random, 4, d + 2)[: n % 4 + 1], X_train=table(random, 2, d + 2))


def _two_points(random: Generator, _n: int, d: int) -> Arguments:
    a, b = table(random, 2, d)
    return dict(a=a, b=b, covariance=covariance_matrix(random, d))


def _one_point_twice(random: Generator, n: int, d: int) -> Arguments:
    arguments = _two_points(random, n, d)
    arguments["b"] = arguments["a"]
    return arguments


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
        x = random.integers(-8, 9, d) / 4
        direction = np.eye(d)[n % d]
        X = x + np.outer(near + far, direction)
        names = ["Negative", "Positive"] if n % 2 else ["Positive", "Negative"]
        y = np.repeat(names, [len(near), len(far)])
        order = random.permutation(len(y))
        return dict(x=x, X=X[order], y=y[order], k=k)

    return draw


def _query(random: Generator, n: int, d: int, k: int | None = None) -> Arguments:
    """A case in which no rule for ties is needed: distances differ, and one class leads."""
    while True:
        X, y = table(random, n + 2, d), _labels(random, n + 2)
        x = table(random, 2, d)[0] + 0.03
        size = k or int(random.integers(2, min(n, 8) + 1))
        if _is_clear(X, y, size, x):
            return dict(x=x, X=X, y=y, k=size)


def _one_neighbour(random: Generator, n: int, d: int) -> Arguments:
    """The winner is first in sorted order for some n and last for others, so no default passes."""
    winner = "Positive" if n % 2 else "Negative"
    while True:
        arguments = _query(random, n, d, k=1)
        if _predict(**arguments) == winner:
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
        y = _labels(random, n)
        size = k or int(random.choice([2, 4, 5]))
        if _is_clear(X, y, size):
            return dict(X=X, y=y, k=size)


def _is_clear(X: FloatArray, y: Labels, k: int, x: FloatArray | None = None) -> bool:
    """Whether the vote at x, or else in every fold, can do without a rule for ties."""
    if x is None:
        return all(_is_clear(rest, labels, k, row) for row, rest, labels in _scaled_folds(X, y))
    gaps = np.diff(np.sort(np.linalg.norm(X - x, axis=1))[: k + 2])
    shares = np.sort(KNNClassifier(k, scale=False).fit(X, y).predict_proba([x])[0])
    return bool(gaps.min() > 1e-4 and shares[-1] - shares[-2] > 1e-4)


def _folds_with_constant(random: Generator, n: int, d: int) -> Arguments:
    """A feature that is constant, or, for odd n, is so once its one odd row is held out."""
    while True:
        a = _folds(random, n, d)
        column = np.full(len(a["y"]), 4.0)
        if n % 2:
            column[1] += 50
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
    found = [_predict(x.clip(0, 1), rest, labels, k) for x, rest, labels in _scaled_folds(X, y)]
    return float(np.mean(found == y))


def _accuracy_with_slid_labels(X: FloatArray, y: Labels, k: int) -> float:
    found = []
    for row, x in enumerate(X):
        found.append(_predict(x, np.delete(X, row, axis=0), y[:-1], k, scale=True))
    return float(np.mean(found == y))


def _weighed_by(weight: Callable[[FloatArray], FloatArray]) -> Callable[..., Any]:
    def predict(x: FloatArray, X: FloatArray, y: Labels, k: int) -> Any:
        distances = np.linalg.norm(X - x, axis=1)
        near = distances.argsort()[:k]
        weights = weight(distances[near])
        return max(np.unique(y), key=lambda label: weights[y[near] == label].sum())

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
            N_("A point is at distance 0 from itself."): _one_point_twice,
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
                _on_a_line([0, 9], [1, 2, 30], k=4)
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
            UNSCALED: lambda **a: _accuracy(**a, scale=False),
            NOT_HELD_OUT: (lambda X, y, k: np.mean(KNNClassifier(k).fit(X, y).predict(X) == y)),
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
                _accuracy_with_slid_labels
            ),
            N_("You clipped the held-out row to [0, 1]. It may lie outside."): _clipped_accuracy,
            NO_WEIGHTS: _head_count_accuracy,
            INVERSE: lambda **a: _accuracy(**a, weights="inverse"),
        },
        traps={
            K_IS_1: lambda random, n, d: _folds(random, n, d, k=1),
            ZERO_RANGE: _folds_with_constant,
            TWINS: _folds_with_twins,
            N_("k can be as large as n − 1. Then all the other rows vote."): _all_vote,
            N_("A row counts even if no other row has its label."): _lone_label,
            LABELS: _other_labels(_folds),
        },
        delegates=DELEGATES,
    ),
]


# The experiment


def _rates(y_true: Labels, y_predicted: Labels, positive: Any) -> Any:
    ill, called = y_true == positive, y_predicted == positive
    sensitivity = np.sum(ill & called) / np.sum(ill)
    specificity = np.sum(~ill & ~called) / np.sum(~ill)
    return np.array([sensitivity, specificity])


def _precision_and_specificity(y_true: Labels, y_predicted: Labels, positive: Any) -> Any:
    precision, _ = _rates(y_predicted, y_true, positive)
    _, specificity = _rates(y_true, y_predicted, positive)
    return np.array([precision, specificity])


def _outcomes(
    random: Generator, n: int, d: int, names: Any = ("Negative", "Positive")
) -> Arguments:
    y_true = random.permutation(np.r_[names, random.choice(names, n + d)])
    y_predicted = random.permutation(np.r_[names, random.choice(names, n + d)])
    return dict(y_true=y_true, y_predicted=y_predicted, positive=names[-1])


def _three_classes(random: Generator, n: int, d: int) -> Arguments:
    """One row mixes up the two other classes."""
    a = _outcomes(random, n, d, ("B", "C", "Positive"))
    return a | dict(
        y_true=np.append(a["y_true"], "B"), y_predicted=np.append(a["y_predicted"], "C")
    )


def _one_answer(random: Generator, n: int, d: int) -> Arguments:
    a = _outcomes(random, n, d)
    return a | {"y_predicted": np.full(len(a["y_true"]), ("Negative", "Positive")[n % 2])}


def _class_sizes(y_true: Labels, positive: Any, **_: Any) -> Any:
    return np.array([(y_true == positive).sum(), (y_true != positive).sum()])


SENSITIVITY_SPECIFICITY = Exercise(
    "sensitivity_specificity",
    draw=_outcomes,
    answer=_rates,
    mistakes={
        SWAPPED: lambda **a: _rates(**a)[::-1],
        N_("You divided by the rows that are called positive. Divide by those that truly are."): (
            lambda y_true, y_predicted, positive: _rates(y_predicted, y_true, positive)
        ),
        N_("Your first number is the precision. Divide by the rows that are truly positive."): (
            _precision_and_specificity
        ),
        N_("You divided by all the rows. Each rate has only its own rows below the line."): (
            lambda **a: _rates(**a) * _class_sizes(**a) / len(a["y_true"])
        ),
        N_("Those are counts. Return shares."): lambda **a: _rates(**a) * _class_sizes(**a),
        N_("Those are percentages. Return fractions."): lambda **a: 100 * _rates(**a),
        N_("Your second number is the rate of false alarms. Specificity is 1 minus that."): (
            lambda **a: np.abs([0, 1] - _rates(**a))
        ),
    },
    traps={
        N_("For specificity, any answer but the positive label is right."): _three_classes,
        ANY_POSITIVE: lambda random, n, d: _outcomes(random, n, d, NAMES[n % 4][::-1]),
        N_("There may be hundreds of rows. Count in plain integers: a uint8 ends at 255."): (
            lambda random, n, d: _outcomes(random, 1500, d)
        ),
        N_("A classifier may give every row the same label. One rate is then 0."): _one_answer,
    },
    delegates=("sklearn",),
)


def _by_k(X: FloatArray, y: Labels, ks: Any, positive: Any, scale: bool = True) -> Any:
    """A row of k, sensitivity and specificity for each k."""
    found = leave_one_out_by_k(KNNClassifier(scale=scale), X, y, ks.tolist())
    return np.column_stack([ks, [_rates(y, each, positive) for each in found]])


def _best(rows: FloatArray, weights: Any = (1, 1)) -> Any:
    """The first row with the largest weighted sum of its two rates."""
    sums = rows[:, 1:] @ weights
    return rows[sums.round(9).argmax()]


def _best_k_with_the_last_rates(**arguments: Any) -> Any:
    rows = _by_k(**arguments)
    k = _best(rows)[0]
    return np.array([k, *rows[-1, 1:]])


def _patients(
    random: Generator, n: int, d: int, names: Any = ("Negative", "Positive")
) -> Arguments:
    """Few positive rows, unlike units and an outlier. Only equal rates have equal sums."""
    four_of_each = np.repeat(np.arange(len(names)), 4)
    more_of_the_first = np.zeros(3 + n % 4, int)
    while True:
        codes = random.permutation(np.concatenate([four_of_each, more_of_the_first]))
        y = np.array(names)[codes]
        X = random.normal(5 + codes[:, None], 1, (len(y), max(d, 2)))
        X[0, 0] += 9
        X = (X * np.resize([1, 100, 10], X.shape[1])).round(3)
        a = dict(X=X, y=y, ks=np.array([[1, 3, 5], [1, 2, 4, 7], [3, 5, 6]][n % 3]))
        rates = np.unique(_by_k(**a, positive=names[-1])[:, 1:], axis=0)
        if (np.diff(np.sort(rates.sum(axis=1))) > 1e-6).all():
            return a | {"positive": names[-1]}


def _best_without_holding_out(X: FloatArray, y: Labels, ks: Any, positive: Any) -> Any:
    found = {k: KNNClassifier(k).fit(X, y).predict(X) for k in ks.tolist()}
    return _best(np.array([[k, *_rates(y, each, positive)] for k, each in found.items()]))


def _best_k_at(place: int) -> Draw:
    def draw(random: Generator, n: int, d: int) -> Arguments:
        while True:
            a = _patients(random, n, d)
            best_k = _best(_by_k(**a))[0]
            if best_k == a["ks"][place]:
                return a

    return draw


BEST_K = Exercise(
    "best_k",
    draw=_patients,
    answer=lambda **a: _best(_by_k(**a)),
    mistakes={
        NOT_HELD_OUT: _best_without_holding_out,
        N_("You chose by accuracy. Choose by sensitivity + specificity."): (
            lambda **a: _best(_by_k(**a), _class_sizes(a["y"], a["positive"]))
        ),
        N_("You chose by sensitivity alone. Add the specificity."): (
            lambda **a: _best(_by_k(**a), (1, 0))
        ),
        N_("Of equally good k you took the largest. Take the smallest."): (
            lambda **a: _best(_by_k(**a)[::-1])
        ),
        UNSCALED: lambda **a: _best(_by_k(**a, scale=False)),
        N_("You scaled before splitting. Take the ranges from the other rows, inside the loop."): (
            lambda X, **a: _best(_by_k(MinMaxScaler().fit(X).transform(X), **a, scale=False))
        ),
        N_("Your k is right, but the rates are those of the last k that you tried."): (
            _best_k_with_the_last_rates
        ),
        N_("That is k alone. Return its sensitivity and its specificity too."): (
            lambda **a: _best(_by_k(**a))[0]
        ),
        N_("Return k first, then the sensitivity, then the specificity."): (
            lambda **a: _best(_by_k(**a))[[0, 2, 1]]
        ),
    },
    traps={
        N_("The last k can be the best."): _best_k_at(-1),
        ANY_POSITIVE: lambda random, n, d: _patients(random, n, d, NAMES[n % 4][::-1]),
    },
    delegates=DELEGATES,
)


def _own_sample(random: Generator, load: Load) -> tuple[FloatArray, Labels]:
    """120 of the tumours, with the lesson's eight attributes."""
    tumours, labels = load("wdbc")
    lesson_table, _ = load("diagnosis_result")
    features = [f"mean_{name}" for name in lesson_table]
    rows = random.permutation(len(tumours))[:120]
    return tumours[features].to_numpy()[rows], labels.to_numpy(str)[rows]


LAB = Lab(
    number=3,
    notebooks={"en": "03_knn_diagnosis.ipynb", "zh": "zh/03_k近邻诊断.ipynb"},
    in_the_lesson=EXERCISES,
    in_the_experiment=[SENSITIVITY_SPECIFICITY, BEST_K],
    sample=_own_sample,
)
