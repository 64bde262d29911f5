"""Lab 3 on any table. Every finding is computed, so none can contradict its numbers."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labcore.estimators.evaluation import leave_one_out_by_k
from labcore.estimators.inputs import Data, IntArray, Labels, as_labels, naming
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.scaling import MinMaxScaler
from labcore.language import bad_input, tr
from labcore.tables.names import fold
from labcore.tables.read import Reading, describe_table
from labcore.tables.save import save_table


def place_of(positive: object, classes: Labels) -> int:
    if positive not in (labels := classes.tolist()):
        raise bad_input("positive={given!r} is not one of {labels}", given=positive, labels=labels)
    return int(labels.index(positive))


def rates(true: IntArray, found: IntArray, target: int, label: object) -> str:
    right = (found == target) == (true == target)
    shares = [
        f"{rows.sum()}/{len(rows)} = {rows.mean():.1%}" if len(rows) else "0/0"
        for rows in (right[true == target], right[true != target])
    ]
    said = tr("For {label}: sensitivity {caught}, specificity {cleared}.")
    return said.format(label=label, caught=shares[0], cleared=shares[1])


def findings(X: pd.DataFrame, y: "pd.Series[Any]", positive: object, case: Data) -> Data:
    """Print lab 3's results for this table. Give `case`, or the medians if it does not fit."""
    classes, codes = as_labels(y, len(X))
    target = place_of(positive, classes)
    for fact, value in describe_table(X, y).iloc[:, 0].items():
        print(tr("{what}: {value}", what=fact, value=value))
    print(_every_third_row(X, codes, classes))

    ks = [k for k in (1, 3, 5, 7, 9, 15) if k < len(X)]
    k = max(each for each in ks if each <= 5)
    found = [leave_one_out_by_k(KNNClassifier(scale=on), X, codes, ks) for on in (True, False)]
    scaled, unscaled = ((each == codes).sum(axis=1) for each in found)
    print("\n" + tr("Right by leave-one-out, of {n}, at k = {ks}:", n=len(X), ks=ks))
    print(tr("with scaling {a}, and without {b}.", a=scaled.tolist(), b=unscaled.tolist()))
    helps, hurts = (np.compress(at, ks).tolist() for at in (scaled > unscaled, scaled < unscaled))
    if helps:
        print(tr("Scaling helps at k = {ks}.", ks=helps))
    if hurts:
        print(tr("Scaling hurts at k = {ks}.", ks=hurts))
    print(rates(codes, found[0][ks.index(k)], target, positive), f"(k = {k})")

    said = tr("The new case is {label}. Outside the training range: {strays}.")
    if set(map(fold, X.columns)) != set(map(fold, case.keys())):
        case = X.median()
        said = tr("The course's case has other features. The medians of this table are {label}.")
    else:
        by_name = {fold(name): value for name, value in case.items()}
        case = {name: by_name[fold(name)] for name in X.columns}
    label, _, strays = _diagnoses(X, y, k, case).iloc[0]
    print("\n" + said.format(label=label, strays=strays))
    return case


def _every_third_row(X: pd.DataFrame, codes: IntArray, classes: Labels) -> str:
    held = np.arange(1, len(X) + 1) % 3 == 0
    if not held.any():
        raise bad_input("testing needs at least 3 rows")
    k, commonest = min(5, int((~held).sum())), np.bincount(codes[~held]).argmax()
    right = (KNNClassifier(k).fit(X[~held], codes[~held]).predict(X[held]) == codes[held]).sum()
    said = "\n" + tr(
        "Every third row held out, k = {k}: {right} of {n} right. Always {label}: {guessed}.",
        **dict(k=k, right=right, n=held.sum(), label=classes[commonest]),
        guessed=(codes[held] == commonest).sum(),
    )
    for label in classes[np.setdiff1d(codes, codes[~held])]:
        said += "\n" + tr("That split holds out all of {label}: it is no fair test.", label=label)
    return said


def diagnose(
    X: pd.DataFrame,
    y: Data,
    cases_file: str | Path | None = None,
    save_as: str | Path | None = None,
    *,
    k: int = 5,
    overwrite: bool = False,
    **options: Any,
) -> pd.DataFrame | None:
    """Every column of a file of cases, with their diagnoses. `options` are `read_cases`'s."""
    if not cases_file:
        print(tr("No cases_file is named, so nothing was diagnosed or saved."))
        return None
    with naming(Path(cases_file).name):
        reading = Reading(cases_file, features=list(map(str, X.columns)), **options)
        cases = reading.measurements([], {}).set_axis(X.columns, axis=1)
    found = _diagnoses(X, y, min(k, len(X)), cases).set_axis(np.flatnonzero(reading.kept))
    columns = reading.table.columns.items()
    table = pd.DataFrame({n: [*map(_number_if_the_same, cells)] for n, cells in columns}, dtype="O")
    table = table.join(found.rename(columns={name: f"{name} (kNN)" for name in table}))
    if save_as:
        try:
            save_table(table, save_as, overwrite=overwrite)
            said = tr("Saved {path}. Open it with Excel or WPS: JupyterLab shows no workbooks.")
            print(said.format(path=Path(save_as).expanduser().resolve()))
        except FileExistsError as reason:  # running the lab again must not replace a file
            print(tr("Not saved: {why}", why=reason))
    return table.set_axis(pd.Index(reading.table.row_numbers, name=tr("row")))


def _diagnoses(X: pd.DataFrame, y: Data, k: int, cases: Data) -> pd.DataFrame:
    model, outside = KNNClassifier(k).fit(X, y), MinMaxScaler().fit(X).outside(cases)
    strays = [", ".join(map(str, X.columns[row])) or tr("nothing") for row in outside]
    return pd.DataFrame(
        {
            "diagnosis": model.predict(cases).astype(object),
            "share of the vote": model.predict_proba(cases).max(axis=1).round(3),
            "outside the training range": strays,
        }
    )


def _number_if_the_same(cell: Any) -> Any:
    """7.5 is saved as a number. 00007 and 7.50 stay text, since a number would lose their zeros."""
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            if isinstance(cell, str) and str(kind(cell)) == cell and np.isfinite(float(cell)):
                return kind(cell)
    return cell
