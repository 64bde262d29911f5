"""Draw all the frames of a figure in place of showing it. This runs in a lesson's kernel."""

import ast
import hashlib
import itertools
from dataclasses import asdict
from html import escape
from typing import Any

import numpy as np
from IPython.display import display

from labcore.explore.explorer import Explorer, Picture
from labcore.teacher.site import tiles
from labcore.teacher.site.frames import MEDIA_TYPE, Frame, FrameSet, PageControl, key_of

Settings = dict[str, Any]


def install(shell: Any, dpi: int) -> None:
    """Make the kernel output a figure's frames whenever it would show the figure."""

    def show(figure: Explorer | Picture) -> None:
        display({MEDIA_TYPE: asdict(capture_frames(figure, dpi))}, raw=True)

    for kind in (Explorer, Picture):
        shell.display_formatter.ipython_display_formatter.for_type(kind, show)
    shell.ast_transformers.append(_RemoveYoursArgument())


class _RemoveYoursArgument(ast.NodeTransformer):
    """A transformer that removes the `yours=` argument from calls of `explore`.

    A page's reader has no function of their own for an explorer to draw.
    """

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func).startswith("explore."):
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "yours"]
        return self.generic_visit(node)


def capture_frames(figure: Explorer | Picture, dpi: int) -> FrameSet:
    """Draw the figure for every combination of its controls' values, and return the frames."""
    if isinstance(figure, Picture):
        description = escape(figure.description)
        figure = Explorer(figure.figure, lambda: description)
    explorer = figure
    stops = control_values(explorer)
    dials = [_page_control(explorer, name, values) for name, values in stops.items()]
    film = FrameSet(dials, tiles.take_legend(explorer.figure))
    lay_out(explorer, stops, dpi)

    drawn: dict[str, Frame] = {}
    picture_indices: dict[bytes, int] = {}
    for chosen in itertools.product(*(range(len(dial.stops)) for dial in dials)):
        settings = settings_at(explorer, stops, list(chosen))
        idle = explorer.idle(**settings)
        active_settings = repr({name: settings[name] for name in settings if name not in idle})
        if active_settings not in drawn:
            frame = drawn[active_settings] = Frame([], explorer.frame(settings))
            frame.idle = [place for place, name in enumerate(stops) if name in idle]
            for tile in tiles.cut_into_tiles(explorer.canvas):
                # A control often leaves one panel as it was.
                digest = hashlib.sha1(tile.tobytes()).digest()
                if digest not in picture_indices:
                    picture_indices[digest] = len(film.pictures)
                    film.pictures.append(tiles.data_url(tile))
                frame.tiles.append(picture_indices[digest])
                film.size = tile.size
        film.frames[key_of(list(chosen))] = drawn[active_settings]
    return film


def control_values(explorer: Explorer) -> dict[str, list[Any]]:
    """Return the values of each control that a page shows, in the notebook's order."""
    chosen = explorer.page_settings
    return {name: chosen[name] for name in explorer.control_specs if len(chosen.get(name, [])) > 1}


def settings_at(explorer: Explorer, stops: dict[str, list[Any]], chosen: list[int]) -> Settings:
    """Return the value of every control, given the index of the chosen stop of each one shown."""
    settings = {name: recipe.value for name, recipe in explorer.control_specs.items()}
    for name, place in zip(stops, chosen, strict=True):
        settings[name] = stops[name][place]
    return settings


def _page_control(explorer: Explorer, name: str, values: list[Any]) -> PageControl:
    control = explorer.control_specs[name]
    if control.value in values:
        start = values.index(control.value)
    else:
        start = int(np.abs(np.array(values) - control.value).argmin())
    names = [control.name_of(value) for value in values]
    return PageControl(control.label, names, start, control.is_a_slider)


def lay_out(explorer: Explorer, stops: dict[str, list[Any]], dpi: int) -> None:
    """Position the panels so that they stand still when a control moves.

    The margins leave room for the labels at both ends of the controls.
    """
    margins = []
    for end in (0, -1):
        explorer.frame(settings_at(explorer, stops, [end] * len(stops)))
        margins.append(tiles.left_margins(explorer.figure))
    tiles.spread_out(explorer.canvas, np.max(margins, axis=0), dpi)
