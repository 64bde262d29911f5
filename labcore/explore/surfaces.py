"""Lab 2's explorers in two dimensions: a surface beside its contour map."""

from collections.abc import Callable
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
from labcore.explore.explorer import Explorer

COLOURS = colormaps["viridis"]


def parzen_surface(X: pd.DataFrame, model: Callable[[float], Density]) -> Explorer:
    """Slide h over two features."""
    size = float(np.ptp(X.to_numpy(), axis=0).max())
    h = controls.logarithmic("width h", size / 8, size / 30, size / 2)
    return _surface(X, model, top=5, h=h)


def knn_surface(X: pd.DataFrame, model: Callable[[int, str], Density]) -> Explorer:
    """Slide k, and switch the metric, over two features."""
    k = controls.whole("neighbours k", 3, 1, len(X))
    return _surface(X, model, top=10, k=k, metric=controls.buttons("metric", METRICS))


def _surface(
    X: pd.DataFrame, model: Callable[..., Density], top: float, **settings: Control
) -> Explorer:
    samples = as_samples(X)
    if samples.shape[1] != 2:
        raise ValueError(f"a surface needs two features; X has {samples.shape[1]}")
    size = np.ptp(samples, axis=0).max()
    top = float(f"{top / size**2:.1g}")
    middle = (samples.min(axis=0) + samples.max(axis=0)) / 2
    # A square, so that round windows look round; with lines through the samples, for the spikes.
    across, up = (
        np.union1d(centre + size * np.linspace(-0.8, 0.8, 64), values)
        for centre, values in zip(middle, samples.T, strict=True)
    )
    frame = dict(xlim=across[[0, -1]], ylim=up[[0, -1]])
    names = dict(zip(("xlabel", "ylabel"), map(style.plain, X.columns), strict=True))

    figure = Figure(figsize=(10, 4.4), dpi=96)
    solid: Any = figure.add_axes((0.02, 0.07, 0.45, 0.96), projection="3d", proj_type="ortho")
    solid.set(zlim=(0, top), zlabel="density", **frame, **names)
    solid.locator_params(nbins=4)
    solid.tick_params(pad=1, labelsize=12)
    solid.xaxis.labelpad = solid.yaxis.labelpad = 6
    solid.set_box_aspect((1, 1, 0.7), zoom=0.92)
    flat = figure.add_axes((0.565, 0.14, 0.33, 0.75))
    flat.set(title="From above, with the samples", **frame, **names)
    levels = top * np.array([0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.6, 1])
    norm = BoundaryNorm(levels, COLOURS.N)
    bar = figure.add_axes((0.905, 0.14, 0.015, 0.75))
    figure.colorbar(ScalarMappable(norm, COLOURS), bar, format="%g")

    def draw(angle: int, **values: Any) -> str:
        heights = model(**values).fit(samples).density(style.mesh(across, up))
        shown = np.minimum(heights, top).reshape(len(up), len(across))
        solid.view_init(elev=30, azim=angle)
        shades = np.interp(shown, levels, np.linspace(0, 1, len(levels)))
        solid.add_artist(_relief(solid, across, up, shown, shades))
        flat.contourf(across, up, shown, levels, colors=COLOURS(norm(levels[:-1])))
        flat.plot(*samples.T, "o", color="white", mec=style.INK, ms=7)
        cut = f" The surface is cut off at {top:g}." if heights.max() > top else ""
        return f"Highest density on the grid: <b>{highest(heights)}</b>.{cut}"

    return Explorer(
        figure, draw, **settings, angle=controls.whole("view angle", -60, -180, 180, 10)
    )


def _relief(
    ax: Any, across: FloatArray, up: FloatArray, heights: FloatArray, shades: FloatArray
) -> QuadMesh:
    """The surface as one flat mesh, painted back to front. `plot_surface` is far slower."""
    x, y, _ = proj3d.proj_transform(*style.mesh(across, up).T, heights.ravel(), ax.get_proj())
    corners = np.column_stack([x, y]).reshape(*heights.shape, 2)
    toward = np.radians(ax.azim)
    order = np.s_[:: 1 if np.sin(toward) > 0 else -1, :: 1 if np.cos(toward) > 0 else -1]
    shades = shades[order]
    colours = COLOURS((shades[1:, 1:] + shades[:-1, 1:] + shades[1:, :-1] + shades[:-1, :-1]) / 4)
    mesh = QuadMesh(corners[order], edgecolors=(0, 0, 0, 0.3), linewidths=0.3)
    mesh.set(facecolor=colours.reshape(-1, 4), gid="surface")
    return mesh
