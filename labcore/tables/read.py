"""Read a table into a DataFrame of floats and a Series of labels."""

import io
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
from labcore.tables.numbers import is_gap
from labcore.tables.reader import TableReader
from labcore.tables.rows import Row

TABLES = ("mle_samples", "density_samples", "diagnosis_result", "wdbc")
MOST_CLASSES = 100  # in which to look for a subtotal


def load(name: str) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """One of the workbook's own tables, as (X, y)."""
    check_choice(TABLES, "name", name)
    X, y = lesson_table(shipped.table(name).read_bytes())
    X.attrs["name"] = name
    return X, y


def lesson_table(content: bytes) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    table = pd.read_csv(io.BytesIO(content))
    table = table.set_index("id") if "id" in table else table
    return table.iloc[:, 1:].astype(float), table.iloc[:, 0]


def read_table(
    path: str | Path,
    label: str | None = None,
    encoding: str = "utf-8-sig",
    *,
    match_case: bool | None = None,
    **options: Any,
) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """A CSV, TSV or Excel table, as (X, y). An error asks for any option that it needs."""
    with name_file_in_errors(path):
        reading = TableReader(path, encoding, label, **options)
        named = layout.total_rows(reading.layout.body)
        asides = layout.non_data_rows(reading.layout, named)
        reading.skip(asides)
        found = reading.table.columns
        if label is None:
            label = columns.find_label(
                {n: found[n] for n in reading.undecided if not heading_means(NOTES, n)}
            )
        label = columns.column_named(found, label)

        # Whatever a row looks like, it is data if it has a label.
        place, header = reading.table.places[label], reading.layout.header
        unlabelled = [
            row for row in asides if is_gap(row.cells[place]) or row.cells == header.cells
        ]
        if len(unlabelled) < len(asides):
            reading.skip(unlabelled)
            found = reading.table.columns

        labels = columns.tidy_labels(found[label], match_case)
        X = reading.measurements([label], {label: np.array([each is None for each in labels])})
        for name in X.columns.intersection(reading.undecided, sort=False):
            columns.check_is_measurement(name, found[name], labels)
        y = pd.Series(np.array(labels, object)[reading.kept].tolist(), X.index, name=label)
        _ask_about_a_sum(X, reading)
        _ask_about_subtotals(X, y, reading, named)
        return X, y


def read_cases(path: str | Path, encoding: str = "utf-8-sig", **options: Any) -> pd.DataFrame:
    """A table with no labels. Every row below its header is a case, or an error.

    A label column, or an empty one that waits for labels, is left out.
    """
    with name_file_in_errors(path):
        reading = TableReader(path, encoding, None, **options)
        reading.skip([])
        found = reading.table.columns
        unused = [n for n in reading.undecided if heading_means(LABEL, n) or set(found[n]) == {""}]
        X = reading.measurements(unused, {})
        _ask_about_a_sum(X, reading)
        return X


def _ask_about_a_sum(X: pd.DataFrame, reading: TableReader) -> None:
    if len(X) > 3 and not reading.features and np.allclose(X.sum(), 2 * X.iloc[-1], atol=0):
        raise bad_input(
            "the last row is the sum of the others. Delete it if it is a total. If it is "
            "data, name the measurements: features={names}.",
            names=list(X),
        )


def _ask_about_subtotals(
    X: pd.DataFrame, y: "pd.Series[Any]", reading: TableReader, named: list[Row]
) -> None:
    """A row with a label is data, unless its name and its numbers both say that it sums up."""
    if reading.features or not named or X.shape[1] == 1:  # one number may agree by chance
        return
    numbers = np.array(reading.table.row_numbers)[reading.kept]
    is_named = np.isin(numbers, [row.number for row in named])
    data, labels = X.to_numpy()[~is_named], y.to_numpy()[~is_named]
    groups = [data, *(data[labels == label] for label in pd.unique(labels)[:MOST_CLASSES])]
    for group in (each for each in groups if len(each) > 1):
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
    """What was read, and what was left out."""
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
