"""Axes whose limits or labels change from frame to frame.

Matplotlib takes longer to draw a pair of axes than all the rest of a frame. So such a panel has its
own axes switched off, and each frame draws these lighter ones.
"""

import functools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from labcore.estimators.inputs import Data, FloatArray
from labcore.explore.quick_text import SIZE, QuickText, width_of
from labcore.explore.style import Look, add_line

Limits = tuple[float, float]
TICK = 0.014  # a tick's length, as a share of the panel
NUMBERS, LABEL = "axis numbers", "axis label"  # the gids of the texts


def draw_axes(ax: Axes, xlabel: str, ylabel: str, most: int = 4) -> None:
    """Draw the two axes of a panel, for the limits that it has now.

    Each axis is divided into at most `most` steps.
    """
    across = _label_the_x_axis(ax, xlabel, most)
    up = _label_the_y_axis(ax, ylabel, most)
    strokes: list[Data] = [[(0, 1), (0, 0), (1, 0)]]
    strokes += [[(at, 0), (at, -TICK)] for at in across]
    strokes += [[(0, at), (-TICK, at)] for at in up]
    draw_strokes(ax, strokes, color="black", transform=ax.transAxes, zorder=2.5)


def draw_strokes(ax: Axes, strokes: Data, **look: Any) -> None:
    """Draw thin lines, each through its own list of points. They are quickest as one line."""
    points = []
    for stroke in strokes:
        points += [*stroke, (np.nan, np.nan)]  # NaN lifts the pen
    add_line(ax, *np.transpose(points), lw=0.8, clip_on=False, **look)


@functools.lru_cache(16)  # most moves leave the limits as they were
def ticks_within(limits: Limits, most: int, margin: float = 0) -> tuple[FloatArray, list[str]]:
    """Return round values between the limits, and each of them as text.

    `margin` is the share of the axis to keep free at each end.
    """
    free = margin * (limits[1] - limits[0])
    low, high = limits[0] + free, limits[1] - free
    values = np.asarray(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high))
    values = values[(low <= values) & (values <= high)]
    if len(values) == 0:  # the limits differ only in their last digits
        values = np.array([(low + high) / 2])
    values[np.abs(values) < 1e-9 * (high - low)] = 0  # or rounding would show 0 as 1e-17
    return values, [f"{value:.12g}".replace("-", "−") for value in values]


def _label_the_x_axis(ax: Axes, label: str, most: int) -> FloatArray:
    """Write the numbers and the label. Return the numbers' places, as shares of the axis."""
    values, texts = ticks_within(ax.get_xlim(), most, margin=0.02)
    if max(map(len, texts)) > 6:  # then fewer have room
        values, texts = ticks_within(ax.get_xlim(), 2, margin=0.15)
    shares = np.interp(values, ax.get_xlim(), (0, 1))
    places = [(share, 0) for share in shares]
    QuickText(ax, places, texts, shift=(0, -12), transform=ax.transAxes, gid=NUMBERS)
    QuickText(ax, (0.5, 0), [label], shift=(0, -29), transform=ax.transAxes, gid=LABEL)
    return shares


def _label_the_y_axis(ax: Axes, label: str, most: int) -> FloatArray:
    """Write the numbers and the label. Return the numbers' places, as shares of the axis."""
    values, texts = ticks_within(ax.get_ylim(), most)
    room = SIZE * max(map(width_of, texts))  # in points
    look: Look = dict(align=1, shift=(-7, 0))
    if room > 40:  # long numbers stand upright, or they would push the label out of its margin
        values, texts = ticks_within(ax.get_ylim(), 2, margin=0.1)
        room, look = SIZE, dict(angle=90, shift=(-13, 0))
    shares = np.interp(values, ax.get_ylim(), (0, 1))
    places = [(0, share) for share in shares]
    QuickText(ax, places, texts, transform=ax.transAxes, gid=NUMBERS, **look)
    beside = (-room - 18, 0)
    QuickText(ax, (0, 0.5), [label], angle=90, shift=beside, transform=ax.transAxes, gid=LABEL)
    return shares
