"""The inputs on which lab 2's exercises are tried, and the sample for its experiment."""

from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.inputs import FloatArray, Labels
from labcore.homework.course import Load
from labcore.homework.exercise import NAMES, Arguments, Draw, edge_cases, table, table_shapes
from labcore.labs.common_hints import LABELS, TWINS
from labcore.language import N_

EQUALLY_FAR = N_("Samples that are equally far each take a place, and the count stays k.")


ON_A_SAMPLE = N_("A sample that lies exactly at x counts like any other.")


def bins(random: Generator, n: int, d: int) -> Arguments:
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


def smooth_window(random: Generator, n: int, d: int) -> Arguments:
    X = table(random, n + 1, d)[:n]
    x = (X[0] + random.normal(0, 0.5, d)).round(1)
    return dict(x=x, X=X, h=float(random.choice([0.5, 0.8, 1.5, 2.5])))


def cube_window(random: Generator, n: int, d: int) -> Arguments:
    h = float(random.choice([0.5, 2.0, 4.0]))
    x = random.integers(-8, 9, d) / 4
    steps = random.choice(
        [-9, -5, -3, -3, -3, -1, -1, 0, 1, 1, 3, 3, 3, 7, 9], (n, d)
    )  # eighths of h
    steps[0] = random.choice([-3, 1, 3], d)
    return dict(x=x, X=x + h * steps / 8, h=h)


def _on_a_face(random: Generator, n: int, d: int) -> Arguments:
    arguments = cube_window(random, n, d)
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
    a = smooth_window(random, n, d)
    return a | {"x": a["X"].max(axis=0) + 7 * a["h"] * np.eye(d)[n % d]}


def _empty_cube(random: Generator, n: int, d: int) -> Arguments:
    arguments = cube_window(random, n, d)
    return arguments | {"x": arguments["x"] + 2 * arguments["h"]}


def neighbours(random: Generator, n: int, d: int) -> Arguments:
    X = table(random, n, d)
    return dict(x=table(random, 2, d)[0] + 0.05, X=X, k=int(random.integers(2, max(n, 3))))


def _equally_far(random: Generator, n: int, d: int) -> Arguments:
    """Two samples at each distance, so that the k-th and the next are often tied."""
    x = random.integers(-8, 9, d) / 4
    steps = np.outer(np.arange(1, n + 1), np.ones(d))
    return dict(x=x, X=random.permutation(np.vstack([x + steps, x - steps])), k=n)


def _decide(densities: FloatArray, priors: FloatArray) -> int:
    return int(np.argmax(densities * priors))


def densities_and_priors(random: Generator, n: int, d: int) -> Arguments:
    while True:
        priors = (1 + random.multinomial(19 - d, random.dirichlet(np.ones(d + 1)))) / 20
        densities = random.integers(1, 100, d + 1) / (100 if n < 10 else 1e9)
        second, best = np.sort(priors * densities)[-2:]
        if best > 1.01 * second:
            return dict(densities=densities, priors=priors)


def _tiny_evidence(random: Generator, n: int, d: int) -> Arguments:
    while True:
        a = densities_and_priors(random, n, d)
        if _decide(**a) != a["priors"].argmax():
            return a | {"densities": a["densities"] * 1e-30}


def _special_class(density: float, prior: float) -> Draw:
    """One class, in any place, gets its density and its prior multiplied by these."""

    def draw(random: Generator, n: int, d: int) -> Arguments:
        a = densities_and_priors(random, n, d + 1)
        place = (a["densities"] * a["priors"]).argmax()
        a["densities"][place] *= density
        a["priors"][place] *= prior
        second, best = np.sort(a["densities"] * a["priors"])[-2:]
        if best <= 1.01 * second:
            return draw(random, n, d)
        a["priors"] = a["priors"] / a["priors"].sum()
        return a

    return draw


def class_scores(x: FloatArray, X: FloatArray, y: Labels, h: float, hold_out: bool = False) -> Any:
    """Prior × density, but for a factor that all classes share, with a row for each of x.

    If x is X, then `hold_out` leaves each row out of its own estimate.
    """
    squared_distances = ((x[:, None] - X) ** 2).sum(axis=2)
    windows = np.exp(-squared_distances / (2 * h**2))
    if hold_out:
        np.fill_diagonal(windows, 0)
    is_of_class = y[:, None] == np.unique(y)
    return windows @ is_of_class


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


def point_to_classify(random: Generator, n: int, d: int, names: Any = (1, 2, 3)) -> Arguments:
    while True:
        X, y = _labelled(random, n, d, names)
        x = random.normal(X.mean(axis=0)).round(1)
        h = float(random.choice([0.4, 0.7, 1.5, 3]))
        if _is_clear(class_scores(x[None], X, y, h)):
            return dict(x=x, X=X, y=y, h=h)


def _won_by_the_last(random: Generator, n: int, d: int) -> Arguments:
    names = NAMES[n % 4]
    while True:
        a = point_to_classify(random, n, d, names)
        scores = class_scores(a["x"][None], a["X"], a["y"], a["h"])
        if np.unique(a["y"])[scores.argmax()] == names[-1]:
            return a


def _lone_class(random: Generator, n: int, d: int) -> Arguments:
    a = point_to_classify(random, n, d)
    x = a["X"].max(axis=0) + 3 * a["h"]
    return a | dict(x=x, X=np.vstack([a["X"], x]), y=np.append(a["y"], 4))


def _right_by_h(X: FloatArray, y: Labels, widths: FloatArray) -> Any:
    """Return how many rows leave-one-out gets right, for each width."""
    found = [class_scores(X, X, y, h, hold_out=True).argmax(axis=1) for h in widths]
    return np.sum(np.unique(y)[found] == y, axis=1)


def _best_h(X: FloatArray, y: Labels, widths: FloatArray) -> Any:
    right = _right_by_h(X, y, widths)
    return widths[right == right.max()].max()


def _is_clear_for_all(X: FloatArray, y: Labels, widths: Any) -> bool:
    return all(_is_clear(class_scores(X, X, y, h, hold_out=True)) for h in widths)


def table_and_widths(random: Generator, n: int, d: int, names: Any = (1, 2, 3)) -> Arguments:
    while True:
        X, y = _labelled(random, min(n + 2, 9), d, names)
        widths = np.sort(random.choice([0.3, 0.4, 0.6, 0.8, 1.2, 1.5, 2.5, 4], 4, replace=False))
        if _is_clear_for_all(X, y, widths):
            return dict(X=X, y=y, widths=widths)


def _best_at(place: int, ties: int) -> Draw:
    """The best width is at this place, and that many widths have its score."""

    def draw(random: Generator, n: int, d: int) -> Arguments:
        while True:
            a = table_and_widths(random, n, d)
            right = _right_by_h(**a)
            best = a["widths"][right == right.max()]
            if best[-1] == a["widths"][place] and len(best) == ties:
                return a

    return draw


def _with_twins(random: Generator, n: int, d: int) -> Arguments:
    while True:
        a = table_and_widths(random, n, d)
        twinned = a | dict(X=np.vstack([a["X"], a["X"][:3]]), y=np.r_[a["y"], a["y"][:3]])
        if _is_clear_for_all(**twinned) and _best_h(**twinned) != _best_h(**a):
            return twinned


def draw_own_sample(random: Generator, _load: Load) -> tuple[FloatArray, Labels]:
    """Three classes in the plane, with two clumps each."""
    clump = np.repeat(np.arange(6), random.integers(6, 11, 6))
    centres = random.uniform(-2, 2, (6, 2))
    X = random.normal(centres[clump], random.uniform(0.4, 0.7))
    unit = random.uniform(0.5, 2)
    return (X * unit).round(2), clump % 3 + 1


# The special inputs of each exercise, each with the hint for an answer that fails only on it.

HISTOGRAM_DENSITY_TRAPS = {
    N_("Outside the edges the density is 0."): _any_of(
        *(_bins_with(x, 0.25, 1.5, 2.75) for x in (-0.25, 3.25, -2.5, 5.5))
    ),
    N_("A value on an edge belongs to the bin on its right, and to that bin only."): _any_of(
        *(_bins_with(x, 0.5, 1, 1, 1.5, 2, 2.5) for x in (1, 0.75, 1.75, 2))
    ),
    N_("The last bin is closed: it includes its right edge."): _any_of(
        *(_bins_with(x, 0.5, 1.5, 2.5, 3, 3) for x in (3, 2.25, 1.25))
    ),
    N_("The first bin includes its left edge."): _any_of(
        _bins_with(0, 0.5, 0.75, 1.5), _bins_with(0.5, 0, 0, 0.75, 2.5)
    ),
    N_("The edges say where the bins are. A bin's density holds across all of it."): _any_of(
        *(_bins_with(x, 0.5, 0.75, 2.25) for x in (0.25, 2.75))
    ),
    N_("A bin with no sample in it gives 0."): _any_of(
        _bins_with(1.5, 0.5, 2.5), _bins_with(2.5, 0.5, 1.5), _bins_with(0.5, 1.5)
    ),
    N_("There may be only one bin."): lambda random, n, d: bins(random, n, 0),
    **edge_cases(bins, ["x", "samples", "edges"]),
}

PARZEN_GAUSSIAN_TRAPS = {
    N_("A Gaussian window never ends: far samples still count a little."): _far_from_all,
    ON_A_SAMPLE: _on_a_sample(smooth_window),
    **table_shapes(smooth_window, fewest=1),
    **edge_cases(smooth_window, ["x", "X"], h=1),
}

PARZEN_HYPERCUBE_TRAPS = {
    N_("A sample on a face of the cube counts: use <=, not <."): _on_a_face,
    N_("A cube with no sample in it gives 0."): _empty_cube,
    N_("A sample just beyond a face does not count."): _beyond_a_face,
    ON_A_SAMPLE: _on_a_sample(cube_window),
    **table_shapes(cube_window, fewest=1),
    **edge_cases(cube_window, ["x", "X"], h=1),
}

KNN_DENSITY_TRAPS = {
    N_("With k = 1, the ball reaches the nearest sample."): (
        lambda *size: neighbours(*size) | {"k": 1}
    ),
    EQUALLY_FAR: _equally_far,
    N_("With k = n, the ball reaches the farthest sample."): (
        lambda random, n, d: neighbours(random, 3 * n, d) | {"k": 3 * n}
    ),
    **table_shapes(neighbours),
    **edge_cases(neighbours, ["x", "X"]),
}

BAYES_DECIDE_TRAPS = {
    N_("A density can be 0. That class keeps its index."): _special_class(0, 1),
    N_("A prior can be 0. That class keeps its index."): _special_class(1, 0),
    N_("A density can be far above 1."): _special_class(1000, 0.1),
    N_("Densities can be tiny. Do not round them, or add a small number."): _tiny_evidence,
}

PARZEN_CLASSIFY_TRAPS = {
    LABELS: _won_by_the_last,
    N_("A class may have only one sample, and it may lie exactly at x."): _lone_class,
    **edge_cases(point_to_classify, ["x", "X"], h=1),
}

BEST_H_TRAPS = {
    N_("The first width can be the best."): _best_at(0, ties=1),
    N_("The last width can be the best."): _best_at(-1, ties=1),
    N_("Three widths can be equally good. Take the largest of them."): _best_at(2, ties=3),
    TWINS: _with_twins,
    LABELS: lambda random, n, d: table_and_widths(random, n, d, NAMES[n % 4]),
}
