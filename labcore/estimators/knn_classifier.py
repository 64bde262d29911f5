"""The k-nearest-neighbour classifier: distances, the nearest k, their weights, and the vote."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labcore.estimators import inputs, ties, tuning
from labcore.estimators.base import Classifier
from labcore.estimators.inputs import Data, FloatArray, IntArray
from labcore.estimators.lengths import length
from labcore.estimators.metrics import METRICS, Metric
from labcore.estimators.scaling import min_max
from labcore.language import bad_input

VOTES = ("relative", "inverse", "uniform")
Nearest = tuple[FloatArray, FloatArray]  # the k neighbours' distances, and their classes


@dataclass(eq=False)
class KNNClassifier(Classifier):
    """The k nearest training rows vote. With `scale`, features are min-max scaled first."""

    k: int = 5
    weights: str = "relative"
    metric: str = "euclidean"
    scale: bool = True

    def nearest(self, x: FloatArray, X: FloatArray, labels: IntArray, classes: int) -> Nearest:
        """Return the distances and classes of each point's k nearest rows (steps 1 and 2).

        Each point x[p] comes with its own list of training rows, X[p].
        """
        # 1. The distances r[p, i] from point p to row i. If Euclidean, √(sum of (x_p − x_i)²).
        r = length(x[:, None] - X, self.metric_.norm)
        # 2. The nearest k.
        order = np.argsort(r, axis=1)
        point = np.arange(len(x))[:, None]
        r, labels = r[point, order], labels[point, order]  # each point's rows, nearest first
        k = self.k
        # member[p, i, j] = 1 if neighbour i is of class j
        member = np.eye(classes).take(labels[:, :k], axis=0)
        member = ties.share_places(member, r, labels)  # equally far rows share their places
        return r[:, :k].copy(), member

    def vote(self, r: FloatArray, member: FloatArray) -> tuple[FloatArray, IntArray]:
        """Return each class's share of the vote, and the class that wins (steps 3 and 4)."""
        # 3. The weights.
        w = self._weigh(r)
        # 4. Each class j adds up the weights of its neighbours i, and the largest sum wins.
        votes = (w[:, :, None] * member).sum(axis=1)
        winners = np.argmax(votes, axis=1)
        shares = votes / votes.sum(axis=1, keepdims=True)
        tied = ties.tied_points(shares)
        if tied.size:  # then the nearest neighbour decides
            r_by_class = np.where(member[tied] > 0, r[tied, :, None], np.inf)
            winners[tied] = ties.nearest_leader(shares[tied], r_by_class.min(axis=1))
        return shares, winners

    def _weigh(self, r: FloatArray) -> FloatArray:
        """Return the weights w_i of neighbours at the distances r_1, ..., r_k."""
        w = np.ones(r.shape)  # the uniform vote
        if self.weights == "relative" and r.shape[1] > 1:  # at k = 1 nobody would vote
            total = r.sum(axis=1, keepdims=True)
            total[total == 0] = 1  # if all are exact matches, each has weight 1
            w = 1 - r / total  # w_i = 1 − r_i / (r_1 + ... + r_k)
        elif self.weights == "inverse":
            has_a_match = r[:, 0] == 0
            w[~has_a_match] = 1 / r[~has_a_match]  # w_i = 1 / r_i
            w[has_a_match] = r[has_a_match] == 0  # then only the exact matches vote
        return w

    def _classify(self, x: FloatArray) -> tuple[FloatArray, IntArray]:
        def steps(x: FloatArray, rows: IntArray) -> tuple[FloatArray, IntArray]:
            X, labels = self.samples_.take(rows, axis=0), self.codes_[rows]
            r, member = self.nearest(x, X, labels, len(self.classes_))
            return self.vote(r, member)

        # For speed, each point is compared only with the rows that could be among its k nearest.
        x = self.coordinates(x)
        return tuning.with_candidates(steps, x, self.samples_, self.k, self.metric_.norm)

    def neighbours(self, point: Data) -> "Neighbours":
        """Return the training rows that vote on one point, with their distances and weights."""
        x, k = self.coordinates(self._points(point)), self.k
        if len(x) != 1:
            raise bad_input("neighbours takes one point; got {n}", n=len(x))
        distances = length(x - self.samples_, self.metric_.norm)
        order = np.argsort(distances, kind="stable")
        shares = ties.share_of_a_place(distances[order], k)
        rows, shares = order[shares > 0], shares[shares > 0]
        r = distances[rows]
        places = np.minimum(np.arange(len(rows)), k - 1)  # rows tied for k-th get the k-th weight
        (w,) = self._weigh(r[None, :k])
        return Neighbours(rows, r, w[places] * shares)

    def coordinates(self, x: FloatArray) -> FloatArray:
        """Return the points on the scaled axes on which distances are measured.

        For Mahalanobis distance the axes are also turned and stretched, so that the Euclidean
        distance from a to b is √((a − b)ᵀ S⁻¹ (a − b)), for the covariance S.
        """
        return self.metric_.coordinates(self._scaled(x))

    def _scaled(self, x: FloatArray) -> FloatArray:
        if not self.scale:
            return x
        return min_max(x, self.min_, self.max_)  # (x − min) / (max − min)

    def _fit(self, X: FloatArray, y: Data) -> None:
        inputs.check_enough_samples(self.k, len(X))
        self.classes_, self.codes_ = inputs.as_labels(y, len(X))
        self.min_, self.max_ = X.min(axis=0), X.max(axis=0)
        scaled = self._scaled(X)
        self.metric_ = Metric(self.metric, scaled)
        self.samples_ = np.ascontiguousarray(self.metric_.coordinates(scaled))

    def __post_init__(self) -> None:
        inputs.check_whole_number("k", self.k)
        inputs.check_choice(VOTES, "weights", self.weights)
        inputs.check_choice(METRICS, "metric", self.metric)
        if self.scale not in (True, False):
            raise bad_input("scale must be True or False; got {value!r}", value=self.scale)


class Neighbours(NamedTuple):
    """The training rows that vote on a point, nearest first. A tie can make them more than k."""

    rows: IntArray
    distances: FloatArray
    weights: FloatArray
