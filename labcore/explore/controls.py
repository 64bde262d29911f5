"""Labelled controls. Each is a recipe, and becomes a widget only when its explorer is shown."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from matplotlib.ticker import MaxNLocator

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

        layout = {"width": "auto", "margin": "2px 1.3em 2px 0"}
        style = {"description_width": "max-content"}
        if self.kind == "ToggleButtons":
            style["button_width"] = "auto"
        return getattr(ipywidgets, self.kind)(
            description=self.label, value=self.value, style=style, layout=layout, **self.settings
        )

    @property
    def is_a_slider(self) -> bool:
        return self.kind.endswith("Slider")

    def name_of(self, value: Any) -> str:
        """A value, as the reader sees it."""
        for name, each in self.settings.get("options", []):
            if each == value:
                return str(name)
        if not isinstance(value, float):
            return str(value)
        return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"

    def told(self, value: Any) -> str:
        """The setting, for the caption of a still picture."""
        return f"{self.label} = {self.name_of(value)}"

    def few(self, count: int) -> list[Any]:
        """Up to this many of its values, evenly spread from end to end."""
        if "options" in self.settings:
            return [value for _, value in self.settings["options"]][:count]
        low, high, step = (self.settings[key] for key in ("min", "max", "step"))
        steps = round((high - low) / step)
        places = sorted({round(steps * each / (count - 1)) for each in range(count)})
        values = [round(low + step * place, 12) for place in places]
        return [10**value for value in values] if self.kind == "FloatLogSlider" else values


def integer_slider(label: str, value: int, low: int, high: int, step: int = 1) -> Control:
    return Control("IntSlider", label, min(value, high), dict(min=low, max=high, step=step))


def number_slider(label: str, value: float, low: float, high: float, step: float) -> Control:
    return Control("FloatSlider", label, float(value), dict(min=low, max=high, step=step))


def bandwidth_slider(value: float, low: float, high: float) -> Control:
    # On whole steps, or the browser would move the handle to one, and the picture with it.
    start, first, last = (round(50 * math.log10(each)) / 50 for each in (value, low, high))
    settings = dict(min=first, max=last, step=1 / 50, readout_format=".3g")
    return Control("FloatLogSlider", tr("width h"), 10**start, settings)


def k_slider(value: int, most: int) -> Control:
    return integer_slider(tr("neighbours k"), value, 1, most)


def selection_slider(label: str, value: int, options: Iterable[int]) -> Control:
    return Control("SelectionSlider", label, value, dict(options=[(str(n), n) for n in options]))


def buttons(label: str, options: Options, start: int = 0) -> Control:
    options = list(options)
    return Control("ToggleButtons", label, options[start][1], dict(options=options))


def menu(label: str, options: Options, start: int = 0) -> Control:
    options = list(options)
    return Control("Dropdown", label, options[start][1], dict(options=options))


def class_buttons(labels: Iterable[Any], start: int = 0) -> Control:
    return buttons(tr("class"), [(str(label), code) for code, label in enumerate(labels)], start)


def feature_pair_buttons(names: Iterable[Any]) -> Control:
    found = [(tr("{a} and {b}", a=a, b=b), (a, b)) for a, b in combinations(names, 2)]
    return menu(tr("features"), found)


def text_box(label: str, value: float) -> Control:
    """For text: a browser's number box drops a decimal comma, and lets the wheel change it."""
    return Control("Text", label, f"{value:.12g}", dict(continuous_update=False))


def round_numbers(low: float, high: float, most: int) -> list[float]:
    """Up to about `most` round numbers in equal steps, for a slider on a page."""
    ticks = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [round(float(each), 12) for each in ticks if low <= each <= high]
