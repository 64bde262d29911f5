"""Lab 3's results for any table. Every finding is computed, so none can contradict its numbers."""

from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from labcore.estimators.evaluation import leave_one_out_by_k
from labcore.estimators.inputs import Data, IntArray, Labels, as_labels
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.explore.diagnose_file import diagnoses, table_name
from labcore.language import tr
from labcore.result_table import ResultTable
from labcore.tables.errors import TableError
from labcore.tables.names import normalise_heading
from labcore.tables.read import describe_table


def findings(X: pd.DataFrame, y: "pd.Series[Any]", positive: object, case: Data) -> Data:
    """Print lab 3's results for this table, and return the case that was diagnosed.

    That is `case`, or the table's medians if `case` has different features.
    """
    classes, codes = as_labels(y, len(X))
    target = class_index(positive, classes)
    if len(X) < 3:
        raise TableError(tr("testing needs at least 3 rows"))
    print(tr("{what}: {value}", what=tr("table"), value=table_name(X)))
    for fact, value in describe_table(X, y).iloc[:, 0].items():
        print(tr("{what}: {value}", what=fact, value=value))
    if repeats := int(X.duplicated().sum()):
        warning = tr(
            "Rows that repeat an earlier one: {n}. A held-out row finds its own copy, so if these "
            "are the same cases twice, every score below is too high."
        )
        print(warning.format(n=repeats))
    _print_far_values(X)
    print()
    _print_holdout_score(X, codes, classes)
    print()
    k = _print_leave_one_out(X, codes, target, positive)
    print()
    return _print_new_case(X, y, k, case)


def class_index(positive: object, classes: Labels) -> int:
    """Return the index of the label `positive` among the classes, or raise TableError."""
    labels = classes.tolist()
    if positive not in labels:
        raise TableError(
            tr("positive={given!r} is not one of {labels}", given=positive, labels=labels)
        )
    return int(labels.index(positive))


def class_name(label: object) -> str:
    """Return a label as it is written in a sentence. A bare number would look like a count."""
    return label if isinstance(label, str) else tr("class {label}", label=label)


def describe_rates(true: IntArray, found: IntArray, target: int, label: object) -> str:
    """Return a sentence with the sensitivity and the specificity for the class `target`."""

    def share(right: Any) -> str:
        return f"{right.sum()}/{len(right)} = {right.mean():.1%}" if len(right) else "0/0"

    return tr(
        "For {label}: sensitivity {caught}, specificity {cleared}.",
        label=class_name(label),
        caught=share(found[true == target] == target),
        cleared=share(found[true != target] != target),
    )


def _print_far_values(X: pd.DataFrame) -> None:
    """Name each value that lies so far out that scaling squeezes the rest of its column."""
    warning = tr(
        "In {name}, the value {value:g} ({where}) lies so far from the others that scaling "
        "squeezes them together. If it stands for a missing value, empty those cells."
    )
    for name, column in X.items():
        values = np.unique(column)
        if len(values) < 5:
            continue
        for value, others in ((values[0], values[1:]), (values[-1], values[:-1])):
            if np.ptp(others) < np.ptp(values) / 10:
                first_row = X.index[column == value][0]
                where = f"{X.index.name or tr('row')} {first_row}"
                print(warning.format(name=name, value=value, where=where))


def _print_holdout_score(X: pd.DataFrame, codes: IntArray, classes: Labels) -> None:
    """Hold out every third row, and print how many of them are predicted correctly."""
    held = np.arange(1, len(X) + 1) % 3 == 0
    k = min(5, int((~held).sum()))
    predicted = KNNClassifier(k).fit(X[~held], codes[~held]).predict(X[held])
    commonest = np.bincount(codes[~held]).argmax()
    finding = tr(
        "Every third row held out, k = {k}: {right} of {n} right. Always {label}: {guessed}.",
        k=k,
        right=(predicted == codes[held]).sum(),
        n=held.sum(),
        label=class_name(classes[commonest]),
        guessed=(codes[held] == commonest).sum(),
    )
    print(finding)
    for label in classes[np.setdiff1d(codes, codes[~held])]:
        print(
            tr("That split holds out all of {label}: it is no fair test.", label=class_name(label))
        )


def _print_leave_one_out(X: pd.DataFrame, codes: IntArray, target: int, positive: object) -> int:
    """Print the leave-one-out scores. Return the k used for the sensitivity and specificity."""
    ks = [k for k in (1, 3, 5, 7, 9, 15) if k < len(X)]
    predicted = leave_one_out_by_k(KNNClassifier(), X, codes, ks)
    scaled = (predicted == codes).sum(axis=1)
    unscaled = (leave_one_out_by_k(KNNClassifier(scale=False), X, codes, ks) == codes).sum(axis=1)
    print(tr("Rows that leave-one-out gets right, of {n}:", n=len(X)))
    results = ResultTable("k", tr("with scaling"), tr("without scaling"))
    for row in zip(ks, scaled, unscaled, strict=True):
        results.add(*row)
    results.mark_largest(*results.headings[1:])
    display(results)
    if helps := np.compress(scaled > unscaled, ks).tolist():
        print(tr("Scaling helps at k = {ks}.", ks=helps))
    if hurts := np.compress(scaled < unscaled, ks).tolist():
        print(tr("Scaling hurts at k = {ks}.", ks=hurts))
    k = max(k for k in ks if k <= 5)
    print(describe_rates(codes, predicted[ks.index(k)], target, positive), f"(k = {k})")
    return k


def _print_new_case(X: pd.DataFrame, y: Data, k: int, case: Data) -> Data:
    """Print the diagnosis of `case`, or of the medians if its features differ. Return that case."""
    by_name = {normalise_heading(name): value for name, value in case.items()}
    if by_name.keys() == set(map(normalise_heading, X.columns)):
        case = {name: by_name[normalise_heading(name)] for name in X.columns}
        finding = tr("The new case is {label}. Outside the training range: {strays}.")
    else:
        case = X.median()
        finding = tr("Task 4's case has other features. A case of this table's medians is {label}.")
    label, _, out_of_range = diagnoses(X, y, k, case).iloc[0]
    print(finding.format(label=class_name(label), strays=out_of_range))
    return case
