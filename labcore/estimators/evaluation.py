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
    samples, labels = _table(X, y)
    model, predictions = copy.deepcopy(classifier), labels.copy()
    for row in range(len(samples)):
        others = np.arange(len(samples)) != row
        predictions[row] = model.fit(samples[others], labels[others]).predict(samples[[row]])[0]
    return predictions


def leave_one_out_by_k(classifier: KNNClassifier, X: Data, y: Data, ks: Iterable[int]) -> Labels:
    """`leave_one_out` for many k, with a row of predictions for each, from one search."""
    samples, labels = _table(X, y)
    ks = [replace(classifier, k=k).k for k in ks]  # the classifier checks each k
    if not ks:
        raise ValueError("ks is empty: give at least one k")
    inputs.enough_samples(max(ks), len(samples) - 1)
    classes, codes = inputs.as_labels(labels, len(samples))

    def winners(distances: FloatArray, neighbour_codes: IntArray) -> IntArray:
        weights = (votes.VOTES[classifier.weights](distances, k) for k in ks)
        return np.column_stack(
            [votes.elect(each, distances, neighbour_codes, len(classes)) for each in weights]
        )

    def winners_without_self(distances: FloatArray, rows: IntArray) -> IntArray:
        own = np.fromiter(in_turn, np.intp, count=len(rows))[:, None]
        order = np.argsort(np.where(rows == own, np.inf, distances), axis=1)
        voters = np.count_nonzero(votes.places(distances, max(ks) + 1), axis=1).max() - 1
        others = np.arange(len(rows))[:, None], order[:, :voters]
        return winners(distances[others], codes[rows[others]])

    model = replace(classifier, k=max(ks)).fit(samples, codes)
    fitted, in_turn = model.samples_, iter(range(len(samples)))
    chosen = pairwise.over_nearest(
        winners_without_self, fitted, fitted, max(ks) + 1, model.metric_.norm
    )
    for row in _needing_own_fit(model, samples):
        others = np.arange(len(samples)) != row
        near = model.fit(samples[others], codes[others]).neighbours(samples[[row]])
        chosen[row] = winners(near.distances[None], codes[others][near.rows][None])[0]
    return classes[chosen.T]


def _needing_own_fit(model: KNNClassifier, samples: FloatArray) -> Iterable[int]:
    """The rows whose absence can change how distance is measured."""
    if model.metric == "mahalanobis":
        return range(len(samples))
    return {*samples.argmin(axis=0), *samples.argmax(axis=0)} if model.scale else ()


def _table(X: Data, y: Data) -> tuple[FloatArray, Labels]:
    samples = inputs.as_samples(X)
    classes, codes = inputs.as_labels(y, len(samples))
    if len(samples) < 2:
        raise ValueError("leave-one-out needs at least 2 rows; X has 1")
    return samples, classes[codes]
