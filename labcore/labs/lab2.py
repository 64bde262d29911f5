"""Lab 2, nonparametric densities: its exercises, the mistakes that we can name, and its sample."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.bayes import BayesClassifier
from labcore.estimators.histogram import Histogram
from labcore.estimators.inputs import FloatArray, Labels
from labcore.estimators.knn_density import KNNDensity
from labcore.estimators.parzen import Parzen
from labcore.homework.course import Lab, Load
from labcore.homework.exercise import (
    NAMES,
    Arguments,
    Draw,
    Exercise,
    edge_cases,
    table,
    table_shapes,
)
from labcore.labs.hints import LABELS, NOT_HELD_OUT, TEN, TWINS
from labcore.language import N_

NO_PRIORS = N_("You ignored the priors. Multiply each class's density by its share of the rows.")
NO_2 = N_("The exponent divides by 2h². You left out the 2.")
ROOT_2PI = np.sqrt(2 * np.pi)
EQUALLY_FAR = N_("Samples that are equally far each take a place, and the count stays k.")
NO_N = N_("You left out the division by n.")
COUNTED_X = N_("You counted the query point x as a sample. Only the rows of X count: start from 0.")
ON_A_SAMPLE = N_("A sample that lies exactly at x counts like any other.")
ONE_H = N_("You divided by h. In d dimensions the window's volume grows as h^d.")


def _histogram(x: float, samples: FloatArray, edges: FloatArray) -> float:
    return float(Histogram(len(edges) - 1, edges[[0, -1]]).fit(samples).density(x)[0])


def _gaussian(x: FloatArray, X: FloatArray, h: float) -> float:
    return float(Parzen(h).fit(X).density([x])[0])


def _cube(x: FloatArray, X: FloatArray, h: float) -> float:
    return float(Parzen(h, "hypercube").fit(X).density(x[None])[0])


def _knn(x: FloatArray, X: FloatArray, k: int, metric: str = "euclidean") -> float:
    return float(KNNDensity(k, metric).fit(X).density(x[None])[0])


def _radius(x: FloatArray, X: FloatArray, k: int) -> Any:
    return np.sort(np.linalg.norm(X - x, axis=1))[k - 1]


def _knn_with(volume: Callable[[Any, int], Any]) -> Callable[..., Any]:
    """k / (nV), where `volume(r, d)` gives V."""
    return lambda x, X, k: k / len(X) / volume(_radius(x, X, k), len(x))


def _gaussian_unsquared(x: FloatArray, X: FloatArray, h: float) -> float:
    r = np.linalg.norm(X - x, axis=1)
    return float(np.exp(-r / (2 * h**2)).mean() / (ROOT_2PI * h) ** len(x))


def _cube_by(count: Callable[[FloatArray, float], Any]) -> Callable[..., Any]:
    """k / (n h^d), where `count(gaps, h)` gives k from the gaps |X − x|."""
    return lambda x, X, h: count(np.abs(X - x), h) / (len(X) * h ** len(x))


def _histogram_counting_x(x: float, samples: FloatArray, edges: FloatArray) -> float:
    if not edges[0] <= x <= edges[-1]:
        return 0.0
    width = float(edges[1] - edges[0])
    return _histogram(x, samples, edges) + 1 / (len(samples) * width)


def _ball(radius: Any, d: int) -> Any:
    return np.pi ** (d / 2) * radius**d / math.gamma(d / 2 + 1)


def _knn_of_distinct_distances(x: FloatArray, X: FloatArray, k: int) -> Any:
    distinct = np.unique(np.linalg.norm(X - x, axis=1))
    return k / len(X) / _ball(distinct[(k - 1) % len(distinct)], len(x))


def _times(answer: Callable[..., float], factor: Callable[[int, int, Any], Any]) -> Any:
    """The right answer, off by a factor that depends on n, d and h (or k)."""

    def mistaken(x: FloatArray, X: FloatArray, **size: Any) -> Any:
        n, d = X.shape
        (h_or_k,) = size.values()
        return answer(x, X, **size) * factor(n, d, h_or_k)

    return mistaken


def _bins(random: Generator, n: int, d: int) -> Arguments:
    """Every value is a multiple of 1/8, so no right answer can differ from ours by rounding."""
    width = random.choice([0.5, 2.0, 2.5])
    edges = random.integers(-3, 4) + width * np.arange(d + 2)
    samples = random.choice(edges[:-1], n + 2) + width * random.choice([0.25, 0.5, 0.75], n + 2)
    return dict(x=random.choice(samples), samples=samples, edges=edges)


def _bins_with(x: float, *samples: float) -> Draw:
    """Three bins, with x and the samples at given places: the edges are at 0, 1, 2 and 3."""

    def draw(random: Generator, n: int, d: int) -> Arguments:
        start = random.integers(-3, 4)
        width = random.choice([0.5, 2.0, 2.5])
        places = dict(x=x, samples=random.permutation(samples), edges=np.arange(4))
        return {key: start + width * place for key, place in places.items()}

    return draw


def _any_of(*draws: Draw) -> Draw:
    """Each draw in turn, as the size grows."""
    return lambda random, n, d: draws[n % len(draws)](random, n, d)


def _smooth_window(random: Generator, n: int, d: int) -> Arguments:
    X = table(random, n + 1, d)[:n]
    x = (X[0] + random.normal(0, 0.5, d)).round(1)
    return dict(x=x, X=X, h=float(random.choice([0.5, 0.8, 1.5, 2.5])))


def _cube_window(random: Generator, n: int, d: int) -> Arguments:
    h = float(random.choice([0.5, 2.0, 4.0]))
    x = random.integers(-8, 9, d) / 4
    steps = random.choice([-5, -3, -1, 0, 1, 3, 7], (n, d), p=[0.1, 0.2, 0.15, 0.1, 0.15, 0.2, 0.1])
    steps[0] = random.choice([-3, 1, 3], d)
    return dict(x=x, X=x + h * steps / 8, h=h)


def _on_a_face(random: Generator, n: int, d: int) -> Arguments:
    arguments = _cube_window(random, n, d)
    arguments["X"][0, n % d] = arguments["x"][n % d] + (-1) ** n * arguments["h"] / 2
    return arguments


def _beyond_a_face(random: Generator, n: int, d: int) -> Arguments:
    arguments = _on_a_face(random, n, d)
    arguments["X"][0, n % d] += (-1) ** n * arguments["h"] / 1024
    return arguments


def _on_a_sample(draw: Draw) -> Draw:
    def moved(random: Generator, n: int, d: int) -> Arguments:
        a = draw(random, n, d)
        a["x"] = a["X"][-1]
        return a

    return moved


def _far_from_all(random: Generator, n: int, d: int) -> Arguments:
    a = _smooth_window(random, n, d)
    return a | {"x": a["X"].max(axis=0) + 7 * a["h"] * np.eye(d)[n % d]}


def _empty_cube(random: Generator, n: int, d: int) -> Arguments:
    arguments = _cube_window(random, n, d)
    return arguments | {"x": arguments["x"] + 2 * arguments["h"]}


def _neighbours(random: Generator, n: int, d: int) -> Arguments:
    X = table(random, n, d)
    return dict(x=table(random, 2, d)[0] + 0.05, X=X, k=int(random.integers(2, max(n, 3))))


def _equally_far(random: Generator, n: int, d: int) -> Arguments:
    """Two samples at each distance, so that the k-th and the next are often tied."""
    x = random.integers(-8, 9, d) / 4
    steps = np.outer(np.arange(1, n + 1), np.ones(d))
    return dict(x=x, X=random.permutation(np.vstack([x + steps, x - steps])), k=n)


def _evidence(random: Generator, n: int, d: int) -> Arguments:
    while True:
        priors = (1 + random.multinomial(19 - d, random.dirichlet(np.ones(d + 1)))) / 20
        densities = random.integers(1, 100, d + 1) / (100 if n < 10 else 1e9)
        second, best = np.sort(priors * densities)[-2:]
        if best > 1.01 * second:
            return dict(densities=densities, priors=priors)


def _tiny_evidence(random: Generator, n: int, d: int) -> Arguments:
    while True:
        a = _evidence(random, n, d)
        if _decide(**a) != a["priors"].argmax():
            return a | {"densities": a["densities"] * 1e-30}


def _special_class(density: float, prior: float) -> Draw:
    """One class, in any place, gets its density and its prior multiplied by these."""

    def draw(random: Generator, n: int, d: int) -> Arguments:
        a = _evidence(random, n, d + 1)
        place = (a["densities"] * a["priors"]).argmax()
        a["densities"][place] *= density
        a["priors"][place] *= prior
        second, best = np.sort(a["densities"] * a["priors"])[-2:]
        if best <= 1.01 * second:
            return draw(random, n, d)
        a["priors"] = a["priors"] / a["priors"].sum()
        return a

    return draw


def _decide(densities: FloatArray, priors: FloatArray) -> int:
    with np.errstate(divide="ignore"):
        return int(BayesClassifier.posterior(np.log(densities[None]), priors).argmax())


EXERCISES = [
    Exercise(
        "histogram_density",
        draw=_bins,
        answer=_histogram,
        mistakes={
            N_("You left out the division by the bin's width."): (
                lambda **a: _histogram(**a) * np.diff(a["edges"])[0]
            ),
            NO_N: lambda **a: _histogram(**a) * len(a["samples"]),
            N_("You multiplied by the bin's width. Write count / (n * width)."): (
                lambda **a: _histogram(**a) * np.diff(a["edges"])[0] ** 2
            ),
            N_("That is the count. Divide it by n and by the bin's width."): (
                lambda **a: _histogram(**a) * len(a["samples"]) * np.diff(a["edges"])[0]
            ),
            TEN: (lambda **a: _histogram(**a) * len(a["samples"]) / 10),
            N_("You counted the query point x as a sample. Start the count from 0."): (
                _histogram_counting_x
            ),
            N_("You read the bin to the right of x's own. Bin i lies between edges i and i + 1."): (
                lambda **a: _histogram(**a | {"x": a["x"] + np.diff(a["edges"])[0]})
            ),
        },
        traps={
            N_("Outside the edges the density is 0."): _any_of(
                *(_bins_with(x, 0.25, 1.5, 2.75) for x in (-0.25, 3.25, -2.5, 5.5))
            ),
            N_(
                "A value on an edge belongs to the bin on its right, and to that bin only."
            ): _any_of(*(_bins_with(x, 0.5, 1, 1, 1.5, 2, 2.5) for x in (1, 0.75, 1.75, 2))),
            N_("The last bin is closed: it includes its right edge."): _any_of(
                *(_bins_with(x, 0.5, 1.5, 2.5, 3, 3) for x in (3, 2.25, 1.25))
            ),
            N_("The first bin includes its left edge."): _any_of(
                _bins_with(0, 0.5, 0.75, 1.5), _bins_with(0.5, 0, 0, 0.75, 2.5)
            ),
            N_(
                "The edges say where the bins are. A bin's density holds across all of it."
            ): _any_of(*(_bins_with(x, 0.5, 0.75, 2.25) for x in (0.25, 2.75))),
            N_("A bin with no sample in it gives 0."): _any_of(
                _bins_with(1.5, 0.5, 2.5), _bins_with(2.5, 0.5, 1.5), _bins_with(0.5, 1.5)
            ),
            N_("There may be only one bin."): lambda random, n, d: _bins(random, n, 0),
            **edge_cases(_bins, ["x", "samples", "edges"]),
        },
    ),
    Exercise(
        "parzen_gaussian",
        draw=_smooth_window,
        answer=_gaussian,
        mistakes={
            N_("You left out the window's constant, 1 / ((2π)^(d/2) h^d)."): (
                _times(_gaussian, lambda n, d, h: (ROOT_2PI * h) ** d)
            ),
            N_("You left out the (2π)^(d/2) of the window's constant."): (
                _times(_gaussian, lambda n, d, h: ROOT_2PI**d)
            ),
            N_("You left out the h^d of the window's constant."): (
                _times(_gaussian, lambda n, d, h: h**d)
            ),
            ONE_H: _times(_gaussian, lambda n, d, h: h ** (d - 1)),
            N_("Your constant has √(2π) once. It comes once for each dimension: (2π)^(d/2)."): (
                _times(_gaussian, lambda n, d, h: ROOT_2PI ** (d - 1))
            ),
            N_("Your constant is for one dimension. It should be (2π)^(d/2) h^d."): (
                _times(_gaussian, lambda n, d, h: (ROOT_2PI * h) ** (d - 1))
            ),
            N_("Your constant is for three dimensions. Take d from the data."): (
                _times(_gaussian, lambda n, d, h: (ROOT_2PI * h) ** (d - 3))
            ),
            NO_N: _times(_gaussian, lambda n, d, h: n),
            TEN: _times(_gaussian, lambda n, d, h: n / 10),
            N_("You divided by n − 1. The estimate is a mean over all n samples."): (
                _times(_gaussian, lambda n, d, h: n / (n - 1))
            ),
            NO_2: (lambda x, X, h: _gaussian(x * 2**0.5, X * 2**0.5, h)),
            N_("The exponent divides by 2h². You did not square h."): (
                lambda x, X, h: _gaussian(x * h**0.5, X * h**0.5, h)
            ),
            N_("/ 2 * h**2 multiplies by h². Write / (2 * h**2)."): (
                lambda x, X, h: _gaussian(x * h**2, X * h**2, h)
            ),
            N_("The exponent needs the squared distance. You did not square it."): (
                _gaussian_unsquared
            ),
            COUNTED_X: lambda x, X, h: _gaussian(x, np.vstack([X, x]), h),
        },
        traps={
            N_("A Gaussian window never ends: far samples still count a little."): _far_from_all,
            ON_A_SAMPLE: _on_a_sample(_smooth_window),
            **table_shapes(_smooth_window, fewest=1),
            **edge_cases(_smooth_window, ["x", "X"], h=1),
        },
    ),
    Exercise(
        "parzen_hypercube",
        draw=_cube_window,
        answer=_cube,
        mistakes={
            COUNTED_X: lambda x, X, h: _cube(x, X, h) + 1 / (len(X) * h ** len(x)),
            N_("Your cube reaches h each way from x. Its edge is h, so it reaches h/2."): (
                lambda x, X, h: _cube(x, X, 2 * h) * 2 ** len(x)
            ),
            N_("Your cube has edge 2h. Its edge should be h, so it reaches h/2 each way."): (
                lambda x, X, h: _cube(x, X, 2 * h)
            ),
            N_("You took r^d, with r = h/2, for the cube's volume. It is (2r)^d = h^d."): (
                _times(_cube, lambda n, d, h: 2**d)
            ),
            N_("You left out the division by the cube's volume, h^d."): (
                _times(_cube, lambda n, d, h: h**d)
            ),
            ONE_H: _times(_cube, lambda n, d, h: h ** (d - 1)),
            N_("Your volume is for three dimensions. Take d from the data."): (
                _times(_cube, lambda n, d, h: h ** (d - 3))
            ),
            NO_N: _times(_cube, lambda n, d, h: n),
            TEN: _times(_cube, lambda n, d, h: n / 10),
            N_("You counted in a ball. A cube tests each coordinate by itself."): (
                _cube_by(lambda gaps, h: np.sum(np.linalg.norm(gaps, axis=1) <= h / 2))
            ),
            N_("You left out the absolute value, so far samples on one side count."): (
                lambda x, X, h: _cube(x, np.maximum(X, x), h)
            ),
            N_("You left out the absolute value of x − X, so far samples on one side count."): (
                lambda x, X, h: _cube(x, np.minimum(X, x), h)
            ),
            N_("You counted close coordinates. Count the rows in which all are close."): (
                _cube_by(lambda gaps, h: np.sum(gaps <= h / 2))
            ),
            N_("You counted a sample if any coordinate is close. All of them must be."): (
                _cube_by(lambda gaps, h: np.sum(np.any(gaps <= h / 2, axis=1)))
            ),
        },
        traps={
            N_("A sample on a face of the cube counts: use <=, not <."): _on_a_face,
            N_("A cube with no sample in it gives 0."): _empty_cube,
            N_("A sample just beyond a face does not count."): _beyond_a_face,
            ON_A_SAMPLE: _on_a_sample(_cube_window),
            **table_shapes(_cube_window, fewest=1),
            **edge_cases(_cube_window, ["x", "X"], h=1),
        },
    ),
    Exercise(
        "knn_density",
        draw=_neighbours,
        answer=_knn,
        mistakes={
            N_("Your ball holds k − 1 neighbours: you counted the query point x as a sample."): (
                lambda x, X, k: k / len(X) / _ball(_radius(x, np.vstack([X, x]), k), len(x))
            ),
            N_("Your ball reaches neighbour k + 1. Python counts from 0: the k-th is at k − 1."): (
                lambda x, X, k: _knn(x, X, k + 1) * k / (k + 1)
            ),
            N_("You put k − 1 on top. The estimate is k / (nV)."): (
                _times(_knn, lambda n, d, k: (k - 1) / k)
            ),
            EQUALLY_FAR: _knn_of_distinct_distances,
            N_("You left out the k of k / (nV)."): _times(_knn, lambda n, d, k: 1 / k),
            NO_N: _times(_knn, lambda n, d, k: n),
            TEN: _times(_knn, lambda n, d, k: n / 10),
            N_("You took r^d for the volume. A ball's is π^(d/2) r^d / Γ(d/2 + 1)."): (
                _knn_with(lambda r, d: r**d)
            ),
            N_("You took a cube's volume, (2r)^d. Euclidean distance reaches a ball."): (
                _knn_with(lambda r, d: (2 * r) ** d)
            ),
            N_("Your volume is for three dimensions. Take d from the data."): (
                _knn_with(lambda r, d: _ball(r, 3))
            ),
            N_("Your volume is for two dimensions. Take d from the data."): (
                _knn_with(lambda r, d: _ball(r, 2))
            ),
            N_("Your radius is a squared distance. Take its square root."): (
                _knn_with(lambda r, d: _ball(r**2, d))
            ),
            N_("You used Chebyshev distance and a cube. This exercise is Euclidean."): (
                lambda x, X, k: _knn(x, X, k, "chebyshev")
            ),
            N_("You took the k-th row of X. Sort the distances first."): (
                lambda x, X, k: k / len(X) * _knn(x, X[k - 1 : k], 1)
            ),
            N_("Your volume has r where it needs r^d."): _knn_with(lambda r, d: _ball(1.0, d) * r),
        },
        traps={
            N_("With k = 1, the ball reaches the nearest sample."): (
                lambda *size: _neighbours(*size) | {"k": 1}
            ),
            EQUALLY_FAR: _equally_far,
            N_("With k = n, the ball reaches the farthest sample."): (
                lambda random, n, d: _neighbours(random, 3 * n, d) | {"k": 3 * n}
            ),
            **table_shapes(_neighbours),
            **edge_cases(_neighbours, ["x", "X"]),
        },
    ),
    Exercise(
        "bayes_decide",
        draw=_evidence,
        answer=_decide,
        mistakes={
            N_("You ignored the priors."): lambda densities, priors: densities.argmax(),
            N_("You ignored the densities."): lambda densities, priors: priors.argmax(),
            N_("You added prior and density. Multiply them."): (
                lambda densities, priors: (densities + priors).argmax()
            ),
            N_("You chose the smallest product. Choose the largest."): (
                lambda densities, priors: _decide(1 / densities, 1 / priors)
            ),
            N_("You counted the classes from 1. Return an index, which counts from 0."): (
                lambda **a: _decide(**a) + 1
            ),
            N_("That is the largest product. Return its index."): (
                lambda densities, priors: (densities * priors).max()
            ),
            N_("Multiply each density by its prior, once."): (
                lambda densities, priors: _decide(densities, priors**2)
            ),
            N_("Multiply each prior by its density, once."): (
                lambda densities, priors: _decide(densities**2, priors)
            ),
        },
        traps={
            N_("A density can be 0. That class keeps its index."): _special_class(0, 1),
            N_("A prior can be 0. That class keeps its index."): _special_class(1, 0),
            N_("A density can be far above 1."): _special_class(1000, 0.1),
            N_("Densities can be tiny. Do not round them, or add a small number."): _tiny_evidence,
        },
    ),
]


# The experiment


def _class_scores(x: FloatArray, X: FloatArray, y: Labels, h: float, hold_out: bool = False) -> Any:
    """Prior × density, but for a factor that all classes share, with a row for each of x.

    If x is X, then `hold_out` leaves each row out of its own estimate.
    """
    squared_distances = ((x[:, None] - X) ** 2).sum(axis=2)
    windows = np.exp(-squared_distances / (2 * h**2))
    if hold_out:
        np.fill_diagonal(windows, 0)
    is_of_class = y[:, None] == np.unique(y)
    return windows @ is_of_class


def _classify(x: FloatArray, X: FloatArray, y: Labels, h: float, prior_power: int = 1) -> Any:
    classes, counts = np.unique(y, return_counts=True)
    scores = _class_scores(x[None], X, y, h) * counts ** (prior_power - 1.0)
    return classes[scores.argmax()]


def _is_clear(evidence: FloatArray) -> bool:
    """Whether one class leads in every row, so that no rule for ties is needed."""
    second, best = np.sort(evidence)[:, -2:].T
    return bool((best > 1.001 * second + 1e-100).all())


def _labelled(random: Generator, n: int, d: int, names: Any) -> tuple[FloatArray, Labels]:
    """Classes of unequal sizes, which overlap."""
    two_of_each = np.repeat(np.arange(len(names)), 2)
    more_of_one = np.full(n // 2, n % 2)
    codes = random.permutation(np.concatenate([two_of_each, more_of_one]))
    X = table(random, len(codes), d) + codes[:, None]
    return X.round(1), np.array(names)[codes]


def _query(random: Generator, n: int, d: int, names: Any = (1, 2, 3)) -> Arguments:
    while True:
        X, y = _labelled(random, n, d, names)
        x = random.normal(X.mean(axis=0)).round(1)
        h = float(random.choice([0.4, 0.7, 1.5, 3]))
        if _is_clear(_class_scores(x[None], X, y, h)):
            return dict(x=x, X=X, y=y, h=h)


def _won_by_the_last(random: Generator, n: int, d: int) -> Arguments:
    names = NAMES[n % 4]
    while True:
        a = _query(random, n, d, names)
        if _classify(**a) == names[-1]:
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
        N_("The last class always wins. Start the sum from 0 again for each class."): (
            lambda x, X, y, h: np.unique(y)[_class_scores(x[None], X, y, h).cumsum().argmax()]
        ),
        N_("You used h = 1, whatever h is given."): lambda x, X, y, h: _classify(x, X, y, 1),
        N_("You took the class of the nearest sample. All the samples count, by their windows."): (
            lambda x, X, y, h: y[np.linalg.norm(X - x, axis=1).argmin()]
        ),
        NO_2: (lambda x, X, y, h: _classify(x, X, y, h / 2**0.5)),
    },
    traps={
        LABELS: _won_by_the_last,
        N_("A class may have only one sample, and it may lie exactly at x."): _lone_class,
        **edge_cases(_query, ["x", "X"], h=1),
    },
)


def _right_by_h(
    X: FloatArray, y: Labels, widths: Any, hold_out: bool = True, priors: bool = True
) -> Any:
    """For each width, how many rows leave-one-out gets right."""
    classes, counts = np.unique(y, return_counts=True)
    others_in_class = counts - (y[:, None] == classes)
    right = []
    for h in widths:
        scores = _class_scores(X, X, y, h, hold_out)
        if not priors:
            scores = scores / others_in_class
        right.append(np.sum(classes[scores.argmax(axis=1)] == y))
    return np.array(right)


def _best_h(X: FloatArray, y: Labels, widths: Any, **slips: Any) -> Any:
    right = _right_by_h(X, y, widths, **slips)
    return np.max(np.asarray(widths)[right == right.max()])


def _worst_h(X: FloatArray, y: Labels, widths: Any) -> Any:
    right = _right_by_h(X, y, widths)
    return widths[right == right.min()].max()


def _is_clear_for_all(X: FloatArray, y: Labels, widths: Any) -> bool:
    return all(_is_clear(_class_scores(X, X, y, h, hold_out=True)) for h in widths)


def _widths(random: Generator, n: int, d: int, names: Any = (1, 2, 3)) -> Arguments:
    while True:
        X, y = _labelled(random, min(n + 2, 9), d, names)
        widths = np.sort(random.choice([0.3, 0.4, 0.6, 0.8, 1.2, 1.5, 2.5, 4], 4, replace=False))
        if _is_clear_for_all(X, y, widths):
            return dict(X=X, y=y, widths=widths)


def _best_at(place: int, ties: int) -> Draw:
    """The best width is at this place, and that many widths have its score."""

    def draw(random: Generator, n: int, d: int) -> Arguments:
        while True:
            a = _widths(random, n, d)
            right = _right_by_h(**a)
            best = a["widths"][right == right.max()]
            if best[-1] == a["widths"][place] and len(best) == ties:
                return a

    return draw


def _with_twins(random: Generator, n: int, d: int) -> Arguments:
    while True:
        a = _widths(random, n, d)
        twinned = a | dict(X=np.vstack([a["X"], a["X"][:3]]), y=np.r_[a["y"], a["y"][:3]])
        if _is_clear_for_all(**twinned) and _best_h(**twinned) != _best_h(**a):
            return twinned


BEST_H = Exercise(
    "best_h",
    draw=_widths,
    answer=_best_h,
    mistakes={
        NOT_HELD_OUT: lambda **a: _best_h(**a, hold_out=False),
        NO_PRIORS: lambda **a: _best_h(**a, priors=False),
        N_("Of equally good widths you took the smallest. Take the largest."): (
            lambda **a: a["widths"][_right_by_h(**a).argmax()]
        ),
        N_("You chose the width with the most errors."): _worst_h,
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
        TWINS: _with_twins,
        LABELS: lambda random, n, d: _widths(random, n, d, NAMES[n % 4]),
    },
)


def _own_sample(random: Generator, _load: Load) -> tuple[FloatArray, Labels]:
    """Three classes in the plane, with two clumps each."""
    clump = np.repeat(np.arange(6), random.integers(6, 11, 6))
    centres = random.uniform(-2, 2, (6, 2))
    X = random.normal(centres[clump], random.uniform(0.4, 0.7))
    unit = random.uniform(0.5, 2)
    return (X * unit).round(2), clump % 3 + 1


LAB = Lab(
    number=2,
    notebooks={"en": "02_nonparametric_density.ipynb", "zh": "zh/02_非参数密度估计.ipynb"},
    in_the_lesson=EXERCISES,
    in_the_experiment=[PARZEN_CLASSIFY, BEST_H],
    sample=_own_sample,
)
