"""Turn a figure into frames quickly: keep what is still, and paint only what moves."""

import contextlib
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from labcore.explore.style import styled


class Canvas:
    """A figure that can be redrawn quickly.

    What the figure holds at first is the background. What one frame adds, the next one replaces.
    The background is painted again only if a panel with visible axes has new limits or labels.
    """

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self._agg: Any = FigureCanvasAgg(figure)
        self._still_artists = set(self._artists())
        self._background: Any = None
        self._views: list[object] = []  # with which the background was painted

    @styled
    def frame(self, draw: Callable[[], str]) -> str:
        """Call `draw`, paint what it added, and return the text that it returned."""
        for artist in self._moving_artists():
            artist.remove()
        with warnings.catch_warnings():
            # A missing glyph already shows as an empty box. A warning on each frame would not help.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            text = draw()
            moving = self._moving_artists()
            self._paint_background(moving)
            for artist in moving:
                self.figure.draw_artist(artist)
        return text

    def png(self) -> bytes:
        file = io.BytesIO()
        self.pixels().save(file, "PNG")
        return file.getvalue()

    def jpeg(self) -> bytes:
        """Return the frame as a JPEG, for live use.

        It looks nearly the same as a PNG, and is several times quicker to make.
        """
        file = io.BytesIO()
        self._buffer().save(file, "JPEG", quality=92)
        return file.getvalue()

    def pixels(self) -> Image.Image:
        """Return a copy of the current frame, as an RGB image."""
        return self._buffer().convert("RGB")

    def forget_background(self) -> None:
        """Have the background painted again. Call this after the panels have been moved."""
        self._background = None

    def _buffer(self) -> Image.Image:
        buffer = self._agg.buffer_rgba()
        height, width, _ = buffer.shape
        return Image.frombuffer("RGBX", (width, height), buffer, "raw", "RGBX", 0, 1)

    def _paint_background(self, moving: list[Artist]) -> None:
        views = [_view_of(ax) for ax in self.figure.axes if ax.axison]
        if self._background is not None and views == self._views:
            self._agg.restore_region(self._background)
            return
        with _hidden(moving):
            self._agg.draw()
        self._background, self._views = self._agg.copy_from_bbox(self.figure.bbox), views

    def _moving_artists(self) -> list[Artist]:
        added = [artist for artist in self._artists() if artist not in self._still_artists]
        return sorted(added, key=lambda artist: artist.get_zorder())

    def _artists(self) -> list[Artist]:
        return [child for ax in self.figure.axes for child in ax.get_children()]


def _view_of(ax: Axes) -> object:
    return ax.viewLim.bounds, ax.get_xlabel(), ax.get_ylabel(), ax.get_title()


@contextlib.contextmanager
def _hidden(artists: Sequence[Artist]) -> Iterator[None]:
    for artist in artists:
        artist.set_visible(False)
    try:
        yield
    finally:
        for artist in artists:
            artist.set_visible(True)
