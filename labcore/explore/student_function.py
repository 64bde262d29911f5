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


class StudentFunction:
    """A student's function, or None, in one picture."""

    def __init__(self, function: Function | None) -> None:
        self.function = function
        self._name: str = getattr(function, "__name__", "")
        self._too_slow: Function | None = None

    def legend_entry(self, look: Look = LOOK) -> dict[str, Look]:
        """Return the legend entry for the student's curve, or none if there is no function."""
        return {tr("yours"): look} if self.function else {}

    def try_out(self, job: Callable[[Function], Any], right: Any) -> tuple[FloatArray | None, str]:
        """Run `job` on the student's function. Return its values, and a message about them.

        The values are None if the job fails, or if they do not fit the shape of `right`.
        """
        values, message = self.values_of(job, np.shape(right))
        if values is None:
            return None, message
        return values, self.compare(values, right)

    def values_of(
        self, job: Callable[[Function], Any], shape: tuple[int, ...]
    ) -> tuple[FloatArray | None, str]:
        """Run `job` on the student's function. Return its values, or else None and the reason."""
        if self.function is None:
            return None, ""
        notebook = getattr(self.function, "__globals__", {})
        function = notebook.get(self._name, self.function)  # the student may have redefined it
        too_slow = tr("Your {name} is too slow to draw here. To try again, run this cell again.")
        if function is self._too_slow:
            return None, self._line(too_slow)
        tried = attempt(lambda: job(function), (), SECONDS, _clock)
        if tried.ending == "stopped" and tried.obstacle:
            self._too_slow = function
            return None, self._line(too_slow)
        if tried.ending == "blank":
            return None, self._line(tr("Once you have written {name}, it is drawn here too."))
        values = None if tried.error else _as_floats(tried.value, shape)
        if values is None:
            return None, self._line(tr("Your {name} cannot be drawn: run its check to see why."))
        return values, ""

    def compare(self, values: FloatArray, right: Any) -> str:
        """Return a message that says whether the student's values are the right ones."""
        if np.allclose(values, right, 1e-4, 1e-9):
            return self._line(tr("Your {name} agrees."))
        return self._line(tr("Your {name} <b>differs</b>: run its check for a hint."))

    def _line(self, message: str) -> str:
        return "<br>" + message.format(name=f"<code>{escape(self._name)}</code>")


def off_the_scale_note(values: FloatArray, right: FloatArray, top: float) -> str:
    """Return a note if the student's values leave the picture where the correct ones do not."""
    leaves = ((values > top) & (right <= top)) | (values < 0)
    if not leaves.any():
        return ""
    low, high = np.nanmin(values), np.nanmax(values)
    return " " + tr(
        "It leaves the picture: it runs from {low:.3g} to {high:.3g}.", low=low, high=high
    )


def _clock() -> float:
    """Return the processor time plus a quarter of the wall-clock time.

    A busy computer then counts little against the student, but code that only waits still stops.
    """
    return time.process_time() + time.monotonic() / 4


def _as_floats(value: Any, shape: tuple[int, ...]) -> FloatArray | None:
    """Return the value as floats of this shape, or None if that fails or none of them is finite."""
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
        shifted = x + 1e-9 * np.ptp(self.samples_)  # so that no point is exactly on a sample
        heights = [self.function(point, self.samples_.copy(), self.size) for point in shifted]
        log_p: FloatArray = np.log(np.array(heights, float).reshape(len(x)))
        return log_p
