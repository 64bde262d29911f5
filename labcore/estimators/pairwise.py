"""All of the tuning: every point against every sample, fast and in bounded memory.

No statistics lives here. Each `over_...` function hands a formula one block of points at a time,
as a matrix with a row for each point, and joins the results.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from labcore.estimators.inputs import ROUNDING, FloatArray, IntArray

Result = TypeVar("Result", bound=NDArray[Any])

CACHE_BLOCK = 2**16  # floats; a block this size stays in the processor's cache between passes
SEARCH_BLOCK = 2**21  # the search has more steps for each block, so it takes larger ones
GROUP = 16  # samples that the search rules out together


def over_distances(
    formula: Callable[[FloatArray], Result], points: FloatArray, samples: FloatArray, norm: str
) -> Result:
    """Apply `formula` to the distances from points to samples."""
    features = np.ascontiguousarray(samples.T)[:, None, :]
    return _in_blocks(
        lambda block: formula(_distances(block, features, norm)),
        points,
        max(CACHE_BLOCK // samples.size, 4),
    )


def log_sum_of_bumps(points: FloatArray, samples: FloatArray, h: float) -> FloatArray:
    """log Σ exp(-|x - x_i|² / 2h²) for each point x."""
    if len(samples) > CACHE_BLOCK // 4:  # one point's row must fit in a block, with room to spare
        first, second = (log_sum_of_bumps(points, half, h) for half in np.array_split(samples, 2))
        both: FloatArray = np.logaddexp(first, second)
        return both
    centre = samples.mean(axis=0)
    x, s = (points - centre) / h, (samples - centre) / h
    half_xx, half_ss = (x * x).sum(axis=1) / 2, (s * s).sum(axis=1) / 2
    # x·s - |x|²/2 - |s|²/2 is one matrix product, but it cancels digits. Up to 1e5 the exponent
    # keeps ten decimals; past that, subtract first.
    if max(half_xx.max(initial=0), half_ss.max()) > 1e5:
        return over_distances(
            lambda r: log_sum_exp(-0.5 * (r / h) ** 2), points, samples, "euclidean"
        )
    left = np.column_stack([x, -half_xx, np.ones(len(x))])
    right = np.vstack([s.T, np.ones(len(s)), -half_ss])
    return _in_blocks(lambda block: log_sum_exp(block @ right), left, CACHE_BLOCK // len(s))


def log_sum_exp(exponents: FloatArray) -> FloatArray:
    """log Σ exp along each row, even where every term underflows. Overwrites its argument."""
    top: FloatArray = exponents.max(axis=1)
    # Factor the largest term out of rows that need it; the other rows save a pass.
    shift = np.where((top < -300) & np.isfinite(top), top, 0.0)
    if shift.any():
        exponents -= shift[:, None]
    if exponents.min(initial=0) < -700:
        np.maximum(exponents, -700, out=exponents)  # lost in the sum, and slow to exponentiate
    total = np.exp(exponents, out=exponents).sum(axis=1)
    return np.where(np.isfinite(top), np.log(total) + shift, top)


def over_nearest(
    formula: Callable[[FloatArray, IntArray], Result],
    points: FloatArray,
    samples: FloatArray,
    k: int,
    norm: str,
) -> Result:
    """Apply `formula` to exact distances, and to the rows of `samples` that they lead to.

    For each point these include the k nearest samples and all that tie with them, in no order.
    """
    n, d = samples.shape
    if norm != "euclidean" or n < 2 * GROUP * k or len(points) < GROUP or n * len(points) < 10**4:
        rows = np.arange(n)
        return over_distances(
            lambda r: formula(r, np.broadcast_to(rows, r.shape)), points, samples, norm
        )

    # Shortlist by |s|² - 2 x·s in single precision, then measure the shortlist exactly.
    centre = samples.mean(axis=0)
    unit = max(np.abs(samples - centre).max(), np.abs(points - centre).max()) or 1.0
    s = (samples - centre) / unit
    ss = (s * s).sum(axis=1)
    right = np.vstack([-2 * s.T, ss]).astype(np.float32)
    longest, features = np.sqrt(ss.max()), np.ascontiguousarray(samples.T)

    def search(block: FloatArray) -> Result:
        x = (block - centre) / unit
        scores = np.column_stack([x, np.ones(len(x))]).astype(np.float32) @ right
        # More than rounding can move two scores apart, so that no true neighbour is missed.
        margin = (d + 5) * 2.0**-23 * (np.linalg.norm(x, axis=1) + longest) ** 2 + 1e-30
        rows = _shortlist(scores, k, margin)
        return _in_blocks(  # ties can make a shortlist as long as the sample
            lambda i: formula(_distances(block[i], features[:, rows[i]], norm), rows[i]),
            np.arange(len(block)),
            CACHE_BLOCK // (d * rows.shape[1]),
        )

    return _in_blocks(search, points, SEARCH_BLOCK // n)


def over_nearest_others(
    formula: Callable[[FloatArray, IntArray], Result], samples: FloatArray, k: int, norm: str
) -> Result:
    """`over_nearest` from each sample to all the other samples."""
    in_turn = iter(range(len(samples)))  # blocks come in order, so this says whose they are

    def without_self(distances: FloatArray, rows: IntArray) -> Result:
        own = np.fromiter(in_turn, np.intp, count=len(rows))[:, None]
        distances = np.where(rows == own, np.inf, distances)
        near = _lowest(
            distances, k, ROUNDING * np.partition(distances, k - 1, axis=1)[:, k - 1] * 2
        )
        return formula(np.take_along_axis(distances, near, 1), np.take_along_axis(rows, near, 1))

    return over_nearest(without_self, samples, samples, k + 1, norm)


def _shortlist(scores: NDArray[np.float32], k: int, margin: FloatArray) -> IntArray:
    """Columns that include all within `margin` of each row's k-th lowest score."""
    m, n = scores.shape
    groups = n // GROUP
    # The k lowest scores lie in the k groups with the lowest minima, or in the remainder.
    minima = scores[:, : groups * GROUP].reshape(m, GROUP, groups).min(axis=1)
    members = _lowest(minima, k, margin)[:, :, None] + groups * np.arange(GROUP)
    remainder = np.tile(np.arange(groups * GROUP, n), (m, 1))
    columns = np.hstack([members.reshape(m, -1), remainder])
    best = _lowest(np.take_along_axis(scores, columns, axis=1), k, margin)
    return np.take_along_axis(columns, best, axis=1)


def _lowest(scores: NDArray[Any], k: int, margin: FloatArray) -> IntArray:
    order = np.argpartition(scores, k - 1, axis=1)
    bound = scores[np.arange(len(scores)), order[:, k - 1]] + margin
    width = (scores <= bound[:, None]).sum(axis=1).max()
    return (order if width == k else np.argpartition(scores, width - 1, axis=1))[:, :width]


def _distances(points: FloatArray, features: FloatArray, norm: str) -> FloatArray:
    """(m, n) distances from (m, d) points to samples laid out as (d, 1, n) or (d, m, n)."""
    gaps = np.subtract(points.T[:, :, None], features, order="C")
    distances: FloatArray = (
        np.abs(gaps, out=gaps).max(axis=0)
        if norm == "chebyshev"
        else np.sqrt(np.einsum("dmn,dmn->mn", gaps, gaps))
    )
    if distances.max(initial=0) == np.inf:
        raise ValueError("points lie too far from the samples: the distances overflow")
    return distances


def _in_blocks(work: Callable[[Any], Result], rows: NDArray[Any], size: int) -> Result:
    size = max(size, 1)
    first = work(rows[:size])
    if len(rows) <= size:
        return first
    # Copying out at once frees each block, even when `work` returns a view of it.
    joined: Result = np.empty_like(first, shape=(len(rows), *first.shape[1:]))
    joined[:size] = first
    for start in range(size, len(rows), size):
        joined[start : start + size] = work(rows[start : start + size])
    return joined
