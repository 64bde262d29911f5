"""The code that makes the estimators fast. It computes no estimate itself.

It only chooses which points and samples a formula is given. A formula is given one block of points
at a time, so that memory stays bounded. A formula that needs only the nearest samples is given a
shortlist that is sure to hold them.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numpy as np

from labcore.estimators.inputs import ROUNDING, BoolArray, FloatArray, IntArray
from labcore.estimators.lengths import length

Result = TypeVar("Result")  # an array with a row for each point, or a tuple of such arrays

# These sizes are numbers of floats.
CACHE_BLOCK = 2**17  # a block this size stays in the processor's cache between passes
SEARCH_BLOCK = 2**20  # the search has more steps for each block, so it takes larger ones
WORTH_A_SHORTLIST = 2**15
WORTH_THREADS = 2**25  # more than any call in the lessons
MAX_THREADS = 4  # beyond that they only wait for one another
FEW_SAMPLES = 128  # for these, a search in small blocks is quicker
GROUP = 16  # samples that the search bounds together


def in_blocks(
    formula: Callable[[FloatArray, FloatArray], Result], points: FloatArray, samples: FloatArray
) -> Result:
    """Return `formula(points, samples)`, computed for a few points at a time."""
    # Stored feature by feature, so that NumPy's inner loops run along the samples.
    points, samples = np.asfortranarray(points), np.asfortranarray(samples)

    def work(block: slice) -> Result:
        return formula(points[block], samples)

    parts = blocks(len(points), CACHE_BLOCK // samples.size)
    return join_blocks(_map_blocks(work, parts, len(points) * samples.size))


def with_candidates(
    formula: Callable[[FloatArray, IntArray], Result],
    points: FloatArray,
    samples: FloatArray,
    k: int,
    norm: str,
    own_rows: IntArray | None = None,
) -> Result:
    """Return `formula(points, rows)`, where rows[p] lists the candidate neighbours of point p.

    The candidates include its k nearest samples, and all samples that tie with them. If the points
    are samples themselves, `own_rows` gives their rows, so that no point is its own candidate.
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

    block_size = CACHE_BLOCK if n <= FEW_SAMPLES else SEARCH_BLOCK
    parts = blocks(len(points), block_size // n)
    if shortlist and norm == "euclidean":  # its matrix product uses the cores already
        return join_blocks([work(block) for block in parts])
    return join_blocks(_map_blocks(work, parts, size))


def distinct_rows(X: FloatArray, codes: IntArray) -> tuple[IntArray, IntArray]:
    """Group the rows that are equal and have the same class.

    Return the index of one row from each group, and for every row the index of its group.
    """
    table = np.column_stack([X, codes])
    _, distinct, group = np.unique(table, axis=0, return_index=True, return_inverse=True)
    return distinct, group.ravel()


def shared_folds(
    X: FloatArray, held: IntArray, scale: bool, metric: str
) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield pairs of (rows to fit on, held-out rows), using as few fits as possible.

    Held-out rows share one fit if leaving them out would not change it. Leaving a row out changes
    the covariance. It changes a feature's range only if no other row is at that end of the range.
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
    """Return slices that split `count` items into blocks of at most `size`."""
    size = max(size, 1)
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def join_blocks(results: list[Result]) -> Result:
    """Concatenate the results of several blocks into one result."""
    if len(results) == 1:
        return results[0]
    parts: Any = results
    if isinstance(results[0], tuple):
        return cast(Result, tuple(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
    return cast(Result, np.concatenate(parts))


def _map_blocks(work: Callable[[slice], Result], parts: list[slice], size: int) -> list[Result]:
    """Return `work(block)` for each block. A large job is divided among several threads."""
    if size < WORTH_THREADS:
        return [work(block) for block in parts]
    float_errors: Any = np.geterr()  # a new thread would not inherit them

    def work_through(run: slice) -> list[Result]:
        with np.errstate(**float_errors):
            return [work(block) for block in parts[run]]

    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
        runs = pool.map(work_through, blocks(len(parts), 16))
        return [result for run in runs for result in run]


class _Shortlist:
    """Rules most samples out by a quick score, which puts them in nearly the order of distance."""

    def __init__(self, points: FloatArray, samples: FloatArray, k: int, norm: str) -> None:
        self.k, self.norm = k, norm
        centre = samples.mean(axis=0)
        unit = max(np.abs(samples - centre).max(), np.abs(points - centre).max()) or 1.0
        x, s = (points - centre) / unit, (samples - centre) / unit
        # The margin is larger than any rounding error between two single-precision scores.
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
        """Return the candidate rows for each point in this block."""
        scores = self._scores(self.left[block])
        count, n = scores.shape
        group = GROUP if n >= 8 * GROUP * self.k else 1
        # k groups each hold a score this low, so the k-th lowest score is no higher.
        minima = scores[:, : n - n % group].reshape(count, group, -1).min(axis=1)
        bound = np.partition(minima, self.k - 1, axis=1)[:, self.k - 1] + self.margin[block]
        return _padded_rows(scores <= bound.astype(np.float32)[:, None])

    def _scores(self, left: Any) -> Any:
        """Return a quick score for each point and sample. A lower score means a nearer sample."""
        if self.norm == "euclidean":
            return left @ self.right  # ‖s‖² − 2 x·s, which is ‖x − s‖² less the same ‖x‖²
        largest = np.zeros((len(left), self.right.shape[1]), np.float32)
        for part in blocks(len(left), CACHE_BLOCK // self.right.shape[1]):
            for point_values, sample_values in zip(left[part].T, self.right, strict=True):
                gaps = point_values[:, None] - sample_values
                np.maximum(largest[part], np.abs(gaps, out=gaps), out=largest[part])
        return largest


def _padded_rows(chosen: BoolArray) -> IntArray:
    """Return the rows chosen for each point, padded with other rows to make equally long lists."""
    count, n = chosen.shape
    places = np.flatnonzero(chosen)
    point = places // n
    row: IntArray = places - point * n  # several times quicker than divmod
    counts = np.bincount(point, minlength=count)
    most = counts.max()
    if counts.min() == most:
        return row.reshape(count, most)
    is_spare = ~chosen[:, :most]
    is_filler = is_spare & (is_spare.cumsum(axis=1) <= (most - counts)[:, None])
    rows = np.empty((count, most), np.intp)
    is_for_the_chosen = np.arange(most) < counts[:, None]
    rows[is_for_the_chosen] = row
    rows[~is_for_the_chosen] = np.nonzero(is_filler)[1]
    return rows
