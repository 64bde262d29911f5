"""Labelled controls. Each describes a widget, which is made only when its explorer is shown."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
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
        """Create the ipywidgets widget that this control describes."""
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
        """Return a value as the text that the reader sees."""
        for name, option in self.settings.get("options", []):
            if option == value:
                return str(name)
        if not isinstance(value, float):
            return str(value)
        return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"

    def told(self, value: Any) -> str:
        """Return "label = value", for the caption of a still picture."""
        return f"{self.label} = {self.name_of(value)}"

    def few(self, count: int) -> list[Any]:
        """Return up to `count` values: the first options, or evenly spaced slider values."""
        if "options" in self.settings:
            return [value for _, value in self.settings["options"]][:count]
        low, high, step = (self.settings[key] for key in ("min", "max", "step"))
        steps = round((high - low) / step)
        places = sorted({round(steps * i / (count - 1)) for i in range(count)})
        values = [round(low + step * place, 12) for place in places]
        return [10**value for value in values] if self.kind == "FloatLogSlider" else values


def integer_slider(label: str, value: int, low: int, high: int, step: int = 1) -> Control:
    return Control("IntSlider", label, min(value, high), dict(min=low, max=high, step=step))


def number_slider(label: str, value: float, low: float, high: float, step: float) -> Control:
    """Return a slider whose readout shows every digit that it moves by."""
    written_step = np.format_float_positional(step, precision=2, fractional=False, trim="-")
    decimals = len(written_step.partition(".")[2])
    settings = dict(min=low, max=high, step=step, readout_format=f".{decimals}f")
    return Control("FloatSlider", label, float(value), settings)


def bandwidth_slider(value: float, low: float, high: float) -> Control:
    """Return a slider for the width h, on a logarithmic scale."""
    # Round to whole steps. Otherwise the browser would do it, and the picture would jump.
    start, first, last = (round(50 * math.log10(width)) / 50 for width in (value, low, high))
    settings = dict(min=first, max=last, step=1 / 50, readout_format=".3g")
    return Control("FloatLogSlider", tr("width h"), 10**start, settings)


def k_slider(value: int, most: int) -> Control:
    """Return a slider for the number of neighbours k, from 1 to `most`."""
    return integer_slider(tr("neighbours k"), value, 1, most)


def selection_slider(label: str, value: int, options: Iterable[int]) -> Control:
    return Control("SelectionSlider", label, value, dict(options=[(str(n), n) for n in options]))


def buttons(label: str, options: Options, start: int = 0) -> Control:
    """Return a row of buttons. The option with index `start` is chosen at first."""
    options = list(options)
    return Control("ToggleButtons", label, options[start][1], dict(options=options))


def menu(label: str, options: Options, start: int = 0) -> Control:
    """Return a drop-down menu. The option with index `start` is chosen at first."""
    options = list(options)
    return Control("Dropdown", label, options[start][1], dict(options=options))


def class_buttons(labels: Iterable[Any], start: int = 0) -> Control:
    """Return a button for each class. The control's value is the index of the class."""
    return buttons(tr("class"), [(str(label), code) for code, label in enumerate(labels)], start)


def feature_pair_menu(names: Iterable[Any]) -> Control:
    """Return a drop-down menu of every pair of features."""
    pairs = [(tr("{a} and {b}", a=a, b=b), (a, b)) for a, b in combinations(names, 2)]
    return menu(tr("features"), pairs)


def text_box(label: str, value: float) -> Control:
    """Return a text box in which to type a number.

    A browser's number box would drop a decimal comma, and let the mouse wheel change the value.
    """
    return Control("Text", label, f"{value:.12g}", dict(continuous_update=False))


def round_numbers(low: float, high: float, most: int) -> list[float]:
    """Return up to about `most` round numbers in equal steps, for a slider on a web page."""
    ticks = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [round(float(tick), 12) for tick in ticks if low <= tick <= high]
