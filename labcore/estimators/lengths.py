"""The length of a gap between two points. metrics.py makes all three distances from it."""

import numpy as np

from labcore.estimators.inputs import FloatArray
from labcore.language import bad_input


def length(gaps: FloatArray, norm: str) -> FloatArray:
    """Return the "euclidean" or "chebyshev" length of each vector along the last axis."""
    lengths: FloatArray
    if norm == "chebyshev":
        lengths = np.abs(gaps).max(axis=-1)
    else:
        lengths = np.sqrt(sum_of_squares(gaps))
    if lengths.max(initial=0) == np.inf:
        raise bad_input("points lie too far from the samples: the distances overflow")
    return lengths


def sum_of_squares(gaps: FloatArray) -> FloatArray:
    """Return (gaps**2).sum(axis=-1), computed in one pass over the array."""
    total: FloatArray = np.einsum("...j,...j->...", gaps, gaps)
    return total
