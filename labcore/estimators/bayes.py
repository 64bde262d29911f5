"""The minimum-error Bayes classifier, over any density estimate."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from labcore.estimators import inputs, pairwise, ties
from labcore.estimators.base import Classifier, Density
from labcore.estimators.inputs import Data, FloatArray, IntArray
from labcore.language import tr


def posterior(log_densities: FloatArray, priors: FloatArray) -> FloatArray:
    """P(ω | x) = P(ω) p(x | ω) / p(x), with a row for each point and a column for each class."""
    log_densities = np.where(priors > 0, log_densities, -np.inf)
    top = log_densities.max(axis=1, keepdims=True)
    # Only ratios matter, so divide by the largest density. Classes equal to it get ratio 1, which
    # also settles ∞/∞ (they share by their priors) and 0/0 (no evidence: the prior stands).
    log_ratios = np.zeros_like(log_densities)
    np.subtract(log_densities, top, out=log_ratios, where=log_densities != top)
    joint = priors * np.exp(log_ratios)
    total: FloatArray = joint.sum(axis=1, keepdims=True)
    return joint / total


@dataclass(eq=False)
class BayesClassifier(Classifier):
    """Fits a copy of `density` to each class, and picks the largest prior × density.

    `priors` maps each label to its probability; by default, its share of the rows.
    """

    density: Density
    priors: Mapping[Any, float] | None = None

    def _fit(self, X: FloatArray, y: Data) -> None:
        self.classes_, codes = inputs.as_labels(y, len(X))
        frequencies = np.bincount(codes) / len(codes)
        self.priors_ = frequencies if self.priors is None else self._given(self.priors)
        self.members_ = [X[codes == code] for code in range(len(self.classes_))]
        self.densities_ = []
        for label, members in zip(self.classes_, self.members_, strict=True):
            with inputs.naming(tr("class {label}", label=label)):
                self.densities_.append(copy.deepcopy(self.density).fit(members))

    def _classify(self, x: FloatArray) -> tuple[FloatArray, IntArray]:
        posteriors = posterior(self.class_log_densities(x), self.priors_)
        leading, nearest = ties.leaders(posteriors), np.zeros(posteriors.shape)
        if (tied := leading.sum(axis=1) > 1).any():  # then the nearest sample decides
            for code, members in enumerate(self.members_):
                nearest[tied, code] = pairwise.kth_distance(x[tied], members, 1, "euclidean")
        return posteriors, ties.nearest_leader(leading, nearest)

    def class_log_densities(self, points: Data) -> FloatArray:
        """log p(x | ω), with a row for each point and a column for each of `classes_`."""
        points, columns = self._points(points), []
        for label, density in zip(self.classes_, self.densities_, strict=True):
            with inputs.naming(tr("class {label}", label=label)):
                columns.append(density.log_density(points))
        return np.column_stack(columns)

    def _given(self, priors: Mapping[Any, float]) -> FloatArray:
        labels = self.classes_.tolist()
        if not hasattr(priors, "keys") or set(priors.keys()) != set(labels):
            said = tr("priors must map each class of {labels} to a number", labels=labels)
            raise ValueError(f"{said}: priors={priors}")
        values = inputs.as_numbers("priors", [priors[label] for label in labels])
        if values.min() < 0 or not math.isclose(values.sum(), 1, abs_tol=1e-6):
            said = tr("priors must not be negative, and must sum to 1")
            raise ValueError(f"{said}: priors={priors}")
        return values

    def __post_init__(self) -> None:
        if not isinstance(self.density, Density):
            said = tr("density must be a model such as Parzen(h=1)")
            raise ValueError(f"{said}: density={self.density!r}")
