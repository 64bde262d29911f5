"""Min-max scaling."""

from typing import Self

import numpy as np

from labcore.estimators.base import Model
from labcore.estimators.inputs import BoolArray, Data, FloatArray


def min_max(points: FloatArray, low: FloatArray, high: FloatArray) -> FloatArray:
    """x' = (x - min) / (max - min), feature by feature. A constant feature is always 0."""
    varies = high - low > 2 * np.spacing(np.abs(high))  # 0.1 + 0.2 and 0.3 count as equal
    width = np.where(varies, high - low, np.inf)
    return (points - low) / width + 0.0  # adding 0.0 turns -0.0 into 0.0


class MinMaxScaler(Model):
    """Min-max scaling, with the training rows' ranges saved for later points."""

    def fit(self, X: Data) -> Self:
        """Save each feature's range, as `min_` and `max_`."""
        samples = self._samples(X)
        self.min_: FloatArray = samples.min(axis=0)
        self.max_: FloatArray = samples.max(axis=0)
        self.dimension_ = samples.shape[1]
        return self

    def transform(self, points: Data) -> FloatArray:
        """Return the scaled points. A new point can fall outside [0, 1]."""
        return min_max(self._points(points), self.min_, self.max_)

    def outside(self, points: Data) -> BoolArray:
        """Return True for each value of each point that lies outside the training range."""
        values: FloatArray = self._points(points)
        return (values < self.min_) | (values > self.max_)
