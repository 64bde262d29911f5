"""Lab 3's explorers. They follow whatever table they are given."""

from collections.abc import Callable
from functools import cache
from html import escape

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from labcore.estimators.evaluation import leave_one_out_by_k
from labcore.estimators.inputs import Data, IntArray, Labels, as_labels, as_points, as_samples
from labcore.estimators.knn_classifier import VOTES, KNNClassifier
from labcore.estimators.scaling import MinMaxScaler
from labcore.explore import controls, regions, style
from labcore.explore.explorer import Explorer
from labcore.explore.style import ACCENT, GREY, INK, Look

MOST_K = 25


def choose_k(
    X: pd.DataFrame, y: Data, positive: object, model: Callable[[int, str, bool], KNNClassifier]
) -> Explorer:
    """Slide k, and switch scaling and the vote. `positive` is the label to catch."""
    samples = as_samples(X)
    classes, codes = as_labels(y, len(samples))
    if positive not in classes.tolist():
        raise ValueError(f"positive={positive!r} is not one of the labels {classes.tolist()}")
    target = classes.tolist().index(positive)
    ks = range(1, min(MOST_K, len(samples) - 1) + 1)
    baseline = np.bincount(codes).max() / len(codes)

    @cache
    def held_out(vote: str, scale: bool) -> IntArray:
        return leave_one_out_by_k(model(1, vote, scale), samples, codes, ks)

    figure, (curve, matrix, plane) = style.panels(1, 1, 1)
    curve.set_position((0.08, 0.25, 0.25, 0.66))
    matrix.set_position((0.415, 0.33, 0.2, 0.5))
    plane.set_position((0.725, 0.25, 0.255, 0.66))
    guess: Look = dict(color=GREY, ls="--", lw=2)
    curve.axhline(baseline, **guess)
    curve.set(xlim=(0, ks[-1] + 1), xlabel="k", ylabel="accuracy", title="Leave-one-out")
    curve.set_ylim(baseline - 0.05, 1.01)
    curve.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    _stage_matrix(matrix, classes)
    plane.set_title("Two attributes alone")
    plane.locator_params(axis="x", nbins=3)
    style.legend(figure, {"always the majority class": guess} | style.class_entries(classes))

    def draw(k: int, vote: str, scale: bool, across: int, up: int) -> str:
        accuracy = (held_out(vote, scale) == codes).mean(axis=1)
        curve.set_ylim(min(curve.get_ylim()[0], accuracy.min() - 0.02), 1.01)
        curve.plot(ks, accuracy, color=ACCENT, lw=2, marker=".", gid="accuracy")
        curve.plot(k, accuracy[k - 1], "o", color=INK, mfc="none", mew=2, ms=13)

        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (codes, held_out(vote, scale)[k - 1]), 1)
        _draw_matrix(matrix, counts)

        pair, shape = samples[:, [across, up]], (60, 60)
        points = regions.map_points(plane, pair, shape)
        regions.paint(plane, model(k, vote, scale).fit(pair, codes).predict(points).reshape(shape))
        style.draw_classes(plane, pair, codes)
        plane.set(xlabel=style.plain(X.columns[across]), ylabel=style.plain(X.columns[up]))

        caught, ill = counts[target, target], counts[target].sum()
        well = len(codes) - ill
        cleared = well - (counts[:, target].sum() - caught)
        return (
            f"Accuracy <b>{accuracy[k - 1]:.1%}</b> (baseline {baseline:.1%}). "
            f"For {escape(str(positive))}: sensitivity <b>{_share(caught, ill)}</b>, "
            f"specificity <b>{_share(cleared, well)}</b>."
        )

    attributes = [(str(name), place) for place, name in enumerate(X.columns)]
    return Explorer(
        figure,
        draw,
        k=controls.whole("neighbours k", 5, 1, ks[-1]),
        scale=controls.buttons("scaling", [("min-max", True), ("none", False)]),
        vote=controls.buttons("vote", list(VOTES)),
        across=controls.menu("across", attributes),
        up=controls.menu("up", attributes, index=min(1, len(attributes) - 1)),
    )


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} = {part / whole:.1%}" if whole else "undefined"


def _stage_matrix(ax: Axes, classes: Labels) -> None:
    count = len(classes)
    names = [style.plain(label, max(20 // count, 4)) for label in classes]
    ax.set(xlim=(0, count), ylim=(count, 0), xlabel="predicted", ylabel="true")
    ax.set_title("Confusion matrix", y=1.16)
    ax.set_xticks(np.arange(count) + 0.5, names)
    ax.set_yticks(np.arange(count) + 0.5, names, rotation=90, va="center")
    ax.tick_params(length=0, labelsize=12 if count < 4 else 8)
    ax.spines[:].set_visible(False)


def _draw_matrix(ax: Axes, counts: IntArray) -> None:
    shares = counts / counts.sum(axis=1, keepdims=True)
    ax.pcolormesh(shares, cmap="Purples", vmin=-0.1, vmax=1, edgecolors="white")
    for (row, column), count in np.ndenumerate(counts):
        look: Look = dict(ha="center", va="center", size=max(36 / len(counts), 7))
        colour = "white" if shares[row, column] > 0.55 else INK
        ax.text(column + 0.5, row + 0.5, str(count), color=colour, gid="count", **look)


def new_case(
    X: pd.DataFrame, y: Data, case: Data, model: Callable[[int], KNNClassifier]
) -> Explorer:
    """Type a case, and see its diagnosis with the evidence for it."""
    samples, names = as_samples(X), X.columns.tolist()
    classes, codes = as_labels(y, len(samples))
    start = as_points(case, len(names), names)[0]
    scaler, rows = MinMaxScaler().fit(samples), np.arange(len(names))
    height = max(4.4, 1.5 + 0.24 * len(names))
    figure, (profile, votes) = style.panels(1.7, 1, height=height, left=0.26)
    profile.axvspan(0, 1, color="#EEEEEE")
    profile.set(xlim=(-0.6, 1.6), ylim=(len(names) - 0.5, -0.5))
    profile.set_xlabel("scaled value (far ones are drawn at the edge)")
    profile.set(xticks=[0, 0.5, 1], title="The case and its neighbours")
    profile.set_yticks(rows, [style.plain(name) for name in names])
    votes.set(xlim=(0, 1), ylim=(len(classes) - 0.5, -0.5), xlabel="share of the vote")
    votes.set(yticks=[], xticks=[0, 0.5, 1], title="The vote")
    mine: Look = dict(color=INK, marker="D", ms=7)
    far: Look = dict(color=INK, marker="X", mfc="#F0E442", ms=15, ls="", clip_on=False)
    entries = {"training range": Patch(color="#DDDDDD"), "case": mine, "outside the range": far}
    style.legend(figure, entries | style.class_entries(classes))

    def draw(k: int, **boxes: float) -> str:
        point = np.array([list(boxes.values())])
        fit = model(k).fit(samples, codes)
        near, outside = fit.neighbours(point), scaler.outside(point)[0]
        for row in near.rows[:MOST_K]:
            look: Look = {**style.class_style(codes[row], 6), "ls": "-", "lw": 1.2}
            profile.plot(scaler.transform(samples[[row]])[0], rows, **look)
        scaled = scaler.transform(point)[0].clip(*profile.get_xlim())
        profile.plot(scaled, rows, gid="case", **mine)
        if outside.any():
            profile.plot(scaled[outside], rows[outside], **far)
        for code, share in enumerate(fit.predict_proba(point)[0]):
            votes.hlines(code, 0, share, color=style.class_colour(code), lw=14, gid="share")
            votes.text(0.03, code - 0.15, f"{style.plain(classes[code], 16)} {share:.0%}")

        low, high = scaler.min_, scaler.max_
        strays = ", ".join(
            f"<b>{escape(str(names[j]))}</b> {point[0, j]:g} (seen: {low[j]:g} to {high[j]:g})"
            for j in np.flatnonzero(outside)
        )
        table = pd.DataFrame(
            {
                X.index.name or "row": X.index[near.rows],
                "label": classes[codes[near.rows]],
                "distance": near.distances,
                "vote": near.weights,
            }
        ).to_html(index=False, border=0, float_format="{:.3f}".format, max_rows=2 * MOST_K)
        return (
            f"Diagnosis: <b>{escape(str(classes[fit.predict(point)[0]]))}</b>.<br>"
            f"Outside the training range: {strays or 'nothing'}.{table}"
        )

    return Explorer(
        figure,
        draw,
        **{f"value_{j}": controls.box(str(name), start[j]) for j, name in enumerate(names)},
        k=controls.whole("neighbours k", 5, 1, min(MOST_K, len(samples))),
    )
