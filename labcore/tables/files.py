"""From a CSV, TSV or .xlsx file to rows of cells, numbered as a spreadsheet numbers them."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from labcore.tables.numbers import Cell, is_number

MOST_BYTES = 100 * 10**6
MOST_UNPACKED_BYTES = 200 * 10**6
MOST_CELLS = 50 * 10**6
SEPARATORS = "\t;|,，"


class Row(NamedTuple):
    number: int
    cells: list[Cell]

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]


def read_rows(path: Path, encoding: str, sheet: str | None) -> tuple[list[Row], str]:
    """The rows that are not empty, and the separator ("" in a workbook)."""
    size = path.stat().st_size
    if size > MOST_BYTES:
        raise ValueError(
            f"the file has {size / 1e6:,.1f} MB, over the limit of {MOST_BYTES / 1e6:g} MB"
        )
    if size == 0:
        raise ValueError("the file is empty")
    if path.suffix.lower() in (".xls", ".et", ".ods", ".numbers"):
        raise ValueError(f"{path.suffix} files are not read: save it as .xlsx or as CSV UTF-8")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _workbook_rows(path, sheet), ""
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        raise ValueError(
            f"the file isn't {encoding.upper().removesuffix('-SIG')} text. Save it as .xlsx or as "
            '"CSV UTF-8", or name its encoding: encoding="gbk" for a CSV from Chinese Excel or '
            'WPS, encoding="utf-16" for "Unicode Text".'
        ) from None
    start = text[:100_000]
    try:
        separator = max(SEPARATORS, key=lambda each: _numbers_found(start, each))
        return _numbered(_split(text, separator, strict=True)), separator
    except csv.Error as error:
        raise ValueError(f"a quote mark is left open or out of place ({error})") from None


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
            raise ValueError(f"the table spans more than the limit of {MOST_CELLS:,} cells")
        if cells.count("") < len(cells):
            rows.append(Row(number, cells))
    return rows


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return value
    return "" if value is None else str(value).strip().strip("\x00\u200b\ufeff")


def _workbook_rows(path: Path, sheet: str | None) -> list[Row]:
    sheets = _sheets(path, sheet)
    if sheet is not None and not sheets:
        raise ValueError(f"the workbook has no sheet named {sheet!r}")
    # A sheet of notes has no second row that sets a number beside another cell.
    tables = {
        name: rows
        for name, rows in sheets.items()
        if sum(len(row.filled) > 1 and any(map(is_number, row.cells)) for row in rows[:100]) > 1
    }
    tables = tables or {name: rows for name, rows in sheets.items() if rows}
    if len(tables) > 1:
        raise ValueError(f"several sheets could be the table: pass sheet= one of {list(tables)}")
    return next(iter(tables.values()), [])


def _sheets(path: Path, wanted: str | None) -> dict[str, list[Row]]:
    import openpyxl  # slow to import, and most lessons never open a workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError(
                    f"the workbook unpacks to over {MOST_UNPACKED_BYTES / 1e6:g} MB, the limit"
                )
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles
            sheets = {}
            for page in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                if page.title == wanted or (wanted is None and page.sheet_state == "visible"):
                    page.reset_dimensions()  # writers misstate them
                    sheets[page.title] = _numbered(page.iter_rows(values_only=True))
            return sheets
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
        raise ValueError(f"this is not an .xlsx workbook, or it is damaged ({error})") from None
