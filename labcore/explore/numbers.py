"""Numbers that change in every frame. Drawn as outlines, they are far quicker than text."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D, Transform

from labcore.estimators.inputs import Data
from labcore.explore.style import INK

FONT = FontProperties(family=["DejaVu Sans"], size=1)
DIGIT_HEIGHT = 0.73  # of the font's size


class Numbers(PathCollection):
    """Short texts of digits and signs, which are added to `ax`, each at its point.

    `align` is 0 to start each text at its point, 0.5 to centre it there, and 1 to end it there.
    """

    def __init__(
        self,
        ax: Axes,
        points: Data,
        texts: Iterable[str],
        size: float,
        colours: Any = INK,
        align: float = 0.5,
        transform: Transform | None = None,
        gid: str | None = None,
    ) -> None:
        self.texts = [str(text) for text in texts]
        super().__init__(
            [_outline(text, align) for text in self.texts],
            offsets=np.reshape(points, (-1, 2)),
            offset_transform=transform or ax.transData,
            transform=Affine2D().scale(size * ax.figure.dpi / 72),
            facecolors=colours,
            linewidths=0,
            snap=False,
            zorder=9,
            clip_on=False,
            gid=gid,
        )
        ax.add_artist(self)


@functools.lru_cache(1024)
def _outline(text: str, align: float) -> Path:
    paths, width = [], 0.0
    for character in text:
        path, advance = _glyph(character)
        paths.append(Path(path.vertices + np.array([width, 0]), path.codes))
        width += advance
    shift = Affine2D().translate(-align * width, -DIGIT_HEIGHT / 2)
    return Path.make_compound_path(*paths).transformed(shift)


@functools.cache
def _glyph(character: str) -> tuple[Path, float]:
    """Return a character's outline, and how far it moves the next character along."""
    if character == " ":
        return Path(np.empty((0, 2))), 0.3
    width, _, _ = text_to_path.get_text_width_height_descent(character * 2, FONT, ismath=False)
    alone, _, _ = text_to_path.get_text_width_height_descent(character, FONT, ismath=False)
    return TextPath((0, 0), character, prop=FONT), width - alone
