"""Labelled controls. Each is a recipe, and becomes a widget only when its explorer is shown."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ipywidgets

Control = Callable[[], Any]
SLIDER = "440px"


def _control(kind: Any, label: str, width: str, **settings: Any) -> Control:
    style = {"description_width": "max-content", **settings.pop("style", {})}
    layout = {"width": width, "max_width": "98%", "margin": "3px 22px 3px 0"}
    return partial(kind, description=label, style=style, layout=layout, **settings)


def whole(label: str, value: int, low: int, high: int, step: int = 1) -> Control:
    value = min(value, high)
    return _control(ipywidgets.IntSlider, label, SLIDER, value=value, min=low, max=high, step=step)


def number(label: str, value: float, low: float, high: float, step: float) -> Control:
    settings = dict(value=value, min=low, max=high, step=step)
    return _control(ipywidgets.FloatSlider, label, SLIDER, **settings)


def logarithmic(label: str, value: float, low: float, high: float) -> Control:
    # On whole steps, or the browser would move the handle to one, and the picture with it.
    start, first, last = (round(50 * math.log10(each)) / 50 for each in (value, low, high))
    settings = dict(value=10**start, min=first, max=last, step=1 / 50)
    return _control(ipywidgets.FloatLogSlider, label, SLIDER, readout_format=".3g", **settings)


def stops(label: str, value: int, options: Sequence[int]) -> Control:
    return _control(ipywidgets.SelectionSlider, label, SLIDER, value=value, options=options)


def buttons(label: str, options: Sequence[Any]) -> Control:
    style = {"button_width": "auto"}
    return _control(ipywidgets.ToggleButtons, label, "auto", options=options, style=style)


def menu(label: str, options: Sequence[Any], index: int = 0) -> Control:
    return _control(ipywidgets.Dropdown, label, "max-content", options=options, index=index)


def box(label: str, value: float) -> Control:
    return _control(ipywidgets.FloatText, label, "max-content", value=value)
