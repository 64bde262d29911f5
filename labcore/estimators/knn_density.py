"""The k-nearest-neighbour density: fix the count, and grow the volume until it holds them."""

from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs, tuning
from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray, IntArray
from labcore.estimators.lengths import length
from labcore.estimators.log_float import LogFloat, exp, gamma, power
from labcore.estimators.metrics import METRICS, Metric


@dataclass(eq=False)
class KNNDensity(Density):
    """p(x) = k / (nV), where V just reaches the k-th nearest sample.

    It is infinite where that distance is 0, and it does not integrate to 1.
    """

    k: int = 3
    metric: str = "euclidean"

    def _formula(self, x: FloatArray, rows: IntArray) -> FloatArray:
        """Return log p(x) for each of the points x. Its nearest samples must be among `rows`."""
        n, d = self.samples_.shape
        k, metric = self.k, self.metric_
        X = self.samples_.take(rows, axis=0)  # X[p] is point p's own list of samples
        # From point p to sample i: √(sum of (x_p − x_i)²), or for Chebyshev the largest gap.
        distances = length(x[:, None] - X, metric.norm)
        r = np.sort(distances, axis=1)[:, k - 1]  # to the k-th nearest sample
        if metric.name == "chebyshev":  # a cube
            V = power(2 * r, d)
        else:  # a ball
            V = power(np.pi, d / 2) / gamma(d / 2 + 1) * power(r, d)
        if metric.name == "mahalanobis":  # an ellipsoid: the ball times √(det S)
            _, log_det = np.linalg.slogdet(metric.S)  # S is the samples' 1/n covariance
            V = V * exp(log_det / 2)
        p: LogFloat = k / (n * V)
        return p.log  # `power` and `gamma` are the usual ones, but never round to 0 or overflow

    def _log_density(self, x: FloatArray) -> FloatArray:
        # Mahalanobis distance, √((a − b)ᵀ S⁻¹ (a − b)), is Euclidean on turned and stretched axes.
        x = self.metric_.coordinates(x)
        # For speed, each point is compared only with the samples that could be among its k nearest.
        return tuning.with_candidates(self._formula, x, self.samples_, self.k, self.metric_.norm)

    def _fit(self, X: FloatArray) -> None:
        inputs.check_enough_samples(self.k, len(X))
        self.metric_ = Metric(self.metric, X)
        self.samples_ = np.ascontiguousarray(self.metric_.coordinates(X))

    def __post_init__(self) -> None:
        inputs.check_whole_number("k", self.k)
        inputs.check_choice(METRICS, "metric", self.metric)
