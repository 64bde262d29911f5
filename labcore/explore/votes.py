"""The explorer of the neighbours' vote: the whole table, a close-up, and the tally."""

from collections.abc import Callable
from html import escape

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Circle, Ellipse, Patch

from labcore.estimators.inputs import Data, FloatArray, IntArray, as_labels, as_samples
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer
from labcore.explore.quick_text import QuickText
from labcore.explore.style import ACCENT, GREY, INK, Look, styled
from labcore.explore.table_findings import class_name
from labcore.language import bad_input, tr

MAX_K = 9  # more weights than this could not be read
RING, SLOTS = 1.25, 24  # the close-up's labels stand on this circle, in this many places
STAR: Look = dict(marker="*", ms=15, color=INK, mec="white", ls="")
REGION: Look = dict(facecolor=(0.42, 0.24, 0.6, 0.12), edgecolor=ACCENT, lw=1.2, zorder=0.5)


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
    figure, (plane, close_up, tally) = style.panels(1, 1, 1, height=4.6)
    plane.set_position((0.085, 0.24, 0.33, 0.67))
    close_up.set_position((0.435, 0.22, 0.32, 0.69))
    tally.set_position((0.77, 0.24, 0.22, 0.67))
    style.draw_classes(plane, samples, codes)
    plane.set(xlim=style.axis_limits(samples[:, 0]), xlabel=style.plain_label(X.columns[0]))
    plane.set(ylim=style.axis_limits(samples[:, 1]), ylabel=style.plain_label(X.columns[1]))
    plane.set_title(tr("The training rows"))
    close_up.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect="equal")
    close_up.set_title(tr("The ball, enlarged"))
    close_up.set_axis_off()
    close_up.add_artist(Circle((0, 0), 1, **REGION))
    close_up.plot(0, 0, **STAR)
    tally.set(xlim=(-0.55, len(classes) - 0.45), ylim=(0, 1.12), yticks=[], xlabel=tr("class"))
    tally.set_xticks(range(len(classes)), [style.plain_label(name, 12) for name in names])
    tally.spines["left"].set_visible(False)
    tally.set_title(tr("Weights, and their sums"))
    entries = {tr("new case"): STAR, tr("as near as the k-th"): Patch(**REGION)}
    style.legend(figure, style.class_entries(classes) | entries)

    def draw(across: float, up: float, k: int, scale: bool) -> str:
        x = np.array([across, up])
        fit = model(k, scale).fit(samples, codes)
        near = fit.neighbours(x)
        units = np.ptp(samples, axis=0) if scale else np.ones(2)
        radius = near.distances[-1]
        _draw_region(plane, x, radius * units)
        style.add_line(plane, *x, **STAR)
        offsets = (samples[near.rows] - x) / units / (radius or 1)
        _draw_close_up(close_up, offsets, codes[near.rows])
        sums = _draw_tally(tally, near.weights, codes[near.rows], len(classes))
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


def _draw_region(ax: Axes, x: FloatArray, radii: FloatArray) -> None:
    """Draw the region that reaches the k-th neighbour.

    A ball on the model's axes is an ellipse on the plot's axes, and may be far taller than the
    plot.
    """
    spans = np.array([np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim())])
    width, height = 2 * np.minimum(radii, 20 * spans)
    ax.add_artist(Ellipse(tuple(x), width, height, gid="region", **REGION))


def _draw_close_up(ax: Axes, offsets: FloatArray, codes: IntArray) -> None:
    """Draw the neighbours in a ball of radius 1, with their numbers around it."""
    for code in np.unique(codes):
        style.add_line(
            ax, *offsets[codes == code].T, gid="neighbours", **style.class_style(code, 11)
        )
    places = _label_places(offsets[:SLOTS])
    pointers = np.stack([offsets[:SLOTS], 0.9 * places], axis=1)
    ax.add_artist(LineCollection(list(pointers), colors=GREY, linewidths=0.8, zorder=1))
    QuickText(ax, places, [str(number + 1) for number in range(len(places))], 13, gid="number")


def _label_places(offsets: FloatArray) -> FloatArray:
    """Give each neighbour the nearest free place on the ring, so that no label hides another."""
    angles = np.linspace(0, 2 * np.pi, SLOTS, endpoint=False)
    free = list(RING * np.column_stack([np.cos(angles), np.sin(angles)]))
    places = []
    for offset in offsets:
        nearest = np.linalg.norm(free - offset, axis=1).argmin()
        places.append(free.pop(nearest))
    return np.array(places)


def _draw_tally(ax: Axes, weights: FloatArray, codes: IntArray, classes: int) -> FloatArray:
    """Stack each neighbour's weight on the bar of its class, and return the sums."""
    unit = weights.sum()  # the axis never changes: all the weights together have the height 1
    sums = np.zeros(classes)
    boxes, centres, texts = [], [], []
    for number, (code, weight) in enumerate(zip(codes, weights, strict=True), start=1):
        low, high = sums[code], sums[code] + weight
        sums[code] = high
        left, right = code - 0.45, code + 0.45
        boxes.append(np.array([(left, low), (right, low), (right, high), (left, high)]) / (1, unit))
        centres.append((code, (low + high) / 2 / unit))
        # Rounded in this way, the weights that are shown add up to the sum that is shown.
        texts.append(f"{number}: {round(high, 2) - round(low, 2):.2f}")
    colours = [style.class_colour(code) for code in codes]
    ax.add_artist(PolyCollection(boxes, facecolors=colours, edgecolors="white", linewidths=2))
    QuickText(ax, centres, texts, 12, "white", gid="weight")
    tops = np.column_stack([np.arange(classes), sums / unit + 0.05])
    QuickText(ax, tops, [f"{round(total, 2):.2f}" for total in sums], 15, gid="sum")
    return sums.round(2)
