"""One look for every figure: large text, and colours that never carry a meaning alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D

from labcore.estimators.inputs import Data, FloatArray, IntArray
from labcore.explore.table_findings import class_index, class_name
from labcore.language import tr
from labcore.result_table import text_width

# Okabe and Ito's colours, for classes only. A class's place in sorted order picks its colour.
_CLASS_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442")
_CLASS_MARKERS = "os^DvPX*"
INK, GREY, ACCENT, SECOND = "#222222", "#777777", "#6A3D9A", "#B8860B"

Look = dict[str, Any]  # keyword arguments that style a line

# Ours has the common Chinese characters. One of the system's, if it has one, adds the rare ones.
fontManager.addfont(Path(__file__).with_name("font") / "labcore-sans.otf")
_SYSTEM_FONTS = ("Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "Noto Sans CJK JP")
FONTS = ["DejaVu Sans", "Labcore Sans"]
_INSTALLED = set(fontManager.get_font_names())
FONTS += [name for name in _SYSTEM_FONTS if name in _INSTALLED][:1]
_SETTINGS: Any = {
    "font.family": FONTS,
    "font.size": 13,
    "axes.titlesize": 13,
    "axes.titley": 1.0,  # finding a place for a title would measure every label
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 5),
    "lines.linewidth": 2.5,
    "legend.frameon": False,
    "legend.fontsize": 12,
}
styled = mpl.rc_context(_SETTINGS)  # a decorator, so that a student's own figures stay as they were


def use_chinese_font() -> None:
    """Let your own Matplotlib figures show Chinese."""
    mpl.rcParams["font.family"] = FONTS


def panels(*widths: float, height: float = 4.4, left: float = 0.095) -> tuple[Figure, list[Axes]]:
    """Return a figure and its axes, side by side, with room for a legend below them.

    The margins are fixed, so that a redraw is quick and nothing shifts.
    """
    figure = Figure(figsize=(10, height), dpi=96)
    grid = figure.add_gridspec(1, len(widths), width_ratios=widths, wspace=0.13 * len(widths))
    grid.update(left=left, right=0.965, bottom=1.1 / height, top=1 - 0.4 / height)
    return figure, [figure.add_subplot(grid[place]) for place in range(len(widths))]


def legend(figure: Figure, entries: Mapping[str, Any]) -> None:
    """Add a legend in a row below the panels. Each entry is an artist, or the style of a line."""
    handles = []
    for entry in entries.values():
        handles.append(entry if isinstance(entry, Artist) else Line2D([], [], **entry))
    crowded = sum(text_width(text) + 5 for text in entries) > 105
    figure.legend(
        handles,
        list(entries),
        loc="lower center",
        ncols=(len(entries) + 1) // 2 if crowded else len(entries),
        fontsize=9 if crowded else None,
        borderaxespad=0,
        columnspacing=1.4,
        handletextpad=0.5,
    )


def class_colour(code: int) -> str:
    return _CLASS_COLOURS[code % len(_CLASS_COLOURS)]


def class_style(code: int, size: float = 8) -> Look:
    """Return the colour and the marker with which to plot the class that has this index."""
    marker = _CLASS_MARKERS[code % len(_CLASS_MARKERS)]
    return dict(color=class_colour(code), marker=marker, ls="", ms=size, mec="white", mew=0.7)


def colour_codes(classes: Data, positive: object = None) -> IntArray:
    """Return the index of each class's colour. The `positive` class is always the orange one."""
    codes = np.arange(len(classes))
    if positive is not None and len(classes) > 1:
        place = class_index(positive, classes)
        codes[[1, place]] = place, 1
    return codes


def class_entries(classes: Data, positive: object = None) -> dict[str, Any]:
    """Return a legend entry for each class."""
    names = [plain_label(class_name(label)) for label in classes]
    if len(set(names)) < len(names):
        names = [f"{place}. {name}" for place, name in enumerate(names, start=1)]
    colours = colour_codes(classes, positive)
    return {name: class_style(colours[code], 10) for code, name in enumerate(names)}


def metric_names() -> dict[str, str]:
    """Return the translated name of each metric."""
    return dict(euclidean=tr("Euclidean"), chebyshev=tr("Chebyshev"), mahalanobis=tr("Mahalanobis"))


def without_markers(look: Look) -> Look:
    return look | {"marker": ""}


def draw_classes(ax: Axes, points: FloatArray, codes: Data) -> None:
    """Plot points of two features on still axes, and give the upright axis numbers that fit."""
    # Long numbers stand upright, or they would push the axis label out of its margin.
    long = np.abs(points[:, 1]).max() >= 5000 or np.ptp(points[:, 1]) < 0.04
    ax.tick_params(axis="y", labelrotation=90 if long else 0)
    ax.locator_params(axis="y", nbins=3 if long else 4)
    ax.update_datalim(points)
    mark_classes(ax, points, codes)
    ax.autoscale_view()


def mark_classes(ax: Axes, points: FloatArray, codes: Data) -> None:
    """Mark each point with the colour and the marker of its class."""
    if len(points) <= 50:
        size = 9
    elif len(points) <= 300:
        size = 6
    else:
        size = 4
    for code in np.unique(codes):
        add_line(ax, *points[codes == code].T, **class_style(code, size))


def add_line(ax: Axes, x: Data, y: Data, **look: Any) -> None:
    """Do as `ax.plot` does, but more quickly, since the panel's limits are left as they are."""
    ax.add_artist(Line2D(np.atleast_1d(x), np.atleast_1d(y), **look))


def plain_label(name: object, most: int = 24) -> str:
    """Return a user's name for something as a label that fits in `most` letter widths.

    Dollar signs are escaped, so that Matplotlib never reads the name as mathematics.
    """
    text = str(name)
    used = np.cumsum([text_width(character) for character in text])
    if used.size and used[-1] > most:  # from the middle: names tend to differ at their ends
        keep = int((used < most).sum())
        head = keep // 2
        tail = keep - head
        text = text[:head] + "…" + text[len(text) - tail :]
    return text.replace("$", r"\$")


def axis_limits(values: Data, margin: float = 0.08) -> tuple[float, float]:
    """Return axis limits that hold all the values, with a margin at each end."""
    low, high = float(np.min(values)), float(np.max(values))
    width = high - low
    if width == 0:
        width = abs(low) or 1.0
    room = margin * width
    return low - room, high + room


def mesh(across: FloatArray, up: FloatArray) -> FloatArray:
    """Return every point of a grid, one in each row.

    An array with a value for each point can be reshaped to (len(up), len(across)).
    """
    return np.column_stack([axis.ravel() for axis in np.meshgrid(across, up)])
