"""How k neighbours vote. Each array has a row for each point and a column for each sample."""

import numpy as np

from labcore.estimators.base import break_ties, leaders
from labcore.estimators.inputs import ROUNDING, FloatArray, IntArray


def places(distances: FloatArray, k: int) -> FloatArray:
    """How much of one of the k places each sample holds: 1, 0, or a share of a tie for the last."""
    last = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
    inside = distances < last * (1 - ROUNDING)
    tied = ~inside & (distances <= last * (1 + ROUNDING))
    share: FloatArray = (k - inside.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)
    return inside + tied * share


def uniform(distances: FloatArray, k: int) -> FloatArray:
    """Each neighbour weighs 1."""
    return places(distances, k)


def relative(distances: FloatArray, k: int) -> FloatArray:
    """Neighbour i weighs 1 - d_i / (d_1 + ... + d_k)."""
    held = places(distances, k)
    if k == 1:  # the formula would give the only neighbour no vote
        return held
    total: FloatArray = (held * distances).sum(axis=1, keepdims=True)
    total[total == 0] = np.inf  # all are exact matches, and weigh the same
    return held * np.maximum(1 - distances / total, 0)


def inverse(distances: FloatArray, k: int) -> FloatArray:
    """Neighbour i weighs 1 / d_i. Exact matches take the whole vote."""
    exact = distances == 0
    weights = np.where(exact.any(axis=1, keepdims=True), exact, 1 / np.where(exact, 1, distances))
    return places(distances, k) * weights


VOTES = {"relative": relative, "inverse": inverse, "uniform": uniform}


def tally(weights: FloatArray, codes: IntArray, classes: int) -> FloatArray:
    """Each class's share of the vote. `codes` gives each sample's class."""
    m = len(weights)
    cells = codes + classes * np.arange(m)[:, None]
    totals = np.bincount(cells.ravel(), weights.ravel(), m * classes).reshape(m, classes)
    shares: FloatArray = totals / totals.sum(axis=1, keepdims=True)
    return shares


def elect(weights: FloatArray, distances: FloatArray, codes: IntArray, classes: int) -> IntArray:
    """The class with the most votes; of tied classes, the one with the nearest sample."""
    leading = leaders(tally(weights, codes, classes))
    nearest = np.full(leading.shape, np.inf)
    if leading.sum() > len(leading):
        np.minimum.at(nearest, (np.arange(len(codes))[:, None], codes), distances)
    return break_ties(leading, nearest)
