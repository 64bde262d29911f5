"""Two rules for choosing the width h of a Gaussian window."""

import math

import numpy as np

from labcore.estimators import inputs, pairwise
from labcore.estimators.inputs import Data, FloatArray


def silverman_bandwidth(x: Data) -> float:
    """0.9 min(s, IQR / 1.34) n^(-1/5), with s alone if the IQR is 0. This is R's `bw.nrd0`."""
    samples = _with_spread(x)
    if samples.shape[1] != 1:
        raise ValueError(f"Silverman's rule is for one feature; x has {samples.shape[1]}")
    s = samples.std(ddof=1)
    lower, upper = np.percentile(samples, [25, 75])
    spread = min(s, (upper - lower) / 1.34) or s
    return float(0.9 * spread * len(samples) ** (-1 / 5))


def likelihood_bandwidth(X: Data) -> float:
    """The h with the best `held_out_log_likelihood`."""
    samples = _with_spread(X)

    def nearest_and_farthest(distances: FloatArray) -> FloatArray:
        nearest = distances.min(axis=1, where=distances > 0, initial=np.inf)
        return np.column_stack([nearest, distances.max(axis=1)])

    # At a maximum, d h² is a weighted mean of squared distances, and that brackets h.
    extremes = pairwise.over_distances(nearest_and_farthest, samples, samples, "euclidean")
    low, high = np.sqrt((extremes**2).mean(axis=0) / samples.shape[1])
    for steps in (41, 9, 9, 9, 9, 9, 9):  # wide first, since there can be several peaks
        widths = np.geomspace(low, high, steps)
        best = int(held_out_log_likelihood(samples, widths).argmax())
        low, high = widths[max(best - 1, 0)], widths[min(best + 1, steps - 1)]
    return float(widths[best])


def held_out_log_likelihood(X: Data, widths: FloatArray) -> FloatArray:
    """For each h, the sum of log p(x_i), each from a Parzen estimate without x_i.

    Exact copies of x_i are left out with it. Otherwise repeated values would drive h to 0.
    """
    samples = _with_spread(X)
    n, d = samples.shape

    def log_mean_window(distances: FloatArray) -> FloatArray:
        others = distances > 0
        exponents = np.where(others, -(distances**2) / 2, -np.inf)
        sums = np.column_stack([pairwise.log_sum_exp(exponents / h**2) for h in widths])
        means: FloatArray = sums - np.log(others.sum(axis=1, keepdims=True))
        return means

    scores = pairwise.over_distances(log_mean_window, samples, samples, "euclidean")
    total: FloatArray = scores.sum(axis=0) - n * d * np.log(math.sqrt(2 * math.pi) * widths)
    return total


def _with_spread(X: Data) -> FloatArray:
    samples = inputs.as_samples(X)
    if (samples == samples[0]).all():
        raise ValueError(f"the sample has no spread: every row is {samples[0].tolist()}")
    return samples
