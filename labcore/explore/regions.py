"""Decision regions: which class each place would get."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.path import Path

from labcore.estimators import tuning
from labcore.estimators.inputs import Data, FloatArray, IntArray, as_labels, as_samples
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.lengths import sum_of_squares
from labcore.estimators.scaling import MinMaxScaler
from labcore.explore import style
from labcore.explore.explorer import Picture
from labcore.explore.style import Look, styled
from labcore.language import tr

NO_EVIDENCE = -1  # in place of a class's index


def grid_points(ax: Axes, samples: FloatArray, shape: tuple[int, int]) -> FloatArray:
    """Fit the axes around two features. Return the cell centres of a (rows, columns) grid."""
    ax.set(xlim=style.axis_limits(samples[:, 0]), ylim=style.axis_limits(samples[:, 1]))
    across = np.linspace(*ax.get_xlim(), 2 * shape[1] + 1)[1::2]
    up = np.linspace(*ax.get_ylim(), 2 * shape[0] + 1)[1::2]
    return style.mesh(across, up)


def _palette(classes: int) -> FloatArray:
    """Return a light colour for each class."""
    colours = [to_rgba(style.class_colour(code)) for code in range(classes)]
    tints: FloatArray = 0.62 + 0.38 * np.reshape(colours, (-1, 4))
    return tints


def paint_regions(ax: Axes, codes: IntArray) -> None:
    """Colour each cell of the grid by its class. Cells with no evidence stay clear."""
    across = np.linspace(*ax.get_xlim(), codes.shape[1] + 1)
    up = np.linspace(*ax.get_ylim(), codes.shape[0] + 1)
    # One rectangle covers each run of equal cells in a row, since there are far fewer runs.
    changes = codes[:, 1:] != codes[:, :-1]
    edge = np.ones((len(codes), 1), bool)
    row, first = np.nonzero(np.hstack([edge, changes]))
    _, last = np.nonzero(np.hstack([changes, edge]))
    left, right, bottom, top = across[first], across[last + 1], up[row], up[row + 1]
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    rectangles = corners.transpose(2, 0, 1)
    colours = _palette(codes.max() + 1)
    regions = [
        Path.make_compound_path_from_polys(rectangles[codes[row, first] == code])
        for code in range(len(colours))
    ]
    look: Look = dict(facecolors=colours, linewidths=0, antialiaseds=False, gid="regions")
    ax.add_artist(PathCollection(regions, **look))


@styled
def maps(X: Data, y: Data, rules: Mapping[str, Callable[[FloatArray], Any]]) -> Picture:
    """Plot the decision regions of several rules, side by side. A rule labels one point."""
    samples = as_samples(X)
    classes, codes = as_labels(y, len(samples))
    figure, axes = style.panels(*[1] * len(rules), height=4)
    for ax, (name, rule) in zip(axes, rules.items(), strict=True):
        predicted = [np.ravel(rule(x))[0] for x in grid_points(ax, samples, (50, 50))]
        regions = [classes.tolist().index(label) for label in predicted]
        paint_regions(ax, np.reshape(regions, (50, 50)))
        style.draw_classes(ax, samples, codes)
        ax.set(xlabel="x1", ylabel="x2", title=style.plain_label(name))
    style.legend(figure, style.class_entries(classes))
    return Picture(figure, tr("Decision regions for {names}.", names=", ".join(rules)))


def maps_by_h(X: Data, y: Data, classify: Callable[..., Any], widths: Iterable[float]) -> Picture:
    """Plot the decision regions of your own `classify(x, X, y, h)`, for each of the widths."""

    def rule_for(h: float) -> Callable[[FloatArray], Any]:
        return lambda x: classify(x, X, y, h)

    return maps(X, y, {f"h = {h:g}": rule_for(h) for h in widths})


def _nearest_sample(x: FloatArray, X: FloatArray) -> IntArray:
    rows: IntArray = sum_of_squares(x[:, None] - X).argmin(axis=1)
    return rows


@styled
def voronoi(X: pd.DataFrame, y: Data) -> Picture:
    """Plot the Voronoi cells of the nearest-neighbour rule, and the Cover–Hart bound.

    The cells are drawn on two scaled features.
    """
    samples = MinMaxScaler().fit(X).transform(X)
    classes, codes = as_labels(y, len(samples))
    figure, (cells, bound) = style.panels(1, 1.1, height=4.8)
    points = grid_points(cells, samples, (400, 400))
    owner = tuning.in_blocks(_nearest_sample, points, samples).reshape(400, 400)
    colours = _palette(len(classes))[codes[owner]]
    for axis in (0, 1):
        is_a_border = np.diff(owner, axis=axis, prepend=-1) != 0
        colours[is_a_border] = (0.4, 0.4, 0.4, 1)
    cells.imshow(colours, origin="lower", extent=(*cells.get_xlim(), *cells.get_ylim()))
    style.draw_classes(cells, samples, codes)
    across, up = (tr("{name}, scaled", name=style.plain_label(name)) for name in X.columns)
    cells.set(xlabel=across, ylabel=up, title=tr("Each row's Voronoi cell"))

    bayes_error = np.linspace(0, 0.5, 51)
    band = bound.fill_between(
        bayes_error, bayes_error, 2 * bayes_error * (1 - bayes_error), color="#DDDDDD"
    )
    (dots,) = bound.plot(*_simulated_errors(), "D", color=style.ACCENT, gid="measured")
    bound.set(xlabel=tr("Bayes error P*"), ylabel=tr("nearest-neighbour error P"))
    bound.set(xlim=(0, 0.52), ylim=(0, 0.52), title=tr("The Cover–Hart bound"))
    entries = {"P* ≤ P ≤ 2P*(1 − P*)": band, tr("simulated"): dots}
    style.legend(figure, style.class_entries(classes) | entries)
    return Picture(figure, tr("Voronoi cells, and the bound on the nearest neighbour's error."))


def _simulated_errors() -> tuple[list[float], list[float]]:
    """Return the Bayes errors and the nearest-neighbour errors for two unit Gaussians.

    Each list has one error for each of several distances between the two means.
    """
    random = np.random.default_rng(0)
    labels = np.arange(4000) % 2
    bayes_errors, errors = [], []
    for gap in (0.25, 1, 1.6, 2.4, 3.5):
        x = random.normal(gap * labels)
        predicted = KNNClassifier(1).fit(x[:2000], labels[:2000]).predict(x[2000:])
        bayes_errors.append(math.erfc(gap / 8**0.5) / 2)
        errors.append(float(np.mean(predicted != labels[2000:])))
    return bayes_errors, errors
