"""Two rules for choosing the width h of a Gaussian window."""

import numpy as np

from labcore.estimators import inputs, tuning
from labcore.estimators.inputs import Data, FloatArray
from labcore.estimators.lengths import length
from labcore.estimators.log_float import exp
from labcore.language import bad_input


def silverman_bandwidth(x: Data) -> float:
    """0.9 min(s, IQR / 1.34) n^(-1/5), with s alone if the IQR is 0. This is R's `bw.nrd0`."""
    samples = _as_varying_samples(x)
    if samples.shape[1] != 1:
        raise bad_input("Silverman's rule is for one feature; x has {d}", d=samples.shape[1])
    s = samples.std(ddof=1)
    lower, upper = np.percentile(samples, [25, 75])
    spread = min(s, (upper - lower) / 1.34) or s
    return float(0.9 * spread * len(samples) ** (-1 / 5))


def likelihood_bandwidth(X: Data) -> float:
    """Return the width h that has the highest `held_out_log_likelihood`."""
    samples = _as_varying_samples(X)

    def nearest_and_farthest(x: FloatArray, X: FloatArray) -> tuple[FloatArray, FloatArray]:
        r = length(x[:, None] - X, "euclidean")
        return r.min(axis=1, where=r > 0, initial=np.inf), r.max(axis=1)

    # At a maximum, d h² is a weighted mean of squared distances, so h lies between low and high.
    nearest, farthest = tuning.in_blocks(nearest_and_farthest, samples, samples)
    low = np.sqrt(np.mean(nearest**2) / samples.shape[1])
    high = np.sqrt(np.mean(farthest**2) / samples.shape[1])
    for steps in (41, 9, 9, 9, 9, 9, 9):  # search widely first: there can be several peaks
        widths = np.geomspace(low, high, steps)
        best = int(held_out_log_likelihood(samples, widths).argmax())
        low = widths[max(best - 1, 0)]
        high = widths[min(best + 1, steps - 1)]
    return float(widths[best])


def held_out_log_likelihood(X: Data, widths: FloatArray) -> FloatArray:
    """Return, for each h, the sum of log p(x_i), where p is a Parzen estimate made without x_i.

    Exact copies of x_i are left out with it. Otherwise repeated values would drive h to 0.
    """
    samples = _as_varying_samples(X)
    d = samples.shape[1]

    def log_densities(x: FloatArray, X: FloatArray) -> FloatArray:
        r = length(x[:, None] - X, "euclidean")
        n = (r > 0).sum(axis=1)
        r_squared = np.where(r > 0, r**2, np.inf)  # from infinitely far, a window adds nothing
        columns = []
        for h in widths:
            bumps = exp(r_squared / (-2 * h**2))
            log_k = bumps.sum_each_row().log - d / 2 * np.log(2 * np.pi)
            columns.append(log_k - np.log(n) - d * np.log(h))
        return np.column_stack(columns)

    total: FloatArray = tuning.in_blocks(log_densities, samples, samples).sum(axis=0)
    return total


def _as_varying_samples(X: Data) -> FloatArray:
    """Return X as an array of samples. Raise ValueError if all its rows are the same."""
    samples = inputs.as_samples(X)
    if (samples == samples[0]).all():
        raise bad_input("the sample has no spread: every row is {x}", x=samples[0].tolist())
    return samples
