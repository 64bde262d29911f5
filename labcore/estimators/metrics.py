"""Three ways to measure the distance r between points a and b.

euclidean     r² = the sum of (a_j − b_j)²
chebyshev     r = the largest |a_j − b_j|
mahalanobis   r² = (a − b)ᵀ S⁻¹ (a − b), which is Euclidean once the axes are whitened
"""

import numpy as np

from labcore.estimators.gaussian import Gaussian
from labcore.estimators.inputs import FloatArray
from labcore.estimators.whitening import whitening
from labcore.language import tr

METRICS = ("euclidean", "chebyshev", "mahalanobis")


class Metric:
    """A distance, fitted to samples: S is their covariance."""

    def __init__(self, name: str, samples: FloatArray) -> None:
        self.name = name
        self.norm = "chebyshev" if name == "chebyshev" else "euclidean"
        if name == "mahalanobis":
            fit = Gaussian().fit(samples)
            remedy = tr("Mahalanobis distance needs its inverse: use another metric, or more rows.")
            self.mean, (self.W, self.log_det) = fit.mean_, whitening(fit.covariance_, remedy)

    def coordinates(self, points: FloatArray) -> FloatArray:
        """The points, on axes where this distance is the plain `norm`."""
        if self.name != "mahalanobis":
            return points
        # (x − mean) @ W, feature by feature: `@` can round equal rows apart, and lose an r = 0.
        whitened = np.zeros(points.shape, order="F")
        for deviation, row in zip((points - self.mean).T, self.W, strict=True):
            whitened += deviation[:, None] * row
        return whitened
