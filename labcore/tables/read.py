"""Read a table into a DataFrame of floats and a Series of labels."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labcore import shipped
from labcore.estimators.inputs import check_choice
from labcore.language import bad_input, tr
from labcore.tables import columns, layout
from labcore.tables.errors import name_file_in_errors
from labcore.tables.names import LABEL, NOTES, heading_means
from labcore.tables.numbers import is_missing
from labcore.tables.reader import TableReader
from labcore.tables.rows import Row

TABLES = ("mle_samples", "density_samples", "diagnosis_result", "wdbc")
MAX_CLASSES = 100  # subtotals are looked for in at most this many classes


def load(name: str) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """Return one of the workbook's own tables, as (X, y)."""
    check_choice(TABLES, "name", name)
    X, y = lesson_table(shipped.table(name))
    X.attrs["name"] = name
    return X, y


def lesson_table(path: Path) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """Read a lesson's table as `read_table` does. If it has no ids, its rows count from 0."""
    X, y = read_table(path)
    if X.index.name == tr("row"):
        return X.reset_index(drop=True), y.reset_index(drop=True)
    return X, y


def read_table(
    path: str | Path,
    label: str | None = None,
    encoding: str = "utf-8-sig",
    *,
    match_case: bool | None = None,
    **options: Any,
) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """Read a CSV, TSV or Excel table, and return it as (X, y).

    If an option is needed, the error says which one to pass.
    """
    with name_file_in_errors(path):
        reader = TableReader(path, encoding, label, **options)
        total_rows = layout.total_rows(reader.layout.body)
        non_data = layout.non_data_rows(reader.layout, total_rows)
        reader.skip(non_data)
        cells_by_name = reader.table.columns
        if label is None:
            label = columns.find_label(
                {n: cells_by_name[n] for n in reader.undecided if not heading_means(NOTES, n)}
            )
        label = columns.column_named(cells_by_name, label)

        # Whatever a row looks like, it is data if it has a label.
        place, header = reader.table.places[label], reader.layout.header
        unlabelled = [
            row for row in non_data if is_missing(row.cells[place]) or row.cells == header.cells
        ]
        if len(unlabelled) < len(non_data):
            reader.skip(unlabelled)
            cells_by_name = reader.table.columns

        labels = columns.tidy_labels(cells_by_name[label], match_case)
        X = reader.measurements([label], {label: np.array([value is None for value in labels])})
        for name in X.columns.intersection(reader.undecided, sort=False):
            columns.check_is_measurement(name, cells_by_name[name], labels)
        y = pd.Series(np.array(labels, object)[reader.kept].tolist(), X.index, name=label)
        _check_no_total_row(X, reader)
        _check_no_subtotal_rows(X, y, reader, total_rows)
        return X, y


def read_cases(path: str | Path, encoding: str = "utf-8-sig", **options: Any) -> pd.DataFrame:
    """Read a table that has no labels, and return its measurements.

    Every row below the header becomes a case, or causes an error. A label column is left out, and
    so is an empty column that waits for labels.
    """
    with name_file_in_errors(path):
        reader = TableReader(path, encoding, None, **options)
        reader.skip([])
        cells_by_name = reader.table.columns
        unused = [
            n for n in reader.undecided if heading_means(LABEL, n) or set(cells_by_name[n]) == {""}
        ]
        X = reader.measurements(unused, {})
        _check_no_total_row(X, reader)
        return X


def _check_no_total_row(X: pd.DataFrame, reader: TableReader) -> None:
    """Raise ValueError if the last row is the sum of the others, and so may be a total."""
    if len(X) > 3 and not reader.features and np.allclose(X.sum(), 2 * X.iloc[-1], atol=0):
        raise bad_input(
            "the last row is the sum of the others. Delete it if it is a total. If it is "
            "data, name the measurements: features={names}.",
            names=list(X),
        )


def _check_no_subtotal_rows(
    X: pd.DataFrame, y: "pd.Series[Any]", reader: TableReader, total_rows: list[Row]
) -> None:
    """Raise ValueError if a row is named like a total, and is the sum or mean of other rows.

    A row with a label is data unless both its name and its numbers say otherwise.
    """
    if reader.features or not total_rows or X.shape[1] == 1:  # one number may agree by chance
        return
    numbers = np.array(reader.table.row_numbers)[reader.kept]
    is_named = np.isin(numbers, [row.number for row in total_rows])
    data, labels = X.to_numpy()[~is_named], y.to_numpy()[~is_named]
    groups = [data, *(data[labels == label] for label in pd.unique(labels)[:MAX_CLASSES])]
    for group in (rows for rows in groups if len(rows) > 1):
        for summary in (group.sum(axis=0), group.mean(axis=0)):
            is_equal = np.isclose(X.to_numpy(), summary, rtol=0.01, atol=0).all(axis=1)
            suspects = numbers[is_named & is_equal]
            if suspects.size:
                raise bad_input(
                    "row {row} is the sum or the mean of other rows. Delete every such row. If it "
                    "is data, name the measurements: features={names}.",
                    row=suspects[0],
                    names=list(X),
                )


def describe_table(X: pd.DataFrame, y: "pd.Series[Any]") -> pd.DataFrame:
    """Return a summary of what was read from the file, and what was left out."""
    facts = {
        tr("rows"): [len(X)],
        tr("features"): X.columns,
        tr("label column"): [y.name],
        tr("classes"): [f"{label} ({n})" for label, n in y.value_counts().sort_index().items()],
        tr("columns left out"): X.attrs.get("left_out", []),
        tr("rows of titles, units and totals"): X.attrs.get("skipped_rows", []),
        tr("incomplete rows dropped"): [X.attrs.get("dropped", 0)],
    }
    listed = {name: ", ".join(map(str, items)) or tr("none") for name, items in facts.items()}
    return pd.Series(listed).to_frame(tr("what was read"))
