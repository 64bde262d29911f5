"""The minimum-error Bayes classifier, over any density estimate."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from labcore.estimators import inputs, ties
from labcore.estimators.base import Classifier, Density
from labcore.estimators.inputs import Data, FloatArray, IntArray
from labcore.estimators.metrics import kth_distance
from labcore.language import tr


@dataclass(eq=False)
class BayesClassifier(Classifier):
    """Fits a copy of `density` to each class, and picks the largest prior × density.

    `priors` maps each label to its probability; by default, its share of the rows.
    """

    density: Density
    priors: Mapping[Any, float] | None = None

    def _classify(self, x: FloatArray) -> tuple[FloatArray, IntArray]:
        """Apply the Bayes rule to the points x. Return the posteriors and the winning classes."""
        log_densities = self.class_log_densities(x)  # log p(x | ω)
        posteriors = self.posterior(log_densities, self.priors_)  # P(ω | x)
        winners = np.argmax(posteriors, axis=1)
        tied = ties.tied_points(posteriors)
        if tied.size:  # then the nearest sample decides
            nearest = [kth_distance(x[tied], members, 1, "euclidean") for members in self.members_]
            winners[tied] = ties.nearest_leader(posteriors[tied], np.column_stack(nearest))
        return posteriors, winners

    @staticmethod
    def posterior(log_densities: FloatArray, priors: FloatArray) -> FloatArray:
        """P(ω | x) = P(ω) p(x | ω) / p(x): a row for each point, and a column for each class."""
        # Undo the logs. Each point's densities are multiplied by a factor c, to avoid underflow.
        densities = _relative_to_the_largest(log_densities, priors)  # c p(x | ω)
        joint = priors * densities  # c P(ω) p(x | ω)
        evidence: FloatArray = joint.sum(axis=1, keepdims=True)  # c p(x), the sum over classes
        return joint / evidence  # c cancels

    def class_densities(self, points: Data) -> FloatArray:
        """Return p(x | ω), with a row for each point and a column for each of `classes_`."""
        return np.exp(self.class_log_densities(points))

    def class_log_densities(self, points: Data) -> FloatArray:
        """Return log p(x | ω), with a row for each point and a column for each of `classes_`."""
        points = self._points(points)
        columns = []
        for label, density in zip(self.classes_, self.densities_, strict=True):
            with inputs.prefix_errors(tr("class {label}", label=label)):
                columns.append(density.log_density(points))
        return np.array(columns).T

    def _fit(self, X: FloatArray, y: Data) -> None:
        self.classes_, codes = inputs.as_labels(y, len(X))
        if self.priors is None:
            self.priors_ = np.bincount(codes) / len(codes)  # P(ω) = n_ω / n
        else:
            self.priors_ = self._checked_priors(self.priors)
        self.members_ = [X[codes == code] for code in range(len(self.classes_))]
        self.densities_ = []  # p(x | ω), each from its own class's rows
        for label, members in zip(self.classes_, self.members_, strict=True):
            with inputs.prefix_errors(tr("class {label}", label=label)):
                self.densities_.append(copy.deepcopy(self.density).fit(members))

    def _checked_priors(self, priors: Mapping[Any, float]) -> FloatArray:
        """Check the caller's priors, and return them as an array in the order of `classes_`."""
        labels = self.classes_.tolist()
        if not hasattr(priors, "keys") or set(priors.keys()) != set(labels):
            problem = tr("priors must map each class of {labels} to a number", labels=labels)
            raise ValueError(f"{problem}: priors={priors}")
        values = inputs.as_numbers("priors", [priors[label] for label in labels])
        if values.min() < 0 or not math.isclose(values.sum(), 1, abs_tol=1e-6):
            problem = tr("priors must not be negative, and must sum to 1")
            raise ValueError(f"{problem}: priors={priors}")
        return values

    def __post_init__(self) -> None:
        if not isinstance(self.density, Density):
            problem = tr("density must be a model such as Parzen(h=1)")
            raise ValueError(f"{problem}: density={self.density!r}")


def _relative_to_the_largest(log_densities: FloatArray, priors: FloatArray) -> FloatArray:
    """Return each density divided by the largest one at that point, so they do not round to 0.

    Only classes with a prior above 0 count. A density equal to the largest becomes 1. This also
    handles ∞/∞, where those classes share the posterior in proportion to their priors, and 0/0,
    where there is no evidence and the posteriors equal the priors.
    """
    log_densities = np.where(priors > 0, log_densities, -np.inf)
    top = log_densities.max(axis=1, keepdims=True)
    log_ratios = np.zeros_like(log_densities)
    np.subtract(log_densities, top, out=log_ratios, where=log_densities != top)
    return np.exp(log_ratios)
