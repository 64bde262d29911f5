"""Show a figure in a notebook: as a still picture, or live under its controls."""

import gc
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from html import escape
from pathlib import Path
from typing import Any, Self

from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from labcore import requirements
from labcore.explore.canvas import Canvas
from labcore.explore.controls import Control
from labcore.language import bad_input, tr

PAGE = Path(__file__).with_name("explorer.html").read_text(encoding="utf-8")

# For each cell: the id of its last run, and the explorers that this run showed.
_explorers_by_cell: dict[str, tuple[str, list["Explorer"]]] = {}

# Or Python's garbage collector would now and then search the libraries, and hold a slider up.
gc.freeze()


@cache
def _print_once(advice: str) -> None:
    if advice:
        print(advice)


class Picture:
    """A figure with no controls. It never enters pyplot, so nothing has to close it."""

    def __init__(self, figure: Figure, description: str) -> None:
        self.figure, self.description = figure, description

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        _print_once(requirements.advice("numpy", "pandas", "matplotlib"))
        canvas = Canvas(self.figure)
        canvas.frame(lambda: "")
        return {"image/png": canvas.png(), "text/plain": self.description}


class Explorer:
    """A figure with controls, which is redrawn whenever one of them changes.

    `draw` takes the controls' values by name, adds to the figure, and returns an HTML readout.
    `idle` takes the same values, and returns the names of the controls that have no effect just
    now.
    """

    def __init__(
        self,
        figure: Figure,
        draw: Callable[..., str],
        idle: Callable[..., set[str]] = lambda **_: set(),
        /,
        **control_specs: Control,
    ) -> None:
        self.figure, self.draw = figure, draw
        self.idle, self.control_specs = idle, control_specs
        self.canvas = Canvas(figure)
        self.page_settings: dict[str, list[Any]] = {}
        self._frames = 0

    def on_a_page(self, **settings: Iterable[Any]) -> Self:
        """Set the values that each control offers on a web page, and return this explorer.

        On a web page every frame is drawn beforehand. The controls that are not named keep their
        first value, and are not shown.
        """
        for name in settings:
            if name not in self.control_specs:
                raise bad_input(
                    "this explorer has no control {name!r}. Its controls are {all}",
                    name=name,
                    all=list(self.control_specs),
                )
        self.page_settings = {name: list(values) for name, values in settings.items()}
        return self

    def frame(self, values: dict[str, Any]) -> str:
        """Draw the figure for these values, and return its readout."""
        exact = dict(values)
        for name, value in values.items():
            if isinstance(value, float):
                # A browser's 0.64 may be 0.6400000000000001, and then just miss a sample.
                exact[name] = float(f"{value:.14g}")
        return self.canvas.frame(lambda: self.draw(**exact))

    @cached_property
    def widget(self) -> Any:
        """The live widget: the controls, the picture and the readout."""
        from ipywidgets import HTML, HBox, Image, VBox

        self.controls = {name: recipe.widget() for name, recipe in self.control_specs.items()}
        self.image = Image(format="jpeg")
        self.readout = HTML()
        self._redraw()
        for control in self.controls.values():
            control.observe(self._changed, "value")
        self._row = HBox([*self.controls.values()], layout={"flex_flow": "row wrap"})
        return VBox([self._row, self.image, self.readout]).add_class("labcore-live")

    def close(self) -> None:
        """Close all the widgets of this explorer, so that their memory is freed."""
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
        readout = self.frame(values)
        self.image.value = self.canvas.jpeg()
        self._show_readout(readout)
        self.image.remove_class("labcore-stale")
        idle = self.idle(**values)
        for name, control in self.controls.items():
            control.layout.display = "none" if name in idle else None

    def _show_readout(self, readout: str) -> None:
        """Show the readout. A hidden frame count tells the page that the kernel still answers."""
        self._frames += 1
        self._last_readout = readout
        waiting = tr("Waiting for the kernel. If no cell is running, choose Run → Run All Cells.")
        self.readout.value = (
            f'<span class="labcore-result" data-frame="{self._frames}">{readout}</span>'
            f'<i class="labcore-wait">{waiting}</i>'
        )

    def _changed(self, _change: object) -> None:
        try:
            self._redraw()
        except ValueError as error:  # Jupyter would hide it in a log, and leave a stale readout
            self._show_readout(tr("<b>Not redrawn:</b> {why}", why=escape(str(error))))
            self.image.add_class("labcore-stale")

    def _ipython_display_(self) -> None:
        """Display three outputs: the widget, a still picture, and its caption.

        PAGE makes sure that only one of the two pictures is visible.
        """
        values = {name: recipe.value for name, recipe in self.control_specs.items()}
        if advice := requirements.advice("ipywidgets"):
            readout = self.frame(values)
        else:
            self._replace_earlier_run()
            view = dict(version_major=2, version_minor=0, model_id=self.widget.model_id)
            display({requirements.WIDGET_VIEW: view, "text/plain": ""}, raw=True)
            values = {name: control.value for name, control in self.controls.items()}
            readout = self._last_readout
            advice = tr("For the controls, choose Run → Run All Cells.")
        used = [name for name in values if name not in self.idle(**values)]
        settings = ", ".join(self.control_specs[name].told(values[name]) for name in used)
        still = tr("A still picture, for {settings}.", settings=settings)
        display({"image/png": self.canvas.png(), "text/plain": still}, raw=True)
        caption = f'<div class="labcore-still">{readout}<br><i>{escape(still)} {advice}</i></div>'
        display({"text/html": caption + PAGE}, raw=True)

    def _replace_earlier_run(self) -> None:
        """Close the widgets that this cell made last time. They would otherwise stay in memory."""
        request = getattr(get_ipython(), "parent_header", None) or {}
        cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")
        run = request.get("header", {}).get("msg_id")
        last_run, explorers = _explorers_by_cell.get(cell, (run, []))
        if last_run != run:
            for earlier in explorers:
                if earlier is not self and "widget" in vars(earlier):
                    earlier.close()
            explorers = []
        _explorers_by_cell[cell] = run, [*explorers, self]
