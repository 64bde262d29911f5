"""What happens when values are equal up to rounding. The formulas need not think of it."""

import numpy as np

from labcore.estimators.inputs import ROUNDING, BoolArray, FloatArray, IntArray


def with_rounding(reach: float, samples: FloatArray) -> float:
    """A little more, since 1.1 − 0.6 comes out above 0.5, and larger numbers round worse."""
    return float(reach * (1 + ROUNDING) + min(2 * np.spacing(np.abs(samples).max()), 2e-6 * reach))


def members(
    distances: FloatArray, codes: IntArray, k: int, classes: int, without: IntArray | None = None
) -> FloatArray:
    """For each point and each of the k places, the share of that place that each class holds.

    It is 1 or 0, except that rows at one distance share their places equally. `distances` are
    sorted, and `codes` gives their rows' classes. For points that are rows themselves, `without`
    gives their own classes: they then hold no place, and k − 1 are left.
    """
    farther = distances[:, 1:] > distances[:, :-1] * (1 + ROUNDING)
    if without is None and farther[:, :k].all():
        return np.eye(classes)[codes[:, :k]]
    points, level = np.arange(len(codes))[:, None], np.zeros(codes.shape, np.intp)
    level[:, 1:] = np.minimum(farther.cumsum(axis=1), k)
    level += points * (k + 1)
    counts = np.bincount((level * classes + codes).ravel(), None, len(codes) * (k + 1) * classes)
    if without is not None:
        counts[level[:, 0] * classes + without] -= 1
    held = counts.reshape(-1, classes)[level[:, int(without is not None) : k]]
    shares: FloatArray = held / held.sum(axis=2, keepdims=True)
    return shares


def share_of_a_place(r: FloatArray, k: int) -> FloatArray:
    """For one point's neighbours: 1, or less for those that tie for the last of the k places."""
    inside = r * (1 + ROUNDING) < r[k - 1]
    return np.where(inside, 1, (k - inside.sum()) / (~inside).sum())


def leaders(shares: FloatArray) -> BoolArray:
    """Which classes have the largest share in each row."""
    top: FloatArray = shares.max(axis=1, keepdims=True)
    return shares >= top - ROUNDING


def nearest_leader(leading: BoolArray, nearest: FloatArray) -> IntArray:
    """Of the leading classes, the one with the nearest sample; of those, the first."""
    nearest = np.where(leading, nearest, np.inf)
    closest = nearest <= nearest.min(axis=1, keepdims=True) * (1 + ROUNDING)
    winners: IntArray = (leading & closest).argmax(axis=1)
    return winners


def largest_vote(shares: FloatArray, r: FloatArray, member: FloatArray) -> IntArray:
    leading = leaders(shares)
    winners: IntArray = leading.argmax(axis=1)
    if np.count_nonzero(leading) > len(leading):
        tied = leading.sum(axis=1) > 1
        nearest = np.where(member[tied] > 0, r[tied, :, None], np.inf).min(axis=1)
        winners[tied] = nearest_leader(leading[tied], nearest)
    return winners
