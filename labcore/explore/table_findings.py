"""Lab 3's results for any table. Every finding is computed, so none can contradict its numbers."""

from typing import Any

import numpy as np
import pandas as pd

from labcore.estimators.evaluation import leave_one_out_by_k
from labcore.estimators.inputs import Data, IntArray, Labels, as_labels
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.explore.diagnose_file import diagnoses, name_of
from labcore.language import tr
from labcore.tables.errors import TableError
from labcore.tables.names import normalise_heading
from labcore.tables.read import describe_table


def findings(X: pd.DataFrame, y: "pd.Series[Any]", positive: object, case: Data) -> Data:
    """Print lab 3's results for this table. Give `case`, or the medians if it does not fit."""
    classes, codes = as_labels(y, len(X))
    target = place_of(positive, classes)
    if len(X) < 3:
        raise TableError(tr("testing needs at least 3 rows"))
    print(tr("{what}: {value}", what=tr("table"), value=name_of(X)))
    for fact, value in describe_table(X, y).iloc[:, 0].items():
        print(tr("{what}: {value}", what=fact, value=value))
    if repeats := int(X.duplicated().sum()):
        warning = tr(
            "Rows that repeat an earlier one: {n}. A held-out row finds its own copy, so if these "
            "are the same cases twice, every score below is too high."
        )
        print(warning.format(n=repeats))
    print()
    _every_third_row(X, codes, classes)
    print()
    k = _leave_one_out(X, codes, target, positive)
    print()
    return _new_case(X, y, k, case)


def place_of(positive: object, classes: Labels) -> int:
    labels = classes.tolist()
    if positive not in labels:
        raise TableError(
            tr("positive={given!r} is not one of {labels}", given=positive, labels=labels)
        )
    return int(labels.index(positive))


def class_name(label: object) -> str:
    """A label in a sentence. A bare number would read as a count."""
    return label if isinstance(label, str) else tr("class {label}", label=label)


def rates(true: IntArray, found: IntArray, target: int, label: object) -> str:
    """A sentence with the sensitivity and the specificity for the class `target`."""

    def share(right: Any) -> str:
        return f"{right.sum()}/{len(right)} = {right.mean():.1%}" if len(right) else "0/0"

    return tr(
        "For {label}: sensitivity {caught}, specificity {cleared}.",
        label=class_name(label),
        caught=share(found[true == target] == target),
        cleared=share(found[true != target] != target),
    )


def _every_third_row(X: pd.DataFrame, codes: IntArray, classes: Labels) -> None:
    held = np.arange(1, len(X) + 1) % 3 == 0
    k = min(5, int((~held).sum()))
    found = KNNClassifier(k).fit(X[~held], codes[~held]).predict(X[held])
    commonest = np.bincount(codes[~held]).argmax()
    finding = tr(
        "Every third row held out, k = {k}: {right} of {n} right. Always {label}: {guessed}.",
        k=k,
        right=(found == codes[held]).sum(),
        n=held.sum(),
        label=class_name(classes[commonest]),
        guessed=(codes[held] == commonest).sum(),
    )
    print(finding)
    for label in classes[np.setdiff1d(codes, codes[~held])]:
        print(
            tr("That split holds out all of {label}: it is no fair test.", label=class_name(label))
        )


def _leave_one_out(X: pd.DataFrame, codes: IntArray, target: int, positive: object) -> int:
    """Print the scores, and give the k for which the rates are told."""
    ks = [k for k in (1, 3, 5, 7, 9, 15) if k < len(X)]
    found = leave_one_out_by_k(KNNClassifier(), X, codes, ks)
    scaled = (found == codes).sum(axis=1)
    unscaled = (leave_one_out_by_k(KNNClassifier(scale=False), X, codes, ks) == codes).sum(axis=1)
    print(tr("Right by leave-one-out, of {n}, at k = {ks}:", n=len(X), ks=ks))
    print(tr("with scaling {a}, and without {b}.", a=scaled.tolist(), b=unscaled.tolist()))
    if helps := np.compress(scaled > unscaled, ks).tolist():
        print(tr("Scaling helps at k = {ks}.", ks=helps))
    if hurts := np.compress(scaled < unscaled, ks).tolist():
        print(tr("Scaling hurts at k = {ks}.", ks=hurts))
    k = max(each for each in ks if each <= 5)
    print(rates(codes, found[ks.index(k)], target, positive), f"(k = {k})")
    return k


def _new_case(X: pd.DataFrame, y: Data, k: int, case: Data) -> Data:
    by_name = {normalise_heading(name): value for name, value in case.items()}
    if by_name.keys() == set(map(normalise_heading, X.columns)):
        case = {name: by_name[normalise_heading(name)] for name in X.columns}
        finding = tr("The new case is {label}. Outside the training range: {strays}.")
    else:
        case = X.median()
        finding = tr("Task 4's case has other features. A case of this table's medians is {label}.")
    label, _, strays = diagnoses(X, y, k, case).iloc[0]
    print(finding.format(label=class_name(label), strays=strays))
    return case
