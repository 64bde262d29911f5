"""Parzen windows: fix the volume, and weigh the samples in it."""

from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs, ties, tuning
from labcore.estimators.base import Density
from labcore.estimators.inputs import SMALLEST, FloatArray
from labcore.estimators.lengths import sum_of_squares
from labcore.estimators.log_float import LogFloat, exp, power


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
        if self.window == "hypercube":
            is_inside = (np.abs(gaps) <= h / 2 + self.rounding_).all(axis=2)
            k = is_inside.sum(axis=1)  # the samples that are within h/2 in every feature
            p: LogFloat = k / (n * power(h, d))
        else:
            squared_distances = sum_of_squares(gaps)  # ‖x − x_i‖²
            bumps = exp(squared_distances / (-2 * h**2))
            constant = power(2 * np.pi, d / 2) * power(h, d)
            p = bumps.sum_each_row() / (n * constant)
        return p.log  # `exp` and `power` work like NumPy's, but never round to 0 or overflow

    def _log_density(self, x: FloatArray) -> FloatArray:
        return tuning.in_blocks(self._formula, x, self.samples_)

    def _fit(self, X: FloatArray) -> None:
        self.samples_ = X
        self.rounding_ = ties.rounding_at(self.h / 2, X)  # so that a sample on a face counts

    def __post_init__(self) -> None:
        inputs.check_number(SMALLEST, "h", self.h)
        inputs.check_choice(("gaussian", "hypercube"), "window", self.window)
