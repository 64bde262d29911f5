"""Leave-one-out: predict each row from all the others."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from labcore.estimators import inputs, pairwise, ties
from labcore.estimators.base import Classifier
from labcore.estimators.inputs import Data, FloatArray, IntArray, Labels
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.language import bad_input, tr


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
        raise bad_input("ks is empty: give at least one k")
    inputs.enough_samples(max(ks), len(samples) - 1)
    classes, codes = inputs.as_labels(labels, len(samples))
    # Equal rows of one class get equal predictions, and a table of 0s and 1s has many of them.
    table = np.column_stack([samples, codes])
    _, distinct, copy_of = np.unique(table, axis=0, return_index=True, return_inverse=True)
    model, chosen = replace(classifier, k=max(ks)), np.empty((len(ks), len(samples)), np.intp)
    searches = (
        search
        for fitted, held in _folds(model, samples, distinct)
        for search in _neighbours(model.fit(samples[fitted], codes[fitted]), samples, codes, held)
    )
    while batch := list(islice(searches, 32)):  # the votes are quicker for many rows at once
        rows, r, member = map(np.concatenate, zip(*batch, strict=True))
        chosen[:, rows] = [model.vote(r[:, :k], member[:, :k])[1] for k in ks]
    return classes[chosen[:, distinct[copy_of.ravel()]]]


def _folds(
    model: KNNClassifier, X: FloatArray, rows: IntArray
) -> Iterator[tuple[IntArray, IntArray]]:
    """Which rows set the ranges and the covariance for which. Most rows can share one fit."""
    alone, everyone = np.full(len(X), model.metric == "mahalanobis"), np.arange(len(X))
    if model.scale:
        for extreme in (X.min(axis=0) == X, X.max(axis=0) == X):
            alone |= (extreme & (extreme.sum(axis=0) == 1)).any(axis=1)
    if not alone[rows].all():
        yield everyone, rows[~alone[rows]]
    for row in rows[alone[rows]]:
        yield np.delete(everyone, row), np.array([row])


def _neighbours(
    model: KNNClassifier, X: FloatArray, codes: IntArray, held: IntArray
) -> Iterator[tuple[IntArray, FloatArray, FloatArray]]:
    """Search all the rows, on the model's axes. Each finds itself first, and gives up its place."""
    X, k = model.coordinates(X), model.k + 1
    for distances, rows in pairwise.nearest(X[held], X, k, model.metric_.norm):
        block, held = held[: len(rows)], held[len(rows) :]
        member = ties.members(distances, codes[rows], k, codes.max() + 1, without=codes[block])
        yield block, distances[:, 1:k].copy(), member


def _table(classifier: object, kind: type, X: Data, y: Data) -> tuple[FloatArray, Labels]:
    if not isinstance(classifier, kind):
        said = tr("classifier must be a {kind}", kind=kind.__name__)
        raise ValueError(f"{said}: classifier={classifier!r}")
    inputs.same_order(X, y)
    samples = inputs.as_samples(X)
    classes, codes = inputs.as_labels(y, len(samples))
    if len(samples) < 2:
        raise bad_input("leave-one-out needs at least 2 rows; X has 1")
    return samples, classes[codes]
