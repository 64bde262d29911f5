"""Parzen windows: fix the volume, and weigh the samples in it."""

from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs, pairwise, ties
from labcore.estimators.base import Density
from labcore.estimators.inputs import SMALLEST, FloatArray


def log_gaussian_sum(u_squared: FloatArray, d: int) -> FloatArray:
    """log Σ φ(u_i) along each row, for the window φ(u) = exp(−‖u‖² / 2) / (2π)^(d/2)."""
    exponents = -0.5 * u_squared
    top = exponents.max(axis=1)  # factor out the largest window, or all might round to 0
    exponents -= top[:, None]
    windows = np.exp(exponents, out=exponents)
    log_sum: FloatArray = top + np.log(windows.sum(axis=1)) - d / 2 * np.log(2 * np.pi)
    return log_sum


@dataclass(eq=False)
class Parzen(Density):
    """p(x) = k / (n h^d), where k = Σ φ(u_i) sums a window φ over u_i = (x − x_i) / h."""

    h: float = 1.0
    window: str = "gaussian"

    def _log_density(self, x: FloatArray) -> FloatArray:
        X, h = self.samples_, float(self.h)
        n, d = X.shape
        if self.window == "hypercube":  # φ is 1 where every coordinate is within h/2, or else 0
            largest_gaps = pairwise.distances(x, X, "chebyshev")
            reach = ties.with_rounding(h / 2, X)  # a sample on a face counts
            log_k = [np.log((gap <= reach).sum(axis=1)) for gap in largest_gaps]
        else:
            u_squared = pairwise.squared_distances(x, X, unit=h)  # ‖x − x_i‖² / h²
            log_k = [log_gaussian_sum(block, d) for block in u_squared]
        log_p: FloatArray = np.concatenate(log_k) - np.log(n) - d * np.log(h)  # p = k / (n h^d)
        return log_p

    def _fit(self, X: FloatArray) -> None:
        self.samples_ = X

    def __post_init__(self) -> None:
        inputs.number_from(SMALLEST, "h", self.h)
        inputs.one_of(("gaussian", "hypercube"), "window", self.window)
