"""Min-max scaling."""

from typing import Self

import numpy as np

from labcore.estimators.base import Model
from labcore.estimators.inputs import BoolArray, Data, FloatArray


class MinMaxScaler(Model):
    """x' = (x - min) / (max - min), feature by feature, with the training rows' min and max."""

    def fit(self, X: Data) -> Self:
        """Save each feature's range, as `min_` and `max_`."""
        return self._fit_with(self._fit, X)

    def _fit(self, samples: FloatArray) -> None:
        self.min_: FloatArray = samples.min(axis=0)
        self.max_: FloatArray = samples.max(axis=0)

    def transform(self, points: Data) -> FloatArray:
        """Scaled points. New ones can leave [0, 1]; a constant feature is always 0."""
        offsets = self._points(points) - self.min_
        width = self.max_ - self.min_
        return np.where(width > 0, offsets, 0.0) / np.where(width > 0, width, 1.0)

    def outside(self, points: Data) -> BoolArray:
        """Which values of each point lie outside the training range."""
        values: FloatArray = self._points(points)
        return (values < self.min_) | (values > self.max_)
