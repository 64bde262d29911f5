"""Lab 2's explorers in one dimension."""

from collections.abc import Callable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from labcore.estimators.bandwidth import held_out_log_likelihood
from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray, as_samples
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer, Picture
from labcore.explore.style import ACCENT, GREY, INK, SECOND, Look

RUG: Look = dict(color=INK, marker=2, ms=11, mew=2, ls="", clip_on=False, zorder=3)
ESTIMATE: Look = dict(color=ACCENT)


def _stage(ax: Axes, x: "pd.Series[float]", top: float) -> tuple[FloatArray, FloatArray]:
    """Set up axes for a density of x, up to `top` / its range. Gives the samples and a grid."""
    samples = as_samples(x)[:, 0]
    limits = style.span(samples, 0.47)  # not 0.5, which would put bin edges on the end samples
    ax.set(xlim=limits, ylim=(0, top / np.ptp(samples)))
    ax.set(xlabel=style.plain(x.name), ylabel="density")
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


def _cut_off(ax: Axes, heights: FloatArray) -> str:
    top = ax.get_ylim()[1]
    return f" The picture is cut off at {top:.2f}." if heights.max() > top else ""


def histogram(
    x: "pd.Series[float]", model: Callable[[int, tuple[float, float]], Density]
) -> Explorer:
    """Slide the number of bins, and where they start."""
    figure, (ax,) = style.panels(1, height=4)
    samples, _ = _stage(ax, x, top=4.5)
    style.legend(figure, {"samples": RUG, "histogram": ESTIMATE})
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
        return (
            f"Peaks: <b>{_peaks(heights)}</b>. Bin width {width:.2f}, "
            f"tallest bin {heights.max():.2f}.{_cut_off(ax, heights)}"
        )

    return Explorer(
        figure,
        draw,
        bins=controls.whole("bins", 8, 1, 20),
        origin=controls.number("origin (in bin widths)", 0, 0, 1, 0.05),
    )


def parzen_curve(
    x: "pd.Series[float]", model: Callable[[float, str], Density], marks: Mapping[str, float]
) -> Explorer:
    """Slide h, with each sample's bump under the sum. `marks` names widths to point out."""
    figure, (ax, score) = style.panels(1.8, 1, height=4.2)
    samples, grid = _stage(ax, x, top=4)
    low, high = np.ptp(samples) * np.array([0.01, 1.5])
    widths = np.geomspace(low, high, 100)
    scores = held_out_log_likelihood(samples, widths)
    score.plot(widths, scores, color=GREY)
    score.set(
        xscale="log", xlim=(low / 1.1, high * 1.1), xlabel="h", ylabel="held-out log-likelihood"
    )
    score.set(ylim=(scores[-1] - 3, scores.max() + 2), title="Score (Gaussian window)")
    score.xaxis.set_major_formatter("{x:g}")
    bump: Look = dict(color=GREY, lw=1)
    chosen: Look = dict(color=INK, lw=1.5)
    entries = {"bumps": bump, "their sum": ESTIMATE, "your h": chosen}
    for (name, h), dashes in zip(marks.items(), cycle(["--", ":"])):
        mark: Look = dict(color=SECOND, ls=dashes, lw=2)
        entries[f"{name} {h:.3f}"] = mark
        score.axvline(h, **mark)
    style.legend(figure, entries)

    def draw(h: float, window: str) -> str:
        heights = model(h, window).fit(samples).density(grid)
        offsets = np.linspace(-4 * h, 4 * h, 641)
        one = model(h, window).fit([0]).density(offsets) / len(samples)
        # One line with gaps in it draws faster than a line for each sample.
        across = samples[:, None] + np.append(offsets, np.nan)
        ax.plot(across.ravel(), np.tile(np.append(one, np.nan), len(samples)), gid="bumps", **bump)
        ax.plot(grid, heights, gid="density", **ESTIMATE)
        score.axvline(h, **chosen)
        text = f"Peaks: <b>{_peaks(heights)}</b>."
        if window == "gaussian":
            (here,) = held_out_log_likelihood(samples, np.array([h]))
            text += f" Held-out log-likelihood <b>{here:.1f}</b>."
        return text + _cut_off(ax, heights)

    return Explorer(
        figure,
        draw,
        h=controls.logarithmic("width h", np.ptp(samples) / 10, low, high),
        window=controls.buttons("window", ["gaussian", "hypercube"]),
    )


def knn_curve(x: "pd.Series[float]", model: Callable[[int], Density]) -> Explorer:
    """Slide k."""
    figure, (ax,) = style.panels(1, height=4)
    samples, grid = _stage(ax, x, top=8)
    style.legend(figure, {"samples": RUG, "kNN density": ESTIMATE})

    def draw(k: int) -> str:
        heights = model(k).fit(samples).density(grid)
        _plot(ax, grid, heights)
        return f"Highest density: <b>{highest(heights)}</b>.{_cut_off(ax, heights)}"

    return Explorer(figure, draw, k=controls.whole("neighbours k", 3, 1, len(samples)))


def density_curves(x: "pd.Series[float]", models: Mapping[str, Density]) -> Picture:
    """A few estimates of one feature, side by side."""
    figure, axes = style.panels(*[1] * len(models), height=3.8)
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        samples, grid = _stage(ax, x, top=8)
        heights = model.fit(samples).density(grid)
        _plot(ax, grid, heights)
        ax.set_title(style.plain(name) + (" (cut off)" if _cut_off(ax, heights) else ""))
    style.legend(figure, {"samples": RUG, "estimate": ESTIMATE})
    return Picture(figure, f"Density curves for {', '.join(models)}.")


def highest(heights: FloatArray) -> str:
    return "infinite" if np.isinf(heights).any() else f"{heights.max():.3g}"


def convergence(models: Callable[[FloatArray], Mapping[str, Density]]) -> Explorer:
    """Slide n, against a known density with two humps. `models` chooses estimators for a sample."""
    sizes = [10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000]
    centres, spreads, shares = np.array([[-1.5, 1.5], [0.5, 0.8], [0.4, 0.6]])
    random = np.random.default_rng(1)
    hump = (random.random(sizes[-1]) > shares[0]).astype(int)
    sample = centres[hump] + spreads[hump] * random.standard_normal(sizes[-1])
    grid = np.linspace(-4, 5, 361)
    bells = np.exp(-(((grid[:, None] - centres) / spreads) ** 2) / 2) / spreads
    truth = bells @ shares / np.sqrt(2 * np.pi)
    curves = {
        n: {name: each.fit(sample[:n]).density(grid) for name, each in models(sample[:n]).items()}
        for n in sizes
    }

    def error(n: int, name: str) -> float:
        return float(np.trapezoid(np.abs(curves[n][name] - truth), grid))

    figure, (ax, errors) = style.panels(1.6, 1, height=4.2)
    known = ax.fill_between(grid, truth, color="#DDDDDD")
    ax.set(xlim=grid[[0, -1]], ylim=(0, 0.5), xlabel="x", ylabel="density")
    choices: list[Look] = [
        dict(color=INK, ls="--", marker="s"),
        dict(color=ACCENT, marker="o"),
        dict(color=SECOND, lw=1.5, marker="^"),
    ]
    looks = dict(zip(curves[sizes[0]], cycle(choices)))
    worst = max(error(n, name) for n in sizes for name in looks)
    errors.set(xscale="log", xlim=(7, 14_000), ylim=(0, 1.08 * worst))
    errors.set(xlabel="n", ylabel="area between it and the truth")
    errors.xaxis.set_major_formatter("{x:g}")
    style.legend(figure, {"the truth": known, **looks})

    def draw(n: int) -> str:
        for name, look in looks.items():
            ax.plot(grid, curves[n][name], gid=name, **style.unmarked(look))
            so_far = sizes[: sizes.index(n) + 1]
            errors.plot(so_far, [error(size, name) for size in so_far], **look)
        listed = ", ".join(f"{name} <b>{error(n, name):.2f}</b>" for name in looks)
        cut = _cut_off(ax, np.concatenate(list(curves[n].values())))
        return f"Area between estimate and truth: {listed}.{cut}"

    return Explorer(figure, draw, n=controls.stops("samples n", 50, sizes))
