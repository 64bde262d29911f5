"""The change of axes that turns a covariance into I, and so inverts it safely."""

import numpy as np

from labcore.estimators.inputs import ROUNDING, FloatArray
from labcore.language import tr


def whitening(covariance: FloatArray, remedy: str = "") -> FloatArray:
    """Return a matrix W with |v W|² = vᵀ Σ⁻¹ v. Raise ValueError if Σ is singular.

    The rank is tested on the correlations, because a choice of units cannot make Σ singular.
    """
    spread = np.sqrt(np.diag(covariance))
    if not spread.all():
        problem = tr("the covariance is singular: feature {j} is constant.", j=spread.argmin() + 1)
        raise ValueError(f"{problem} {remedy}")
    variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    if variances[0] <= ROUNDING * variances[-1]:
        problem = tr(
            "the covariance is singular: the samples do not span all {d} features "
            "(too few samples, or one feature is a combination of others).",
            d=len(spread),
        )
        raise ValueError(f"{problem} {remedy}")
    W: FloatArray = axes / np.sqrt(variances) / spread[:, None]
    return W
