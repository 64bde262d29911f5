"""The k-nearest-neighbour classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labcore.estimators import inputs, pairwise, votes
from labcore.estimators.base import Classifier
from labcore.estimators.inputs import Data, FloatArray, IntArray
from labcore.estimators.metrics import METRICS, Metric
from labcore.estimators.pairwise import Result
from labcore.estimators.scaling import min_max


class Neighbours(NamedTuple):
    """The training rows that vote on a point, nearest first. A tie can make them more than k."""

    rows: IntArray
    distances: FloatArray
    weights: FloatArray


@dataclass(eq=False)
class KNNClassifier(Classifier):
    """The k nearest training rows vote, with "relative", "inverse" or "uniform" weights.

    With `scale`, distances are measured after min-max scaling by the training ranges.
    """

    k: int = 5
    weights: str = "relative"
    metric: str = "euclidean"
    scale: bool = True

    def __post_init__(self) -> None:
        inputs.whole_number("k", self.k)
        inputs.one_of(votes.VOTES, "weights", self.weights)
        inputs.one_of(METRICS, "metric", self.metric)
        if self.scale not in (True, False):
            raise ValueError(f"scale must be True or False; got {self.scale!r}")

    def _fit(self, samples: FloatArray, y: Data) -> None:
        inputs.enough_samples(self.k, len(samples))
        self.classes_, self.codes_ = inputs.as_labels(y, len(samples))
        self.min_, self.max_ = samples.min(axis=0), samples.max(axis=0)
        scaled = self._scaled(samples)
        self.metric_ = Metric(self.metric, scaled)
        self.samples_ = self.metric_.coordinates(scaled)

    def _probabilities(self, points: FloatArray) -> FloatArray:
        def shares(distances: FloatArray, rows: IntArray) -> FloatArray:
            return votes.tally(self._weigh(distances), self.codes_[rows], len(self.classes_))

        return self._over_nearest(shares, points)

    def _decide(self, points: FloatArray) -> IntArray:
        def winner(distances: FloatArray, rows: IntArray) -> IntArray:
            weights = self._weigh(distances)
            return votes.elect(weights, distances, self.codes_[rows], len(self.classes_))

        return self._over_nearest(winner, points)

    def neighbours(self, point: Data) -> Neighbours:
        """The evidence behind one prediction."""
        points = self._points(point)
        if len(points) != 1:
            raise ValueError(f"neighbours takes one point; got {len(points)}")
        distances = pairwise.over_distances(
            lambda all_distances: all_distances,
            self._coordinates(points),
            self.samples_,
            self.metric_.norm,
        )
        rows = np.flatnonzero(votes.places(distances, self.k))
        rows = rows[np.argsort(distances[0, rows], kind="stable")]
        return Neighbours(rows, distances[0, rows], self._weigh(distances)[0, rows])

    def _scaled(self, points: FloatArray) -> FloatArray:
        return min_max(points, self.min_, self.max_) if self.scale else points

    def _coordinates(self, points: FloatArray) -> FloatArray:
        return self.metric_.coordinates(self._scaled(points))

    def _weigh(self, distances: FloatArray) -> FloatArray:
        return votes.VOTES[self.weights](distances, self.k)

    def _over_nearest(
        self, formula: Callable[[FloatArray, IntArray], Result], points: FloatArray
    ) -> Result:
        points = self._coordinates(points)
        return pairwise.over_nearest(formula, points, self.samples_, self.k, self.metric_.norm)
