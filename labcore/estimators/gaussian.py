"""The Gaussian, fitted by maximum likelihood."""

import math
from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs
from labcore.estimators.base import Density
from labcore.estimators.covariance import mean_and_covariance, whitening
from labcore.estimators.inputs import FloatArray


@dataclass(eq=False)
class Gaussian(Density):
    """N(μ, Σ + ridge·I), with a "full" or a "diagonal" (separable) Σ."""

    covariance: str = "full"
    ridge: float = 0.0

    def __post_init__(self) -> None:
        inputs.one_of(("full", "diagonal"), "covariance", self.covariance)
        inputs.number_from(0, "ridge", self.ridge)

    def _fit(self, samples: FloatArray) -> None:
        self.mean_, covariance = mean_and_covariance(samples)
        if self.covariance == "diagonal":
            covariance = np.diag(np.diag(covariance))
        self.covariance_ = covariance + self.ridge * np.eye(len(covariance))

    def _log_density(self, points: FloatArray) -> FloatArray:
        remedy = f"Raise ridge (now {self.ridge:g}) to a small fraction of the variances."
        return log_normal(points, self.mean_, self.covariance_, remedy)


def log_normal(
    points: FloatArray, mean: FloatArray, covariance: FloatArray, remedy: str = ""
) -> FloatArray:
    """log N(x; μ, Σ) = -(d log 2π + log det Σ + (x - μ)ᵀ Σ⁻¹ (x - μ)) / 2."""
    whiten, log_determinant = whitening(covariance, remedy)
    squared_distance: FloatArray = (((points - mean) @ whiten) ** 2).sum(axis=1)
    return -(len(mean) * math.log(2 * math.pi) + log_determinant + squared_distance) / 2
