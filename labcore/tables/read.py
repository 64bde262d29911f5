"""Read a table into a DataFrame of floats and a Series of labels."""

import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labcore import shipped
from labcore.estimators.inputs import BoolArray, naming, one_of
from labcore.tables import columns, names, numbers
from labcore.tables.files import read_rows
from labcore.tables.layout import Table, find_table

TABLES = ("mle_samples", "density_samples", "diagnosis_result", "wdbc")


def load(name: str) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """One of the workbook's own tables, as (X, y)."""
    one_of(TABLES, "name", name)
    return read_table(shipped.DATA / f"{name}.csv")


def read_table(
    path: str | Path,
    label: str | None = None,
    encoding: str = "utf-8-sig",
    *,
    missing: str = "error",
    decimal: str | None = None,
    sheet: str | None = None,
    ignore: Collection[str] = (),
) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """A CSV, TSV or .xlsx table, as (X, y). Ids, if there are any, become the index.

    `missing="drop"` leaves out rows that have a cell which is blank or not a number. `ignore`
    names columns to leave out. `label`, `decimal` ("." or ",") and `sheet` are needed only
    when an error asks for them.
    """
    with naming(Path(path).name):
        rows, separator = read_rows(Path(path).expanduser(), encoding, sheet)
        table = find_table(rows, label)
        ignored = _take_out(table, ignore)
        ids = columns.find_ids(table.columns)
        label = columns.find_label(table.columns, ids, label)
        labels = columns.tidy_labels(table.columns[label])
        X = _features(table, [name for name in ids if name != label], [label], separator, decimal)
        unlabelled = np.array([each is None for each in labels])
        keep = _complete_rows(X, table, missing, {label: unlabelled})
        X = _noting(X, keep, ignored)
        return X, pd.Series([labels[row] for row in np.flatnonzero(keep)], X.index, name=label)


def read_cases(
    path: str | Path,
    encoding: str = "utf-8-sig",
    *,
    missing: str = "error",
    decimal: str | None = None,
    sheet: str | None = None,
    ignore: Collection[str] = (),
) -> pd.DataFrame:
    """A table with no labels, read as `read_table` reads. A label column is left out."""
    with naming(Path(path).name):
        rows, separator = read_rows(Path(path).expanduser(), encoding, sheet)
        table = find_table(rows, None)
        ignored = _take_out(table, ignore)
        # An empty column is one that waits for the diagnoses.
        empty = [name for name, cells in table.columns.items() if set(cells) == {""}]
        ignored += _take_out(table, empty + columns.usual_labels(table.columns))
        X = _features(table, columns.find_ids(table.columns), [], separator, decimal)
        return _noting(X, _complete_rows(X, table, missing, {}), ignored)


def describe_table(X: pd.DataFrame, y: "pd.Series[Any]") -> pd.DataFrame:
    """What was read, and what was left out."""

    def listed(items: Any) -> str:
        return ", ".join(map(str, items)) or "none"

    facts = {
        "rows": str(len(X)),
        "features": f"{X.shape[1]}: {listed(X.columns)}",
        "label column": str(y.name),
        "classes": listed(f"{label} ({n})" for label, n in y.value_counts().sort_index().items()),
        "columns left out": listed(
            f"{c} ({why})" for c, why in X.attrs.get("left_out", {}).items()
        ),
        "titles, units, totals": listed(f"row {row}" for row in X.attrs.get("skipped_rows", [])),
        "incomplete rows dropped": str(X.attrs.get("dropped", 0)),
    }
    return pd.DataFrame({"what was read": facts})


def _take_out(table: Table, unwanted: Collection[str]) -> list[str]:
    unwanted = [unwanted] if isinstance(unwanted, str) else list(dict.fromkeys(unwanted))
    for name in unwanted:
        one_of(table.columns, "each name in ignore", name)
        del table.columns[name]
    return unwanted


def _noting(X: pd.DataFrame, keep: BoolArray, ignored: list[str]) -> pd.DataFrame:
    """The rows to keep, with a record for `describe_table`."""
    X.attrs["left_out"].update(dict.fromkeys(ignored, "ignored"))
    X.attrs["dropped"] = int((~keep).sum())
    return X[keep]


def _features(
    table: Table, ids: list[str], labels: list[str], separator: str, decimal: str | None
) -> pd.DataFrame:
    """The columns of numbers, with NaN for each cell that has none."""
    left_out, numeric = dict.fromkeys(ids, "id"), {}
    for name, cells in table.columns.items():
        if name in ids or name in labels:
            continue
        if names.is_notes(name) or numbers.is_text(cells):
            left_out[name] = "text"
        else:
            numeric[name] = cells
    if not numeric:
        raise ValueError(f"none of the columns {list(table.columns)} holds measurements")
    if decimal is not None:
        one_of((".", ","), "decimal", decimal)

    shown = {name: numbers.marks_shown(cells) for name, cells in numeric.items()}
    in_file = set().union(*shown.values())
    values = {}
    for name, cells in numeric.items():
        marks = {decimal} if decimal else shown[name] or in_file
        # With nothing else to go by, 1.234 is plain, except in a file with European separators.
        if not marks and separator != ";" and not any("," in str(cell) for cell in cells):
            marks = {"."}
        mark = next(iter(marks)) if len(marks) == 1 else None
        column = [numbers.value_of(cell, mark) for cell in cells]
        if None in column:
            place = column.index(None)
            either = " or ".join(f"{each:g}" for each in numbers.readings(cells[place]).values())
            raise ValueError(
                f"row {table.row_numbers[place]}, column {name!r}: {cells[place]!r} is ambiguous: "
                f'it could be {either}. Name the decimal mark: decimal="." or decimal=",".'
            )
        values[name] = np.array(column, float)

    index = pd.Index(columns.tidy_ids(table.columns[ids[0]]), name=ids[0]) if ids else None
    X = pd.DataFrame(values, index)
    X.attrs = {"left_out": left_out, "skipped_rows": table.skipped_rows}
    return X


def _complete_rows(
    X: pd.DataFrame, table: Table, missing: str, label_gaps: dict[str, BoolArray]
) -> BoolArray:
    one_of(("error", "drop"), "missing", missing)
    gaps = {**label_gaps, **{name: ~np.isfinite(X[name].to_numpy()) for name in X.columns}}
    incomplete: BoolArray = np.any(list(gaps.values()), axis=0)
    count = int(incomplete.sum())
    if count:
        place = incomplete.argmax()
        name = max((name for name in gaps if gaps[name][place]), key=lambda n: gaps[n].sum())
        cell, kind = table.columns[name][place], "label" if name in label_gaps else "number"
        fault = "the cell is blank" if cell == "" else f"{cell!r} is not a {kind}"
        where = f"row {table.row_numbers[place]}, column {name!r}: {fault}"
        without = "" if name in label_gaps else f" To leave out the column, pass ignore=[{name!r}]."
        if count == len(X):
            raise ValueError(f"{where}, and no row is complete.{without}")
        if missing == "error":
            raise ValueError(
                f'{where}. Mend it, or pass missing="drop" to leave out such rows ({count} here).'
                + without
            )
        warnings.warn(f"Left out {count} of {len(X)} rows. The first is {where}.", stacklevel=3)
    return ~incomplete
