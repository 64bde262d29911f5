"""All of the tuning. It picks which points and samples a formula sees, and computes no estimate.

A formula is given one block of points at a time, so that memory stays bounded. A formula that
needs only the nearest samples is given a shortlist that is sure to hold them.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numpy as np

from labcore.estimators.inputs import ROUNDING, BoolArray, FloatArray, IntArray
from labcore.estimators.lengths import length

Result = TypeVar("Result")  # an array with a row for each point, or a tuple of such arrays

# Sizes count floats.
CACHE_BLOCK = 2**17  # a block this size stays in the processor's cache between passes
SEARCH_BLOCK = 2**20  # the search has more steps for each block, so it takes larger ones
WORTH_A_SHORTLIST = 2**15
WORTH_THREADS = 2**25  # more than any call in the lessons
MOST_THREADS = 4  # beyond that they only wait for one another
GROUP = 16  # samples that the search bounds together


def in_blocks(
    formula: Callable[[FloatArray, FloatArray], Result], points: FloatArray, samples: FloatArray
) -> Result:
    """`formula(points, samples)`, worked for a few points at a time."""
    # Stored feature by feature, so that NumPy's inner loops run along the samples.
    points, samples = np.asfortranarray(points), np.asfortranarray(samples)

    def work(block: slice) -> Result:
        return formula(points[block], samples)

    parts = blocks(len(points), CACHE_BLOCK // samples.size)
    return join_blocks(_each(work, parts, len(points) * samples.size))


def with_candidates(
    formula: Callable[[FloatArray, IntArray], Result],
    points: FloatArray,
    samples: FloatArray,
    k: int,
    norm: str,
    own_rows: IntArray | None = None,
) -> Result:
    """`formula(points, rows)`, where rows[p] holds point p's k nearest samples, and all their ties.

    Where the points are samples themselves, `own_rows` says which, and none is offered itself.
    """
    n, d = samples.shape
    size = len(points) * samples.size
    wanted = k if own_rows is None else k + 1
    shortlist = None
    if size >= WORTH_A_SHORTLIST and n >= 4 * wanted and len(points) >= GROUP:
        shortlist = _Shortlist(points, samples, wanted, norm)

    def work(block: slice) -> Result:
        x = points[block]
        if shortlist:
            rows = shortlist.rows_for(block)
        else:
            rows = np.arange(n)[None].repeat(len(x), axis=0)
        if own_rows is not None:
            rows = rows[rows != own_rows[block, None]].reshape(len(x), -1)
        parts = blocks(len(x), CACHE_BLOCK // (rows.shape[1] * d))
        return join_blocks([formula(x[part], rows[part]) for part in parts])

    parts = blocks(len(points), SEARCH_BLOCK // n)
    if shortlist and norm == "euclidean":  # its matrix product uses the cores already
        return join_blocks([work(block) for block in parts])
    return join_blocks(_each(work, parts, size))


def distinct_rows(X: FloatArray, codes: IntArray) -> tuple[IntArray, IntArray]:
    """One of each set of equal rows of one class, and for every row, the place of its set."""
    table = np.column_stack([X, codes])
    _, distinct, place = np.unique(table, axis=0, return_index=True, return_inverse=True)
    return distinct, place.ravel()


def shared_folds(
    X: FloatArray, held: IntArray, scale: bool, metric: str
) -> Iterator[tuple[IntArray, IntArray]]:
    """Rows to fit on, with the held-out rows for which that fit is as good as their own.

    Leaving a row out moves the covariance. It moves a range only if it alone is at one end.
    """
    moves_the_fit = np.full(len(X), metric == "mahalanobis")
    if scale:
        for end in (X.min(axis=0), X.max(axis=0)):
            is_at_the_end = end == X
            is_alone_there = is_at_the_end & (is_at_the_end.sum(axis=0) == 1)
            moves_the_fit |= is_alone_there.any(axis=1)
    every_row = np.arange(len(X))
    if not moves_the_fit[held].all():
        yield every_row, held[~moves_the_fit[held]]
    for row in held[moves_the_fit[held]]:
        yield np.delete(every_row, row), np.array([row])


def blocks(count: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def join_blocks(results: list[Result]) -> Result:
    """The results of several blocks, as if from one."""
    if len(results) == 1:
        return results[0]
    parts: Any = results
    if isinstance(results[0], tuple):
        return cast(Result, tuple(np.concatenate(each) for each in zip(*parts, strict=True)))
    return cast(Result, np.concatenate(parts))


def _each(work: Callable[[slice], Result], parts: list[slice], size: int) -> list[Result]:
    """The work of each block. A large job gives each core a run of them."""
    if size < WORTH_THREADS:
        return [work(block) for block in parts]
    float_errors: Any = np.geterr()  # a new thread would not inherit them

    def work_through(run: slice) -> list[Result]:
        with np.errstate(**float_errors):
            return [work(block) for block in parts[run]]

    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        runs = pool.map(work_through, blocks(len(parts), 16))
        return [result for run in runs for result in run]


class _Shortlist:
    """Rules most samples out by a quick score, which puts them in nearly the order of distance."""

    def __init__(self, points: FloatArray, samples: FloatArray, k: int, norm: str) -> None:
        self.k, self.norm = k, norm
        centre = samples.mean(axis=0)
        unit = max(np.abs(samples - centre).max(), np.abs(points - centre).max()) or 1.0
        x, s = (points - centre) / unit, (samples - centre) / unit
        # A margin is more than single precision can move two scores apart.
        if norm == "chebyshev":
            self.left = x.astype(np.float32)
            self.right = s.T.astype(np.float32, order="C")
            self.margin = np.full(len(x), 2.0**-20 + ROUNDING)
            return
        s_squared = (s * s).sum(axis=1)
        self.left = np.column_stack([x, np.ones(len(x))]).astype(np.float32)
        self.right = np.vstack([-2 * s.T, s_squared]).astype(np.float32)
        reach = length(x, norm) + np.sqrt(s_squared.max())
        self.margin = (samples.shape[1] + 6) * 2.0**-23 * reach**2 + 1e-30

    def rows_for(self, block: slice) -> IntArray:
        scores = self._scores(self.left[block])
        count, n = scores.shape
        group = GROUP if n >= 8 * GROUP * self.k else 1
        # k groups each hold a score this low, so the k-th lowest score is no higher.
        minima = scores[:, : n - n % group].reshape(count, group, -1).min(axis=1)
        bound = np.partition(minima, self.k - 1, axis=1)[:, self.k - 1] + self.margin[block]
        return _equally_many(scores <= bound.astype(np.float32)[:, None])

    def _scores(self, left: Any) -> Any:
        if self.norm == "euclidean":
            return left @ self.right  # ‖s‖² − 2 x·s, which is ‖x − s‖² less the same ‖x‖²
        largest = np.zeros((len(left), self.right.shape[1]), np.float32)
        for part in blocks(len(left), CACHE_BLOCK // self.right.shape[1]):
            for of_points, of_samples in zip(left[part].T, self.right, strict=True):
                gaps = of_points[:, None] - of_samples
                np.maximum(largest[part], np.abs(gaps, out=gaps), out=largest[part])
        return largest


def _equally_many(chosen: BoolArray) -> IntArray:
    """The rows chosen for each point, filled up with any others until all have as many."""
    count, n = chosen.shape
    point, row = np.divmod(np.flatnonzero(chosen), n)
    have = np.bincount(point, minlength=count)
    most = have.max()
    is_spare = ~chosen[:, :most]
    is_filler = is_spare & (is_spare.cumsum(axis=1) <= (most - have)[:, None])
    rows = np.empty((count, most), np.intp)
    is_for_the_chosen = np.arange(most) < have[:, None]
    rows[is_for_the_chosen] = row
    rows[~is_for_the_chosen] = np.nonzero(is_filler)[1]
    return rows
