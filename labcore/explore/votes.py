"""Explorers for the neighbours' vote, and for what a threshold on that vote gains and loses."""

from collections import Counter
from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse, Patch, Rectangle

from labcore.estimators.inputs import BoolArray, Data, FloatArray, IntArray, as_labels, as_samples
from labcore.estimators.knn_classifier import KNNClassifier, Neighbours
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer
from labcore.explore.style import ACCENT, GREY, INK, Look, styled
from labcore.explore.table_findings import class_index, class_name
from labcore.language import bad_input, tr

MAX_K = 9  # more weights than this could not be read
LIST_WIDTH = 0.19  # of the panel, kept clear of points for the list of weights
CENTRED: Look = dict(va="center_baseline", size=11)


@styled
def vote(
    X: pd.DataFrame,
    y: Data,
    point: tuple[float, float],
    model: Callable[[int, bool], KNNClassifier],
) -> Explorer:
    """Show how the neighbours of a point vote, with sliders that move it over two features.

    `model` takes k and `scale`.
    """
    samples = as_samples(X)
    if samples.shape[1] != 2:
        raise bad_input("this picture needs two features; X has {d}", d=samples.shape[1])
    classes, codes = as_labels(y, len(samples))
    names = [class_name(label) for label in classes.tolist()]
    figure, (plane, tally) = style.panels(1.9, 1, height=4.8)
    style.draw_classes(plane, samples, codes)
    left, right = style.axis_limits(samples[:, 0])
    width = (right - left) / (1 - LIST_WIDTH)
    plane.set(xlim=(left, left + width), xlabel=style.plain_label(X.columns[0]))
    plane.set(ylim=style.axis_limits(samples[:, 1]), ylabel=style.plain_label(X.columns[1]))
    plane.set_title(tr("The neighbours, and their weights"))
    tally.set(xlim=(-0.6, len(classes) - 0.4), xlabel=tr("class"), ylabel=tr("sum of the weights"))
    tally.set_xticks(range(len(classes)), [style.plain_label(name, 12) for name in names])
    tally.set_title(tr("The tally"))
    star: Look = dict(marker="*", ms=18, color=INK, mec="white", ls="", zorder=7.5)
    region: Look = dict(facecolor=(0.42, 0.24, 0.6, 0.12), edgecolor=ACCENT, lw=1.2, zorder=0.5)
    entries = {tr("new case"): star, tr("as near as the k-th"): Patch(**region)}
    style.legend(figure, style.class_entries(classes) | entries)

    def draw(across: float, up: float, k: int, scale: bool) -> str:
        x = np.array([across, up])
        fit = model(k, scale).fit(samples, codes)
        near = fit.neighbours(x)
        units = np.ptp(samples, axis=0) if scale else np.ones(2)
        _draw_region(plane, x, near.distances[-1] * units, region)
        _draw_neighbour_lines(plane, x, samples[near.rows], codes[near.rows])
        _list_weights(plane, near.weights, codes[near.rows])
        plane.plot(*x, **star)
        sums = _draw_tally(tally, near, codes[near.rows], len(classes))
        listed = ", ".join(f"{name} {total:.2f}" for name, total in zip(names, sums, strict=True))
        winner = names[fit.predict(x)[0]]
        return tr(
            "Votes: {sums}. Diagnosis: <b>{label}</b>.", sums=escape(listed), label=escape(winner)
        )

    sliders, stops = {}, {}
    for key, name, start, column in zip(("across", "up"), X.columns, point, samples.T, strict=True):
        fine = controls.round_numbers(column.min(), column.max(), 100)
        sliders[key] = controls.number_slider(
            str(name), start, fine[0], fine[-1], round(fine[1] - fine[0], 12)
        )
        stops[key] = sorted({float(start), *controls.round_numbers(column.min(), column.max(), 9)})
    scaling = controls.buttons(tr("scaling"), [(tr("min-max"), True), (tr("none"), False)])
    k = controls.k_slider(5, min(MAX_K, len(samples)))
    return Explorer(figure, draw, **sliders, k=k, scale=scaling).on_a_page(
        **stops, scale=[True, False]
    )


def _draw_region(ax: Axes, x: FloatArray, radii: FloatArray, look: Look) -> None:
    """Draw the region that reaches the k-th neighbour.

    A ball on the model's axes is an ellipse on the plot's axes, and may be far taller than the
    plot.
    """
    spans = np.array([np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim())])
    width, height = 2 * np.minimum(radii, 20 * spans)
    ax.add_artist(Ellipse(tuple(x), width, height, gid="region", **look))


def _draw_neighbour_lines(ax: Axes, x: FloatArray, neighbours: FloatArray, codes: IntArray) -> None:
    """Draw a line to each neighbour, and number them from the nearest, which lies on top."""
    for place, (neighbour, code) in enumerate(zip(neighbours, codes, strict=True)):
        ax.plot(*np.transpose([x, neighbour]), color=style.class_colour(code), lw=2, gid="line")
        _draw_numbered(ax, neighbour, place + 1, code, zorder=6 + 1 / (place + 1))


def _list_weights(ax: Axes, weights: FloatArray, codes: IntArray) -> None:
    """List the weights at the side of the panel, because the neighbours are too close to label."""
    line_height = min(0.09, 0.94 / len(weights))  # ties can make them more than k
    height = line_height * len(weights) + 0.02
    backing: Look = dict(transform=ax.transAxes, facecolor="white", edgecolor=GREY, zorder=8)
    ax.add_artist(Rectangle((1 - LIST_WIDTH, 0.98 - height), LIST_WIDTH - 0.01, height, **backing))
    look: Look = dict(transform=ax.transAxes, zorder=9)
    for place, (weight, code) in enumerate(zip(weights, codes, strict=True)):
        level = 0.97 - line_height * (place + 0.5)
        _draw_numbered(ax, (1.04 - LIST_WIDTH, level), place + 1, code, **look)
        ax.text(0.97, level, f"{weight:.2f}", ha="right", gid="weight", **CENTRED, **look)


def _draw_numbered(ax: Axes, at: Any, number: int, code: int, **look: Any) -> None:
    across, up = at
    ax.plot(across, up, **style.class_style(code, 13), **look)
    ax.text(across, up, str(number), color="white", ha="center", gid="number", **CENTRED, **look)


def _draw_tally(ax: Axes, near: Neighbours, codes: IntArray, classes: int) -> FloatArray:
    """Stack each neighbour's weight on the bar of its class, and return the sums."""
    sums = np.zeros(classes)
    ax.set_ylim(0, 1.15 * near.weights.sum())
    for code, weight in zip(codes, near.weights, strict=True):
        ax.bar(code, weight, 0.7, sums[code], color=style.class_colour(code), ec="white", lw=2)
        ax.text(
            code,
            sums[code] + weight / 2,
            f"{weight:.2f}",
            color="white",
            ha="center",
            va="center",
            size=12,
        )
        sums[code] += weight
    for code, total in enumerate(sums):
        ax.text(code, total, f"{total:.2f}", ha="center", va="bottom", size=15, gid="sum")
    return sums


@styled
def threshold(X: pd.DataFrame, y: Data, positive: object, model: KNNClassifier) -> Explorer:
    """Show the errors and the ROC curve, with a slider for the threshold on the vote.

    The threshold is how many of the model's k votes are enough to call a row `positive`.
    """
    samples = as_samples(X)
    classes, codes = as_labels(y, len(samples))
    target = class_index(positive, classes)
    k = model.k
    is_positive = codes == target
    votes = _held_out_votes(samples, is_positive, model)
    # Row t of `called` says which rows are called positive when t votes are enough.
    called = votes >= np.arange(k + 2)[:, None]
    sensitivity = called[:, is_positive].mean(axis=1)
    specificity = 1 - called[:, ~is_positive].mean(axis=1)

    figure, (counts, roc) = style.panels(1.5, 1, height=4.6)
    name = style.plain_label(class_name(positive), 14)
    dots = _dot_positions(votes, is_positive)
    positive_look = style.class_style(target, 6.5)
    negative_look = style.class_style(0 if target else 1, 6.5)
    counts.plot(*dots[is_positive].T, **positive_look)
    counts.plot(*dots[~is_positive].T, **negative_look)
    counts.axhline(0, color=GREY, lw=1)
    counts.set(xlim=(-0.8, k + 0.8), ylim=(dots[:, 1].min() - 3.5, dots[:, 1].max() + 1.5))
    counts.set(xlabel=tr("votes for {label}, of {k}", label=name, k=k))
    counts.set(ylabel=tr("cases, a dot each"), yticks=[])
    counts.locator_params(axis="x", integer=True)
    roc.plot(1 - specificity, sensitivity, ".-", color=GREY, lw=1.5, gid="roc")
    roc.set(xlim=(-0.04, 1.04), xlabel=tr("1 − specificity"), title=tr("ROC curve"))
    roc.set(ylim=(-0.04, 1.04), ylabel=tr("sensitivity"))
    wrong: Look = dict(marker="o", ms=10, mfc="none", mec=INK, mew=1.3, ls="")
    here: Look = dict(marker="o", ms=13, color=ACCENT, ls="")
    entries = {
        tr("truly {label}", label=name): positive_look,
        tr("truly not {label}", label=name): negative_look,
        tr("called wrongly"): wrong,
        tr("this threshold"): here,
    }
    style.legend(figure, entries)

    def draw(enough: int) -> str:
        missed = np.sum(is_positive & ~called[enough])
        alarms = np.sum(~is_positive & called[enough])
        counts.axvspan(enough - 0.5, k + 1, color=ACCENT, alpha=0.1, lw=0)
        counts.axvline(enough - 0.5, color=ACCENT)
        counts.set_title(tr("Called {label} from {n} votes up", label=name, n=enough))
        counts.plot(*dots[called[enough] != is_positive].T, gid="wrong", **wrong)
        note: Look = dict(transform=counts.transAxes, backgroundcolor="white", size=12)
        counts.text(0.03, 0.9, tr("missed: {n}", n=missed), **note)
        counts.text(0.97, 0.06, tr("false alarms: {n}", n=alarms), ha="right", **note)
        roc.plot(1 - specificity[enough], sensitivity[enough], gid="point", **here)
        return tr(
            "Sensitivity <b>{caught:.1%}</b> (missed: {missed}). "
            "Specificity <b>{cleared:.1%}</b> (false alarms: {alarms}).",
            caught=sensitivity[enough],
            missed=missed,
            cleared=specificity[enough],
            alarms=alarms,
        )

    enough = controls.integer_slider(tr("threshold"), k // 2 + 1, 0, k + 1)
    return Explorer(figure, draw, enough=enough).on_a_page(enough=range(k + 2))


def _dot_positions(votes: IntArray, is_positive: BoolArray) -> FloatArray:
    """Return the position of each row's dot.

    The dots pile up at their number of votes: positive rows above the axis, and the others below.
    """
    dots_per_level = int(np.ceil(np.bincount(votes).max() / 18))
    piled: Counter[tuple[int, bool]] = Counter()
    positions = []
    for count, row_is_positive in zip(votes, is_positive, strict=True):
        level, side = divmod(piled[count, row_is_positive], dots_per_level)
        piled[count, row_is_positive] += 1
        across = count + 0.8 * ((side + 0.5) / dots_per_level - 0.5)
        positions.append((across, level + 1 if row_is_positive else -level - 1))
    return np.array(positions)


def _held_out_votes(samples: FloatArray, is_positive: BoolArray, model: KNNClassifier) -> IntArray:
    """Return, for each row, how many of its k votes are positive when it is itself left out."""
    votes = np.zeros(len(samples), int)
    for row, x in enumerate(samples):
        others = np.arange(len(samples)) != row
        near = model.fit(samples[others], is_positive[others]).neighbours(x)
        share = near.weights[is_positive[others][near.rows]].sum() / near.weights.sum()
        votes[row] = round(share * model.k)
    return votes
