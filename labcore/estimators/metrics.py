"""Three ways to measure distance, and the volume within a distance of a point."""

import math

import numpy as np

from labcore.estimators.covariance import mean_and_covariance, whitening
from labcore.estimators.inputs import FloatArray

METRICS = ("euclidean", "chebyshev", "mahalanobis")


class Metric:
    """A distance, fitted to samples. Mahalanobis is Euclidean on whitened coordinates."""

    def __init__(self, name: str, samples: FloatArray) -> None:
        self.name = name
        self.norm = "chebyshev" if name == "chebyshev" else "euclidean"
        self.dimension = samples.shape[1]
        self.log_determinant = 0.0
        if name == "mahalanobis":
            self.mean, covariance = mean_and_covariance(samples)
            remedy = "Mahalanobis distance needs its inverse: use another metric, or more samples."
            self.whiten, self.log_determinant = whitening(covariance, remedy)

    def coordinates(self, points: FloatArray) -> FloatArray:
        """The points, on axes where this distance is the plain `norm`."""
        if self.name != "mahalanobis":
            return points
        # Feature by feature, since `@` can round equal rows differently and so lose a distance 0.
        whitened = np.zeros(points.shape, order="F")
        for deviation, row in zip((points - self.mean).T, self.whiten, strict=True):
            whitened += deviation[:, None] * row
        return whitened

    def log_volume(self, radius: FloatArray) -> FloatArray:
        """log V of a cube, a ball, or a ball stretched by sqrt(det S)."""
        shape = log_cube if self.name == "chebyshev" else log_ball
        return shape(radius, self.dimension) + self.log_determinant / 2


def log_cube(radius: FloatArray, d: int) -> FloatArray:
    """The log of a cube's volume, (2r)^d: it reaches r each way."""
    log_volume: FloatArray = d * np.log(2 * radius)
    return log_volume


def log_ball(radius: FloatArray, d: int) -> FloatArray:
    """The log of a ball's volume, π^(d/2) r^d / Γ(d/2 + 1), which itself underflows at large d."""
    log_volume: FloatArray = d * np.log(math.sqrt(math.pi) * radius) - math.lgamma(d / 2 + 1)
    return log_volume
