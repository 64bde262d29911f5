"""From a file's table to measurements, under the options that the caller gave."""

import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labcore.estimators.inputs import BoolArray, FloatArray, check_choice
from labcore.language import bad_input, tr
from labcore.tables import columns, layout, numbers
from labcore.tables.files import is_a_percentage, read_rows
from labcore.tables.names import NOTES, heading_means
from labcore.tables.rows import Row


class TableReader:
    """A file's table. It has every row below the header, except those passed to `skip`."""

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
        check_choice(("error", "drop"), "missing", missing)
        check_choice((".", ","), "decimal", decimal or ".")
        self._path = Path(path).expanduser()
        self._label, self._missing, self._decimal = label, missing, decimal
        self._features, self._ignore = _as_list(features), _as_list(ignore)
        rows, self.separator = read_rows(self._path, encoding, sheet)
        self.layout = layout.find_layout(rows, label)

    def skip(self, rows: list[Row]) -> None:
        """Make the table, without these rows, and find what each column is for."""
        self._skipped = sorted(row.number for row in [*self.layout.titles, *rows])
        self.table = layout.table_of(self.layout, self.layout.body.without(rows), self._label)
        cells_by_name = self.table.columns
        self.features = [columns.column_named(cells_by_name, name) for name in self._features]
        ignored = [columns.column_named(cells_by_name, name) for name in self._ignore]
        rest = [name for name in cells_by_name if name not in self.features + ignored]
        self.ids = [
            name
            for name in rest
            if name != self._label and columns.is_id(name, cells_by_name[name])
        ]
        self.undecided = [name for name in rest if name not in self.ids]

    def measurements(self, others: list[str], gaps: dict[str, BoolArray]) -> pd.DataFrame:
        """Return the measurements of the complete rows, as a DataFrame.

        Its index is the rows' ids, or else the numbers that a spreadsheet gives them. `others` are
        columns that hold no measurements. `gaps` marks the rows that lack a label.
        """
        cells_by_name = self.table.columns
        names = self.features or [
            name for name in self.undecided if self._is_measurement(name, others)
        ]
        if not names or set(names) & set(others):
            raise bad_input(
                "{names} must hold measurements beside a label", names=list(cells_by_name)
            )
        plain = {name: numbers.plain_values(cells_by_name[name]) for name in names}
        marks = {
            name: numbers.decimal_marks_used(cells_by_name[name], plain[name] is not None)
            for name in names
        }
        marks_in_file = set().union(*marks.values())
        values = {
            name: self._column_values(name, marks[name] or marks_in_file, plain[name])
            for name in names
        }
        self.gaps = gaps | {name: ~np.isfinite(values[name]) for name in names}
        self.kept = ~np.any(list(self.gaps.values()), axis=0)
        if not self.kept.all():
            self._report_gaps(names)

        X: pd.DataFrame = pd.DataFrame(values, self._index())[self.kept]
        X.attrs = dict(
            name=self._path.name,
            path=str(self._path.resolve()),
            dropped=len(self.kept) - len(X),
            skipped_rows=self._skipped,
            left_out=[name for name in cells_by_name if name not in self.gaps],
        )
        return X

    def _is_measurement(self, name: str, others: list[str]) -> bool:
        is_words = heading_means(NOTES, name) or numbers.is_text(self.table.columns[name])
        return name not in others and not is_words

    def _index(self) -> Any:
        for name in self.ids:
            if not name.startswith("Unnamed"):
                return pd.Index(columns.tidy_ids(self.table.columns[name]), name=name)
        return pd.Index(self.table.row_numbers, name=tr("row"))

    def _column_values(self, name: str, marks: set[str], plain: FloatArray | None) -> FloatArray:
        """Return a column's values as floats.

        `marks` are the decimal marks used in this column or, if it uses none, in the whole file.
        """
        cells = self.table.columns[name]
        if self._decimal:
            marks = {self._decimal}
        # With no other clue, the dot in 1.234 is a decimal point, except in a European (;) file.
        if not marks and self.separator != ";" and "," not in "".join(map(str, cells)):
            marks = {"."}
        mark = next(iter(marks)) if len(marks) == 1 else None
        if mark == "." and plain is not None:
            return plain
        values = [numbers.parse_number(cell, mark) for cell in cells]
        if None in values:
            advice = tr('is ambiguous. Name the decimal mark: decimal="." or decimal=",".')
            raise ValueError(f"{self._describe_cell(name, values.index(None))} {advice}")
        found = np.array(values, float)
        self._check_one_unit(name, found)
        return found

    def _check_one_unit(self, name: str, values: FloatArray) -> None:
        """Raise ValueError if a column mixes percentages and plain numbers.

        Beside 35%, a plain 40 may mean 40% or 4000%.
        """
        is_percent = np.array([is_a_percentage(cell) for cell in self.table.columns[name]])
        is_plain = ~is_percent & np.isfinite(values) & (values != 0)
        if is_percent.any() and is_plain.any():
            advice = tr("has no %, as other cells of its column have. Write them all one way.")
            raise ValueError(f"{self._describe_cell(name, int(is_plain.argmax()))} {advice}")

    def _report_gaps(self, features: list[str]) -> None:
        """Raise ValueError for the first row with a gap, or only warn if it may be dropped."""
        count, place = int((~self.kept).sum()), int(self.kept.argmin())
        lacking = [name for name, gaps in self.gaps.items() if gaps[place]]
        name = max(lacking, key=lambda name: self.gaps[name].sum())
        fault = tr("is not a number.") if name in features else tr("is not a label.")
        sentences = [self._describe_cell(name, place), fault]
        if self._missing == "drop" and self.kept.any():
            sentences.append(tr("Left out {n} of {all} rows.", n=count, all=len(self.kept)))
            warnings.warn(" ".join(sentences), stacklevel=4)
            return
        if self.kept.any():
            advice = tr('Mend it, or pass missing="drop" to leave out such rows ({n}).', n=count)
            sentences.append(advice)
        else:
            sentences.append(tr("No row is complete."))
        if name in features and not self.features:
            sentences.append(tr("To leave out the column, pass ignore=[{name!r}].", name=name))
        raise ValueError(" ".join(sentences))

    def _describe_cell(self, name: str, place: int) -> str:
        """Return a cell's row, column and content, for an error message."""
        row, cell = self.table.row_numbers[place], self.table.columns[name][place]
        shown = tr("a blank") if cell == "" else repr(cell)
        return tr("row {row}, column {name!r}: {cell}", row=row, name=name, cell=shown)


def _as_list(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
