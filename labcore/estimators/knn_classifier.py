"""The k-nearest-neighbour classifier: distances, the nearest k, their weights, and the vote."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labcore.estimators import inputs, pairwise, ties
from labcore.estimators.base import Classifier
from labcore.estimators.inputs import Data, FloatArray, IntArray
from labcore.estimators.metrics import METRICS, Metric
from labcore.estimators.scaling import min_max
from labcore.language import bad_input

VOTES = ("relative", "inverse", "uniform")


@dataclass(eq=False)
class KNNClassifier(Classifier):
    """The k nearest training rows vote. With `scale`, features are min-max scaled first."""

    k: int = 5
    weights: str = "relative"
    metric: str = "euclidean"
    scale: bool = True

    def _classify(self, x: FloatArray) -> tuple[FloatArray, IntArray]:
        x, k, results = self.coordinates(x), self.k, []
        # 1. The distances r_i = ‖x − x_i‖ from each point to the training rows, nearest first.
        for distances, rows in pairwise.nearest(x, self.samples_, k, self.metric_.norm):
            # 2. The nearest k. member[point, i, j] is 1 if neighbour i is of class j.
            member = ties.members(distances, self.codes_[rows], k, len(self.classes_))
            results.append(self.vote(distances[:, :k], member))
        shares, winners = map(np.concatenate, zip(*results, strict=True))
        return shares, winners

    def _weigh(self, r: FloatArray) -> FloatArray:
        """3. The weights w_i of neighbours at the distances r_1, ..., r_k."""
        total = r.sum(axis=1, keepdims=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.weights == "relative" and r.shape[1] > 1:  # at k = 1 nobody would vote
                return np.where(total > 0, 1 - r / total, 1)  # w_i = 1 − r_i / (r_1 + ... + r_k)
            if self.weights == "inverse":
                return np.where(r[:, :1] > 0, 1 / r, r == 0)  # w_i = 1 / r_i; exact matches win
        return np.ones(r.shape)

    def vote(self, r: FloatArray, member: FloatArray) -> tuple[FloatArray, IntArray]:
        """4. Each class adds up its neighbours' weights, and the largest sum wins."""
        w = self._weigh(r)
        votes = (w[:, :, None] * member).sum(axis=1)  # over the neighbours i, for each class j
        shares = votes / votes.sum(axis=1, keepdims=True)
        return shares, ties.largest_vote(shares, r, member)  # argmax, with a rule for ties

    def neighbours(self, point: Data) -> "Neighbours":
        """The evidence behind one prediction."""
        x, k = self.coordinates(self._points(point)), self.k
        if len(x) != 1:
            raise bad_input("neighbours takes one point; got {n}", n=len(x))
        (r,), (rows,) = next(pairwise.nearest(x, self.samples_, k, self.metric_.norm))
        w = self._weigh(r[None, :k])[0, np.minimum(np.arange(len(r)), k - 1)]
        order = np.lexsort((rows, r))
        return Neighbours(rows[order], r[order], (w * ties.share_of_a_place(r, k))[order])

    def coordinates(self, x: FloatArray) -> FloatArray:
        """Scaled, and for Mahalanobis distance also turned and stretched."""
        return self.metric_.coordinates(self._scaled(x))

    def _scaled(self, x: FloatArray) -> FloatArray:
        return min_max(x, self.min_, self.max_) if self.scale else x

    def _fit(self, X: FloatArray, y: Data) -> None:
        inputs.enough_samples(self.k, len(X))
        self.classes_, self.codes_ = inputs.as_labels(y, len(X))
        self.min_, self.max_ = X.min(axis=0), X.max(axis=0)
        scaled = self._scaled(X)
        self.metric_ = Metric(self.metric, scaled)
        self.samples_ = self.metric_.coordinates(scaled)

    def __post_init__(self) -> None:
        inputs.whole_number("k", self.k)
        inputs.one_of(VOTES, "weights", self.weights)
        inputs.one_of(METRICS, "metric", self.metric)
        if self.scale not in (True, False):
            raise bad_input("scale must be True or False; got {value!r}", value=self.scale)


class Neighbours(NamedTuple):
    """The training rows that vote on a point, nearest first. A tie can make them more than k."""

    rows: IntArray
    distances: FloatArray
    weights: FloatArray
