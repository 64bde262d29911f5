"""Lab 2's estimates of one feature."""

from collections.abc import Callable, Mapping
from copy import copy
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from labcore.estimators.bandwidth import held_out_log_likelihood
from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray, as_samples
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer, Picture
from labcore.explore.student_function import LOOK, Function, StudentFunction, off_the_scale_note
from labcore.explore.style import ACCENT, GREY, INK, SECOND, Look, styled
from labcore.language import tr

RUG: Look = dict(color=INK, marker=2, ms=11, mew=2, ls="", clip_on=False, zorder=3)
ESTIMATE: Look = dict(color=ACCENT)


def set_up_density_axes(
    ax: Axes, x: "pd.Series[float]", top: float
) -> tuple[FloatArray, FloatArray]:
    """Set up axes for a density of x. Return the samples, and a grid on which to draw it.

    The vertical axis ends at `top` divided by the range of x.
    """
    samples = as_samples(x)[:, 0]
    # A margin of 0.5 would put bin edges exactly on the first and last samples.
    limits = style.axis_limits(samples, 0.47)
    ax.set(xlim=limits, ylim=(0, top / np.ptp(samples)))
    ax.set(xlabel=style.plain_label(x.name), ylabel=tr("density"))
    ax.plot(samples, np.zeros(len(samples)), **RUG)
    # Sharp peaks stand at samples, or midway between two. A grid without them would cut them short.
    few = samples[:30]
    midpoints = np.ravel(few[:, None] + few) / 2
    grid = np.union1d(np.linspace(*limits, 1200), [*samples, *midpoints])
    return samples, grid


def plot_heights(ax: Axes, grid: FloatArray, heights: FloatArray, **look: Any) -> None:
    """Plot a density curve. An infinite spike runs off the top, so the line has no gap."""
    style.add_line(ax, grid, np.minimum(heights, 2 * ax.get_ylim()[1]), **look)


def _count_peaks(heights: FloatArray) -> int:
    """Return how many times the curve turns from rising to falling. A flat top counts once."""
    steps = np.diff(np.concatenate([[0], heights, [0]]))
    slopes = np.sign(steps[np.abs(steps) > 1e-9 * heights.max()])
    return int((np.diff(slopes) < 0).sum())


def off_the_top_note(ax: Axes, heights: FloatArray) -> str:
    """Return a note if the curve runs off the top of the axes, and "" otherwise."""
    top = ax.get_ylim()[1]
    if heights.max() > top:
        return " " + tr("The picture is cut off at {top:.2f}.", top=top)
    return ""


def _plot_student_curve(ax: Axes, student: StudentFunction, fit: Density, *arguments: Any) -> str:
    """Draw the student's `function(x, *arguments)` over the correct curve. Return a message."""
    if student.function is None:
        return ""
    grid = np.linspace(*ax.get_xlim(), 299) + 1e-7  # beside every sample and edge, never on one
    expected = fit.density(grid)

    def job(function: Function) -> list[Any]:
        points = grid[:, None] if arguments[0].ndim == 2 else grid
        return [function(x, *map(copy, arguments)) for x in points.copy()]

    heights, message = student.try_out(job, expected)
    if heights is None:
        return message
    plot_heights(ax, grid, heights, gid="yours", **LOOK)
    return message + off_the_scale_note(heights, expected, ax.get_ylim()[1])


@styled
def histogram(
    x: "pd.Series[float]",
    model: Callable[[int, tuple[float, float]], Density],
    yours: Function | None = None,
) -> Explorer:
    """Show a histogram, with sliders for the number of bins and for where they start."""
    figure, (ax,) = style.panels(1, height=4)
    samples, _ = set_up_density_axes(ax, x, top=4.5)
    student = StudentFunction(yours)
    style.legend(figure, {tr("samples"): RUG, tr("histogram"): ESTIMATE} | student.legend_entry())
    first, last = ax.get_xlim()

    def draw(bins: int, origin: float) -> str:
        width = (last - first) / bins
        # The bins fill the axis. One more enters from the left as they move right.
        edges = first + width * (origin + np.arange(-1, bins + 1))
        fit = model(bins + 1, (edges[0], edges[-1])).fit(samples)
        heights = fit.density(edges[:-1] + width / 2)
        ax.stairs(heights, edges, color=ACCENT, fill=True, alpha=0.2)
        ax.stairs(heights, edges, color=ACCENT, lw=2.5, gid="density")
        ax.vlines(edges, 0, ax.get_ylim()[1], color=GREY, lw=0.5, alpha=0.6)
        readout = tr(
            "Peaks: <b>{n}</b>. Bin width {width:.2f}.", n=_count_peaks(heights), width=width
        )
        return (
            readout
            + off_the_top_note(ax, heights)
            + _plot_student_curve(ax, student, fit, samples, edges)
        )

    bins = controls.integer_slider(tr("bins"), 8, 1, 20)
    origin = controls.number_slider(tr("origin (in bin widths)"), 0, 0, 1, 0.05)
    explorer = Explorer(figure, draw, bins=bins, origin=origin)
    return explorer.on_a_page(bins=[4, 8, 16], origin=origin.few(21))


@styled
def parzen_curve(
    x: "pd.Series[float]",
    model: Callable[[float, str], Density],
    marks: Mapping[str, float],
    yours: Mapping[str, Function] | None = None,
) -> Explorer:
    """Show a Parzen estimate above each sample's bump, with a slider for h.

    `marks` names the widths to point out.
    """
    figure, (ax, score_ax) = style.panels(1.8, 1, height=4.2)
    samples, grid = set_up_density_axes(ax, x, top=4)
    low, high = np.ptp(samples) * np.array([0.01, 1.5])
    widths = np.geomspace(low, high, 100)
    scores = held_out_log_likelihood(samples, widths)
    score_ax.plot(widths, scores, color=GREY)
    score_ax.set(
        xscale="log", xlim=(low / 1.1, high * 1.1), ylim=(scores[-1] - 3, scores.max() + 2)
    )
    score_ax.set(
        xlabel="h", ylabel=tr("held-out log-likelihood"), title=tr("Score (Gaussian window)")
    )
    score_ax.xaxis.set_major_formatter("{x:g}")
    bump: Look = dict(color=GREY, lw=1)
    chosen: Look = dict(color=INK, lw=1.5)
    student_by_window = {
        window: StudentFunction((yours or {}).get(window)) for window in ("gaussian", "hypercube")
    }
    entries = {tr("bumps"): bump, tr("their sum"): ESTIMATE}
    entries |= student_by_window["gaussian"].legend_entry() | {"h": chosen}
    for (name, h), dashes in zip(marks.items(), cycle(["--", ":"])):
        mark: Look = dict(color=SECOND, ls=dashes, lw=2)
        entries[f"{name} {h:.3f}"] = mark
        score_ax.axvline(h, **mark)
    style.legend(figure, entries)

    def draw(h: float, window: str) -> str:
        fit = model(h, window).fit(samples)
        heights = fit.density(grid)
        offsets = np.linspace(-4 * h, 4 * h, 641)
        one_bump = model(h, window).fit([0]).density(offsets) / len(samples)
        # One line with gaps in it draws faster than a line for each sample.
        across = samples[:, None] + np.append(offsets, np.nan)
        up = np.tile(np.append(one_bump, np.nan), len(samples))
        style.add_line(ax, across.ravel(), up, gid="bumps", **bump)
        style.add_line(ax, grid, heights, gid="density", **ESTIMATE)
        score_ax.axvline(h, **chosen)
        readout = tr("Peaks: <b>{n}</b>.", n=_count_peaks(heights))
        if window == "gaussian":
            (here,) = held_out_log_likelihood(samples, np.array([h]))
            readout += " " + tr("Held-out log-likelihood <b>{score:.1f}</b>.", score=here)
        readout += off_the_top_note(ax, heights)
        return readout + _plot_student_curve(
            ax, student_by_window[window], fit, samples[:, None], h
        )

    windows = [(tr("Gaussian"), "gaussian"), (tr("hypercube"), "hypercube")]
    h_control = controls.bandwidth_slider(np.ptp(samples) / 10, low, high)
    explorer = Explorer(figure, draw, h=h_control, window=controls.buttons(tr("window"), windows))
    return explorer.on_a_page(
        h=sorted([*h_control.few(22), *marks.values()]), window=list(student_by_window)
    )


@styled
def knn_curve(
    x: "pd.Series[float]", model: Callable[[int], Density], yours: Function | None = None
) -> Explorer:
    """Show a k-nearest-neighbour density, with a slider for k."""
    figure, (ax,) = style.panels(1, height=4)
    samples, grid = set_up_density_axes(ax, x, top=8)
    student = StudentFunction(yours)
    style.legend(figure, {tr("samples"): RUG, tr("kNN density"): ESTIMATE} | student.legend_entry())

    def draw(k: int) -> str:
        fit = model(k).fit(samples)
        heights = fit.density(grid)
        plot_heights(ax, grid, heights, gid="density", **ESTIMATE)
        peak = tr("infinite") if np.isinf(heights).any() else f"{heights.max():.3g}"
        readout = tr("Highest density: <b>{peak}</b>.", peak=peak) + off_the_top_note(ax, heights)
        return readout + _plot_student_curve(ax, student, fit, samples[:, None], k)

    k = controls.k_slider(3, len(samples))
    return Explorer(figure, draw, k=k).on_a_page(k=range(1, min(len(samples), 20) + 1))


@styled
def density_curves(x: "pd.Series[float]", models: Mapping[str, Density]) -> Picture:
    """Plot a few density estimates of one feature, side by side."""
    figure, axes = style.panels(*[1] * len(models), height=3.8)
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        samples, grid = set_up_density_axes(ax, x, top=8)
        heights = model.fit(samples).density(grid)
        plot_heights(ax, grid, heights, gid="density", **ESTIMATE)
        name = style.plain_label(name)
        ax.set_title(tr("{name} (cut off)", name=name) if off_the_top_note(ax, heights) else name)
    style.legend(figure, {tr("samples"): RUG, tr("estimate"): ESTIMATE})
    return Picture(figure, tr("Density curves for {names}.", names=", ".join(models)))
