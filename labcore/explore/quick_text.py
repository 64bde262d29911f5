"""Text that changes in every frame. Drawn as outlines, it is far quicker than Matplotlib's own."""

import functools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, IdentityTransform, Transform

from labcore.estimators.inputs import Data
from labcore.explore.style import FONTS, INK

FONT = FontProperties(family=FONTS, size=1)
IN_PIXELS = IdentityTransform()
SIZE = 13  # points
DIGIT_HEIGHT = 0.73  # of the font's size


class QuickText(Artist):
    """Short texts, which are added to `ax`, each at its point.

    `align` is 0 to start each text at its point, 0.5 to centre it there, and 1 to end it there.
    The text is then turned by `angle` degrees, and moved by `shift`, in typographic points.
    """

    def __init__(
        self,
        ax: Axes,
        points: Data,
        texts: Iterable[str],
        size: float = SIZE,
        colours: Data = INK,
        align: float = 0.5,
        angle: float = 0,
        shift: Data = (0, 0),
        transform: Transform | None = None,
        gid: str | None = None,
    ) -> None:
        super().__init__()
        self.points, self.texts = np.reshape(points, (-1, 2)), list(texts)
        self._colours = np.broadcast_to(to_rgba_array(colours), (len(self.texts), 4))
        self._size, self._align, self._angle, self._shift = size, align, angle, np.array(shift)
        self.set_transform(transform or ax.transData)
        self.set_zorder(9)
        self.set_clip_on(False)
        self.set_gid(gid)
        ax.add_artist(self)

    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        for outline, colour in zip(self.outlines(), self._colours.tolist(), strict=True):
            renderer.draw_path(pen, outline, IN_PIXELS, colour)

    def get_window_extent(self, renderer: Any = None) -> Bbox:
        corners = np.vstack([outline.vertices for outline in self.outlines()])
        return Bbox(np.array([corners.min(axis=0), corners.max(axis=0)]))

    def outlines(self) -> list[Path]:
        """Return the outline of each text, in pixels."""
        assert self.figure
        pixels_in_a_point = self.figure.dpi / 72
        turn = np.radians(self._angle)
        turned = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        to_pixels = turned * self._size * pixels_in_a_point
        places = self.get_transform().transform(self.points) + self._shift * pixels_in_a_point
        outlines = []
        for text, place in zip(self.texts, places, strict=True):
            outline = _outline(text, self._align)
            outlines.append(Path(outline.vertices @ to_pixels + place, outline.codes))
        return outlines


def width_of(text: str) -> float:
    """Return the width of a text, as a multiple of the font's size."""
    return sum(_shape(piece)[1] for piece in _pieces(text))


def _pieces(text: str) -> list[str]:
    """Split a text into single digits and the runs between them, which are seldom new."""
    return re.findall(r"\d|\D+", text)


@functools.lru_cache(1024)
def _outline(text: str, align: float) -> Path:
    start = np.array([-align * width_of(text), -DIGIT_HEIGHT / 2])
    paths = [Path(start[None], [Path.MOVETO])]
    for piece in _pieces(text):
        path, width = _shape(piece)
        paths.append(Path(path.vertices + start, path.codes))
        start = start + np.array([width, 0])
    return Path.make_compound_path(*paths)


@functools.lru_cache(1024)
def _shape(piece: str) -> tuple[Path, float]:
    """Return the outline of a piece of text, and how far it moves the next piece along."""
    piece = piece.replace(r"\$", "$")  # `plain_label` escapes it for Matplotlib's own text
    piece = re.sub(r"\s", " ", piece)  # a table's heading may hold a line break
    vertices, codes = text_to_path.get_text_path(FONT, piece)
    outline = Path(np.reshape(vertices, (-1, 2)) / text_to_path.FONT_SCALE, codes or None)
    return outline, _inked_width(f"|{piece}|") - _inked_width("||")  # with its own side spaces


@functools.lru_cache(8)
def _inked_width(text: str) -> float:
    width, _, _ = text_to_path.get_text_width_height_descent(text, FONT, ismath=False)
    return width
