"""Lab 3's explorers. They follow whatever table they are given."""

from collections.abc import Callable, Mapping
from functools import cache
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from labcore.estimators import ties
from labcore.estimators.evaluation import leave_one_out_by_k
from labcore.estimators.inputs import (
    BoolArray,
    Data,
    FloatArray,
    IntArray,
    Labels,
    as_labels,
    as_points,
    as_samples,
)
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.metrics import kth_distance
from labcore.estimators.scaling import MinMaxScaler
from labcore.explore import controls, regions, style
from labcore.explore.explorer import Explorer
from labcore.explore.moving_axes import draw_axes
from labcore.explore.quick_text import QuickText
from labcore.explore.student_function import Function, StudentFunction
from labcore.explore.style import ACCENT, GREY, INK, Look, styled
from labcore.explore.table_findings import class_index, class_name, describe_rates, findings
from labcore.language import bad_input, tr
from labcore.result_table import text_width
from labcore.tables.numbers import parse_number

MAX_K = 25
PURPLES = colormaps["Purples"]
BOUNDARY: Look = dict(color=INK, linestyle="--", linewidth=2)


def own_table(X: pd.DataFrame, y: "pd.Series[Any]", positive: object, case: Data) -> None:
    """Repeat lab 3 on this table: print its results, and show both explorers."""
    case = findings(X, y, positive, case)
    display(choose_k(X, y, positive, lambda k, vote, scale: KNNClassifier(k, vote, scale=scale)))
    display(new_case(X, y, case, KNNClassifier, positive=positive))


@styled
def choose_k(
    X: pd.DataFrame,
    y: Data,
    positive: object,
    model: Callable[[int, str, bool], KNNClassifier],
    yours: Function | None = None,
) -> Explorer:
    """Show leave-one-out results, with controls for k, the scaling and the vote.

    `positive` is the label to detect.
    """
    samples = as_samples(X)
    classes, codes = as_labels(y, len(samples))
    target = class_index(positive, classes)
    ks = range(1, min(MAX_K, len(samples) - 1) + 1)
    colours = style.colour_codes(classes, positive)
    baseline = np.bincount(codes).max() / len(codes)

    @cache
    def held_out(vote: str, scale: bool) -> IntArray:
        return leave_one_out_by_k(model(1, vote, scale), samples, codes, ks)

    figure, (curve, matrix, plane) = style.panels(1, 1, 1)
    curve.set_position((0.08, 0.25, 0.25, 0.66))
    matrix.set_position((0.415, 0.33, 0.2, 0.5))
    plane.set_position((0.725, 0.25, 0.255, 0.66))
    baseline_look: Look = dict(color=GREY, ls=":", lw=2)
    curve.axhline(baseline, **baseline_look)
    curve.set(xlim=(0, ks[-1] + 1), xlabel="k", ylabel=tr("accuracy"), title=tr("Leave-one-out"))
    curve.set_ylim(baseline - 0.05, 1.01)
    curve.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    _set_up_matrix_axes(matrix, classes, colours)
    plane.set_title(tr("Two attributes alone"))
    plane.set_axis_off()
    entries = {tr("baseline"): baseline_look} | style.class_entries(classes, positive)
    student = StudentFunction(yours)
    style.legend(figure, entries | student.legend_entry(BOUNDARY))

    def draw(k: int, vote: str, scale: bool, across: int, up: int) -> str:
        predicted_by_k = held_out(vote, scale)
        predicted = predicted_by_k[k - 1]
        accuracy = (predicted_by_k == codes).mean(axis=1)
        if accuracy.min() - 0.02 < curve.get_ylim()[0]:
            curve.set_ylim(bottom=accuracy.min() - 0.02)
        style.add_line(curve, ks, accuracy, color=ACCENT, lw=2, marker=".", gid="accuracy")
        style.add_line(curve, k, accuracy[k - 1], marker="o", color=INK, mfc="none", mew=2, ms=13)

        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (codes, predicted), 1)
        _draw_matrix(matrix, counts)

        pair = samples[:, [across, up]]
        shape = (56, 49)
        points = regions.grid_points(plane, pair, shape)
        fit = model(k, vote, scale).fit(pair, codes)
        regions.paint_regions(plane, colours[fit.predict(points)].reshape(shape))
        style.mark_classes(plane, pair, colours[codes])
        draw_axes(plane, style.plain_label(X.columns[across]), style.plain_label(X.columns[up]))

        readout = tr("Accuracy <b>{a:.1%}</b> (baseline {b:.1%}).", a=accuracy[k - 1], b=baseline)
        readout += " " + escape(describe_rates(codes, predicted, target, positive))
        if yours and vote == "relative":
            readout += _draw_student_boundaries(plane, student, fit, pair, classes)
        return readout

    attributes = [(str(name), place) for place, name in enumerate(X.columns)]
    votes = [(tr("relative"), "relative"), (tr("inverse"), "inverse"), (tr("uniform"), "uniform")]
    explorer = Explorer(
        figure,
        draw,
        k=controls.k_slider(5, ks[-1]),
        scale=controls.buttons(tr("scaling"), [(tr("min-max"), True), (tr("none"), False)]),
        vote=controls.buttons(tr("vote"), votes),
        across=controls.menu(tr("across"), attributes),
        up=controls.menu(tr("up"), attributes, min(1, len(attributes) - 1)),
    )
    some_ks = [k for k in ks if k < 10 or k % 5 == 0]
    return explorer.on_a_page(k=some_ks, scale=[True, False], vote=[value for _, value in votes])


def _draw_student_boundaries(
    ax: Axes, student: StudentFunction, fit: KNNClassifier, pair: FloatArray, classes: Labels
) -> str:
    """Draw the decision boundaries of the student's `function(x, X, y, k)`. Return a message."""
    shape = (24, 24)
    points = regions.grid_points(ax, pair, shape)
    names = classes.tolist()

    def job(function: Function) -> list[int]:
        X, y = fit.samples_, classes[fit.codes_]
        predicted = []
        for x in fit.coordinates(points).copy():
            label = function(x, X.copy(), y.copy(), fit.k)
            predicted.append(names.index(np.ravel(label)[0]))
        return predicted

    predicted, message = student.values_of(job, (len(points),))
    if predicted is None:
        return message
    expected = fit.predict(points)
    predicted = np.where(_has_a_tie(fit, points), expected, predicted)  # the exercise omits ties
    across, up = points.T.reshape(2, *shape)
    look = {f"{key}s": value for key, value in BOUNDARY.items()}  # contour takes colors=, etc.
    for code in np.unique(predicted)[1:]:
        is_this_class = (predicted == code).reshape(shape).astype(float)
        ax.contour(across, up, is_this_class, [0.5], **look).set_gid("yours")
    return student.compare(predicted, expected)


def _has_a_tie(fit: KNNClassifier, points: FloatArray) -> BoolArray:
    """Return, for each point, whether rows tie for the k-th place or classes tie in the vote."""
    x, norm = fit.coordinates(points), fit.metric_.norm
    last = kth_distance(x, fit.samples_, fit.k, norm)
    first_left_out = kth_distance(x, fit.samples_, fit.k + 1, norm)
    classes_tie = ties.leaders(fit.predict_proba(points)).sum(axis=1) > 1
    tied: BoolArray = np.isclose(last, first_left_out, rtol=1e-9, atol=0) | classes_tie
    return tied


def _set_up_matrix_axes(ax: Axes, classes: Labels, colours: IntArray) -> None:
    """Set up the axes and the labels of the confusion matrix."""
    count = len(classes)
    places = np.arange(count) + 0.5
    ax.set(xlim=(0, count), ylim=(count, 0), xlabel=tr("predicted"), ylabel=tr("true"))
    ax.set_title(tr("Confusion matrix"))
    names = [style.plain_label(label) for label in classes]
    if max(map(text_width, names)) > 20 // count:  # the legend has room for them
        names = [" "] * count
        for colour, place in zip(colours, places, strict=True):
            look = style.class_style(colour, min(12, 80 / count))
            ax.plot(
                [place, -0.06 * count], [1.06 * count, place], clip_on=False, gid="class", **look
            )
    ax.set_xticks(places, names)
    ax.set_yticks(places, names, rotation=90, va="center")
    ax.tick_params(length=0, labelsize=12)
    ax.spines[:].set_visible(False)


def _draw_matrix(ax: Axes, counts: IntArray) -> None:
    shares = counts / counts.sum(axis=1, keepdims=True)
    count = len(counts)
    corners = np.dstack(np.meshgrid(range(count + 1), range(count + 1)))
    colours = PURPLES((shares.ravel() + 0.1) / 1.1)
    ax.add_artist(QuadMesh(corners, facecolors=colours, edgecolors="white"))
    centres = (corners[:-1, :-1] + 0.5).reshape(-1, 2)
    texts, size = counts.ravel().astype(str), max(36 / count, 7)
    inks = np.where(shares.ravel() > 0.55, "white", INK)
    QuickText(ax, centres, texts, size, inks, gid="count")


@styled
def new_case(
    X: pd.DataFrame,
    y: Data,
    case: Data,
    model: Callable[[int], KNNClassifier],
    ordinary: Mapping[str, float] | None = None,
    positive: object = None,
) -> Explorer:
    """Show the diagnosis of a case that the reader types, with the evidence for it.

    On a web page nothing can be typed, so there some features can be switched to `ordinary` values.
    """
    samples, names = as_samples(X), X.columns.tolist()
    classes, codes = as_labels(y, len(samples))
    colours = style.colour_codes(classes, positive)
    start = as_points(case, len(names), names)[0]
    scaler = MinMaxScaler().fit(samples)
    rows = np.arange(len(names))
    height = max(3.9, 1.5 + 0.24 * len(names))
    figure, (profile, votes) = style.panels(1.7, 1, height=height, left=0.26)
    profile.axvspan(0, 1, color="#EEEEEE")
    profile.set(xlim=(-0.6, 1.6), ylim=(len(names) - 0.5, -0.5))
    profile.set_xlabel(tr("scaled value (far ones at the edge)"))
    profile.set(xticks=[0, 0.5, 1], title=tr("The case and its neighbours"))
    profile.set_yticks(rows, [style.plain_label(name) for name in names])
    votes.set(xlim=(0, 1), ylim=(len(classes) - 0.5, -0.5), xlabel=tr("share of the vote"))
    votes.set(yticks=[], xticks=[0, 0.5, 1], title=tr("The vote"))
    case_look: Look = dict(color=INK, marker="D", ms=7)
    outside_look: Look = dict(color=INK, marker="X", mfc="#F0E442", ms=15, ls="", clip_on=False)
    entries = {
        tr("training range"): Patch(color="#DDDDDD"),
        tr("case"): case_look,
        tr("outside the range"): outside_look,
    }
    style.legend(figure, entries | style.class_entries(classes, positive))

    def draw(k: int, **boxes: str) -> str:
        point = np.array([list(map(_parse_number, names, boxes.values()))])
        fit = model(k).fit(samples, codes)
        near = fit.neighbours(point)
        outside = scaler.outside(point)[0]
        for row in near.rows[:MAX_K]:
            look: Look = {**style.class_style(colours[codes[row]], 6), "ls": "-", "lw": 1.2}
            style.add_line(profile, scaler.transform(samples[[row]])[0], rows, **look)
        scaled = scaler.transform(point)[0].clip(*profile.get_xlim())
        style.add_line(profile, scaled, rows, gid="case", **case_look)
        if outside.any():
            style.add_line(profile, scaled[outside], rows[outside], **outside_look)
        for code, share in enumerate(fit.predict_proba(point)[0]):
            colour = style.class_colour(colours[code])
            bar: Look = dict(color=colour, lw=14, solid_capstyle="butt", gid="share")
            style.add_line(votes, [0, share], [code, code], **bar)
            name = style.plain_label(class_name(classes[code]), 16)
            QuickText(votes, (0.03, code), [f"{name}: {share:.0%}"], align=0, shift=(0, 19))

        out_of_range = ", ".join(
            f"{names[j]} {point[0, j]:g} ∉ [{scaler.min_[j]:g}, {scaler.max_[j]:g}]"
            for j in np.flatnonzero(outside)
        )
        nearest = [
            f"{X.index.name or ''} {X.index[row]} ({class_name(classes[codes[row]])}, {r:.2f})"
            for row, r in zip(near.rows[:5], near.distances, strict=False)
        ]
        return tr(
            "Diagnosis: <b>{label}</b>. Outside the training range: {strays}.<br>"
            "Nearest, with their distances: {nearest}.",
            label=escape(class_name(classes[fit.predict(point)[0]])),
            strays=escape(out_of_range) or tr("nothing"),
            nearest=escape(", ".join(nearest)),
        )

    boxes = {f"value_{j}": controls.text_box(str(name), start[j]) for j, name in enumerate(names)}
    explorer = Explorer(figure, draw, **boxes, k=controls.k_slider(5, min(MAX_K, len(samples))))
    switches = {}
    for key, box in boxes.items():
        if ordinary and box.label in ordinary:
            switches[key] = [box.value, f"{ordinary[box.label]:g}"]
    return explorer.on_a_page(**switches)


def _parse_number(name: object, text: str) -> float:
    """Return the number that was typed for a feature. Raise ValueError if it is not a number."""
    value = parse_number(text.strip(), None if "," in text else ".")
    if value is None or not np.isfinite(value):
        raise bad_input("{name} needs a number, such as 0.06, not {text!r}.", name=name, text=text)
    return value
