"""Diagnose a file of cases. Every row of it is in the result, or in an error."""

import contextlib
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labcore.estimators.inputs import Data
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.scaling import MinMaxScaler
from labcore.language import tr
from labcore.tables.errors import TableError, name_file_in_errors
from labcore.tables.numbers import is_text
from labcore.tables.reader import TableReader
from labcore.tables.save import save_table


def diagnose(
    X: pd.DataFrame | None,
    y: Data,
    cases_file: str | Path | None = None,
    save_as: str | Path | None = None,
    *,
    k: int = 5,
    overwrite: bool = False,
    **options: Any,
) -> pd.DataFrame | None:
    """Every column of a file of cases, with their diagnoses. `options` are `read_cases`'s."""
    if X is None:
        raise TableError(tr("No table was read. Mend the cell above, and run it again."))
    if not cases_file:
        print(tr("No cases_file is named, so nothing was diagnosed or saved."))
        return None
    # The warning about incomplete rows would be untrue: they stay, each with its reason.
    with (
        name_file_in_errors(cases_file),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        reading = TableReader(cases_file, features=list(map(str, X.columns)), **options)
        reading.skip([])
        cases = reading.measurements([], {}).set_axis(X.columns, axis=1)
    k = min(k, len(X))
    print(
        tr("Diagnosed from the {n} rows of {table}, with k = {k}.", n=len(X), table=name_of(X), k=k)
    )

    given = pd.DataFrame(reading.table.columns, dtype=object)
    found = _for_every_row(diagnoses(X, y, k, cases), reading)
    found.columns = pd.Index([_unused(name, given.columns) for name in found.columns])
    with_numbers = given.apply(
        lambda column: pd.Series(list(map(_as_number, column)), dtype=object)
    )
    if save_as:
        as_they_were = with_numbers if reading.separator else given  # a workbook's cells have types
        _save(as_they_were.join(found), save_as, overwrite, [cases_file, X.attrs.get("path")])

    # On the screen, the diagnosis stands beside the case's name.
    names = [name for name in reading.undecided if is_text(reading.table.columns[name])]
    leading = reading.ids[:1] + names[:1]
    table = pd.concat([with_numbers[leading], found, with_numbers.drop(columns=leading)], axis=1)
    return table.set_axis(pd.Index(reading.table.row_numbers, name=tr("row")))


def diagnoses(X: pd.DataFrame, y: Data, k: int, cases: Data) -> pd.DataFrame:
    model = KNNClassifier(k).fit(X, y)
    outside = MinMaxScaler().fit(X).outside(cases)
    strays = [", ".join(map(str, X.columns[row])) or tr("nothing") for row in outside]
    return pd.DataFrame(
        {
            "diagnosis": model.predict(cases).astype(object),
            "share of the vote": model.predict_proba(cases).max(axis=1).round(3),
            "outside the training range": strays,
        }
    )


def name_of(X: pd.DataFrame) -> str:
    return str(X.attrs.get("name") or tr("your table"))


def _for_every_row(found: pd.DataFrame, reading: TableReader) -> pd.DataFrame:
    """A case with a gap gets no diagnosis, and the reason."""
    found = found.set_axis(np.flatnonzero(reading.kept)).reindex(range(len(reading.kept)))
    if not reading.kept.all():
        lacking = pd.DataFrame(reading.gaps)
        found["not diagnosed, for want of"] = [
            ", ".join(lacking.columns[row]) for row in lacking.to_numpy()
        ]
    return found


def _unused(name: str, taken: "pd.Index[str]") -> str:
    while name in taken:
        name += " (kNN)"
    return name


def _save(table: pd.DataFrame, save_as: str | Path, overwrite: bool, inputs: list[Any]) -> None:
    target = Path(save_as).expanduser()
    for path in (Path(each).expanduser() for each in inputs if each):
        if target.exists() and path.exists() and target.samefile(path):
            raise TableError(
                tr(
                    "{path} was read just now, so it is not written over. Give save_as a new name.",
                    path=target,
                )
            )
    try:
        with name_file_in_errors(target):
            save_table(table, target, overwrite=overwrite)
    except FileExistsError as reason:  # running the lab again must not replace a file
        print(tr("Not saved: {why}", why=reason))
        return
    print(
        tr(
            "Saved {path}. Open it with Excel or WPS.",
            path=target.resolve(),
        )
    )


def _as_number(cell: Any) -> Any:
    """7.5 becomes a number. 00007 and 7.50 stay text, since a number would lose their zeros."""
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            if isinstance(cell, str) and str(kind(cell)) == cell and np.isfinite(float(cell)):
                return kind(cell)
    return cell
