"""Leave-one-out: predict each row from all the others."""

import copy
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from labcore.estimators import inputs, pairwise, votes
from labcore.estimators.base import Classifier
from labcore.estimators.inputs import Data, FloatArray, IntArray, Labels
from labcore.estimators.knn_classifier import KNNClassifier


def leave_one_out(classifier: Classifier, X: Data, y: Data) -> Labels:
    """Each row's prediction, from a fit (scaling too) without that row."""
    samples, labels = _table(classifier, Classifier, X, y)
    model, predictions = copy.deepcopy(classifier), labels.copy()
    for row in range(len(samples)):
        others = np.arange(len(samples)) != row
        predictions[row] = model.fit(samples[others], labels[others]).predict(samples[[row]])[0]
    return predictions


def leave_one_out_by_k(classifier: KNNClassifier, X: Data, y: Data, ks: Iterable[int]) -> Labels:
    """`leave_one_out` for many k, with a row of predictions for each, from one search."""
    samples, labels = _table(classifier, KNNClassifier, X, y)
    ks = [replace(classifier, k=k).k for k in ks]  # the classifier checks each k
    if not ks:
        raise ValueError("ks is empty: give at least one k")
    inputs.enough_samples(max(ks), len(samples) - 1)
    classes, codes = inputs.as_labels(labels, len(samples))

    def winners(distances: FloatArray, rows: IntArray) -> IntArray:
        weights = (votes.VOTES[classifier.weights](distances, k) for k in ks)
        return np.column_stack(
            [votes.elect(w, distances, codes[rows], len(classes)) for w in weights]
        )

    model = replace(classifier, k=max(ks)).fit(samples, codes)
    chosen = pairwise.over_nearest_others(winners, model.samples_, max(ks), model.metric_.norm)
    for row in _needing_own_fit(model, samples):
        others = np.delete(np.arange(len(samples)), row)
        near = model.fit(samples[others], codes[others]).neighbours(samples[[row]])
        chosen[row] = winners(near.distances[None], others[near.rows][None])[0]
    return classes[chosen.T]


def _needing_own_fit(model: KNNClassifier, samples: FloatArray) -> Iterable[int]:
    """The rows whose absence can change how distance is measured."""
    if model.metric == "mahalanobis":
        return range(len(samples))
    return {*samples.argmin(axis=0), *samples.argmax(axis=0)} if model.scale else ()


def _table(classifier: object, kind: type, X: Data, y: Data) -> tuple[FloatArray, Labels]:
    if not isinstance(classifier, kind):
        raise ValueError(f"classifier must be a {kind.__name__}; got {classifier!r}")
    inputs.same_order(X, y)
    samples = inputs.as_samples(X)
    classes, codes = inputs.as_labels(y, len(samples))
    if len(samples) < 2:
        raise ValueError("leave-one-out needs at least 2 rows; X has 1")
    return samples, classes[codes]
