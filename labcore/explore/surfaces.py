"""Lab 2's explorers in two dimensions: a surface beside its contour map."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.collections import QuadMesh
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d import proj3d

from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray, as_samples
from labcore.estimators.metrics import METRICS
from labcore.explore import controls, style
from labcore.explore.controls import Control
from labcore.explore.curves import highest
from labcore.explore.explorer import Explorer, Picture

COLOURS = colormaps["viridis"]


def parzen_surface(X: pd.DataFrame, model: Callable[[float], Density]) -> Explorer:
    """Slide h over two features."""
    size = float(np.ptp(X.to_numpy(), axis=0).max())
    h = controls.logarithmic("width h", size / 8.6, size / 30, size / 2)
    return _surface(X, model, top=5, h=h)


def knn_surface(X: pd.DataFrame, model: Callable[[int, str], Density]) -> Explorer:
    """Slide k, and switch the metric, over two features."""
    k = controls.whole("neighbours k", 3, 1, len(X))
    return _surface(X, model, top=10, k=k, metric=controls.buttons("metric", METRICS))


def density_surfaces(X: pd.DataFrame, models: Mapping[str, Density]) -> Picture:
    """A few estimates of two features, side by side."""
    figure, ground = Figure(figsize=(10, 3.5), dpi=96), _Ground(X, top=10)
    for place, (name, model) in enumerate(models.items()):
        ax = ground.axes(figure, (place / len(models), 0.08, 0.87 / len(models), 0.84))
        heights = ground.heights(model)
        ground.draw(ax, heights)
        cut = f" (cut off at {ground.top:g})" if heights.max() > ground.top else ""
        figure.text((place + 0.45) / len(models), 0.93, style.plain(name) + cut, ha="center")
    return Picture(figure, f"Density surfaces for {', '.join(models)}.")


def _surface(
    X: pd.DataFrame, model: Callable[..., Density], top: float, **settings: Control
) -> Explorer:
    figure, ground = Figure(figsize=(10, 4.4), dpi=96), _Ground(X, top)
    solid = ground.axes(figure, (0.02, 0.07, 0.45, 0.93))
    flat = figure.add_axes((0.565, 0.14, 0.33, 0.75))
    flat.set(title="From above (uneven colour steps)", **ground.frame)
    norm = BoundaryNorm(ground.levels, COLOURS.N)
    bar = figure.add_axes((0.905, 0.14, 0.015, 0.75))
    figure.colorbar(ScalarMappable(norm, COLOURS), bar, format="%g")

    def draw(angle: int, **values: Any) -> str:
        heights = ground.heights(model(**values))
        solid.view_init(elev=30, azim=angle)
        ground.draw(solid, heights)
        shown, colours = np.minimum(heights, ground.top), COLOURS(norm(ground.levels[:-1]))
        flat.contourf(ground.across, ground.up, shown, ground.levels, colors=colours)
        flat.plot(*ground.samples.T, "o", color="white", mec=style.INK, ms=7)
        cut = f" The surface is cut off at {ground.top:g}." if heights.max() > ground.top else ""
        return f"Highest density on the grid: <b>{highest(heights)}</b>.{cut}"

    angle = controls.whole("view angle", -60, -180, 180, 10)
    return Explorer(figure, draw, **settings, angle=angle)


class _Projected(QuadMesh):
    def do_3d_projection(self) -> float:
        """3-D axes ask each collection to project itself. This one is flat already."""
        return 0


class _Ground:
    """The grid under a surface, and the heights that its colours stand for."""

    def __init__(self, X: pd.DataFrame, top: float) -> None:
        self.samples = as_samples(X)
        if self.samples.shape[1] != 2:
            raise ValueError(f"a surface needs two features; X has {self.samples.shape[1]}")
        size = np.ptp(self.samples, axis=0).max()
        self.top = float(f"{top / size**2:.1g}")
        self.levels = self.top * np.array([0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.6, 1])
        # Square, so that round windows look round; with lines through the samples, for the spikes.
        self.across, self.up = (
            np.union1d((x.min() + x.max()) / 2 + size * np.linspace(-0.8, 0.8, 64), x[:30])
            for x in self.samples.T
        )
        self.points = style.mesh(self.across, self.up)
        self.frame = {
            "xlim": self.across[[0, -1]],
            "ylim": self.up[[0, -1]],
            "xlabel": style.plain(X.columns[0]),
            "ylabel": style.plain(X.columns[1]),
        }

    def heights(self, model: Density) -> FloatArray:
        return model.fit(self.samples).density(self.points).reshape(len(self.up), -1)

    def axes(self, figure: Figure, box: tuple[float, float, float, float]) -> Any:
        ax: Any = figure.add_axes(box, projection="3d", proj_type="ortho")
        ax.set(zlim=(0, self.top), zlabel="density", **self.frame)
        ax.locator_params(nbins=4)
        ax.tick_params(pad=1, labelsize=12)
        ax.xaxis.labelpad = ax.yaxis.labelpad = 6
        ax.set_box_aspect((1, 1, 0.7), zoom=0.92)
        return ax

    def draw(self, ax: Any, heights: FloatArray) -> None:
        """Add the surface as one flat mesh, painted back to front. `plot_surface` is far slower."""
        heights = np.minimum(heights, self.top)
        x, y, _ = proj3d.proj_transform(*self.points.T, heights.ravel(), ax.get_proj())
        toward = np.radians(ax.azim)
        order = np.s_[:: 1 if np.sin(toward) > 0 else -1, :: 1 if np.cos(toward) > 0 else -1]
        corners = np.column_stack([x, y]).reshape(*heights.shape, 2)[order]
        shades = np.interp(heights, self.levels, np.linspace(0, 1, len(self.levels)))[order]
        faces = (shades[1:, 1:] + shades[:-1, 1:] + shades[1:, :-1] + shades[:-1, :-1]) / 4
        mesh = _Projected(corners, edgecolors=(0, 0, 0, 0.3), linewidths=0.3, gid="surface")
        mesh.set(facecolor=COLOURS(faces.ravel()))
        ax.add_artist(mesh)
