"""The k-nearest-neighbour density: fix the count, and grow the volume until it holds them."""

import math
from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs, pairwise
from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray, IntArray
from labcore.estimators.metrics import METRICS, Metric


@dataclass(eq=False)
class KNNDensity(Density):
    """p(x) = k / (n V), where V just reaches the k-th nearest sample.

    It is infinite where that distance is 0, and it does not integrate to 1.
    """

    k: int = 3
    metric: str = "euclidean"

    def __post_init__(self) -> None:
        inputs.whole_number("k", self.k)
        inputs.one_of(METRICS, "metric", self.metric)

    def _fit(self, samples: FloatArray) -> None:
        inputs.enough_samples(self.k, len(samples))
        self.metric_ = Metric(self.metric, samples)
        self.samples_ = self.metric_.coordinates(samples)

    def _log_density(self, points: FloatArray) -> FloatArray:
        k, n, metric = self.k, len(self.samples_), self.metric_

        def kth_distance(distances: FloatArray, _rows: IntArray) -> FloatArray:
            return np.partition(distances, k - 1, axis=1)[:, k - 1]

        points = metric.coordinates(points)
        radius = pairwise.over_nearest(kth_distance, points, self.samples_, k, metric.norm)
        return math.log(k / n) - metric.log_volume(radius)
