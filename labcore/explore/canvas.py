"""Turn a figure into frames quickly: keep what is still, and paint only what moves."""

import contextlib
import io
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d import Axes3D
from PIL import Image

from labcore.explore.style import styled

MAX_BACKGROUNDS = 10


class Canvas:
    """A figure that can be redrawn quickly.

    What the figure holds at first is the background. What one frame adds, the next one replaces.
    """

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self._agg: Any = FigureCanvasAgg(figure)
        self._still_artists = set(self._artists())
        self._backgrounds: OrderedDict[str, Any] = OrderedDict()  # the last few that were used

    @styled
    def frame(self, draw: Callable[[], str]) -> str:
        """Call `draw`, paint what it added, and return the text that it returned."""
        for artist in self._moving_artists():
            artist.remove()
        text = draw()
        moving = self._moving_artists()
        with warnings.catch_warnings():
            # A missing glyph already shows as an empty box. A warning on each frame would not help.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            self._paint_background(moving)
            for artist in moving:
                self.figure.draw_artist(artist)
        return text

    def png(self) -> bytes:
        return self._encode(format="PNG")

    def jpeg(self) -> bytes:
        """Return the frame as a JPEG, for live use.

        It looks the same as a PNG, and is several times quicker to make.
        """
        return self._encode(format="JPEG", quality=95, subsampling=0)

    def pixels(self) -> Image.Image:
        """Return the current frame as an RGB image."""
        return Image.fromarray(np.asarray(self._agg.buffer_rgba())).convert("RGB")

    def forget_backgrounds(self) -> None:
        """Clear the saved backgrounds. Call this after the panels have been moved."""
        self._backgrounds.clear()

    def _encode(self, **options: Any) -> bytes:
        file = io.BytesIO()
        self.pixels().save(file, **options)
        return file.getvalue()

    def _paint_background(self, moving: list[Artist]) -> None:
        """Paint the still parts, one panel after another, in the order of their zorder.

        The picture is saved after each panel, so a change of view repaints only from that panel on.
        """
        panels = sorted(self.figure.axes, key=Artist.get_zorder)
        views = [_view_of(ax) for ax in panels]
        keys = [str(views[:count]) for count in range(len(panels) + 1)]
        if keys[0] not in self._backgrounds:
            with _hidden(panels):
                self._agg.draw()
            self._save_background(keys[0])
        ready = max(count for count, key in enumerate(keys) if key in self._backgrounds)
        self._agg.restore_region(self._backgrounds[keys[ready]])
        for key in reversed(keys[: ready + 1]):  # those that are in use are forgotten last
            if key in self._backgrounds:
                self._backgrounds.move_to_end(key)
        with _hidden(moving):
            for ax, key in zip(panels[ready:], keys[ready + 1 :], strict=True):
                self.figure.draw_artist(ax)
                self._save_background(key)

    def _save_background(self, key: str) -> None:
        self._backgrounds[key] = self._agg.copy_from_bbox(self.figure.bbox)
        if len(self._backgrounds) > MAX_BACKGROUNDS:
            self._backgrounds.popitem(last=False)

    def _moving_artists(self) -> list[Artist]:
        added = [artist for artist in self._artists() if artist not in self._still_artists]
        return sorted(added, key=lambda artist: artist.get_zorder())

    def _artists(self) -> list[Artist]:
        return [child for ax in self.figure.axes for child in ax.get_children()]


@contextlib.contextmanager
def _hidden(artists: Sequence[Artist]) -> Iterator[None]:
    for artist in artists:
        artist.set_visible(False)
    try:
        yield
    finally:
        for artist in artists:
            artist.set_visible(True)


def _view_of(ax: Axes) -> list[object]:
    """Return everything that a frame may change about a panel's background."""
    view: list[object] = [ax.viewLim.bounds, ax.get_xlabel(), ax.get_ylabel(), ax.get_title()]
    if isinstance(ax, Axes3D):
        view += [ax.azim, ax.get_zlim()]
    return view
