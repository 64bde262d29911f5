"""Leave-one-out: predict each row from all the others."""

import copy
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from labcore.estimators import inputs, tuning
from labcore.estimators.base import Classifier
from labcore.estimators.inputs import Data, FloatArray, IntArray, Labels
from labcore.estimators.knn_classifier import KNNClassifier, Nearest
from labcore.language import bad_input, tr


def leave_one_out(classifier: Classifier, X: Data, y: Data) -> Labels:
    """Return each row's prediction from a model fitted (and scaled) without that row."""
    samples, labels = _checked_inputs(classifier, Classifier, X, y)
    model, predictions = copy.deepcopy(classifier), labels.copy()
    for row in range(len(samples)):
        others = np.arange(len(samples)) != row
        predictions[row] = model.fit(samples[others], labels[others]).predict(samples[[row]])[0]
    return predictions


def leave_one_out_by_k(classifier: KNNClassifier, X: Data, y: Data, ks: Iterable[int]) -> Labels:
    """Return the `leave_one_out` predictions for many k, with one row for each k.

    The neighbours are searched for only once, for the largest k.
    """
    samples, labels = _checked_inputs(classifier, KNNClassifier, X, y)
    ks = [replace(classifier, k=k).k for k in ks]  # the classifier checks each k
    if not ks:
        raise bad_input("ks is empty: give at least one k")
    inputs.check_enough_samples(max(ks), len(samples) - 1)
    classes, codes = inputs.as_labels(labels, len(samples))
    model = replace(classifier, k=max(ks))
    distinct, distinct_index = tuning.distinct_rows(
        samples, codes
    )  # equal rows get equal predictions
    winners = np.empty((len(ks), len(samples)), np.intp)
    for block in tuning.blocks(len(distinct), tuning.SEARCH_BLOCK // (model.k * len(classes))):
        rows, r, member = _held_out_neighbours(model, samples, codes, distinct[block])
        for k_index, k in enumerate(ks):  # the nearest k are the first k of the nearest max(ks)
            _, winners[k_index, rows] = model.vote(r[:, :k], member[:, :k])
    return classes[winners[:, distinct[distinct_index]]]


def _held_out_neighbours(
    model: KNNClassifier, samples: FloatArray, codes: IntArray, rows: IntArray
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return these rows, perhaps reordered, and their neighbours when each row is held out."""
    found = []
    for fitted, held in tuning.shared_folds(samples, rows, model.scale, model.metric):
        model.fit(samples[fitted], codes[fitted])
        r, member = _nearest_other_rows(model, model.coordinates(samples), codes, held)
        found.append((held, r, member))
    held, r, member = tuning.join_blocks(found)
    return held, r, member


def _nearest_other_rows(
    model: KNNClassifier, X: FloatArray, codes: IntArray, held: IntArray
) -> Nearest:
    """Return the nearest neighbours of each held-out row. A row is never its own neighbour."""
    X = np.ascontiguousarray(X)
    classes = int(codes.max()) + 1

    def nearest(x: FloatArray, rows: IntArray) -> Nearest:
        return model.nearest(x, X.take(rows, axis=0), codes[rows], classes)

    return tuning.with_candidates(nearest, X[held], X, model.k, model.metric_.norm, own_rows=held)


def _checked_inputs(classifier: object, kind: type, X: Data, y: Data) -> tuple[FloatArray, Labels]:
    """Check the arguments of a leave-one-out run, and return the samples and their labels."""
    if not isinstance(classifier, kind):
        problem = tr("classifier must be a {kind}", kind=kind.__name__)
        raise ValueError(f"{problem}: classifier={classifier!r}")
    inputs.check_same_order(X, y)
    samples = inputs.as_samples(X)
    classes, codes = inputs.as_labels(y, len(samples))
    if len(samples) < 2:
        raise bad_input("leave-one-out needs at least 2 rows; X has 1")
    return samples, classes[codes]
