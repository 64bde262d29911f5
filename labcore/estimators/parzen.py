"""Parzen windows: fix the volume, and weigh the samples in it."""

import math
from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs, pairwise
from labcore.estimators.base import Density
from labcore.estimators.inputs import ROUNDING, SMALLEST, FloatArray


def gaussian_window(points: FloatArray, samples: FloatArray, h: float) -> FloatArray:
    """log Σ φ(u_i), for φ(u) = exp(-|u|² / 2) / (2π)^(d/2) and u_i = (x - x_i) / h."""
    d = samples.shape[1]
    log_sum = pairwise.log_sum_of_bumps(points, samples, h)  # log Σ exp(-|u_i|² / 2)
    log_windows: FloatArray = log_sum - d / 2 * math.log(2 * math.pi)
    return log_windows


def hypercube_window(points: FloatArray, samples: FloatArray, h: float) -> FloatArray:
    """log Σ φ(u_i), for φ(u) = 1 where every |u_j| ≤ 1/2, and 0 elsewhere."""
    # Faces count, though 1.1 - 0.6 comes out above 0.5, and larger numbers round more coarsely.
    reach = h / 2 * (1 + ROUNDING) + min(2 * np.spacing(np.abs(samples).max()), 1e-6 * h)

    def log_count(distances: FloatArray) -> FloatArray:
        logs: FloatArray = np.log((distances <= reach).sum(axis=1))
        return logs

    return pairwise.over_distances(log_count, points, samples, "chebyshev")


WINDOWS = {"gaussian": gaussian_window, "hypercube": hypercube_window}


@dataclass(eq=False)
class Parzen(Density):
    """p(x) = Σ φ((x - x_i) / h) / (n h^d), for a "gaussian" or a "hypercube" window φ."""

    h: float = 1.0
    window: str = "gaussian"

    def __post_init__(self) -> None:
        inputs.number_from(SMALLEST, "h", self.h)
        inputs.one_of(WINDOWS, "window", self.window)

    def _fit(self, samples: FloatArray) -> None:
        self.samples_ = samples

    def _log_density(self, points: FloatArray) -> FloatArray:
        n, d = self.samples_.shape
        log_sum = WINDOWS[self.window](points, self.samples_, float(self.h))
        log_p: FloatArray = log_sum - math.log(n) - d * math.log(self.h)
        return log_p
