"""Parzen windows: fix the volume, and weigh the samples in it."""

from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs, pairwise, ties
from labcore.estimators.base import Density
from labcore.estimators.inputs import SMALLEST, FloatArray


@dataclass(eq=False)
class Parzen(Density):
    """p(x) = k / (n h^d). A cube counts its samples for k. A Gaussian window weighs them."""

    h: float = 1.0
    window: str = "gaussian"

    def _log_density(self, x: FloatArray) -> FloatArray:
        X, h = self.samples_, float(self.h)
        n, d = X.shape
        # Distances come in blocks, each with a row for some points and a column for each sample.
        if self.window == "hypercube":  # k counts the x_i with every coordinate within h/2 of x's
            blocks = pairwise.distances(x, X, "chebyshev")  # the largest gap of any coordinate
            reach = ties.with_rounding(h / 2, X)  # a sample on a face counts
            log_k = [np.log((largest_gap <= reach).sum(axis=1)) for largest_gap in blocks]
        else:
            blocks = pairwise.squared_distances(x, X, unit=h)  # ‖x − x_i‖² / h²
            log_k = [self.log_gaussian_count(squares, d) for squares in blocks]
        log_p: FloatArray = np.concatenate(log_k) - np.log(n) - d * np.log(h)  # p = k / (n h^d)
        return log_p

    @staticmethod
    def log_gaussian_count(squares: FloatArray, d: int) -> FloatArray:
        """log k, where k is the sum over i of exp(−‖x − x_i‖² / 2h²) / (2π)^(d/2)."""
        exponents = -0.5 * squares
        top = exponents.max(axis=1)  # factor out the largest window, or all might round to 0
        exponents -= top[:, None]
        windows = np.exp(exponents, out=exponents)
        log_k: FloatArray = top + np.log(windows.sum(axis=1)) - d / 2 * np.log(2 * np.pi)
        return log_k

    def _fit(self, X: FloatArray) -> None:
        self.samples_ = X

    def __post_init__(self) -> None:
        inputs.number_from(SMALLEST, "h", self.h)
        inputs.one_of(("gaussian", "hypercube"), "window", self.window)
