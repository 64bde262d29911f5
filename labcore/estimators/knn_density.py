"""The k-nearest-neighbour density: fix the count, and grow the volume until it holds them."""

import math
from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs, pairwise
from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray
from labcore.estimators.metrics import METRICS, Metric


@dataclass(eq=False)
class KNNDensity(Density):
    """p(x) = k / (nV), where V just reaches the k-th nearest sample.

    It is infinite where that distance is 0, and it does not integrate to 1.
    """

    k: int = 3
    metric: str = "euclidean"

    def _log_density(self, x: FloatArray) -> FloatArray:
        X, k, metric = self.samples_, self.k, self.metric_
        n, d = X.shape
        # From each point to its k-th nearest sample. metrics.py has the three ways to measure.
        r = pairwise.kth_distance(metric.coordinates(x), X, k, metric.norm)
        if self.metric == "chebyshev":  # a cube: V = (2r)^d
            log_V = d * np.log(2 * r)
        else:  # a ball: V = π^(d/2) r^d / Γ(d/2 + 1)
            log_V = d / 2 * np.log(np.pi) + d * np.log(r) - math.lgamma(d / 2 + 1)
        if self.metric == "mahalanobis":  # an ellipsoid: the ball times √(det S)
            log_V += metric.log_det / 2
        log_p: FloatArray = np.log(k / n) - log_V  # p = k / (nV)
        return log_p

    def _fit(self, X: FloatArray) -> None:
        inputs.enough_samples(self.k, len(X))
        self.metric_ = Metric(self.metric, X)
        self.samples_ = self.metric_.coordinates(X)

    def __post_init__(self) -> None:
        inputs.whole_number("k", self.k)
        inputs.one_of(METRICS, "metric", self.metric)
