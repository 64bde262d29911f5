"""From a CSV, TSV or .xlsx file to rows of cells, numbered as a spreadsheet numbers them."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from labcore.language import bad_input
from labcore.tables.numbers import Cell, is_number

MOST_BYTES, MOST_UNPACKED_BYTES, MOST_CELLS = 20 * 10**6, 200 * 10**6, 4 * 10**6
SEPARATORS = "\t;|,，"


class Row(NamedTuple):
    number: int
    cells: list[Cell]

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    def at(self, place: int) -> Cell:
        return self.cells[place] if place < len(self.cells) else ""


def read_rows(path: Path, encoding: str, sheet: str | None) -> tuple[list[Row], str]:
    """The rows that are not empty, and the separator ("" in a workbook)."""
    if path.stat().st_size > MOST_BYTES:
        raise bad_input("the file is over the limit of {size:g} MB", size=MOST_BYTES / 1e6)
    if path.suffix.lower() in (".xls", ".et", ".ods", ".numbers"):
        raise bad_input("{kind} files are not read: save it as .xlsx", kind=path.suffix)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _workbook_rows(path, sheet), ""
    if zipfile.is_zipfile(path):
        raise bad_input("this is a workbook, not text: end its name in .xlsx")
    try:
        text = path.read_text(encoding=encoding)
        separator = max(SEPARATORS, key=lambda each: _numbers_found(text[:100_000], each))
        return _numbered(_split(text, separator, strict=True)), separator
    except UnicodeError:
        raise bad_input(
            'the file isn\'t {code} text. Save it as .xlsx or as "CSV UTF-8", or pass '
            'encoding="gbk" for a CSV from Chinese Excel or WPS ("utf-16" for "Unicode Text").',
            code=encoding.upper().removesuffix("-SIG"),
        ) from None
    except csv.Error as error:
        raise bad_input("a quote mark is left open or out of place ({why})", why=error) from None


def _split(text: str, separator: str, strict: bool = False) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _numbers_found(text: str, separator: str) -> int:
    """The right separator sets the most numbers free. Counting separators fails on `1,5;2,5`."""
    rows = (row for row in islice(_split(text, separator), 100) if len(row) > 1)
    return sum(is_number(cell.strip()) for row in rows for cell in row)


def _numbered(lines: Iterable[Iterable[object]]) -> list[Row]:
    rows, width = [], 0
    for number, line in enumerate(lines, start=1):
        cells = [_cell(value) for value in line]
        width = max(width, len(cells))
        if number * width > MOST_CELLS:
            raise bad_input("the table spans more than the limit of {n:,} cells", n=MOST_CELLS)
        if cells.count("") < len(cells):
            rows.append(Row(number, cells))
    return rows


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return value
    return "" if value is None else str(value).strip().strip("\x00\u200b\ufeff")


def _as_shown(cell: Any) -> object:
    padded = isinstance(cell.value, int) and set(cell.number_format) == {"0"}
    return str(cell.value).zfill(len(cell.number_format)) if padded else cell.value


def _workbook_rows(path: Path, sheet: str | None) -> list[Row]:
    sheets = _sheets(path, sheet)
    if sheet is not None and not sheets:
        raise bad_input("the workbook has no sheet named {sheet!r}", sheet=sheet)
    # A sheet of notes has no second row that sets a number beside another cell.
    tables = {
        name: rows
        for name, rows in sheets.items()
        if sum(len(row.filled) > 1 and any(map(is_number, row.cells)) for row in rows[:100]) > 1
    }
    tables = tables or {name: rows for name, rows in sheets.items() if rows}
    if len(tables) > 1:
        raise bad_input("several sheets hold a table: pass sheet= one of {all}", all=list(tables))
    return next(iter(tables.values()), [])


def _sheets(path: Path, wanted: str | None) -> dict[str, list[Row]]:
    import openpyxl  # slow to import, and most lessons never open a workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise bad_input("it unpacks to over {size:g} MB", size=MOST_UNPACKED_BYTES / 1e6)
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles
            sheets = {}
            for page in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                if page.title == wanted or (wanted is None and page.sheet_state == "visible"):
                    page.reset_dimensions()  # writers misstate them
                    sheets[page.title] = _numbered(map(_as_shown, row) for row in page.rows)
            return sheets
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
        raise bad_input(
            "it is not an .xlsx workbook, or it is damaged ({why})", why=error
        ) from None
