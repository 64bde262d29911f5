"""The figures that have no controls."""

from collections.abc import Mapping, Sequence
from itertools import combinations, cycle

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from labcore.estimators.inputs import Data, FloatArray, as_labels, as_samples
from labcore.estimators.lengths import length
from labcore.estimators.metrics import METRICS, Metric
from labcore.explore import style
from labcore.explore.explorer import Picture
from labcore.explore.style import ACCENT, GREY, INK, SECOND, Look, styled
from labcore.language import tr


@styled
def samples(X: pd.DataFrame, y: Data) -> Picture:
    """Plot the samples of each class, for each pair of the first three features."""
    classes, codes = as_labels(y, len(X))
    pairs = list(combinations(X.columns[:3], 2)) or [(X.columns[0],) * 2]
    figure, axes = style.panels(*[1] * len(pairs), height=3.8)
    for ax, (across, up) in zip(axes, pairs, strict=True):
        style.draw_classes(ax, X[[across, up]].to_numpy(), codes)
        ax.set(xlabel=style.plain_label(across), ylabel=style.plain_label(up))
        ax.locator_params(axis="x", nbins=3)
    style.legend(figure, style.class_entries(classes))
    return Picture(figure, tr("The samples of each class, for each pair of features."))


@styled
def neighbourhoods(X: pd.DataFrame, point: Data, k: int) -> Picture:
    """Draw, for each metric, the smallest region around a point that holds k samples.

    X must have two features.
    """
    members, centre = as_samples(X), np.array([point], float)
    angles = np.linspace(0, 2 * np.pi, 361)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    figure, (ax,) = style.panels(1)
    entries = {}
    for name, colour, dashes in zip(METRICS, (GREY, SECOND, ACCENT), ("--", ":", "-"), strict=True):
        metric = Metric(name, members)
        radius = np.sort(_distances(centre, members, metric))[k - 1]
        step_lengths = _distances(centre, centre + directions, metric)
        outline = centre + directions * radius / step_lengths[:, None]
        look: Look = dict(color=colour, ls=dashes)
        ax.plot(*outline.T, gid=name, **look)
        entries[style.metric_names()[name]] = look
    dots: Look = dict(marker="o", ms=8, color=INK, ls="")
    star: Look = dict(marker="*", ms=16, color=INK, ls="")
    ax.plot(*members.T, **dots)
    ax.plot(*centre.T, **star)
    entries |= {tr("samples"): dots, tr("the point"): star}
    ax.set(
        xlabel=style.plain_label(X.columns[0]),
        ylabel=style.plain_label(X.columns[1]),
        aspect="equal",
    )
    ax.set_title(tr("The smallest region that holds {k} samples", k=k))
    style.legend(figure, entries)
    return Picture(figure, tr("A circle, a square and an ellipse around the same point."))


def _distances(centre: FloatArray, points: FloatArray, metric: Metric) -> FloatArray:
    gaps = metric.coordinates(points) - metric.coordinates(centre)
    return length(gaps, metric.norm)


@styled
def ranges(X: pd.DataFrame) -> Picture:
    """Plot the width of each attribute's range."""
    widths = np.ptp(as_samples(X), axis=0)
    figure, (ax,) = style.panels(1, height=1.6 + 0.28 * len(widths), left=0.26)
    ax.plot(np.where(widths > 0, widths, np.nan), range(len(widths)), "o", color=ACCENT, ms=10)
    ax.set_yticks(range(len(widths)), [style.plain_label(name) for name in X.columns])
    ax.set(xscale="log", xlabel=tr("max − min (log scale)"), ylim=(len(widths) - 0.5, -0.5))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.grid(axis="y", color="#DDDDDD")
    return Picture(figure, tr("The width of each attribute's range, on a log scale."))


@styled
def splits(accuracies: Sequence[float], mark: float) -> Picture:
    """Plot a histogram of the accuracies of many random splits, with one of them marked."""
    figure, (ax,) = style.panels(1, height=3.8)
    values, counts = np.unique(accuracies, return_counts=True)
    ax.bar(values, counts, 0.8 * np.diff(values).min(initial=0.03), color=ACCENT, alpha=0.6)
    line = ax.axvline(mark, color=INK, ls="--")
    ax.set(xlabel=tr("accuracy on the held-out rows"), ylabel=tr("splits"))
    style.legend(figure, {tr("every third row held out"): line})
    return Picture(figure, tr("A histogram of the accuracies of random splits."))


@styled
def accuracy_curves(ks: Sequence[int], curves: Mapping[str, Data], measure: str = "") -> Picture:
    """Plot the accuracy, or another `measure`, against k."""
    figure, (ax,) = style.panels(1, height=4)
    looks = cycle([(GREY, "s"), (SECOND, "^"), (ACCENT, "o")])
    lines = {}
    for name, values in curves.items():
        colour, marker = next(looks)
        (line,) = ax.plot(ks, values, color=colour, marker=marker, lw=2)
        lines[style.plain_label(name, 32)] = line
    ax.set(xlabel="k", ylabel=measure or tr("leave-one-out accuracy"))
    ax.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True))
    style.legend(figure, lines)
    return Picture(figure, tr("Leave-one-out results against k."))
