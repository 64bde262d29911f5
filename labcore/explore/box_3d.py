"""A surface in a box, seen from any side. Matplotlib's 3-D axes are too slow to turn by a slider.

A place in the box is (u, v, w). On the floor, u and v run from −1/2 to 1/2, and w is the height.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.patches import Polygon

from labcore.estimators.inputs import Data, FloatArray
from labcore.explore.moving_axes import LABEL, NUMBERS, Limits, draw_strokes, ticks_within
from labcore.explore.quick_text import QuickText, width_of
from labcore.explore.style import Look

HEIGHT = 0.7
ELEVATION = np.radians(30)  # of the reader's eye
TEXT_SIZE = 12


def set_up(ax: Axes) -> None:
    """Make a panel ready to show the box from any side."""
    ax.set(xlim=(-0.71, 0.71), ylim=(-0.36, 0.97), aspect="equal")
    ax.set_axis_off()


class Box:
    """One view of the box. `limits` are those of the two features and of the height."""

    def __init__(self, ax: Axes, limits: Sequence[Limits], angle: float) -> None:
        self._ax, self._limits = ax, limits
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        self._right = np.array([-sin, cos, 0])
        up = [-cos * np.sin(ELEVATION), -sin * np.sin(ELEVATION), np.cos(ELEVATION)]
        self._projection = np.column_stack([self._right, up])
        # The floor's corner that is nearest to the reader. Of two equally near, the left one.
        self._u, self._v = np.copysign(0.5, (cos + 1e-6 * sin, sin - 1e-6 * cos))

    def draw_axes(self, labels: Sequence[str]) -> None:
        """Draw the floor, the two far walls, and the three axes with these labels."""
        u, v = self._u, self._v
        us, u_texts = self._ticks(0)
        vs, v_texts = self._ticks(1)
        heights, height_texts = ticks_within(self._limits[2], 5)
        ws = heights / self._limits[2][1] * HEIGHT
        outline = [(u, v, 0), (u, -v, 0), (u, -v, HEIGHT)]
        outline += [(-u, -v, HEIGHT), (-u, v, HEIGHT), (-u, v, 0), (u, v, 0)]
        self._ax.add_artist(Polygon(self._seen(outline), color="#F4F4F4", lw=0, antialiased=False))
        lines = [outline]
        lines += [[(at, v, 0), (at, -v, 0), (at, -v, HEIGHT)] for at in [*us, -u]]
        lines += [[(u, at, 0), (-u, at, 0), (-u, at, HEIGHT)] for at in vs]
        lines += [[(u, -v, at), (-u, -v, at), (-u, v, at)] for at in ws]
        draw_strokes(self._ax, map(self._seen, lines), color="#BBBBBB", zorder=1.1)

        self._label_an_edge([(at, v, 0) for at in us], u_texts, labels[0], (0, v, 0), (1, 0, 0))
        self._label_an_edge([(u, at, 0) for at in vs], v_texts, labels[1], (u, 0, 0), (0, 1, 0))
        left = min([(u, -v), (-u, v)], key=lambda corner: self._right[:2] @ corner)
        places = [(*left, at) for at in ws]
        self._label_an_edge(places, height_texts, labels[2], (*left, HEIGHT / 2), (0, 0, 1))

    def draw_surface(self, across: Data, up: Data, heights: Data, colours: FloatArray) -> None:
        """Draw the heights over a grid. `colours` has a colour for each cell of the grid."""
        u, v = np.meshgrid(self._on_the_floor(across, 0), self._on_the_floor(up, 1))
        corners = np.dstack([u, v, heights / self._limits[2][1] * HEIGHT])
        lit = colours.copy()
        lit[..., :3] *= self._brightness(corners)[..., None]
        # The far cells are painted first, so that the near ones cover them.
        order = np.s_[:: int(np.sign(self._v)), :: int(np.sign(self._u))]
        look: Look = dict(facecolors=lit[order].reshape(-1, 4), antialiased=False, zorder=1.2)
        self._ax.add_artist(QuadMesh(self._seen(corners[order]), gid="surface", **look))

    def _brightness(self, corners: FloatArray) -> FloatArray:
        """Return how brightly each cell is lit, by a lamp that is high up on the reader's left."""
        steps = corners[1:, 1:] - corners[:-1, :-1]
        slope_u = (corners[1:, 1:, 2] - corners[1:, :-1, 2]) / steps[..., 0]
        slope_v = (corners[1:, 1:, 2] - corners[:-1, 1:, 2]) / steps[..., 1]
        toward_the_lamp = slope_u * self._right[0] + slope_v * self._right[1]
        facing = (1 + toward_the_lamp) / np.sqrt(2 * (1 + slope_u**2 + slope_v**2))  # a cosine
        brightness: FloatArray = 0.72 + 0.28 * facing
        return brightness

    def _seen(self, places: Data) -> FloatArray:
        """Return where places in the box appear on the panel."""
        seen: FloatArray = np.asarray(places) @ self._projection
        return seen

    def _on_the_floor(self, values: FloatArray, feature: int) -> FloatArray:
        low, high = self._limits[feature]
        return (values - low) / (high - low) - 0.5

    def _ticks(self, feature: int) -> tuple[FloatArray, list[str]]:
        """Return the places and the texts of a feature's numbers. None is near a corner."""
        values, texts = ticks_within(self._limits[feature], 4, margin=0.11)
        return self._on_the_floor(values, feature), texts

    def _label_an_edge(
        self, places: Data, texts: list[str], label: str, middle: Data, direction: Data
    ) -> None:
        """Write numbers and a label outside the edge that runs through `middle` in a direction."""
        along = self._seen(direction)
        outward = np.array([-along[1], along[0]]) / np.hypot(*along)
        outward *= np.sign(outward @ (self._seen(middle) - self._seen((0, 0, HEIGHT / 2))))
        number_size = TEXT_SIZE * np.array([max(map(width_of, texts)), 1])
        depth = np.abs(outward) @ number_size  # how far the numbers reach outward, in points
        shift = outward * (4 + depth / 2)
        QuickText(self._ax, self._seen(places), texts, TEXT_SIZE, shift=shift, gid=NUMBERS)
        angle = 90 - np.degrees(np.arctan2(along[0], along[1])).round() % 180  # never upside down
        shift = outward * (15 + depth)
        QuickText(self._ax, self._seen(middle), [label], angle=angle, shift=shift, gid=LABEL)
