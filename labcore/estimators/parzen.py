"""Parzen windows: fix the volume, and weigh the samples in it."""

from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs, ties, tuning
from labcore.estimators.base import Density
from labcore.estimators.inputs import SMALLEST, FloatArray
from labcore.estimators.lengths import sum_of_squares


@dataclass(eq=False)
class Parzen(Density):
    """p(x) = k / (n h^d). A cube counts its samples for k. A Gaussian window weighs them."""

    h: float = 1.0
    window: str = "gaussian"

    def _formula(self, x: FloatArray, X: FloatArray) -> FloatArray:
        """Return log p(x) for each of the points x, from the samples X."""
        n, d = X.shape
        h = float(self.h)
        gaps = x[:, None] - X  # gaps[p, i] = x_p − x_i, for point p and sample i
        if self.window == "hypercube":  # k counts the x_i that are within h/2 in every feature
            is_inside = (np.abs(gaps) <= h / 2 + self.rounding_).all(axis=2)
            log_k = np.log(is_inside.sum(axis=1))
        else:  # k is the sum over i of φ((x − x_i) / h), for φ(u) = exp(−‖u‖² / 2) / (2π)^(d/2)
            exponents = sum_of_squares(gaps) * (-0.5 / h**2)  # −‖u‖² / 2
            log_k = log_of_sum_of_exp(exponents) - d / 2 * np.log(2 * np.pi)
        log_p: FloatArray = log_k - np.log(n) - d * np.log(h)  # p = k / (n h^d)
        return log_p

    def _log_density(self, x: FloatArray) -> FloatArray:
        return tuning.in_blocks(self._formula, x, self.samples_)

    def _fit(self, X: FloatArray) -> None:
        self.samples_ = X
        self.rounding_ = ties.rounding_at(self.h / 2, X)  # so that a sample on a face counts

    def __post_init__(self) -> None:
        inputs.check_number(SMALLEST, "h", self.h)
        inputs.check_choice(("gaussian", "hypercube"), "window", self.window)


def log_of_sum_of_exp(exponents: FloatArray) -> FloatArray:
    """Return log(sum(exp(exponents))) for each row, even where every term would round to 0."""
    top = exponents.max(axis=1, initial=np.finfo(float).min)  # factor out the largest term
    terms = exponents - top[:, None]
    np.exp(terms, out=terms)
    total: FloatArray = top + np.log(terms.sum(axis=1))
    return total
