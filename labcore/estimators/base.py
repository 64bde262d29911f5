"""What all models share. They check their input here, so each formula gets clean arrays."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np

from labcore.estimators import inputs
from labcore.estimators.inputs import Data, FloatArray, IntArray, Labels
from labcore.language import bad_input


class Model:
    """A model that remembers the features it was fitted on, and requires them of later points."""

    dimension_: int | None = None
    names_: list[Any] | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        """Set an attribute. If it changes a setting, check the value and require a new fit."""
        if name in vars(self) and name in getattr(self, "__dataclass_fields__", ()):
            replace(cast(Any, self), **{name: value})
            self.dimension_ = None
        super().__setattr__(name, value)

    def _samples(self, X: Data) -> FloatArray:
        self.dimension_ = None  # if this fit fails, the half-updated model must not be used
        self.names_ = inputs.column_names(X)
        return inputs.as_samples(X)

    def _points(self, points: Data) -> FloatArray:
        if self.dimension_ is None:
            name = type(self).__name__
            raise bad_input("this {name} is not fitted with its settings: call fit", name=name)
        return inputs.as_points(points, self.dimension_, self.names_)


class Density(Model, ABC):
    """An estimate of p(x). A subclass defines `_fit` and `_log_density`.

    Each row of x is a point. Densities are computed as logarithms, because in many dimensions they
    are too small for a float.
    """

    def fit(self, X: Data) -> Self:
        """Learn from the rows of X."""
        samples = self._samples(X)
        self._fit(samples)
        self.dimension_ = samples.shape[1]
        return self

    def log_density(self, points: Data) -> FloatArray:
        """Return log p(x), with one value for each point."""
        checked = self._points(points)
        with np.errstate(divide="ignore", over="ignore"):  # log 0 = -inf is a valid result here
            return self._log_density(checked)

    def density(self, points: Data) -> FloatArray:
        """Return p(x), with one value for each point."""
        with np.errstate(over="ignore"):
            return np.exp(self.log_density(points))

    @abstractmethod
    def _fit(self, X: FloatArray) -> None: ...

    @abstractmethod
    def _log_density(self, x: FloatArray) -> FloatArray: ...


class Classifier(Model, ABC):
    """A model that assigns a class to each point. A subclass defines `_fit` and `_classify`."""

    classes_: Labels

    def fit(self, X: Data, y: Data) -> Self:
        """Learn from the rows of X and their labels y."""
        inputs.check_same_order(X, y)
        samples = self._samples(X)
        self._fit(samples, y)
        self.dimension_ = samples.shape[1]
        return self

    def predict_proba(self, points: Data) -> FloatArray:
        """Return the probability of each class at each point.

        There is a row for each point and a column for each of `classes_`. Each row sums to 1.
        """
        return self._classify(self._points(points))[0]

    def predict(self, points: Data) -> Labels:
        """Return the predicted class of each point."""
        _, winners = self._classify(self._points(points))
        return self.classes_[winners]

    @abstractmethod
    def _fit(self, X: FloatArray, y: Data) -> None: ...

    @abstractmethod
    def _classify(self, x: FloatArray) -> tuple[FloatArray, IntArray]:
        """Return each class's probability, and the index in `classes_` of the class that wins."""
