"""The experiments' exercises, in which the student's code makes a choice: a model, an h or a k."""

from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.evaluation import leave_one_out_by_k
from labcore.estimators.gaussian import Gaussian
from labcore.estimators.inputs import FloatArray, Labels
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.scaling import MinMaxScaler
from labcore.homework.exercises.exercise import (
    LABELS,
    NAMES,
    Arguments,
    Draw,
    Exercise,
    edge_cases,
    table,
)
from labcore.language import N_

NOT_HELD_OUT = N_("The held-out row stayed in the training rows, and voted for itself.")
NO_PRIORS = N_("You ignored the priors. Multiply each class's density by its share of the rows.")
SWAPPED = N_("The two numbers are the other way round.")
ANY_POSITIVE = N_(
    "The positive label is an argument. It may be any label, of any number of classes."
)


def _scores(X_train: FloatArray, X_test: Any) -> Any:
    fits = (Gaussian(kind).fit(X_train) for kind in ("full", "diagonal"))
    return np.array([fit.log_density(X_test).mean() for fit in fits])


def _two_tables(random: Generator, n: int, d: int) -> Arguments:
    d = max(d, 2)  # with one feature, the two models are the same
    while True:
        X = table(random, 2 * n + d, d)
        if np.linalg.cond(np.cov(X[: n + d + 1].T)) < 100:
            return dict(X_train=X[: n + d + 1], X_test=X[n + d + 1 :])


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
            lambda X_train, X_test: np.log(np.exp([_scores(X_train, [x]) for x in X_test]).mean(0))
        ),
        N_("You used the full covariance twice."): lambda **a: _scores(**a)[[0, 0]],
        N_("Only the last held-out row counted. Average over all of them."): (
            lambda X_train, X_test: _scores(X_train, X_test[-1:])
        ),
    },
    traps={
        N_("X_test may have only one row."): (
            lambda *size: (a := _two_tables(*size)) | {"X_test": a["X_test"][:1]}
        ),
        N_("Far from the mean the density is tiny. Add nothing to it: work in logs."): (
            lambda *size: (a := _two_tables(*size)) | {"X_test": a["X_test"] + 12}
        ),
        **edge_cases(_two_tables, ["X_train", "X_test"]),
    },
)


def _evidence(x: FloatArray, X: FloatArray, y: Labels, h: float, own: float = 1) -> Any:
    """Prior × density, but for a factor that all classes share, with a row for each of x.

    If x is X, then `own` = 0 leaves each row out of its own estimate.
    """
    windows = np.exp(-((x[:, None] - X) ** 2).sum(axis=2) / (2 * h**2))
    np.fill_diagonal(windows, windows.diagonal() * own)
    return windows @ (y[:, None] == np.unique(y))


def _classify(x: FloatArray, X: FloatArray, y: Labels, h: float, prior_power: int = 1) -> Any:
    classes, counts = np.unique(y, return_counts=True)
    return classes[(_evidence(x[None], X, y, h) * counts ** (prior_power - 1.0)).argmax()]


def _is_clear(evidence: FloatArray) -> bool:
    second, best = np.sort(evidence)[:, -2:].T
    return bool((best > 1.001 * second + 1e-100).all())


def _labelled(random: Generator, n: int, d: int, names: Any) -> tuple[FloatArray, Labels]:
    """Classes of unequal sizes, which overlap."""
    codes = random.permutation(np.r_[np.arange(2 * len(names)) // 2, np.full(n // 2, n % 2)])
    return (table(random, len(codes), d) + codes[:, None]).round(1), np.array(names)[codes]


def _query(random: Generator, n: int, d: int, names: Any = (1, 2, 3)) -> Arguments:
    while True:
        X, y = _labelled(random, n, d, names)
        x, h = random.normal(X.mean(axis=0)).round(1), float(random.choice([0.4, 0.7, 1.5, 3]))
        if _is_clear(_evidence(x[None], X, y, h)):
            return dict(x=x, X=X, y=y, h=h)


def _won_by_the_last(random: Generator, n: int, d: int) -> Arguments:
    while _classify(**(a := _query(random, n, d, NAMES[n % 4]))) != NAMES[n % 4][-1]:
        pass
    return a


def _lone_class(random: Generator, n: int, d: int) -> Arguments:
    a = _query(random, n, d)
    x = a["X"].max(axis=0) + 3 * a["h"]
    return a | dict(x=x, X=np.vstack([a["X"], x]), y=np.append(a["y"], 4))


PARZEN_CLASSIFY = Exercise(
    "parzen_classify",
    draw=_query,
    answer=_classify,
    mistakes={
        NO_PRIORS: lambda **a: _classify(**a, prior_power=0),
        N_(
            "The priors count twice. A class's density is the mean of its windows, not their sum."
        ): (lambda **a: _classify(**a, prior_power=2)),
        N_("That is a place among the sorted labels. Return the label itself."): (
            lambda **a: np.searchsorted(np.unique(a["y"]), _classify(**a))
        ),
        N_("You used all of X for every class, so only the priors decide. Use X[y == label]."): (
            lambda x, X, y, h: np.bincount(y).argmax()
        ),
        N_("You used h = 1, whatever h is given."): lambda x, X, y, h: _classify(x, X, y, 1),
        N_("You took the class of the nearest sample. All the samples count, by their windows."): (
            lambda x, X, y, h: y[np.linalg.norm(X - x, axis=1).argmin()]
        ),
        N_("The exponent divides by 2h². You left out the 2."): (
            lambda x, X, y, h: _classify(x, X, y, h / 2**0.5)
        ),
    },
    traps={
        LABELS: _won_by_the_last,
        N_("A class may have only one sample, and it may lie exactly at x."): _lone_class,
        **edge_cases(_query, ["x", "X"], h=1),
    },
)


def _right_by_h(X: FloatArray, y: Labels, widths: Any, own: int = 0, priors: bool = True) -> Any:
    classes, counts = np.unique(y, return_counts=True)
    sizes = 1 if priors else counts - (y[:, None] == classes)
    found = [classes[(_evidence(X, X, y, h, own) / sizes).argmax(axis=1)] for h in widths]
    return np.equal(found, y).sum(axis=1)


def _best_h(X: FloatArray, y: Labels, widths: Any, **slips: Any) -> Any:
    return max(zip(_right_by_h(X, y, widths, **slips), widths, strict=True))[1]


def _widths(random: Generator, n: int, d: int, names: Any = (1, 2, 3)) -> Arguments:
    while True:
        X, y = _labelled(random, min(n + 2, 9), d, names)
        widths = np.sort(random.choice([0.3, 0.4, 0.6, 0.8, 1.2, 1.5, 2.5, 4], 4, replace=False))
        if all(_is_clear(_evidence(X, X, y, h, 0)) for h in widths):
            return dict(X=X, y=y, widths=widths)


def _best_at(place: int, ties: int) -> Draw:
    """The best width is at this place, and that many widths have its score."""

    def draw(random: Generator, n: int, d: int) -> Arguments:
        while True:
            right = _right_by_h(**(a := _widths(random, n, d)))
            if _best_h(**a) == a["widths"][place] and (right == right.max()).sum() == ties:
                return a

    return draw


def _with_twins(random: Generator, n: int, d: int) -> Arguments:
    while True:
        a = _widths(random, n, d)
        b = a | dict(X=np.vstack([a["X"], a["X"][:3]]), y=np.r_[a["y"], a["y"][:3]])
        clear = all(_is_clear(_evidence(b["X"], b["X"], b["y"], h, 0)) for h in b["widths"])
        if clear and _best_h(**b) != _best_h(**a):
            return b


BEST_H = Exercise(
    "best_h",
    draw=_widths,
    answer=_best_h,
    mistakes={
        NOT_HELD_OUT: lambda **a: _best_h(**a, own=1),
        NO_PRIORS: lambda **a: _best_h(**a, priors=False),
        N_("Of equally good widths you took the smallest. Take the largest."): (
            lambda **a: a["widths"][_right_by_h(**a).argmax()]
        ),
        N_("You chose the width with the most errors."): (
            lambda **a: max(zip(-_right_by_h(**a), a["widths"], strict=True))[1]
        ),
        N_("That is a place in widths. Return the width itself."): (
            lambda **a: np.searchsorted(a["widths"], _best_h(**a))
        ),
        N_("That is the best score. Return the width that has it."): (
            lambda **a: _right_by_h(**a).max()
        ),
        N_("You always return the last width. Reset the count for each h; keep the best."): (
            lambda X, y, widths: widths[-1]
        ),
    },
    traps={
        N_("The first width can be the best."): _best_at(0, ties=1),
        N_("The last width can be the best."): _best_at(-1, ties=1),
        N_("Three widths can be equally good. Take the largest of them."): _best_at(2, ties=3),
        N_("Hold out the one row only. An exact copy of it stays, and votes."): _with_twins,
        LABELS: lambda random, n, d: _widths(random, n, d, NAMES[n % 4]),
    },
)


def _rates(y_true: Labels, y_predicted: Labels, positive: Any) -> Any:
    ill, called = y_true == positive, y_predicted == positive
    return np.array([(ill & called).sum() / ill.sum(), (~ill & ~called).sum() / (~ill).sum()])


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
        N_("A classifier may give every row the same label. One rate is then 0."): _one_answer,
    },
    delegates=("sklearn",),
)


def _by_k(X: FloatArray, y: Labels, ks: Any, positive: Any, scale: bool = True) -> Any:
    """A row of k, sensitivity and specificity for each k."""
    found = leave_one_out_by_k(KNNClassifier(scale=scale), X, y, ks.tolist())
    return np.column_stack([ks, [_rates(y, each, positive) for each in found]])


def _best(rows: FloatArray, weights: Any = (1, 1)) -> Any:
    return rows[(rows[:, 1:] @ weights).round(9).argmax()]


def _patients(
    random: Generator, n: int, d: int, names: Any = ("Negative", "Positive")
) -> Arguments:
    """Few positive rows, unlike units and an outlier. Only equal rates have equal sums."""
    codes = np.r_[np.arange(4 * len(names)) // 4, np.zeros(3 + n % 4, int)]
    while True:
        y = np.array(names)[order := random.permutation(codes)]
        X = random.normal(5 + order[:, None], 1, (len(y), max(d, 2)))
        X[0, 0] += 9
        X = (X * np.resize([1, 100, 10], X.shape[1])).round(3)
        a = dict(X=X, y=y, ks=np.array([[1, 3, 5], [1, 2, 4, 7], [3, 5, 6]][n % 3]))
        rates = np.unique(_by_k(**a, positive=names[-1])[:, 1:], axis=0)
        if (np.diff(np.sort(rates.sum(axis=1))) > 1e-6).all():
            return a | {"positive": names[-1]}


def _unheld(X: FloatArray, y: Labels, ks: Any, positive: Any) -> Any:
    found = {k: KNNClassifier(k).fit(X, y).predict(X) for k in ks.tolist()}
    return _best(np.array([[k, *_rates(y, each, positive)] for k, each in found.items()]))


def _best_k_at(place: int) -> Draw:
    def draw(random: Generator, n: int, d: int) -> Arguments:
        while _best(_by_k(**(a := _patients(random, n, d))))[0] != a["ks"][place]:
            pass
        return a

    return draw


BEST_K = Exercise(
    "best_k",
    draw=_patients,
    answer=lambda **a: _best(_by_k(**a)),
    mistakes={
        NOT_HELD_OUT: _unheld,
        N_("You chose by accuracy. Choose by sensitivity + specificity."): (
            lambda **a: _best(_by_k(**a), _class_sizes(a["y"], a["positive"]))
        ),
        N_("You chose by sensitivity alone. Add the specificity."): (
            lambda **a: _best(_by_k(**a), (1, 0))
        ),
        N_("Of equally good k you took the largest. Take the smallest."): (
            lambda **a: _best(_by_k(**a)[::-1])
        ),
        N_("You did not scale the features."): lambda **a: _best(_by_k(**a, scale=False)),
        N_("You scaled before splitting. Take the ranges from the other rows, inside the loop."): (
            lambda X, **a: _best(_by_k(MinMaxScaler().fit(X).transform(X), **a, scale=False))
        ),
        N_("Your k is right, but the rates are those of the last k that you tried."): (
            lambda **a: np.r_[_best(rows := _by_k(**a))[0], rows[-1, 1:]]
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
    delegates=("labcore.estimators", "sklearn"),
)

EXERCISES = {
    1: [COMPARE_MODELS],
    2: [PARZEN_CLASSIFY, BEST_H],
    3: [SENSITIVITY_SPECIFICITY, BEST_K],
}
