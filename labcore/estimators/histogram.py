"""The histogram: fix a grid of cells, and count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs
from labcore.estimators.base import Density
from labcore.estimators.inputs import Data, FloatArray, IntArray

MOST_CELLS = 10_000_000


@dataclass(eq=False)
class Histogram(Density):
    """p(x) = (samples in x's cell) / (n V), and 0 outside the grid.

    `bins` is one count, or one for each feature. `range` is one (low, high), or one for each
    feature; by default it is the samples' own. Samples outside `range` still count in n.
    """

    bins: int | Sequence[int] = 10
    range: Data = None

    def __post_init__(self) -> None:
        if np.ndim(self.bins) and np.min(self.bins) < 1:
            raise ValueError(f"bins takes counts of 1 or more, not edges; got bins={self.bins}")
        for count in np.ravel(self.bins).tolist():
            inputs.whole_number("bins", count)

    def _fit(self, samples: FloatArray) -> None:
        self.edges_ = self._edges(samples)
        self.n_ = len(samples)
        outside = math.prod(len(edges) - 1 for edges in self.edges_)
        self.counts_ = np.bincount(self._cells(samples), minlength=outside + 1)
        self.counts_[outside] = 0

    def _log_density(self, points: FloatArray) -> FloatArray:
        log_volume = sum(math.log(np.ptp(edges) / (len(edges) - 1)) for edges in self.edges_)
        log_share: FloatArray = np.log(self.counts_[self._cells(points)] / self.n_)
        return log_share - log_volume

    def _cells(self, points: FloatArray) -> IntArray:
        """The number of each point's cell. One extra cell, the last, stands for "outside"."""
        cell, cells = np.zeros(len(points), np.intp), 1
        inside = np.ones(len(points), bool)
        for values, edges in zip(points.T, self.edges_, strict=True):
            bins = len(edges) - 1
            cell = cell * bins + np.searchsorted(edges[1:-1], values, side="right")
            cells *= bins
            inside &= (edges[0] <= values) & (values <= edges[-1])
        return np.where(inside, cell, cells)

    def _edges(self, samples: FloatArray) -> list[FloatArray]:
        d = samples.shape[1]
        own = np.column_stack([samples.min(axis=0), samples.max(axis=0)])
        limits = own if self.range is None else inputs.as_numbers("range", self.range)
        if np.shape(self.bins) not in ((), (d,)) or limits.shape not in ((2,), (1, 2), (d, 2)):
            raise ValueError(
                f"bins={self.bins} and range={self.range} must each give one count and one "
                f"(low, high), or one for each of the {d} features"
            )
        bins = np.broadcast_to(self.bins, d).tolist()
        if math.prod(bins) > MOST_CELLS:
            raise ValueError(
                f"bins={self.bins} over {d} features makes a grid too large to hold (more than "
                f"{MOST_CELLS:,} cells). Use fewer bins or features, or Parzen."
            )
        grid = []
        for feature, (low, high) in enumerate(np.broadcast_to(limits, (d, 2))):
            grid.append(np.linspace(low, high, bins[feature] + 1))
            if not (np.diff(grid[-1]) > 0).all():
                raise ValueError(
                    f"feature {feature + 1} runs from {low:g} to {high:g}, which leaves its bins "
                    "no width. Give range=(low, high) with low below high."
                )
        return grid
