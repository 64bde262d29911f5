"""The inputs on which lab 3's exercises are tried, and the sample for its experiment."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.evaluation import leave_one_out, leave_one_out_by_k
from labcore.estimators.inputs import FloatArray, Labels
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.scaling import MinMaxScaler
from labcore.homework.course import Load
from labcore.homework.exercise import NAMES, Arguments, Draw, covariance_matrix, edge_cases, table
from labcore.labs.common_hints import LABELS, TWINS
from labcore.language import N_

ANY_POSITIVE = N_(
    "The positive label is an argument. It may be any text or number, of any number of classes."
)


K_IS_1 = N_(
    "At k = 1 the formula gives the only neighbour weight 0, so nobody wins. Let it weigh 1."
)


ZERO_RANGE = N_(
    "A constant feature has range 0. Its scaled column must be 0 in every row, whatever X holds."
)


def _scaled(X: FloatArray, X_train: FloatArray) -> FloatArray:
    return MinMaxScaler().fit(X_train).transform(X).reshape(X.shape)


def _predict(x: FloatArray, X: FloatArray, y: Labels, k: int) -> Any:
    return KNNClassifier(k, scale=False).fit(X, y).predict(x.reshape(1, -1))[0]


def _accuracy(X: FloatArray, y: Labels, k: int) -> float:
    return float(np.mean(leave_one_out(KNNClassifier(k), X, y) == y))


def _scaled_folds(X: FloatArray, y: Labels) -> Iterator[tuple[FloatArray, FloatArray, Labels]]:
    """Each row in turn, with the other rows and their labels, all scaled by those others."""
    for row in range(len(y)):
        others = np.arange(len(y)) != row
        scaled = _scaled(X, X[others])
        yield scaled[row], scaled[others], y[others]


def two_tables(random: Generator, n: int, d: int) -> Arguments:
    X_train, X = table(random, n, d), table(random, n - 1, d)
    X[0, 0] = X_train[:, 0].max() + 10  # an outlier shows whose range was used
    return dict(X=X, X_train=X_train)


def _constant_column(random: Generator, n: int, d: int) -> Arguments:
    arguments = two_tables(random, n, d)
    place = (0, d, d // 2)[n % 3]
    X, X_train = (np.insert(arguments[key], place, n - 4.0, axis=1) for key in arguments)
    X[0, place] += 2
    return dict(X=X, X_train=X_train)


def _constant_columns(random: Generator, n: int, d: int) -> Arguments:
    arguments = two_tables(random, n, d + 1)
    first = 0 if n % 2 else 1  # all of the columns, or all but one
    arguments["X_train"][:, first:] = arguments["X_train"][0, first:]
    return arguments


def _few_rows(random: Generator, n: int, d: int) -> Arguments:
    return dict(X=table(random, 4, d + 2)[: n % 4 + 1], X_train=table(random, 2, d + 2))


def two_points(random: Generator, _n: int, d: int) -> Arguments:
    a, b = table(random, 2, d)
    return dict(a=a, b=b, covariance=covariance_matrix(random, d))


def _one_point_twice(random: Generator, n: int, d: int) -> Arguments:
    arguments = two_points(random, n, d)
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


def point_to_classify(random: Generator, n: int, d: int, k: int | None = None) -> Arguments:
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
        arguments = point_to_classify(random, n, d, k=1)
        if _predict(**arguments) == winner:
            return arguments


def _even_vote(random: Generator, n: int, d: int) -> Arguments:
    """Two against two, where the class with the nearest and the farthest neighbour loses."""
    return _on_a_line([1, 6, 9], [2, 3], k=4)(random, n, d)


def labelled_table(random: Generator, n: int, d: int, k: int | None = None) -> Arguments:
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
        a = labelled_table(random, n, d)
        column = np.full(len(a["y"]), 4.0)
        if n % 2:
            column[1] += 50
        a["X"] = np.insert(a["X"], n % 3, column, axis=1)
        if _is_clear(**a):
            return a


def _folds_with_twins(random: Generator, n: int, d: int) -> Arguments:
    a = labelled_table(random, n, d, k=1)
    return dict(X=np.vstack([a["X"], a["X"][:4]]), y=np.r_[a["y"], a["y"][:4]], k=1)


def _all_vote(random: Generator, n: int, d: int) -> Arguments:
    """The farthest row of some fold decides its vote."""
    while True:
        a = labelled_table(random, n, d, k=n + 3)
        if _accuracy(**a) != _accuracy(a["X"], a["y"], n + 2):
            return a


def _lone_label(random: Generator, n: int, d: int) -> Arguments:
    a = labelled_table(random, n, d, k=1)
    a["y"][n] = "Unknown"
    return a


def _rates(y_true: Labels, y_predicted: Labels, positive: Any) -> Any:
    ill, called = y_true == positive, y_predicted == positive
    sensitivity = np.sum(ill & called) / np.sum(ill)
    specificity = np.sum(~ill & ~called) / np.sum(~ill)
    return np.array([sensitivity, specificity])


def true_and_predicted(
    random: Generator, n: int, d: int, names: Any = ("Negative", "Positive")
) -> Arguments:
    y_true = random.permutation(np.r_[names, random.choice(names, n + d)])
    y_predicted = random.permutation(np.r_[names, random.choice(names, n + d)])
    return dict(y_true=y_true, y_predicted=y_predicted, positive=names[-1])


def _three_classes(random: Generator, n: int, d: int) -> Arguments:
    """One row mixes up the two other classes."""
    a = true_and_predicted(random, n, d, ("B", "C", "Positive"))
    return a | dict(
        y_true=np.append(a["y_true"], "B"), y_predicted=np.append(a["y_predicted"], "C")
    )


def _one_answer(random: Generator, n: int, d: int) -> Arguments:
    a = true_and_predicted(random, n, d)
    return a | {"y_predicted": np.full(len(a["y_true"]), ("Negative", "Positive")[n % 2])}


def _by_k(X: FloatArray, y: Labels, ks: Any, positive: Any) -> Any:
    """Return a row of k, sensitivity and specificity for each k."""
    found = leave_one_out_by_k(KNNClassifier(), X, y, ks.tolist())
    return np.column_stack([ks, [_rates(y, predicted, positive) for predicted in found]])


def table_and_ks(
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


def _best_k_at(place: int) -> Draw:
    def draw(random: Generator, n: int, d: int) -> Arguments:
        while True:
            a = table_and_ks(random, n, d)
            sums = _by_k(**a)[:, 1:].sum(axis=1)
            if a["ks"][sums.round(9).argmax()] == a["ks"][place]:
                return a

    return draw


def draw_own_sample(random: Generator, load: Load) -> tuple[FloatArray, Labels]:
    """120 of the tumours, with the lesson's eight attributes."""
    tumours, labels = load("wdbc")
    lesson_table, _ = load("diagnosis_result")
    features = [f"mean_{name}" for name in lesson_table]
    rows = random.permutation(len(tumours))[:120]
    return tumours[features].to_numpy()[rows], labels.to_numpy(str)[rows]


# The special inputs of each exercise, each with the hint for an answer that fails only on it.

MINMAX_SCALE_TRAPS = {
    ZERO_RANGE: _constant_column,
    N_("Several features can be constant, or all of them."): _constant_columns,
    N_("X may have one row, and either table fewer rows than features."): _few_rows,
    **edge_cases(two_tables, ["X", "X_train"]),
}

MAHALANOBIS_TRAPS = {
    N_("A point is at distance 0 from itself."): _one_point_twice,
    **edge_cases(two_points, ["a", "b"], covariance=2),
}

KNN_PREDICT_TRAPS = {
    K_IS_1: _one_neighbour,
    N_("An exact match weighs 1. It does not win by itself."): (_on_a_line([0, 9], [1, 2, 3], k=4)),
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
    LABELS: _other_labels(point_to_classify),
    **edge_cases(_even_vote, ["x", "X"]),
}

LEAVE_ONE_OUT_ACCURACY_TRAPS = {
    K_IS_1: lambda random, n, d: labelled_table(random, n, d, k=1),
    ZERO_RANGE: _folds_with_constant,
    TWINS: _folds_with_twins,
    N_("k can be as large as n − 1. Then all the other rows vote."): _all_vote,
    N_("A row counts even if no other row has its label."): _lone_label,
    LABELS: _other_labels(labelled_table),
}

SENSITIVITY_SPECIFICITY_TRAPS = {
    N_("For specificity, any answer but the positive label is right."): _three_classes,
    ANY_POSITIVE: lambda random, n, d: true_and_predicted(random, n, d, NAMES[n % 4][::-1]),
    N_("There may be hundreds of rows. Count in plain integers: a uint8 ends at 255."): (
        lambda random, n, d: true_and_predicted(random, 1500, d)
    ),
    N_("A classifier may give every row the same label. One rate is then 0."): _one_answer,
}

BEST_K_TRAPS = {
    N_("The last k can be the best."): _best_k_at(-1),
    ANY_POSITIVE: lambda random, n, d: table_and_ks(random, n, d, NAMES[n % 4][::-1]),
}
