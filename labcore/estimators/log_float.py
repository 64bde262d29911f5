"""Positive numbers of any size, so that a density's formula can be written as it is taught.

In 500 dimensions, h^d and r^d are too small or too large for a float. A `LogFloat` stores the
logarithm of its number. So it multiplies by adding, and takes a power by multiplying.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from labcore.estimators.inputs import FloatArray

SHORT_ROW = 32


@dataclass
class LogFloat:
    """A number that is 0 or more, or an array of such numbers."""

    log: FloatArray

    __array_ufunc__ = None  # so that NumPy leaves `array / LogFloat` to this class

    def __mul__(self, other: Any) -> "LogFloat":
        return LogFloat(self.log + _log_of(other))

    def __rmul__(self, other: Any) -> "LogFloat":
        return LogFloat(_log_of(other) + self.log)

    def __truediv__(self, other: Any) -> "LogFloat":
        return LogFloat(self.log - _log_of(other))

    def __rtruediv__(self, other: Any) -> "LogFloat":
        return LogFloat(_log_of(other) - self.log)

    def sum_each_row(self) -> "LogFloat":
        """Return the sum of each row, even where every term is too small for a float."""
        logs = self.log
        if logs.shape[1] < SHORT_ROW:
            logs = np.asfortranarray(logs)  # NumPy is quicker along the long side
        largest = logs.max(axis=1, initial=np.finfo(float).min)
        terms = logs - largest[:, None]  # with the largest term factored out
        np.exp(terms, out=terms)
        return LogFloat(largest + np.log(terms.sum(axis=1)))


def exp(exponent: Any) -> LogFloat:
    """Return e to this power."""
    return LogFloat(np.asarray(exponent))


def power(base: Any, exponent: float) -> LogFloat:
    """Return base ** exponent."""
    return LogFloat(exponent * np.log(base))


def gamma(x: float) -> LogFloat:
    """Return Γ(x)."""
    return exp(math.lgamma(x))


def product(factors: Any) -> LogFloat:
    """Return the product of these numbers."""
    return exp(np.log(factors).sum())


def _log_of(number: Any) -> FloatArray:
    if isinstance(number, LogFloat):
        return number.log
    return np.asarray(np.log(number))
