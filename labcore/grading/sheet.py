"""A sheet that both we and the teacher write in. Rows are only added, and typing is never moved."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

from labcore.grading.errors import CannotGrade
from labcore.language import tr
from labcore.tables.save import printable, put

Row = dict[str, Any]
_TO_TYPE_IN = PatternFill("solid", fgColor="FFF9DB")


class Sheet:
    """`widths` names the columns, and `typed` says which of them are the teacher's."""

    def __init__(self, book: Workbook, title: str, widths: dict[str, int], typed: set[str]) -> None:
        self.title, self._typed, self.changed = title, typed, title not in book.sheetnames
        if self.changed:
            self._sheet = book.create_sheet(title)
            self._sheet.append(list(widths))
            self._sheet.freeze_panes = "A2"
            for cell, width in zip(self._sheet[1], widths.values(), strict=True):
                self._sheet.column_dimensions[cell.column_letter].width = width
                cell.font = Font(bold=True)
                cell.fill = _TO_TYPE_IN if cell.value in typed else PatternFill()
        self._sheet = book[title]
        tops = ([text(cell.value).casefold() for cell in row] for row in self._sheet["1:10"])
        self._top, header = max(enumerate(tops, 1), key=lambda top: len({*top[1]} & {*widths}))
        for name in widths:
            if header.count(name) != 1:
                said = tr("marks.xlsx: sheet {sheet} needs exactly one column headed {name}")
                raise CannotGrade(said.format(sheet=title, name=name))
        self._width = len(header)
        self._columns = {name: header.index(name) + 1 for name in widths}
        self.rows = [row for row in self._read() if any(text(c.value) for c in row.values())]

    def _read(self) -> Iterator[Row]:
        for cells in self._sheet.iter_rows(min_row=self._top + 1):
            yield {name: cells[column - 1] for name, column in self._columns.items()}

    def update(
        self, wanted: list[Row], key: Callable[[Mapping[str, Any]], tuple[str, ...]]
    ) -> None:
        """Show the wanted rows. `key` tells rows apart, and its last part is their version.

        A row of an old version is reused if nothing is typed in it, and flagged otherwise.
        """
        present = {key(values(row)): row for row in self.rows}
        keys = {key(row) for row in wanted}
        old = {k: row for k, row in present.items() if k not in keys}
        spare = {k[:-1]: row for k, row in old.items() if not self._has_typing(row)}
        for row in old.values():
            if "note" in row:
                self._write(row, {"note": tr("NOT APPLIED: another version counts now")})
        filled = (row for row in self._sheet.iter_rows() if any(text(c.value) for c in row))
        last = max(row[0].row or 0 for row in filled)
        for each in wanted:
            row = present.get(key(each)) or spare.pop(key(each)[:-1], {})
            if not row:
                last += 1
                self.rows.append(row := self._new_row(last))
                self._write(row, each)
            self._write(row, {name: each[name] for name in each.keys() - self._typed})
        if self.changed:
            self._sheet.auto_filter.ref = f"A{self._top}:{self._sheet.dimensions.partition(':')[2]}"

    def _new_row(self, number: int) -> Row:
        row = {name: self._sheet.cell(number, column) for name, column in self._columns.items()}
        for name, cell in row.items():
            cell.alignment = Alignment(vertical="top", wrap_text=True)
            if name in self._typed:
                cell.fill = _TO_TYPE_IN
        return row

    def _write(self, row: Row, wanted: Row) -> None:
        for name, value in wanted.items():
            if text(row[name].value) != text(printable(value)):
                put(row[name], value)
                self.changed = True

    def _has_typing(self, row: Row) -> bool:
        ours = {self._columns[name] for name in row.keys() - self._typed}
        cells = (self._sheet.cell(row[next(iter(row))].row, n + 1) for n in range(self._width))
        return any(cell.comment or (text(cell.value) and cell.column not in ours) for cell in cells)


def values(row: Row) -> dict[str, str]:
    return {name: text(cell.value) for name, cell in row.items()}


def text(value: object) -> str:
    """A cell's value, the same whether a spreadsheet has saved it as text or as a number."""
    whole = isinstance(value, float) and value % 1 == 0
    return "" if value is None else f"{value:.0f}" if whole else str(value).strip()
