"""The histogram: fix a grid of bins, and count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs
from labcore.estimators.base import Density
from labcore.estimators.inputs import BoolArray, Data, FloatArray, IntArray
from labcore.estimators.log_float import LogFloat, product
from labcore.language import bad_input, tr


@dataclass(eq=False)
class Histogram(Density):
    """p(x) = k / (nV), where k counts the samples in x's bin. Outside the grid it is 0.

    `bins` is one count, or one for each feature. `range` is one (low, high), or one for each
    feature; by default it is the samples' own. Samples outside `range` still count in n.
    """

    bins: int | Sequence[int] = 10
    range: Data = None

    def _fit(self, X: FloatArray) -> None:
        self.n_ = len(X)
        self.edges_ = _bin_edges(X, self.bins, self.range)  # for each feature
        size = math.prod(len(edges) - 1 for edges in self.edges_)
        bin_indices = self._bin_of(X[self._inside(X)])
        self.counts_ = np.bincount(bin_indices, minlength=size)  # how many samples each bin holds

    def _log_density(self, x: FloatArray) -> FloatArray:
        k = np.where(self._inside(x), self.counts_[self._bin_of(x)], 0)  # the count of x's bin
        widths = [(edges[-1] - edges[0]) / (len(edges) - 1) for edges in self.edges_]
        V = product(widths)
        p: LogFloat = k / (self.n_ * V)
        return p.log

    def _bin_of(self, x: FloatArray) -> IntArray:
        """Return the index of each point's bin.

        A bin includes its left edge. The last bin includes its right edge too.
        """
        index = np.zeros(len(x), np.intp)
        for values, edges in zip(x.T, self.edges_, strict=True):
            along = np.searchsorted(edges[1:-1], values, side="right")  # the inner edges up to x
            index = index * (len(edges) - 1) + along  # each feature is one digit of the index
        return index

    def _inside(self, x: FloatArray) -> BoolArray:
        low, high = np.transpose([edges[[0, -1]] for edges in self.edges_])
        inside: BoolArray = ((low <= x) & (x <= high)).all(axis=1)
        return inside

    def __post_init__(self) -> None:
        if np.ndim(self.bins) and np.min(self.bins) < 1:
            raise bad_input(
                "bins takes counts of 1 or more, not edges; got bins={bins}", bins=self.bins
            )
        for count in np.ravel(self.bins).tolist():
            inputs.check_whole_number("bins", count)


MAX_BINS = 10_000_000


def _bin_edges(X: FloatArray, bins: Data, limits: Data) -> list[FloatArray]:
    """Return the edges of the bins, with one array for each feature."""
    d, sample_range = X.shape[1], np.column_stack([X.min(axis=0), X.max(axis=0)])
    limits = sample_range if limits is None else inputs.as_numbers("range", limits)
    if np.shape(bins) not in ((), (d,)) or limits.shape not in ((2,), (1, 2), (d, 2)):
        problem = tr("bins and range must each be one value, or one for each of {d} features", d=d)
        raise ValueError(f"{problem}: bins={bins}, range={limits.tolist()}")
    counts = np.broadcast_to(bins, d).tolist()
    if math.prod(counts) > MAX_BINS:
        raise bad_input(
            "bins={bins} over {d} features makes a grid too large to hold (more than {most:,} "
            "cells). Use fewer bins or features, or Parzen.",
            **dict(bins=bins, d=d, most=MAX_BINS),
        )
    grid = []
    for j, (low, high) in enumerate(np.broadcast_to(limits, (d, 2))):
        grid.append(np.linspace(low, high, counts[j] + 1))
        if not (np.diff(grid[-1]) > 0).all():
            raise bad_input(
                "feature {j} runs from {low:g} to {high:g}, which leaves its bins no width. "
                "Give range=(low, high) with low below high.",
                **dict(j=j + 1, low=low, high=high),
            )
    return grid
