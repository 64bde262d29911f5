"""Rules for values that are equal up to rounding. They are here to keep the formulas short."""

import numpy as np

from labcore.estimators.inputs import ROUNDING, BoolArray, FloatArray, IntArray


def rounding_at(reach: float, samples: FloatArray) -> float:
    """Return how far rounding error can push a difference beyond `reach`.

    For example, 1.1 − 0.6 comes out slightly above 0.5.
    """
    sample_error = 2 * np.spacing(np.abs(samples).max())  # larger numbers round worse
    return float(reach * ROUNDING + min(sample_error, 2e-6 * reach))


def share_places(member: FloatArray, r: FloatArray, labels: IntArray) -> FloatArray:
    """Return `member`, changed so that equally distant rows share their places among the k.

    They share equally. `r` and `labels` describe each point's candidates, nearest first. There may
    be more than k candidates.
    """
    _, k, classes = member.shape
    is_untied = _is_farther(r[:, : k + 1])
    if is_untied.all():
        return member
    tied = np.flatnonzero(~is_untied.all(axis=1))
    # Rows at one distance lie on one ring around the point. Only the first k rings matter.
    ring = np.zeros((len(tied), r.shape[1]), np.intp)
    ring[:, 1:] = np.minimum(_is_farther(r[tied]).cumsum(axis=1), k)
    point = np.arange(len(tied))[:, None]
    on_ring = np.zeros((len(tied), k + 1, classes))  # how many rows of each class
    np.add.at(on_ring, (point, ring, labels[tied]), 1.0)
    on_own_ring = on_ring[point, ring[:, :k]]
    shared = member.copy()
    shared[tied] = on_own_ring / on_own_ring.sum(axis=2, keepdims=True)
    return shared


def _is_farther(r: FloatArray) -> BoolArray:
    """Return whether each sorted distance, after the first, is larger than the one before it."""
    return r[:, 1:] > r[:, :-1] * (1 + ROUNDING)


def share_of_a_place(r: FloatArray, k: int) -> FloatArray:
    """Return how much each row counts as one of the k nearest, from one point's sorted distances.

    A row counts 1 if it is among the k, 0 if it is farther, and a fraction if it ties for k-th.
    """
    is_within = r * (1 + ROUNDING) < r[k - 1]
    is_last = ~is_within & (r <= r[k - 1] * (1 + ROUNDING))
    shares: FloatArray = is_within.astype(float)
    shares[is_last] = (k - is_within.sum()) / is_last.sum()
    return shares


def leaders(shares: FloatArray) -> BoolArray:
    """Return True for the classes that have the largest share in each row."""
    top: FloatArray = shares.max(axis=1, keepdims=True)
    return shares >= top - ROUNDING


def tied_points(shares: FloatArray) -> IntArray:
    """Return the indices of the points at which several classes tie for the largest share."""
    points: IntArray = (leaders(shares).sum(axis=1) > 1).nonzero()[0]
    return points


def nearest_leader(shares: FloatArray, nearest: FloatArray) -> IntArray:
    """Return, for each point, the leading class that has the nearest sample.

    If several are equally near, the first of them wins.
    """
    leading = leaders(shares)
    nearest = np.where(leading, nearest, np.inf)
    closest = nearest <= nearest.min(axis=1, keepdims=True) * (1 + ROUNDING)
    winners: IntArray = (leading & closest).argmax(axis=1)
    return winners
