"""Labelled controls. Each is a recipe, and becomes a widget only when its explorer is shown."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from labcore.language import tr

Options = Iterable[tuple[str, Any]]  # what the reader sees, and the value that it stands for


@dataclass
class Control:
    kind: str  # a class of ipywidgets
    label: str
    value: Any
    settings: dict[str, Any] = field(default_factory=dict)

    def widget(self) -> Any:
        import ipywidgets

        width = "27em" if self.kind.endswith("Slider") else "auto"
        layout = {"width": width, "max_width": "98%", "margin": "2px 1.3em 2px 0"}
        style = {"description_width": "max-content"}
        style |= {"button_width": "auto"} if self.kind == "ToggleButtons" else {}
        return getattr(ipywidgets, self.kind)(
            description=self.label, value=self.value, style=style, layout=layout, **self.settings
        )

    def told(self, value: Any) -> str:
        """The setting, for the caption of a still picture."""
        names = (name for name, each in self.settings.get("options", []) if each == value)
        return (
            f"{self.label} = {next(names, f'{value:.3g}' if isinstance(value, float) else value)}"
        )


def whole(label: str, value: int, low: int, high: int, step: int = 1) -> Control:
    return Control("IntSlider", label, min(value, high), dict(min=low, max=high, step=step))


def number(label: str, value: float, low: float, high: float, step: float) -> Control:
    return Control("FloatSlider", label, float(value), dict(min=low, max=high, step=step))


def width(value: float, low: float, high: float) -> Control:
    # On whole steps, or the browser would move the handle to one, and the picture with it.
    start, first, last = (round(50 * math.log10(each)) / 50 for each in (value, low, high))
    settings = dict(min=first, max=last, step=1 / 50, readout_format=".3g")
    return Control("FloatLogSlider", tr("width h"), 10**start, settings)


def neighbours(value: int, most: int) -> Control:
    return whole(tr("neighbours k"), value, 1, most)


def stops(label: str, value: int, options: Iterable[int]) -> Control:
    return Control("SelectionSlider", label, value, dict(options=[(str(n), n) for n in options]))


def buttons(label: str, options: Options, start: int = 0) -> Control:
    options = list(options)
    return Control("ToggleButtons", label, options[start][1], dict(options=options))


def menu(label: str, options: Options, start: int = 0) -> Control:
    options = list(options)
    return Control("Dropdown", label, options[start][1], dict(options=options))


def classes(labels: Iterable[Any], start: int = 0) -> Control:
    return buttons(tr("class"), [(str(label), code) for code, label in enumerate(labels)], start)


def pairs(names: Iterable[Any]) -> Control:
    found = [(tr("{a} and {b}", a=a, b=b), (a, b)) for a, b in combinations(names, 2)]
    return menu(tr("features"), found)


def box(label: str, value: float) -> Control:
    """For text: a browser's number box drops a decimal comma, and lets the wheel change it."""
    return Control("Text", label, f"{value:.12g}", dict(continuous_update=False))
