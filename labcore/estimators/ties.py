"""What happens when values are equal up to rounding. The formulas need not think of it."""

import numpy as np

from labcore.estimators.inputs import ROUNDING, BoolArray, FloatArray, IntArray


def rounding_at(reach: float, samples: FloatArray) -> float:
    """How far rounding may carry a gap past `reach`: 1.1 − 0.6 comes out above 0.5."""
    of_the_samples = 2 * np.spacing(np.abs(samples).max())  # larger numbers round worse
    return float(reach * ROUNDING + min(of_the_samples, 2e-6 * reach))


def share_places(member: FloatArray, r: FloatArray, labels: IntArray) -> FloatArray:
    """`member`, with rows at one distance sharing their places among the k equally.

    `r` and `labels` are each point's candidates, nearest first. They may run on past the k.
    """
    _, k, classes = member.shape
    is_clear = _is_farther(r[:, : k + 1])
    if is_clear.all():
        return member
    tied = np.flatnonzero(~is_clear.all(axis=1))
    # Rows at one distance lie on one ring around the point. Rings from k on hold no place.
    ring = np.zeros((len(tied), r.shape[1]), np.intp)
    ring[:, 1:] = np.minimum(_is_farther(r[tied]).cumsum(axis=1), k)
    point = np.arange(len(tied))[:, None]
    on_ring = np.zeros((len(tied), k + 1, classes))  # how many rows of each class
    np.add.at(on_ring, (point, ring, labels[tied]), 1.0)
    for_place = on_ring[point, ring[:, :k]]
    shared = member.copy()
    shared[tied] = for_place / for_place.sum(axis=2, keepdims=True)
    return shared


def _is_farther(r: FloatArray) -> BoolArray:
    """Whether each sorted distance but the first is more than the one before it."""
    return r[:, 1:] > r[:, :-1] * (1 + ROUNDING)


def share_of_a_place(r: FloatArray, k: int) -> FloatArray:
    """For one point's sorted distances: 1 within the k, 0 beyond, and a share if tied for last."""
    is_within = r * (1 + ROUNDING) < r[k - 1]
    is_last = ~is_within & (r <= r[k - 1] * (1 + ROUNDING))
    shares: FloatArray = is_within.astype(float)
    shares[is_last] = (k - is_within.sum()) / is_last.sum()
    return shares


def leaders(shares: FloatArray) -> BoolArray:
    """Which classes have the largest share in each row."""
    top: FloatArray = shares.max(axis=1, keepdims=True)
    return shares >= top - ROUNDING


def undecided(shares: FloatArray) -> IntArray:
    """The points at which several classes have the largest share."""
    points: IntArray = (leaders(shares).sum(axis=1) > 1).nonzero()[0]
    return points


def nearest_leader(shares: FloatArray, nearest: FloatArray) -> IntArray:
    """Of the leading classes, the one with the nearest sample; of those, the first."""
    leading = leaders(shares)
    nearest = np.where(leading, nearest, np.inf)
    closest = nearest <= nearest.min(axis=1, keepdims=True) * (1 + ROUNDING)
    winners: IntArray = (leading & closest).argmax(axis=1)
    return winners
