"""What all models share. They check their input here, so each formula gets clean arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np

from labcore.estimators import inputs
from labcore.estimators.inputs import ROUNDING, BoolArray, Data, FloatArray, IntArray, Labels


class Model:
    """Remembers the features that it was fitted on, and holds later points to them."""

    dimension_: int | None = None
    names_: list[Any] | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        """A changed setting is checked like a new one, and needs a new fit."""
        if name in vars(self) and name in getattr(self, "__dataclass_fields__", ()):
            replace(cast(Any, self), **{name: value})
            self.dimension_ = None
        super().__setattr__(name, value)

    def _fit_with(self, fit: Callable[[FloatArray], None], X: Data) -> Self:
        self.dimension_ = None  # a fit that fails must not leave half of two models in use
        samples = inputs.as_samples(X)
        self.names_ = inputs.column_names(X)
        fit(samples)
        self.dimension_ = samples.shape[1]
        return self

    def _points(self, points: Data) -> FloatArray:
        if self.dimension_ is None:
            raise ValueError(
                f"this {type(self).__name__} is not fitted with its settings: call fit"
            )
        return inputs.as_points(points, self.dimension_, self.names_)


class Density(Model, ABC):
    """An estimate of p(x). A subclass gives `_fit` and `_log_density`."""

    def fit(self, X: Data) -> Self:
        """Learn from the rows of X."""
        return self._fit_with(self._fit, X)

    def log_density(self, points: Data) -> FloatArray:
        """log p(x), one value for each point."""
        checked = self._points(points)
        with np.errstate(divide="ignore", over="ignore"):  # log 0 = -inf is an answer here
            return self._log_density(checked)

    def density(self, points: Data) -> FloatArray:
        """p(x), one value for each point."""
        with np.errstate(over="ignore"):
            return np.exp(self.log_density(points))

    @abstractmethod
    def _fit(self, samples: FloatArray) -> None: ...

    @abstractmethod
    def _log_density(self, points: FloatArray) -> FloatArray: ...


class Classifier(Model, ABC):
    """Gives points a class. A subclass gives `_fit`, `_probabilities` and `_decide`."""

    classes_: Labels

    def fit(self, X: Data, y: Data) -> Self:
        """Learn from the rows of X and their labels y."""
        inputs.same_order(X, y)
        return self._fit_with(lambda samples: self._fit(samples, y), X)

    def predict_proba(self, points: Data) -> FloatArray:
        """A row for each point and a column for each of `classes_`. Rows sum to 1."""
        return self._probabilities(self._points(points))

    def predict(self, points: Data) -> Labels:
        """The class of each point."""
        codes = self._decide(self._points(points))
        return self.classes_[codes]

    @abstractmethod
    def _fit(self, samples: FloatArray, y: Data) -> None: ...

    @abstractmethod
    def _probabilities(self, points: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _decide(self, points: FloatArray) -> IntArray: ...


def leaders(probabilities: FloatArray) -> BoolArray:
    """Which classes have the top probability in each row, up to rounding."""
    top: FloatArray = probabilities.max(axis=1, keepdims=True)
    return probabilities >= top - ROUNDING


def break_ties(leading: BoolArray, nearest: FloatArray) -> IntArray:
    """Of the leading classes, the one with the nearest sample; of those, the first."""
    nearest = np.where(leading, nearest, np.inf)
    closest = nearest <= nearest.min(axis=1, keepdims=True) * (1 + ROUNDING)
    winners: IntArray = (leading & closest).argmax(axis=1)
    return winners
