"""Lab 2's estimates of two features: a surface beside its contour map."""

import functools
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from contourpy import contour_generator
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path

from labcore.estimators.base import Density
from labcore.estimators.inputs import Data, FloatArray, as_labels, as_samples
from labcore.explore import box_3d, controls, style
from labcore.explore.controls import Control
from labcore.explore.explorer import Explorer, Picture
from labcore.explore.quick_text import QuickText
from labcore.explore.student_function import LOOK, Function, StudentFunction, off_the_scale_note
from labcore.explore.style import Look, styled
from labcore.explore.table_findings import class_name
from labcore.language import bad_input, tr

STEPS = np.array([0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.6, 1])  # colour levels, from 0 to the top
SAMPLE: Look = dict(marker="o", color="white", mec=style.INK, ms=7, ls="", zorder=3)
FIRST_ANGLE = -60  # degrees
COLOURS = colormaps["viridis"]
BANDS = COLOURS(np.linspace(0, 1, len(STEPS) - 1))


@styled
def parzen_surface(
    X: pd.DataFrame,
    model: Callable[[float], Density],
    y: Data = None,
    yours: Function | None = None,
) -> Explorer:
    """Show a Parzen estimate of two features, with a slider for h.

    If `y` is given, the reader can choose the class and the features too.
    """
    surface, student = _Surface(X, y), StudentFunction(yours)
    size = surface.grid().size
    width = controls.bandwidth_slider(size / 8.6, size / 30, size / 2)

    @functools.cache
    def first_top(grid: _Grid) -> float:
        _, _, peak = estimate(grid, width.value)
        return _rounded_up(peak)

    @functools.lru_cache(1)  # a new angle needs no new estimate
    def estimate(grid: _Grid, h: float) -> tuple[Density, FloatArray, float]:
        fit = model(h).fit(grid.samples)
        heights = grid.heights(fit)
        return fit, heights, grid.peak(fit, heights)

    def draw(h: float, angle: int, **choice: Any) -> str:
        grid = surface.grid(**choice)
        fit, heights, peak = estimate(grid, h)
        # The scale stands still as h grows, so that the hills are seen to sink.
        top = max(first_top(grid), _rounded_up(peak))
        surface.draw(grid, heights, top, angle)
        readout = tr("Highest density: <b>{peak}</b>.", peak=format(peak, ".3g"))
        return readout + surface.draw_student_contours(grid, student, fit, h, top)

    explorer = Explorer(surface.figure, draw, h=width, **surface.controls)
    return explorer.on_a_page(h=width.value * 2 ** (np.arange(-6, 9) / 4), **surface.on_a_page)


@styled
def knn_surface(
    X: pd.DataFrame,
    model: Callable[[int, str], Density],
    y: Data = None,
    yours: Function | None = None,
) -> Explorer:
    """Show a k-nearest-neighbour density of two features, with controls for k and the metric.

    Its peaks are sharp and unequal, so the scale of the heights changes with k.
    """
    surface, student = _Surface(X, y), StudentFunction(yours)

    @functools.lru_cache(1)  # a new angle needs no new estimate
    def estimate(grid: _Grid, k: int, metric: str) -> tuple[Density, FloatArray, float]:
        fit = model(k, metric).fit(grid.samples)
        heights = grid.heights(fit)
        return fit, heights, _height_limit(heights)

    def draw(k: int, metric: str, angle: int, **choice: Any) -> str:
        grid = surface.grid(**choice)
        fit, heights, top = estimate(grid, k, metric)
        surface.draw(grid, heights, top, angle)
        readout = tr("The height axis runs to <b>{top:g}</b>, and follows k.", top=top)
        if np.isinf(heights).any():
            readout += " " + tr("At a sample the density is infinite.")
        if heights.max() > top:
            readout += " " + tr("The surface is cut off at {top:g}.", top=top)
        if metric == "euclidean":
            readout += surface.draw_student_contours(grid, student, fit, k, top)
        return readout

    names = [(name, metric) for metric, name in style.metric_names().items()]
    k = controls.k_slider(3, surface.fewest)
    metric = controls.buttons(tr("metric"), names)
    explorer = Explorer(surface.figure, draw, k=k, metric=metric, **surface.controls)
    return explorer.on_a_page(k=range(1, min(surface.fewest, 6) + 1), metric=metric.few(3))


@styled
def density_surfaces(X: pd.DataFrame, models: Mapping[str, Density]) -> Picture:
    """Plot a few density estimates of two features side by side, each on its own scale."""
    figure = Figure(figsize=(10, 3.5), dpi=96)
    grid = _Grid(X)
    for place, (name, model) in enumerate(models.items()):
        ax = figure.add_axes(((place + 0.23) / len(models), 0.14, 0.72 / len(models), 0.74))
        box_3d.set_up(ax)
        fit = model.fit(grid.samples)
        heights = grid.heights(fit)
        top = _height_limit(heights)
        grid.draw(ax, heights, top, FIRST_ANGLE)
        name = style.plain_label(name)
        if heights.max() > top:
            name = tr("{name} (cut off)", name=name)
        else:
            name = tr("{name} (peak ≈ {peak:.2g})", name=name, peak=grid.peak(fit, heights))
        ax.set_title(name)
    return Picture(figure, tr("Density surfaces for {names}.", names=", ".join(models)))


def _height_limit(heights: FloatArray) -> float:
    """Return a limit for the height axis. It holds the whole surface, unless that has spikes."""
    highest = heights.max()
    nearly_all = np.quantile(np.minimum(heights, 1e300), 0.99, method="lower")
    has_spikes = highest > 10 * nearly_all  # they would leave the rest of the surface flat
    return _rounded_up(nearly_all if has_spikes else highest)


def _rounded_up(value: float) -> float:
    """Round the value up to 1, 2 or 5 times a power of ten."""
    unit = 10 ** np.floor(np.log10(value or 1))
    return float(next(step * unit for step in (1, 2, 5, 10) if step * unit >= value))


class _Surface:
    """The figure of an explorer, and the controls for its view angle, class and features."""

    def __init__(self, X: pd.DataFrame, y: Data) -> None:
        self.figure = Figure(figsize=(10, 4.2), dpi=96)
        self._surface_ax = self.figure.add_axes((0.085, 0.11, 0.39, 0.87))
        box_3d.set_up(self._surface_ax)
        self._contour_ax = self.figure.add_axes((0.57, 0.14, 0.32, 0.76), box_aspect=1, anchor="E")
        self._colour_bar = self.figure.add_axes((0.9, 0.14, 0.015, 0.76), xticks=[], navigate=False)
        self._colour_bar.pcolormesh(BANDS[:, None])
        self._colour_bar.set_yticks(range(len(STEPS)), [""] * len(STEPS))
        self._colour_bar.yaxis.tick_right()
        self._grid_shown: _Grid | None = None
        self.controls: dict[str, Control] = {
            "angle": controls.integer_slider(tr("view angle"), FIRST_ANGLE, -180, 180, 10)
        }
        classes, codes = as_labels(np.zeros(len(X)) if y is None else y, len(X))
        self.fewest = int(np.bincount(codes).min())  # samples in a class
        start = min(1, len(classes) - 1)
        self.on_a_page: dict[str, list[int]] = {}
        if y is not None:
            self.controls |= dict(
                code=controls.class_buttons(classes, start), pair=controls.feature_pair_menu(X)
            )
            self.on_a_page["code"] = self.controls["code"].few(4)

        @functools.cache
        def grid(code: int = start, pair: tuple[Any, ...] = tuple(X.columns[:2])) -> _Grid:
            if y is None:
                return _Grid(X)
            title = style.plain_label(class_name(classes.tolist()[code]))
            return _Grid(X.loc[codes == code, list(pair)], title)

        self.grid = grid

    def draw(self, grid: "_Grid", heights: FloatArray, top: float, angle: int) -> None:
        """Draw the heights as a surface on the left, and as a contour map on the right."""
        grid.draw(self._surface_ax, heights, top, angle)
        levels = top * STEPS
        if grid is not self._grid_shown:  # no slider changes these axes, so they are background
            title = tr("From above: {name}", name=grid.title).strip(":： ")
            self._contour_ax.set(xlim=grid.limits[0], xlabel=grid.labels[0], title=title)
            self._contour_ax.set(ylim=grid.limits[1], ylabel=grid.labels[1])
            self._grid_shown = grid
        beside_the_bar = [(1.6, place) for place in range(len(STEPS))]
        QuickText(
            self._colour_bar, beside_the_bar, [f"{level:.3g}" for level in levels], 11, align=0
        )
        # This is `contourf` without its set-up, which takes longer than the contours do.
        contours = contour_generator(
            grid.across, grid.up, heights.clip(max=top), fill_type="ChunkCombinedCode"
        )
        bands = []
        for low, high in pairwise([-1, *levels[1:]]):
            (vertices,), (codes,) = contours.filled(low, high)[:2]
            bands.append(Path(np.empty((0, 2))) if vertices is None else Path(vertices, codes))
        look: Look = dict(facecolors=BANDS, linewidths=0, antialiaseds=False, gid="bands")
        self._contour_ax.add_artist(PathCollection(bands, **look))
        style.add_line(self._contour_ax, *grid.samples.T, **SAMPLE)

    def draw_student_contours(
        self, grid: "_Grid", student: StudentFunction, fit: Density, size: float, top: float
    ) -> str:
        """Draw the contours of the student's `function(x, X, size)`, and return a message.

        If the function is correct, its contours follow the edges between the colours.
        """
        if student.function is None:
            return ""
        across, up = (np.linspace(x[0], x[-1], 32) + 1e-7 for x in (grid.across, grid.up))
        points = style.mesh(across, up)

        def job(function: Function) -> list[Any]:
            return [function(x, grid.samples.copy(), size) for x in points.copy()]

        heights, message = student.values_of(job, (len(points),))
        if heights is None:
            return message
        expected = fit.density(points)
        message = student.compare(heights, expected)
        look = dict(colors=LOOK["color"], linestyles="--", linewidths=1.5)
        contours = self._contour_ax.contour(
            across, up, heights.reshape(32, 32), top * STEPS[1:], **look
        )
        contours.set_gid("yours")
        if np.nanmax(heights) < top * STEPS[1]:
            return f"{message} " + tr("It lies below the lowest contour.")
        return (
            f"{message} "
            + tr("Its contours are dashed.")
            + off_the_scale_note(heights, expected, top)
        )


class _Grid:
    """The grid under a surface."""

    def __init__(self, X: pd.DataFrame, title: str = "") -> None:
        self.samples, self.title = as_samples(X), title
        if self.samples.shape[1] != 2:
            raise bad_input("a surface needs two features; X has {d}", d=self.samples.shape[1])
        self.size = float(np.ptp(self.samples, axis=0).max())
        self.across = self._grid_lines(self.samples[:, 0])
        self.up = self._grid_lines(self.samples[:, 1])
        self.points = style.mesh(self.across, self.up)
        self.limits = [(lines[0], lines[-1]) for lines in (self.across, self.up)]
        self.labels = style.plain_label(X.columns[0]), style.plain_label(X.columns[1])

    def _grid_lines(self, feature: FloatArray) -> FloatArray:
        """Return the positions of the grid lines along one feature.

        Both features get the same span, so that round windows look round.
        """
        middle = (feature.min() + feature.max()) / 2
        evenly = middle + self.size * np.linspace(-0.8, 0.8, 46)
        return np.union1d(evenly, feature[:30])  # spikes stand on the samples

    def heights(self, fit: Density) -> FloatArray:
        """Return the density at every point of the grid."""
        return fit.density(self.points).reshape(len(self.up), -1)

    def peak(self, fit: Density, heights: FloatArray) -> float:
        """Return the highest density, found on a finer grid around the highest grid point.

        The top of a smooth surface lies between the points of the ordinary grid.
        """
        steps = self.size / 30 * np.linspace(-1, 1, 15)
        return float(fit.density(self.points[heights.argmax()] + style.mesh(steps, steps)).max())

    def draw(self, ax: Axes, heights: FloatArray, top: float, angle: float) -> None:
        """Draw the heights as a surface, cut off at `top`, and seen from this angle."""
        heights = np.minimum(heights, top)
        shades = np.interp(heights, top * STEPS, np.linspace(0, 1, len(STEPS)))
        of_cells = (shades[1:, 1:] + shades[:-1, 1:] + shades[1:, :-1] + shades[:-1, :-1]) / 4
        box = box_3d.Box(ax, [*self.limits, (0, top)], angle)
        box.draw_axes([*self.labels, tr("density")])
        box.draw_surface(self.across, self.up, heights, COLOURS(of_cells))
