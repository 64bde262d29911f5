"""The Gaussian, fitted by maximum likelihood."""

from dataclasses import dataclass

import numpy as np

from labcore.estimators import inputs
from labcore.estimators.base import Density
from labcore.estimators.inputs import FloatArray
from labcore.estimators.whitening import whitening
from labcore.language import tr


@dataclass(eq=False)
class Gaussian(Density):
    """N(μ, Σ + ridge·I), with a "full" or a "diagonal" (separable) Σ."""

    covariance: str = "full"
    ridge: float = 0.0

    def _fit(self, X: FloatArray) -> None:
        n, d = X.shape
        origin = X[0]
        X = X - origin  # subtracting one sample avoids losing precision on large numbers
        mu = X.sum(axis=0) / n  # μ = (1/n) sum of x_i. The origin is added back below
        sigma = (X - mu).T @ (X - mu) / n  # Σ = (1/n) sum of (x_i − μ)(x_i − μ)ᵀ
        if self.covariance == "diagonal":
            sigma = np.diag(np.diag(sigma))
        self.mean_ = origin + mu
        self.covariance_ = sigma + self.ridge * np.eye(d)

    def _log_density(self, x: FloatArray) -> FloatArray:
        d = len(self.mean_)
        # np.linalg.inv would do, but it does not say when Σ is singular. This does.
        W = whitening(self.covariance_, self._remedy())  # a matrix with W Wᵀ = Σ⁻¹
        z = (x - self.mean_) @ W
        r_squared = (z**2).sum(axis=1)  # z zᵀ = (x − μ)ᵀ W Wᵀ (x − μ) = (x − μ)ᵀ Σ⁻¹ (x − μ)
        _, log_det = np.linalg.slogdet(self.covariance_)  # log det Σ
        log_p: FloatArray = -d / 2 * np.log(2 * np.pi) - log_det / 2 - r_squared / 2
        return log_p

    def _remedy(self) -> str:
        """Return the advice to add to the error when the covariance is singular."""
        return tr("Raise ridge (now {now:g}) to a small fraction of the variances.", now=self.ridge)

    def __post_init__(self) -> None:
        inputs.check_choice(("full", "diagonal"), "covariance", self.covariance)
        inputs.check_number(0, "ridge", self.ridge)
