"""Show a figure in a notebook: as a still picture, or live under its controls."""

from collections.abc import Callable
from functools import cached_property
from html import escape
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from labcore.explore.canvas import Canvas
from labcore.explore.controls import Control

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"

# A widget dies with its kernel, so an explorer has three outputs: the widget, a still picture, and
# the picture's caption. These rules show either the first or the other two.
STYLE = """<style>
.jp-OutputArea-child:has(.labcore-live) + *,
.jp-OutputArea-child:has(.labcore-live) + * + *,
.jp-OutputArea-child:not(:has(.labcore-live)):has(+ * + * .labcore-still) { display: none }
.labcore-live, .labcore-still { font-size: 16px; --jp-widgets-font-size: 15px }
.labcore-live .widget-toggle-buttons .mod-active { font-weight: bold; text-decoration: underline }
.labcore-live .widget-toggle-buttons { display: flex; align-items: baseline; column-gap: 8px }
.labcore-live .widget-text input { width: 7em }
.labcore-live td, .labcore-live th { padding: 0 0 0 18px; text-align: right }
</style>"""

_shown: dict[str, tuple[str, list["Explorer"]]] = {}  # by cell: its last run, and what that showed


class Picture:
    """A figure with no controls. It never enters pyplot, so nothing has to close it."""

    def __init__(self, figure: Figure, description: str) -> None:
        self.figure, self.description = figure, description

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        png, text = Canvas(self.figure).frame(lambda: self.description)
        return {"image/png": png, "text/plain": text}


class Explorer:
    """`draw` takes the controls' values by name, adds to the figure, and returns an HTML readout.

    `idle`, given the same values, names the controls that have no effect just now.
    """

    def __init__(
        self,
        figure: Figure,
        draw: Callable[..., str],
        idle: Callable[..., set[str]] = lambda **_: set(),
        /,
        **recipes: Control,
    ) -> None:
        self.figure, self.draw = figure, draw
        self._idle, self._recipes, self._canvas = idle, recipes, Canvas(figure)

    @cached_property
    def widget(self) -> Any:
        self.controls = {name: recipe() for name, recipe in self._recipes.items()}
        self.image = ipywidgets.Image(layout={"width": "960px", "max_width": "100%", "margin": "0"})
        self.readout = ipywidgets.HTML()
        self._redraw()
        for control in self.controls.values():
            control.observe(self._changed, "value")
        self._row = ipywidgets.HBox([*self.controls.values()], layout={"flex_flow": "row wrap"})
        return ipywidgets.VBox([self._row, self.image, self.readout]).add_class("labcore-live")

    def close(self) -> None:
        for part in (*self.controls.values(), self.image, self.readout, self._row, self.widget):
            part.layout.close()
            if hasattr(part, "style"):
                part.style.close()
            part.close()
        for control in self.controls.values():
            control.unobserve(self._changed, "value")
        del self.widget

    def _redraw(self) -> None:
        values = {name: control.value for name, control in self.controls.items()}
        self.image.value, self.readout.value = self._canvas.frame(lambda: self.draw(**values))
        idle = self._idle(**values)
        for name, control in self.controls.items():
            control.disabled = name in idle

    def _changed(self, _change: object) -> None:
        try:
            self._redraw()
        except ValueError as error:  # Jupyter would hide it in a log, and leave a stale readout
            self.readout.value = f"<b>Not redrawn:</b> {escape(str(error))}"

    def _ipython_display_(self) -> None:
        self._replace_earlier_run()
        view = self.widget._repr_mimebundle_()[WIDGET_VIEW]
        caption = f'<div class="labcore-still">{self.readout.value}</div>'
        for output in (
            {WIDGET_VIEW: view, "text/plain": "Run this cell to get the controls."},
            {"image/png": bytes(self.image.value), "text/plain": "The explorer, as it starts."},
            {"text/html": STYLE + caption},
        ):
            display(output, raw=True)

    def _replace_earlier_run(self) -> None:
        """Widgets live until they are closed, so close those that this cell made last time."""
        request = getattr(get_ipython(), "parent_header", None) or {}
        cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")
        run = request.get("header", {}).get("msg_id")
        last_run, explorers = _shown.get(cell, (run, []))
        if last_run != run:
            for earlier in explorers:
                if earlier is not self and "widget" in vars(earlier):
                    earlier.close()
            explorers = []
        _shown[cell] = run, [*explorers, self]
