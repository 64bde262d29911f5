"""Three ways to measure the distance r between points a and b.

euclidean     r² = the sum of (a_j − b_j)²
chebyshev     r = the largest |a_j − b_j|
mahalanobis   r² = (a − b)ᵀ S⁻¹ (a − b), which is Euclidean once the axes are whitened
"""

import numpy as np

from labcore.estimators import tuning
from labcore.estimators.gaussian import Gaussian
from labcore.estimators.inputs import FloatArray, IntArray
from labcore.estimators.lengths import length
from labcore.estimators.whitening import whitening
from labcore.language import tr

METRICS = ("euclidean", "chebyshev", "mahalanobis")


def kth_distance(points: FloatArray, samples: FloatArray, k: int, norm: str) -> FloatArray:
    """Return the distance from each point to its k-th nearest sample."""

    def kth_among(x: FloatArray, rows: IntArray) -> FloatArray:
        distances = length(x[:, None] - samples.take(rows, axis=0), norm)
        return np.sort(distances, axis=1)[:, k - 1].copy()  # a view would keep all in memory

    return tuning.with_candidates(kth_among, points, samples, k, norm)


class Metric:
    """A distance, fitted to samples: S is their covariance."""

    def __init__(self, name: str, samples: FloatArray) -> None:
        self.name = name
        self.norm = "chebyshev" if name == "chebyshev" else "euclidean"
        if name == "mahalanobis":
            fit = Gaussian().fit(samples)
            remedy = tr("Mahalanobis distance needs its inverse: use another metric, or more rows.")
            self.mean = fit.mean_
            self.S = fit.covariance_
            self.W = whitening(self.S, remedy)  # W Wᵀ = S⁻¹

    def coordinates(self, points: FloatArray) -> FloatArray:
        """Return the points on axes where this distance equals the plain `norm`."""
        if self.name != "mahalanobis":
            return points
        # This is (x − mean) @ W, one feature at a time. `@` can round two equal rows differently,
        # and then their distance would not be exactly 0.
        whitened = np.zeros(points.shape, order="F")
        for deviation, row in zip((points - self.mean).T, self.W, strict=True):
            whitened += deviation[:, None] * row
        return whitened
