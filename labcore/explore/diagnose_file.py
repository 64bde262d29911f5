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
    X: pd.DataFrame,
    y: Data,
    cases_file: str | Path | None = None,
    save_as: str | Path | None = None,
    *,
    k: int = 5,
    overwrite: bool = False,
    **options: Any,
) -> pd.DataFrame | None:
    """Diagnose each case in a file, and return all the file's columns with the diagnoses.

    A case that lacks a measurement gets a reason in place of a diagnosis. `options` are the same as
    those of `read_cases`.
    """
    if not cases_file:
        print(tr("No cases_file is named, so nothing was diagnosed or saved."))
        return None
    options["missing"] = "drop"
    # The warning about incomplete rows would be untrue: they stay, each with its reason.
    with (
        name_file_in_errors(cases_file),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        reader = TableReader(cases_file, features=list(map(str, X.columns)), **options)
        reader.skip([])
        cases = reader.measurements([], {}).set_axis(X.columns, axis=1)
    k = min(k, len(X))
    print(
        tr(
            "Diagnosed from the {n} rows of {table}, with k = {k}.",
            n=len(X),
            table=table_name(X),
            k=k,
        )
    )

    if undiagnosed := int((~reader.kept).sum()):
        note = tr("{n} of the {all} cases lack a measurement, and have no diagnosis.")
        print(note.format(n=undiagnosed, all=len(reader.kept)))

    given = pd.DataFrame(reader.table.columns, dtype=object)
    results = _add_incomplete_rows(diagnoses(X, y, k, cases), reader)
    results.columns = pd.Index([_unique_name(name, given.columns) for name in results.columns])
    with_numbers = given.apply(
        lambda column: pd.Series(list(map(_as_number, column)), dtype=object)
    )
    if save_as:
        # A workbook's cells already have their types.
        original_cells = with_numbers if reader.separator else given
        saved = _with_empty_rows(original_cells.join(results), reader)
        _save(saved, save_as, overwrite, [cases_file, X.attrs.get("path")])

    # On the screen, the diagnosis stands beside the case's name.
    names = [name for name in reader.undecided if is_text(reader.table.columns[name])]
    leading = reader.ids[:1] + names[:1]
    table = pd.concat([with_numbers[leading], results, with_numbers.drop(columns=leading)], axis=1)
    return table.set_axis(pd.Index(reader.table.row_numbers, name=tr("row")))


def diagnoses(X: pd.DataFrame, y: Data, k: int, cases: Data) -> pd.DataFrame:
    """Return each case's diagnosis, its share of the vote, and its out-of-range features."""
    model = KNNClassifier(k).fit(X, y)
    outside = MinMaxScaler().fit(X).outside(cases)
    out_of_range = [", ".join(map(str, X.columns[row])) or tr("nothing") for row in outside]
    return pd.DataFrame(
        {
            "diagnosis": model.predict(cases).astype(object),
            "share of the vote": model.predict_proba(cases).max(axis=1).round(3),
            "outside the training range": out_of_range,
        }
    )


def table_name(X: pd.DataFrame) -> str:
    """Return the table's name, for use in a sentence."""
    return str(X.attrs.get("name") or tr("your table"))


def _add_incomplete_rows(results: pd.DataFrame, reader: TableReader) -> pd.DataFrame:
    """Return a row for every case. A case with a missing value gets a reason, not a diagnosis."""
    results = results.astype(object).set_axis(np.flatnonzero(reader.kept))
    results = results.reindex(range(len(reader.kept)), fill_value="")
    if not reader.kept.all():
        lacking = pd.DataFrame(reader.gaps)
        results["not diagnosed, for want of"] = [
            ", ".join(lacking.columns[row]) for row in lacking.to_numpy()
        ]
    return results


def _with_empty_rows(table: pd.DataFrame, reader: TableReader) -> pd.DataFrame:
    """Put back the file's empty rows, so that each case stays on its line below the header."""
    numbers = reader.table.row_numbers
    lines = range(reader.layout.header.number + 1, numbers[-1] + 1)
    return table.set_axis(numbers).reindex(lines, fill_value="").reset_index(drop=True)


def _unique_name(name: str, taken: "pd.Index[str]") -> str:
    """Return the name, with " (kNN)" added until no other column has it."""
    while name in taken:
        name += " (kNN)"
    return name


def _save(table: pd.DataFrame, save_as: str | Path, overwrite: bool, inputs: list[Any]) -> None:
    """Save the table, but never over one of the files in `inputs`."""
    target = Path(save_as).expanduser()
    for path in (Path(file).expanduser() for file in inputs if file):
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
    """Convert text such as 7.5 to a number, and return any other cell unchanged.

    00007 and 7.50 stay text, since a number would lose their zeros.
    """
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            if isinstance(cell, str) and str(kind(cell)) == cell and np.isfinite(float(cell)):
                return kind(cell)
    return cell
