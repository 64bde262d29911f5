"""Read a table into a DataFrame of floats and a Series of labels."""

import io
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labcore import shipped
from labcore.estimators.inputs import naming, one_of
from labcore.language import bad_input, tr
from labcore.tables import columns, numbers
from labcore.tables.files import read_rows
from labcore.tables.layout import Table, find_table
from labcore.tables.names import LABEL, NOTES, is_a

TABLES = ("mle_samples", "density_samples", "diagnosis_result", "wdbc")


def load(name: str) -> "tuple[pd.DataFrame, pd.Series[Any]]":
    """One of the workbook's own tables, as (X, y)."""
    one_of(TABLES, "name", name)
    return lesson_table(shipped.table(name).read_bytes())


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
    """A CSV, TSV or .xlsx table, as (X, y). An error asks for any option that it needs."""
    with naming(Path(path).name):
        reading = Reading(path, encoding, label, **options)
        found = reading.table.columns
        others = {name: found[name] for name in reading.undecided if not is_a(NOTES, name)}
        label = columns.find_label(others) if label is None else columns.named(found, label)
        labels = columns.tidy_labels(found[label], match_case)
        X = reading.measurements([label], {label: np.array([each is None for each in labels])})
        for name in X.columns.intersection(reading.undecided, sort=False):
            columns.need_measurement(name, found[name], labels)
        if len(X) > 3 and not reading.features and np.allclose(X.sum(), 2 * X.iloc[-1], atol=0):
            raise bad_input(
                "the last row is the sum of the others. Delete it if it is a total. If it is "
                "data, name the measurements: features={names}.",
                names=list(X),
            )
        return X, pd.Series(np.array(labels, object)[reading.kept].tolist(), X.index, name=label)


def read_cases(path: str | Path, encoding: str = "utf-8-sig", **options: Any) -> pd.DataFrame:
    """A table with no labels. A label column, or an empty one that waits for them, is left out."""
    with naming(Path(path).name):
        reading = Reading(path, encoding, None, **options)
        found = reading.table.columns
        unused = [n for n in reading.undecided if is_a(LABEL, n) or set(found[n]) == {""}]
        return reading.measurements(unused, {})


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


class Reading:
    """A file's table, and what the caller said of it."""

    def __init__(
        self,
        path: str | Path,
        encoding: str = "utf-8-sig",
        label: str | None = None,
        *,
        features: Collection[str] = (),
        ignore: Collection[str] = (),
        missing: str = "error",
        decimal: str | None = None,
        sheet: str | None = None,
    ) -> None:
        one_of(("error", "drop"), "missing", missing)
        one_of((".", ","), "decimal", decimal or ".")
        rows, self._separator = read_rows(Path(path).expanduser(), encoding, sheet)
        self.table: Table = find_table(rows, label)
        found, self._missing, self._decimal = self.table.columns, missing, decimal
        self.features, ignored = (
            [columns.named(found, name) for name in ([names] if isinstance(names, str) else names)]
            for names in (features, ignore)
        )
        rest = [name for name in found if name not in (*self.features, *ignored)]
        self._ids = [name for name in rest if columns.is_id(name, found[name]) and name != label]
        self.undecided = [name for name in rest if name not in self._ids]

    def measurements(self, others: list[str], gaps: dict[str, Any]) -> pd.DataFrame:
        """The complete rows, by their ids, or else by the numbers that a spreadsheet gives them."""
        found, rows = self.table.columns, self.table.row_numbers
        names = self.features or [
            name
            for name in self.undecided
            if name not in others and not is_a(NOTES, name) and not numbers.is_text(found[name])
        ]
        if not names or set(names) & set(others):
            raise bad_input("{names} must hold measurements beside a label", names=list(found))
        shown = {name: numbers.marks_shown(found[name]) for name in names}
        values = {n: self._numbers(n, shown[n] or set().union(*shown.values())) for n in names}
        self._keep_complete(gaps | {name: ~np.isfinite(values[name]) for name in names}, names)
        by = next((name for name in self._ids if not name.startswith("Unnamed")), None)
        index = pd.Index(columns.tidy_ids(found[by]) if by else rows, name=by or tr("row"))
        X: pd.DataFrame = pd.DataFrame(values, index)[self.kept]
        X.attrs = dict(dropped=len(rows) - len(X), skipped_rows=self.table.skipped_rows)
        X.attrs["left_out"] = [name for name in found if name not in values and name not in gaps]
        return X

    def _numbers(self, name: str, marks: set[str]) -> Any:
        cells, marks = self.table.columns[name], {self._decimal} if self._decimal else marks
        # With nothing else to go by, 1.234 is plain, except in a file with European separators.
        if not marks and self._separator != ";" and not any("," in str(cell) for cell in cells):
            marks = {"."}
        mark = next(iter(marks)) if len(marks) == 1 else None
        if None in (values := [numbers.value_of(cell, mark) for cell in cells]):
            said = tr('is ambiguous. Name the decimal mark: decimal="." or decimal=",".')
            raise ValueError(f"{self._where(name, values.index(None))} {said}")
        return np.array(values, float)

    def _keep_complete(self, gaps: dict[str, Any], features: list[str]) -> None:
        self.kept = ~np.any(list(gaps.values()), axis=0)
        if count := int((~self.kept).sum()):
            place = int(self.kept.argmin())
            name = max((name for name in gaps if gaps[name][place]), key=lambda n: gaps[n].sum())
            fault = tr("is not a number.") if name in features else tr("is not a label.")
            said = f"{self._where(name, place)} {fault} "
            if self._missing == "drop" and self.kept.any():
                said += tr("Left out {n} of {all} rows.", n=count, all=len(self.kept))
                return warnings.warn(said, stacklevel=4)
            said += tr('Mend it, or pass missing="drop" to leave out such rows ({n}).', n=count)
            if name in features and not self.features:
                said += " " + tr("To leave out the column, pass ignore=[{name!r}].", name=name)
            raise ValueError(said)

    def _where(self, name: str, place: int) -> str:
        row, cell = self.table.row_numbers[place], self.table.columns[name][place]
        shown = tr("a blank") if cell == "" else repr(cell)
        return tr("row {row}, column {name!r}: {cell}", row=row, name=name, cell=shown)
