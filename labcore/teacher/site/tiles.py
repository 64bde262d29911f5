"""Cut a figure into a tile for each panel, so that a phone can stack them at a readable size."""

import base64
import io
from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from labcore.explore.canvas import Canvas
from labcore.explore.style import styled

# In inches. Across a phone, 13-point text then stands 13 pixels high.
WIDTH, HEIGHT = 5, 3.4
BELOW, ABOVE, RIGHT, FOR_A_BAR = 0.62, 0.38, 0.25, 0.85


def panels_of(figure: Figure) -> list[Axes]:
    """Return the figure's panels. A colour bar is not one: it stays with the panel before it."""
    return [ax for ax in figure.axes if ax.get_navigate()]


@styled
def left_margins(figure: Figure) -> list[float]:
    """Return the inches that each panel's numbers and label now take up on its left."""
    margins = []
    for ax in panels_of(figure):
        labels = ax.yaxis.get_tightbbox() if ax.axison else ax.get_tightbbox()
        margins.append((ax.bbox.x0 - labels.x0) / figure.dpi if labels else 0)
    return margins


def spread_out(canvas: Canvas, margins: Iterable[float], dpi: int) -> None:
    """Give each panel a tile of its own, in one row."""
    figure = canvas.figure
    count = len(panels_of(figure))
    height = max(HEIGHT, figure.get_figheight() - 1)  # a tall figure has many rows to name
    figure.set_dpi(dpi)
    figure.set_size_inches(count * WIDTH, height)

    def put(ax: Axes, tile: int, left: float, right: float, below: float, above: float) -> None:
        start = (tile + left / WIDTH) / count
        width = (WIDTH - left - right) / WIDTH / count
        ax.set_position((start, below / height, width, 1 - (below + above) / height))

    for tile, (ax, margin) in enumerate(zip(panels_of(figure), margins, strict=True)):
        following = figure.axes[figure.axes.index(ax) + 1 :][:1]
        if following and not following[0].get_navigate():
            put(ax, tile, margin + 0.15, FOR_A_BAR + 0.1, BELOW, ABOVE)
            put(following[0], tile, WIDTH - FOR_A_BAR, FOR_A_BAR - 0.14, BELOW, ABOVE)
        else:
            put(ax, tile, margin + 0.15, RIGHT, BELOW, ABOVE)
    canvas.forget_background()


def cut_into_tiles(canvas: Canvas) -> list[Image.Image]:
    """Return an image of each panel, cut from a canvas that `spread_out` has laid out."""
    pixels = canvas.pixels()
    count = len(panels_of(canvas.figure))
    width = pixels.width // count
    return [pixels.crop((n * width, 0, (n + 1) * width, pixels.height)) for n in range(count)]


@styled
def take_legend(figure: Figure) -> list[tuple[str, str]]:
    """Remove the legend, and return each entry's text and symbol, so that a page can wrap them."""
    entries = []
    for legend in list(figure.legends):
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
            symbol = FigureCanvasAgg(Figure(figsize=(0.45, 0.26), dpi=192))
            assert handle
            symbol.figure.legend([handle], [""], loc="center", borderpad=0, handletextpad=0)
            pixels, size = symbol.print_to_buffer()  # type: ignore[no-untyped-call]
            picture = data_url(Image.frombytes("RGBA", size, pixels))
            entries.append((text.get_text().replace(r"\$", "$"), picture))
        legend.remove()
    return entries


def data_url(picture: Image.Image) -> str:
    """Return the picture as a data: address, in the WebP format."""
    file = io.BytesIO()
    picture.save(file, "WEBP", quality=75, method=2)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
