"""The student's own function in a picture. Whatever it does, the controls stay quick."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray
from labcore.explore.style import Look
from labcore.homework.attempt import attempt
from labcore.language import tr

Function = Callable[..., Any]
LOOK: Look = dict(color="#FF5500", ls="--", lw=2.2, zorder=2.5)
SECONDS = 0.8  # for one picture
_too_slow: list[Function] = []


def legend_entry(function: object, look: Look = LOOK) -> dict[str, Look]:
    return {tr("yours"): look} if function else {}


def try_out(
    function: Function | None, job: Callable[[Function], Any], right: Any
) -> tuple[FloatArray | None, str]:
    """What `job` makes of the function, if that has the shape of `right`; and a line about it."""
    if function is None:
        return None, ""
    name = getattr(function, "__name__", "")
    latest = getattr(function, "__globals__", {}).get(name, function)  # its cell may have run again
    values, said = None, tr("Your {name} is too slow to draw.")
    if not any(latest is each for each in _too_slow):
        tried = attempt(lambda: job(latest), (), SECONDS, _clock)
        if tried.ending == "stopped" and tried.obstacle:
            _too_slow.append(latest)
        elif tried.ending == "blank":
            said = tr("Once you have written {name}, it is drawn here too.")
        elif tried.error or (values := _numbers(tried.value, np.shape(right))) is None:
            said = tr("Your {name} cannot be drawn: run its check to see why.")
        elif np.allclose(values, right, 1e-4, 1e-9):
            said = tr("Your {name} agrees.")
        else:
            said = tr("Your {name} <b>differs</b>: run its check for a hint.")
    return values, "<br>" + said.format(name=f"<code>{escape(name)}</code>")


def _clock() -> float:
    """Mostly processor time, so that a busy computer does not count. But waiting counts too."""
    return time.process_time() + time.monotonic() / 4


def _numbers(value: Any, shape: tuple[int, ...]) -> FloatArray | None:
    try:
        values = np.array(value, float).reshape(shape)
    except (TypeError, ValueError):
        return None
    return values if np.isfinite(values).any() else None


@dataclass(eq=False)
class PointByPoint(Density):
    """A density from your own `function(x, X, size)`, where size is its h or its k."""

    function: Function
    size: float

    def _fit(self, X: FloatArray) -> None:
        self.samples_ = X

    def _log_density(self, x: FloatArray) -> FloatArray:
        beside = x + 1e-9 * np.ptp(self.samples_)  # knn_density is never asked about a sample
        heights = [self.function(each, self.samples_.copy(), self.size) for each in beside]
        log_p: FloatArray = np.log(np.array(heights, float).reshape(len(x)))
        return log_p
