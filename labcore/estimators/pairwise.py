"""All of the tuning: distances from every point to every sample, fast and in bounded memory.

The formulas call this file, and it calls none of them. Distances come as one block of points after
another, in order: a matrix with a row for each point.
"""

from collections.abc import Iterator

import numpy as np

from labcore.estimators.inputs import ROUNDING, FloatArray, IntArray
from labcore.language import bad_input

CACHE_BLOCK = 2**16  # floats; a block this size stays in the processor's cache between passes
SEARCH_BLOCK = 2**20  # the search has more steps for each block, so it takes larger ones
GROUP = 16  # samples that the search bounds together


def distances(points: FloatArray, samples: FloatArray, norm: str) -> Iterator[FloatArray]:
    """Exact "euclidean" or "chebyshev" distances."""
    features = np.ascontiguousarray(samples.T)[:, None, :]
    for block in _blocks(len(points), CACHE_BLOCK // samples.size):
        yield _lengths(np.subtract(points[block].T[:, :, None], features, order="C"), norm)


def squared_distances(points: FloatArray, samples: FloatArray, unit: float) -> Iterator[FloatArray]:
    """‖x − s‖² / unit², to about ten decimals."""
    centre = samples.mean(axis=0)
    x, s = (points - centre) / unit, (samples - centre) / unit
    xx, ss = (x * x).sum(axis=1), (s * s).sum(axis=1)
    if max(xx.max(initial=0), ss.max()) > 2e5:  # the matrix product would cancel too many digits
        for r in distances(points, samples, "euclidean"):
            yield np.minimum((r / unit) ** 2, np.finfo(float).max)
        return
    left = np.column_stack([x, xx, np.ones(len(x))])
    right = np.vstack([-2 * s.T, np.ones(len(s)), ss])
    for block in _blocks(len(points), CACHE_BLOCK // len(samples)):
        yield left[block] @ right  # ‖x‖² − 2 x·s + ‖s‖²


def nearest(
    points: FloatArray, samples: FloatArray, k: int, norm: str
) -> Iterator[tuple[FloatArray, IntArray]]:
    """Sorted exact distances, with their rows of `samples`: k, and all that tie with the k-th."""
    for r, rows in _candidates(points, samples, k, norm):
        each, order = np.arange(len(r))[:, None], r.argsort(axis=1)
        last = r[each, order[:, k - 1 : k]] * (1 + ROUNDING)
        order = order[:, : np.count_nonzero(r <= last, axis=1).max(initial=k)]
        yield r[each, order], order if rows is None else rows[each, order]


def kth_distance(points: FloatArray, samples: FloatArray, k: int, norm: str) -> FloatArray:
    """From each point to its k-th nearest sample."""
    blocks = _candidates(points, samples, k, norm)
    return np.concatenate([np.partition(r, k - 1)[:, k - 1].copy() for r, _ in blocks])


def _candidates(
    points: FloatArray, samples: FloatArray, k: int, norm: str
) -> Iterator[tuple[FloatArray, IntArray | None]]:
    """Distances that include the k nearest, with their rows; None stands for all rows."""
    if norm == "euclidean" and len(samples) >= 8 * GROUP * k and len(points) >= GROUP:
        return _shortlists(points, samples, k)
    return ((r, None) for r in distances(points, samples, norm))


def _shortlists(
    points: FloatArray, samples: FloatArray, k: int
) -> Iterator[tuple[FloatArray, IntArray | None]]:
    """Rule most samples out by ‖s‖² − 2 x·s in single precision, and measure the rest exactly."""
    (n, d), centre = samples.shape, samples.mean(axis=0)
    unit = max(np.abs(samples - centre).max(), np.abs(points - centre).max()) or 1.0
    x, s = (points - centre) / unit, (samples - centre) / unit
    ss = (s * s).sum(axis=1)
    left = np.column_stack([x, np.ones(len(x))]).astype(np.float32)
    right = np.vstack([-2 * s.T, ss]).astype(np.float32)
    # More than rounding can move two scores apart, so that no true neighbour is missed.
    margin = (d + 6) * 2.0**-23 * (np.linalg.norm(x, axis=1) + np.sqrt(ss.max())) ** 2 + 1e-30
    points, samples = np.ascontiguousarray(points), np.ascontiguousarray(samples)
    for block in _blocks(len(points), SEARCH_BLOCK // n):
        scores = left[block] @ right
        # k groups each hold a score this low, so the k-th lowest score is no higher.
        minima = scores[:, : n - n % GROUP].reshape(len(scores), GROUP, -1).min(axis=1)
        bound = np.partition(minima, k - 1, axis=1)[:, k - 1] + margin[block]
        point, row = np.divmod(np.flatnonzero(scores <= bound.astype(np.float32)[:, None]), n)
        counts = np.bincount(point)
        filled = np.arange(counts.max()) < counts[:, None]
        r, rows = np.full(filled.shape, np.inf), np.zeros(filled.shape, np.intp)
        gaps = (
            points[block].take(point[part], axis=0) - samples.take(row[part], axis=0)
            for part in _blocks(len(row), CACHE_BLOCK // d)
        )
        r[filled] = np.concatenate([_lengths(each.T, "euclidean") for each in gaps])
        rows[filled] = row
        yield r, rows


def _lengths(gaps: FloatArray, norm: str) -> FloatArray:
    """The length of each vector along the first axis."""
    lengths: FloatArray = (
        np.abs(gaps, out=gaps).max(axis=0)
        if norm == "chebyshev"
        else np.sqrt(np.einsum("d...,d...->...", gaps, gaps))
    )
    if lengths.max(initial=0) == np.inf:
        raise bad_input("points lie too far from the samples: the distances overflow")
    return lengths


def _blocks(count: int, size: int) -> Iterator[slice]:
    size = max(size, 4)
    return (slice(start, start + size) for start in range(0, max(count, 1), size))
