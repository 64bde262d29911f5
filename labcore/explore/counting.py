"""Lab 2's idea, k / (nV): the region itself, and what more samples or more features do to it."""

from collections.abc import Callable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray
from labcore.estimators.knn_density import KNNDensity
from labcore.estimators.parzen import Parzen
from labcore.explore import controls, style
from labcore.explore.curves import RUG, off_the_top_note, plot_heights, set_up_density_axes
from labcore.explore.explorer import Explorer, Picture
from labcore.explore.quick_text import QuickText
from labcore.explore.style import ACCENT, GREY, INK, SECOND, Look, styled
from labcore.language import tr

BACKING: Look = dict(facecolor="white", lw=0, zorder=5)  # behind words that a curve may cross


@styled
def sliding_region(x: "pd.Series[float]") -> Explorer:
    """Show the region around x, with a slider for x: a fixed volume beside a fixed count."""
    figure, axes = style.panels(1, 1, height=4.2)
    for ax, title in zip(axes, (tr("Fix the volume V"), tr("Fix the count k")), strict=True):
        samples, grid = set_up_density_axes(ax, x, top=6)
        ax.set_title(title)
    counted: Look = dict(
        color=ACCENT, marker="o", ms=8, mec="white", ls="", clip_on=False, zorder=4
    )
    here: Look = dict(color=INK, marker="D", ms=8, lw=1.5)
    trace: Look = dict(color=GREY, lw=1.2)
    entries = {tr("samples"): RUG, tr("in the region"): counted, "p(x)": here}
    style.legend(figure, entries | {tr("p at every x"): trace})
    n, size = len(samples), np.ptp(samples)

    def panel(ax: Axes, model: Density, at: float, V: float, k: int | None) -> str:
        """Draw one region and its estimate, and return the calculation as text.

        If k is None, it is the number of samples in the region.
        """
        p = model.fit(samples).density(at)[0]
        top = ax.get_ylim()[1]
        inside = samples[np.abs(samples - at) <= V / 2 + 1e-12]
        if k is None:
            k = len(inside)
        plot_heights(ax, grid, model.density(grid), **trace)
        ax.axvspan(at - V / 2, at + V / 2, color=ACCENT, alpha=0.15, lw=0, gid="region")
        style.add_line(ax, [at, at], [0, min(p, 2 * top)], markevery=[1], **here)
        if len(inside):
            style.add_line(ax, inside, np.zeros(len(inside)), **counted)
        words = f"k = {k}, V = {V:.2f}"
        ax.add_artist(Rectangle((0.57, 0.88), 0.43, 0.1, transform=ax.transAxes, **BACKING))
        QuickText(ax, (0.98, 0.93), [words], align=1, transform=ax.transAxes)
        value = f"<b>{p:.2f}</b>" if np.isfinite(p) else "<b>∞</b>"
        if p > top:
            value = tr("{value}, above the picture", value=value)
        return f"k / (nV) = {k} / ({n} × {V:.2f}) = {value}"

    def draw(at: float, h: float, k: int) -> str:
        reach = np.sort(np.abs(samples - at))[k - 1]
        left = panel(axes[0], Parzen(h, "hypercube"), at, h, None)
        right = panel(axes[1], KNNDensity(k), at, 2 * reach, k)
        return tr("Fixed volume: {left}. Fixed count: {right}.", left=left, right=right)

    step = 10 ** np.floor(np.log10(size / 100))
    ends = np.array([grid[0], samples.min() + size / 8, grid[-1]])
    low, start, high = np.round(ends / step) * step
    explorer = Explorer(
        figure,
        draw,
        at=controls.number_slider("x", start, low, high, 2 * step),
        h=controls.number_slider(tr("volume V"), 50 * step, 10 * step, 200 * step, 10 * step),
        k=controls.integer_slider(tr("count k"), 3, 1, n),
    )
    return explorer.on_a_page(
        at=controls.round_numbers(low, high, 40), k=range(1, min(n, 5) + 1, 2)
    )


@styled
def convergence(models: Callable[[FloatArray], Mapping[str, Density]]) -> Explorer:
    """Compare estimates with a known density that has two humps, with a slider for n.

    `models` takes a sample, and returns the estimators to use on it.
    """
    sizes = [10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000]
    centres = np.array([-1.5, 1.5])
    spreads = np.array([0.5, 0.8])
    shares = np.array([0.4, 0.6])
    random = np.random.default_rng(1)
    hump = (random.random(sizes[-1]) > shares[0]).astype(int)
    sample = centres[hump] + spreads[hump] * random.standard_normal(sizes[-1])
    grid, step = np.linspace(-4, 5, 361, retstep=True)
    bells = np.exp(-(((grid[:, None] - centres) / spreads) ** 2) / 2) / spreads
    truth = bells @ shares / np.sqrt(2 * np.pi)
    curves = {}
    for n in sizes:
        first = sample[:n]
        curves[n] = {name: model.fit(first).density(grid) for name, model in models(first).items()}

    def error(n: int, name: str) -> float:
        return float(np.abs(curves[n][name] - truth).sum() * step)

    figure, (ax, errors) = style.panels(1.6, 1, height=4.2)
    truth_patch = ax.fill_between(grid, truth, color="#DDDDDD")
    ax.set(xlim=grid[[0, -1]], ylim=(0, 0.5), xlabel="x", ylabel=tr("density"))
    choices: list[Look] = [
        dict(color=INK, ls="--", marker="s"),
        dict(color=ACCENT, marker="o"),
        dict(color=SECOND, lw=1.5, marker="^"),
    ]
    looks = dict(zip(curves[sizes[0]], cycle(choices)))
    worst = max(error(n, name) for n in sizes for name in looks)
    errors.set(xscale="log", xlim=(7, 14_000), ylim=(0, 1.08 * worst))
    errors.set(xlabel="n", ylabel=tr("area of the error"))
    errors.xaxis.set_major_formatter("{x:g}")
    style.legend(figure, {tr("the truth"): truth_patch, **looks})

    def draw(n: int) -> str:
        for name, look in looks.items():
            ax.plot(grid, curves[n][name], gid=name, **style.without_markers(look))
            so_far = sizes[: sizes.index(n) + 1]
            errors.plot(so_far, [error(size, name) for size in so_far], **look)
        listed = ", ".join(f"{name} <b>{error(n, name):.2f}</b>" for name in looks)
        readout = tr("Area between estimate and truth: {areas}.", areas=listed)
        return readout + off_the_top_note(ax, np.concatenate(list(curves[n].values())))

    return Explorer(
        figure, draw, n=controls.selection_slider(tr("samples n"), 50, sizes)
    ).on_a_page(n=sizes)


@styled
def curse(n: int = 1000, k: int = 10) -> Picture:
    """Plot the curse of dimensionality, for n samples spread evenly over a unit cube."""
    figure, (edge, ratio) = style.panels(1, 1, height=3.8)
    ds = np.array([1, 2, 3, 5, 10, 20, 50, 100])
    edge.plot(ds, (k / n) ** (1 / ds), "o-", color=ACCENT, gid="edge")
    edge.set(ylabel=tr("edge"), title=tr("The cube that holds {k} of {n} samples", k=k, n=n))
    random = np.random.default_rng(0)
    shares = []
    for d in ds:
        samples = random.random((n, d))
        points = random.random((20, 1, d))
        r = np.linalg.norm(samples - points, axis=2)
        shares.append(np.mean(r.min(axis=1) / r.max(axis=1)))
    ratio.plot(ds, shares, "s-", color=SECOND, gid="ratio")
    ratio.set(ylabel=tr("ratio of distances"), title=tr("Nearest sample ÷ farthest sample"))
    for ax in (edge, ratio):
        ax.set(xscale="log", ylim=(0, 1), xlabel=tr("features d"))
        ax.set_xticks(ds, map(str, ds))
        ax.grid(axis="y", color="#DDDDDD")
    return Picture(figure, tr("With more features, no region is small and no sample is near."))
