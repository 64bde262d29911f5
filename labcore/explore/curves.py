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
from labcore.explore.style import ACCENT, GREY, INK, SECOND, Look, styled
from labcore.explore.yours import LOOK, Function, legend_entry, try_out
from labcore.language import tr

RUG: Look = dict(color=INK, marker=2, ms=11, mew=2, ls="", clip_on=False, zorder=3)
ESTIMATE: Look = dict(color=ACCENT)


def stage(ax: Axes, x: "pd.Series[float]", top: float) -> tuple[FloatArray, FloatArray]:
    """Set up axes for a density of x, up to `top` / its range. Gives the samples and a grid."""
    samples = as_samples(x)[:, 0]
    limits = style.span(samples, 0.47)  # not 0.5, which would put bin edges on the end samples
    ax.set(xlim=limits, ylim=(0, top / np.ptp(samples)))
    ax.set(xlabel=style.plain(x.name), ylabel=tr("density"))
    ax.plot(samples, np.zeros(len(samples)), **RUG)
    # Sharp peaks stand at samples, or midway between two. A grid without them would cut them short.
    few = samples[:30]
    return samples, np.union1d(
        np.linspace(*limits, 1200), [*samples, *np.ravel(few[:, None] + few) / 2]
    )


def _plot(ax: Axes, grid: FloatArray, heights: FloatArray) -> None:
    """An infinite spike would leave a gap in the line, so it runs off the top instead."""
    ax.plot(grid, np.minimum(heights, 2 * ax.get_ylim()[1]), gid="density", **ESTIMATE)


def _peaks(heights: FloatArray) -> int:
    steps = np.diff(np.concatenate([[0], heights, [0]]))
    slopes = np.sign(steps[np.abs(steps) > 1e-9 * heights.max()])
    return int((np.diff(slopes) < 0).sum())


def cut_off(ax: Axes, heights: FloatArray) -> str:
    top = ax.get_ylim()[1]
    return " " + tr("The picture is cut off at {top:.2f}.", top=top) if heights.max() > top else ""


def _plot_yours(ax: Axes, function: Function | None, fit: Density, *arguments: Any) -> str:
    """Draw `function(x, *arguments)` over the right curve."""
    if function is None:
        return ""
    grid = np.linspace(*ax.get_xlim(), 299) + 1e-7  # beside every sample and edge, never on one

    def job(f: Function) -> list[Any]:
        points = grid[:, None] if arguments[0].ndim == 2 else grid
        return [f(x, *map(copy, arguments)) for x in points.copy()]

    heights, said = try_out(function, job, fit.density(grid))
    if heights is not None:
        ax.plot(grid, np.minimum(heights, 2 * ax.get_ylim()[1]), gid="yours", **LOOK)
    return said


@styled
def histogram(
    x: "pd.Series[float]",
    model: Callable[[int, tuple[float, float]], Density],
    yours: Function | None = None,
) -> Explorer:
    """Slide the number of bins, and where they start."""
    figure, (ax,) = style.panels(1, height=4)
    samples, _ = stage(ax, x, top=4.5)
    style.legend(figure, {tr("samples"): RUG, tr("histogram"): ESTIMATE} | legend_entry(yours))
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
        said = tr("Peaks: <b>{n}</b>. Bin width {width:.2f}.", n=_peaks(heights), width=width)
        return said + cut_off(ax, heights) + _plot_yours(ax, yours, fit, samples, edges)

    bins = controls.whole(tr("bins"), 8, 1, 20)
    origin = controls.number(tr("origin (in bin widths)"), 0, 0, 1, 0.05)
    return Explorer(figure, draw, bins=bins, origin=origin)


@styled
def parzen_curve(
    x: "pd.Series[float]",
    model: Callable[[float, str], Density],
    marks: Mapping[str, float],
    yours: Mapping[str, Function] | None = None,
) -> Explorer:
    """Slide h, with each sample's bump under the sum. `marks` names widths to point out."""
    figure, (ax, score) = style.panels(1.8, 1, height=4.2)
    samples, grid = stage(ax, x, top=4)
    low, high = np.ptp(samples) * np.array([0.01, 1.5])
    widths = np.geomspace(low, high, 100)
    scores = held_out_log_likelihood(samples, widths)
    score.plot(widths, scores, color=GREY)
    score.set(xscale="log", xlim=(low / 1.1, high * 1.1), ylim=(scores[-1] - 3, scores.max() + 2))
    score.set(xlabel="h", ylabel=tr("held-out log-likelihood"), title=tr("Score (Gaussian window)"))
    score.xaxis.set_major_formatter("{x:g}")
    bump: Look = dict(color=GREY, lw=1)
    chosen: Look = dict(color=INK, lw=1.5)
    entries = {tr("bumps"): bump, tr("their sum"): ESTIMATE, **legend_entry(yours), "h": chosen}
    for (name, h), dashes in zip(marks.items(), cycle(["--", ":"])):
        entries[f"{name} {h:.3f}"] = mark = dict[str, Any](color=SECOND, ls=dashes, lw=2)
        score.axvline(h, **mark)
    style.legend(figure, entries)

    def draw(h: float, window: str) -> str:
        fit = model(h, window).fit(samples)
        heights, offsets = fit.density(grid), np.linspace(-4 * h, 4 * h, 641)
        one = model(h, window).fit([0]).density(offsets) / len(samples)
        # One line with gaps in it draws faster than a line for each sample.
        across = samples[:, None] + np.append(offsets, np.nan)
        ax.plot(across.ravel(), np.tile(np.append(one, np.nan), len(samples)), gid="bumps", **bump)
        ax.plot(grid, heights, gid="density", **ESTIMATE)
        score.axvline(h, **chosen)
        said = tr("Peaks: <b>{n}</b>.", n=_peaks(heights))
        if window == "gaussian":
            (here,) = held_out_log_likelihood(samples, np.array([h]))
            said += " " + tr("Held-out log-likelihood <b>{score:.1f}</b>.", score=here)
        function = (yours or {}).get(window)
        return said + cut_off(ax, heights) + _plot_yours(ax, function, fit, samples[:, None], h)

    windows = [(tr("Gaussian"), "gaussian"), (tr("hypercube"), "hypercube")]
    h_control = controls.width(np.ptp(samples) / 10, low, high)
    return Explorer(figure, draw, h=h_control, window=controls.buttons(tr("window"), windows))


@styled
def knn_curve(
    x: "pd.Series[float]", model: Callable[[int], Density], yours: Function | None = None
) -> Explorer:
    """Slide k."""
    figure, (ax,) = style.panels(1, height=4)
    samples, grid = stage(ax, x, top=8)
    style.legend(figure, {tr("samples"): RUG, tr("kNN density"): ESTIMATE} | legend_entry(yours))

    def draw(k: int) -> str:
        fit = model(k).fit(samples)
        _plot(ax, grid, heights := fit.density(grid))
        peak = tr("infinite") if np.isinf(heights).any() else f"{heights.max():.3g}"
        said = tr("Highest density: <b>{peak}</b>.", peak=peak) + cut_off(ax, heights)
        return said + _plot_yours(ax, yours, fit, samples[:, None], k)

    return Explorer(figure, draw, k=controls.neighbours(3, len(samples)))


@styled
def density_curves(x: "pd.Series[float]", models: Mapping[str, Density]) -> Picture:
    """A few estimates of one feature, side by side."""
    figure, axes = style.panels(*[1] * len(models), height=3.8)
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        samples, grid = stage(ax, x, top=8)
        _plot(ax, grid, heights := model.fit(samples).density(grid))
        name = style.plain(name)
        ax.set_title(tr("{name} (cut off)", name=name) if cut_off(ax, heights) else name)
    style.legend(figure, {tr("samples"): RUG, tr("estimate"): ESTIMATE})
    return Picture(figure, tr("Density curves for {names}.", names=", ".join(models)))
