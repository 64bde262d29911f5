"""Lab 1's explorers: the likelihood, the shape of a covariance, and the bias of 1/n."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from labcore.estimators.gaussian import Gaussian
from labcore.estimators.inputs import Data, FloatArray, as_labels, as_samples
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer
from labcore.explore.moving_axes import draw_axes
from labcore.explore.student_function import Function, StudentFunction
from labcore.explore.style import ACCENT, GREY, INK, SECOND, Look, styled
from labcore.language import tr


@styled
def likelihood(x: "pd.Series[float]") -> Explorer:
    """Show the likelihood of one feature's samples, with sliders for μ and σ."""
    samples = as_samples(x)[:, 0]
    best_mu, best_sigma = samples.mean(), samples.std()
    step = 10 ** np.floor(np.log10(best_sigma / 10)) / 2
    mus = np.round((best_mu + np.array([-2, 2]) * best_sigma) / step) * step
    sigmas = np.round(np.array([0.4, 2.5]) * best_sigma / step) * step

    def log_likelihood(mu: Any, sigma: Any) -> Any:
        squares = best_sigma**2 + (mu - best_mu) ** 2  # the mean of (x_i - μ)²
        return -len(samples) / 2 * (np.log(2 * np.pi * sigma**2) + squares / sigma**2)

    figure, (curve, hill) = style.panels(1.15, 1)
    grid = np.linspace(*style.axis_limits(samples, 0.5), 300)
    curve.set(xlim=grid[[0, -1]], ylim=(0, 0.42 / sigmas[0]), xlabel=style.plain_label(x.name))
    curve.set(ylabel=tr("density"), title=tr("The Gaussian you chose"))
    every_mu = np.linspace(mus[0], mus[1], 120)
    every_sigma = np.linspace(sigmas[0], sigmas[1], 120)
    across, up = np.meshgrid(every_mu, every_sigma)
    best = log_likelihood(best_mu, best_sigma)
    levels = np.ceil(best) - np.array([30, 15, 8, 4, 2, 1])
    lines = hill.contour(
        across, up, log_likelihood(across, up), levels, colors=GREY, linestyles="-", linewidths=1.2
    )
    hill.clabel(lines, fontsize=11, colors=INK)
    star: Look = dict(marker="*", ms=26, color=SECOND, ls="")
    dot: Look = dict(marker="o", ms=11, color=ACCENT, ls="", clip_on=False)
    stem: Look = dict(marker="o", ms=6, color=INK, ls="", clip_on=False)
    hill.set(xlim=mus, ylim=sigmas, xlabel="μ", ylabel="σ", title=tr("Log-likelihood"))
    style.legend(figure, {tr("density at a sample"): stem, tr("your μ and σ"): dot})

    def draw(mu: float, sigma: float) -> str:
        def density(points: FloatArray) -> FloatArray:
            # These two samples have the mean μ and the spread σ.
            return Gaussian().fit([mu - sigma, mu + sigma]).density(points)

        curve.plot(grid, density(grid), color=ACCENT, gid="density")
        curve.vlines(samples, 0, density(samples), color=INK, lw=1)
        curve.plot(samples, density(samples), **stem)
        hill.plot(mu, sigma, gid="point", **dot)
        here = log_likelihood(mu, sigma)
        readout = tr("Log-likelihood <b>{here:.2f}</b>.", here=here)
        if max(abs(mu - best_mu), abs(sigma - best_sigma)) <= step:
            hill.plot(best_mu, best_sigma, zorder=1.9, gid="top", **star)
            readout += " " + tr("You have found the top.")
        return readout

    explorer = Explorer(
        figure,
        draw,
        mu=controls.number_slider(tr("mean μ"), mus[1] - 30 * step, mus[0], mus[1], step),
        sigma=controls.number_slider(
            tr("spread σ"), sigmas[1] - 10 * step, sigmas[0], sigmas[1], step
        ),
    )

    def values_including(top: float, limits: FloatArray, count: int) -> list[float]:
        """Return about `count` slider values within the limits. One of them is at `top`."""
        stride = max(round(float(np.ptp(limits)) / step / count), 1)
        values = step * (round(top / step) + stride * np.arange(-count, count + 1))
        return [round(float(value), 12) for value in values if limits[0] <= value <= limits[1]]

    return explorer.on_a_page(
        mu=values_including(best_mu, mus, 8), sigma=values_including(best_sigma, sigmas, 17)
    )


def ellipse(mean: FloatArray, covariance: FloatArray, radius: float) -> FloatArray:
    """Return the points at a Mahalanobis distance `radius` from `mean`.

    The result has a row of x values and a row of y values.
    """
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = radius * np.array([np.cos(angles), np.sin(angles)])
    outline: FloatArray = mean[:, None] + np.linalg.cholesky(covariance) @ circle
    return outline


@styled
def ellipses(
    X: pd.DataFrame, y: Data, model: Callable[[str], Gaussian], yours: Function | None = None
) -> Explorer:
    """Compare the ellipses of a full and a separable covariance, for any class and feature pair."""
    classes, codes = as_labels(y, len(X))
    figure, (ax,) = style.panels(1, height=4.8)
    ax.set_position((0.25, 0.23, 0.5, 0.74))
    ax.set_axis_off()
    looks: dict[str, Look] = {
        "full": dict(color=ACCENT),
        "diagonal": dict(color=SECOND, ls="--"),
    }
    student_look: Look = dict(color=INK, ls=":", lw=3)
    entries = {tr("full"): looks["full"], tr("separable"): looks["diagonal"]}
    student = StudentFunction(yours)
    entries |= student.legend_entry(student_look)
    style.legend(figure, style.class_entries(classes) | entries)

    def draw(code: int, pair: tuple[str, str]) -> str:
        samples = np.column_stack([X[name] for name in pair])[codes == code]
        fits = {kind: model(kind).fit(samples) for kind in looks}
        for kind, fit in fits.items():
            for radius in (1, 2):
                outline = ellipse(fit.mean_, fit.covariance_, radius)
                style.add_line(ax, *outline, gid=f"{kind} {radius}", **looks[kind])
        style.add_line(ax, *samples.T, **style.class_style(code, 10))
        mean, covariance = fits["full"].mean_, fits["full"].covariance_
        spread = np.sqrt(np.diag(covariance))
        box = np.vstack([samples, mean - 2.3 * spread, mean + 2.3 * spread])
        ax.set(xlim=style.axis_limits(box[:, 0]), ylim=style.axis_limits(box[:, 1]))
        draw_axes(ax, style.plain_label(pair[0]), style.plain_label(pair[1]), most=6)
        full, separable = (fit.log_density(samples).sum() for fit in fits.values())
        matrix, verdict = student.try_out(lambda function: function(samples.copy()), covariance)
        if matrix is not None:
            verdict += _plot_student_ellipse(ax, mean, matrix, student_look)
        readout = tr(
            "Correlation <b>{r:.2f}</b>. "
            "Log-likelihood: full <b>{full:.2f}</b>, separable <b>{separable:.2f}</b>."
        )
        r = covariance[0, 1] / spread.prod()
        return readout.format(r=r, full=full, separable=separable) + verdict

    code, pair = controls.class_buttons(classes), controls.feature_pair_menu(X.columns)
    return Explorer(figure, draw, code=code, pair=pair).on_a_page(
        code=code.few(6), pair=pair.few(6)
    )


def _plot_student_ellipse(ax: Axes, mean: FloatArray, covariance: FloatArray, look: Look) -> str:
    """Draw the ellipse of the student's covariance. Return a note if it cannot all be seen."""
    try:
        outline = ellipse(mean, covariance, 2)
    except np.linalg.LinAlgError:
        return " " + tr("That matrix has no ellipse.")
    ax.plot(*outline, gid="yours", **look)
    is_inside = all(ax.viewLim.contains(*point) for point in outline.T)
    return "" if is_inside else " " + tr("Its ellipse leaves the picture.")


@styled
def variance_bias(draws: int = 20_000, most: int = 40) -> Explorer:
    """Estimate the variance of N(0, 1) from n samples, again and again, with both divisors."""
    noise = np.random.default_rng(0).standard_normal((most, draws))
    sizes = np.arange(2, most + 1)
    by_n = np.array([noise[:n].var(axis=0).mean() for n in sizes])
    figure, (histogram_ax, average_ax) = style.panels(1.15, 1)
    edges = np.linspace(0, 3, 46)
    histogram_ax.set(
        xlim=(0, 3), ylim=(0, 2.2), xlabel=tr("estimate of the variance"), ylabel=tr("density")
    )
    histogram_ax.set_title(tr("{n:,} estimates, and their averages", n=draws))
    truth: Look = dict(color=INK, lw=1.2, ls=":")
    histogram_ax.axvline(1, **truth)
    average_ax.axhline(1, **truth)
    average_ax.set(xlim=(0, most + 1), ylim=(0.4, 1.1), xlabel="n", ylabel=tr("average estimate"))
    looks: list[Look] = [
        dict(color=ACCENT, marker="o", ms=10),
        dict(color=SECOND, marker="D", ms=9, ls="--"),
    ]
    entries = {
        tr("divide by n"): looks[0],
        tr("divide by n − 1"): looks[1],
        tr("true variance"): truth,
    }
    style.legend(figure, entries)

    def draw(n: int) -> str:
        squares = n * noise[:n].var(axis=0)
        means = []
        for ddof, look in zip((0, 1), looks, strict=True):  # divide by n, and then by n − 1
            estimates = squares / (n - ddof)
            trail = by_n * sizes / (sizes - ddof)
            style.add_line(
                average_ax, sizes[n - 2 :], trail[n - 2 :], **style.without_markers(look)
            )
            heights = np.histogram(estimates, edges)[0] / (draws * edges[1])
            style.add_line(
                histogram_ax, (edges[1:] + edges[:-1]) / 2, heights, **style.without_markers(look)
            )
            mean = trail[n - 2]  # the sizes start from 2
            style.add_line(histogram_ax, mean, 0, clip_on=False, **look)
            style.add_line(average_ax, n, mean, gid="average", **look)
            means.append(mean)
        readout = tr(
            "Average estimate: <b>{by_n:.2f}</b> dividing by n, "
            "<b>{unbiased:.2f}</b> dividing by n − 1. The truth is 1."
        )
        if n == 2:
            readout += " " + tr("The curves run off the top near 0.")
        return readout.format(by_n=means[0], unbiased=means[1])

    n = controls.integer_slider(tr("samples n"), 10, 2, most)
    return Explorer(figure, draw, n=n).on_a_page(n=n.few(39))
