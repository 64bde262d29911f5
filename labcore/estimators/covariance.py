"""The mean and covariance of a sample, and the change of axes that makes a covariance I."""

import numpy as np

from labcore.estimators.inputs import ROUNDING, FloatArray


def mean_and_covariance(samples: FloatArray) -> tuple[FloatArray, FloatArray]:
    """μ = (1/n) Σ x_i, and Σ = (1/n) Σ (x_i - μ)(x_i - μ)ᵀ."""
    # Measuring from the first sample keeps digits, and gives a constant feature variance 0 exactly.
    offsets = samples - samples[0]
    centre = offsets.mean(axis=0)
    deviations = offsets - centre
    return samples[0] + centre, deviations.T @ deviations / len(samples)


def whitening(covariance: FloatArray, remedy: str) -> tuple[FloatArray, float]:
    """A matrix W with |v W|² = vᵀ Σ⁻¹ v, and log det Σ.

    Rank is judged on the correlations, because a choice of units cannot make Σ singular.
    """
    spread = np.sqrt(np.diag(covariance))
    if not spread.all():
        raise ValueError(
            f"the covariance is singular: feature {spread.argmin() + 1} is constant. {remedy}"
        )
    variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    if variances[0] <= ROUNDING * variances[-1]:
        raise ValueError(
            f"the covariance is singular: the samples do not span all {len(spread)} features "
            f"(too few samples, or one feature is a combination of others). {remedy}"
        )
    log_determinant = np.log(variances).sum() + 2 * np.log(spread).sum()
    return axes / np.sqrt(variances) / spread[:, None], float(log_determinant)
