"""Decision regions: which class each place would get."""

import math
from collections.abc import Callable, Iterable, Mapping
from html import escape
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from labcore.estimators import tuning
from labcore.estimators.base import Density
from labcore.estimators.bayes import BayesClassifier
from labcore.estimators.evaluation import leave_one_out
from labcore.estimators.inputs import Data, FloatArray, IntArray, as_labels, as_samples
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.lengths import sum_of_squares
from labcore.estimators.scaling import MinMaxScaler
from labcore.estimators.ties import leaders
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer, Picture
from labcore.explore.style import styled
from labcore.language import tr

NO_EVIDENCE = -1


def grid_points(ax: Axes, samples: FloatArray, shape: tuple[int, int]) -> FloatArray:
    """Fit the axes around two features. Return the cell centres of a (rows, columns) grid."""
    ax.set(xlim=style.axis_limits(samples[:, 0]), ylim=style.axis_limits(samples[:, 1]))
    across = np.linspace(*ax.get_xlim(), 2 * shape[1] + 1)[1::2]
    up = np.linspace(*ax.get_ylim(), 2 * shape[0] + 1)[1::2]
    return style.mesh(across, up)


def _palette(classes: int) -> FloatArray:
    """Return a light colour for each class, and then a transparent one for "no evidence"."""
    tints = [(*to_rgb(style.class_colour(code)), 1) for code in range(classes)]
    return np.vstack([0.62 + 0.38 * np.reshape(tints, (-1, 4)), np.zeros(4)])


def paint_regions(ax: Axes, codes: IntArray) -> None:
    """Colour each cell of the grid by its class. Cells with no evidence stay clear."""
    across = np.linspace(*ax.get_xlim(), codes.shape[1] + 1)
    up = np.linspace(*ax.get_ylim(), codes.shape[0] + 1)
    ax.pcolormesh(across, up, _palette(codes.max() + 1)[codes], gid="regions")


@styled
def decision_regions(
    X: pd.DataFrame, y: Data, densities: Mapping[str, Callable[..., Density]]
) -> Explorer:
    """Show the decision regions of the Bayes classifier on two features.

    Each of `densities` may take `h` or `k`.
    """
    samples = as_samples(X)
    classes, codes = as_labels(y, len(samples))
    figure, (ax,) = style.panels(1, height=4.8)
    shape = (80, 180)
    points = grid_points(ax, samples, shape)
    ax.set(xlabel=style.plain_label(X.columns[0]), ylabel=style.plain_label(X.columns[1]))
    ax.patch.set(hatch="//", edgecolor="#BBBBBB")
    blank = Patch(facecolor="white", edgecolor="#BBBBBB", hatch="//")
    style.legend(figure, style.class_entries(classes) | {tr("no evidence"): blank})

    def idle(density: Callable[..., Density], **_: float) -> set[str]:
        return {"h", "k"} - set(signature(density).parameters)

    def draw(density: Callable[..., Density], prior: float, **sizes: float) -> str:
        used_sizes = {name: size for name, size in sizes.items() if name not in idle(density)}
        priors = {0: prior}
        for code in range(1, len(classes)):
            priors[code] = (1 - prior) / (len(classes) - 1)
        bayes = BayesClassifier(density(**used_sizes), priors).fit(samples, codes)
        log_densities = bayes.class_log_densities(points)[:, bayes.priors_ > 0]
        no_evidence = np.isneginf(log_densities).all(axis=1)
        regions = np.full(len(points), NO_EVIDENCE)
        regions[~no_evidence] = bayes.predict(points[~no_evidence])
        paint_regions(ax, regions.reshape(shape))
        style.draw_classes(ax, samples, codes)
        readout = tr(
            "Class {label} wins <b>{won:.0%}</b> of the map on evidence; <b>{unseen:.0%}</b> has "
            "no evidence. Leave-one-out: <b>{right}</b> of {n} right.",
            label=escape(str(classes[0])),
            won=(regions == 0).mean(),
            unseen=no_evidence.mean(),
            right=(leave_one_out(bayes, samples, codes) == codes).sum(),
            n=len(codes),
        )
        if not no_evidence.any():
            return readout
        if leaders(bayes.priors_[None]).sum() == 1:
            return readout + " " + tr("With no evidence, the largest prior wins.")
        return readout + " " + tr("With no evidence and tied priors, the nearest sample decides.")

    size = float(np.ptp(samples, axis=0).max())
    density = controls.menu(tr("density"), densities.items())
    h = controls.bandwidth_slider(1, min(size / 100, 1), max(size / 2, 1))
    most = int(np.bincount(codes).min()) - 1
    explorer = Explorer(
        figure,
        draw,
        idle,
        density=density,
        prior=controls.number_slider(
            tr("prior of class {c}", c=classes[0]), 1 / len(classes), 0, 1, 1 / 30
        ),
        h=h,
        k=controls.k_slider(3, most),
    )
    return explorer.on_a_page(
        density=density.few(6),
        prior=sorted({0.1, 1 / len(classes), 0.5, 0.7, 0.9}),
        h=sorted({*h.few(6), 1.0}),
        k=range(1, min(most, 9) + 1, 2),
    )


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
