"""From a CSV, TSV, .xlsx or .xls file to rows of cells, numbered as a spreadsheet numbers them."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from labcore.language import bad_input, tr
from labcore.tables.numbers import Cell, is_number
from labcore.tables.rows import Rows, TooLarge, rows_of
from labcore.tables.save import OriginalCell, displayed_value

MAX_BYTES = 20 * 10**6
MAX_UNPACKED_BYTES = 200 * 10**6
SEPARATORS = "\t;|,，"
_INVISIBLE = "\x00\u200b\ufeff"
_XLS_START, _XLSX_START = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"


Sheets = dict[str, Rows]


class _TextWithOriginal(str):
    original: OriginalCell


class _FloatWithOriginal(float):
    original: OriginalCell


class NotThatEncoding(ValueError):
    """The file is not text in the encoding that was named."""


def read_rows(path: Path, encoding: str, sheet: str | None) -> tuple[Rows, str]:
    """Return the non-empty rows of the file's one table, and the separator ("" in a workbook)."""
    sheets, separator = read_sheets(path, encoding, sheet)
    if separator:
        return sheets[""], separator
    if sheet is not None and not sheets:
        raise bad_input("the workbook has no sheet named {sheet!r}", sheet=sheet)
    tables = {name: rows for name, rows in sheets.items() if _looks_like_a_table(rows)}
    tables = tables or {name: rows for name, rows in sheets.items() if rows}
    if len(tables) > 1:
        raise bad_input("several sheets hold a table: pass sheet= one of {all}", all=list(tables))
    return next(iter(tables.values()), Rows([], [])), ""


def read_sheets(path: Path, encoding: str, wanted: str | None = None) -> tuple[Sheets, str]:
    """Return the wanted sheet, or else all the visible sheets, and the separator.

    A text file is returned as one sheet whose name is "".
    """
    if path.stat().st_size > MAX_BYTES:
        raise bad_input("the file is over the limit of {size:g} MB", size=MAX_BYTES / 1e6)
    suffix = path.suffix.lower()
    if suffix in (".et", ".ods", ".numbers"):
        raise bad_input("{kind} files are not read: save it as .xlsx", kind=path.suffix)
    content = path.read_bytes()
    if content.startswith(_XLS_START):
        return _read_workbook(_xls_sheets, content, wanted), ""
    if content.startswith(_XLSX_START) or suffix in (".xlsx", ".xlsm"):
        return _read_workbook(_xlsx_sheets, content, wanted), ""
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
        if text.lstrip().startswith("<"):
            raise bad_input("it is a web page: open it in Excel or WPS, and save it as .xlsx")
        separator = max(
            SEPARATORS, key=lambda candidate: _separator_score(text[:100_000], candidate)
        )
        return {"": _text_rows(text, separator)}, separator
    except UnicodeError:
        advice = tr(
            'the file isn\'t {code} text. Save it as .xlsx or as "CSV UTF-8", or pass '
            'encoding="gbk" for a CSV from Chinese Excel or WPS ("utf-16" for "Unicode Text").',
            code=encoding.upper().removesuffix("-SIG"),
        )
        raise NotThatEncoding(advice) from None
    except LookupError:
        raise bad_input("there is no encoding named {name!r}", name=encoding) from None
    except csv.Error as error:
        raise bad_input("a quote mark is left open or out of place ({why})", why=error) from None


def is_a_percentage(cell: Cell) -> bool:
    """Return whether the cell is shown with a % sign."""
    if isinstance(cell, _FloatWithOriginal):
        return "%" in cell.original.number_format
    return str(cell).endswith(("%", "％"))


def _split(text: str, separator: str, strict: bool = False) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _separator_score(text: str, separator: str) -> tuple[int, int]:
    """Return how many numbers and how many rows this separator gives.

    Simply counting the separators would choose the wrong one for `1,5;2,5`.
    """
    rows = [row for row in islice(_split(text, separator), 100) if len(row) > 1]
    return sum(is_number(cell.strip()) for row in rows for cell in row), len(rows)


def _looks_like_a_table(rows: Rows) -> bool:
    """Return whether there is a row of several cells, and below it another that has a number.

    So a header with a single case counts as a table too.
    """
    wide = [row for row in rows.first(100) if len(row.filled) > 1]
    return any(is_number(cell) for row in wide[1:] for cell in row.filled)


def _text_rows(text: str, separator: str) -> Rows:
    lines = _split(_remove_invisible(text), separator, strict=True)
    return rows_of([cell.strip() for cell in line] for line in lines)


def _remove_invisible(text: str) -> str:
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return text


def _workbook_cell(value: object, number_format: str) -> Cell:
    """Return a workbook's value as text or as a float.

    Unless the value was text or empty, the result keeps the original value and format.
    """
    if value is None:
        return ""
    if isinstance(value, str):
        return _remove_invisible(value).strip()
    cell: _FloatWithOriginal | _TextWithOriginal
    if isinstance(value, float):
        cell = _FloatWithOriginal(value)
    else:
        cell = _TextWithOriginal(displayed_value(value, number_format))
    cell.original = OriginalCell(value, number_format)
    return cell


def _read_workbook(
    read: Callable[[bytes, str | None], Sheets], content: bytes, wanted: str | None
) -> Sheets:
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about styles
            return read(content, wanted)
    except TooLarge:
        raise
    except Exception as error:  # a damaged or unusual workbook can raise anything
        raise bad_input(
            "it is not a workbook that we can read ({why}): save it again as .xlsx", why=error
        ) from None


def _xlsx_sheets(content: bytes, wanted: str | None) -> Sheets:
    import openpyxl  # slow to import, and most lessons never open a workbook

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TooLarge(tr("it unpacks to over {size:g} MB", size=MAX_UNPACKED_BYTES / 1e6))
    sheets = {}
    book: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.title == wanted or (wanted is None and sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # some programs save the wrong dimensions
            lines = (
                [_workbook_cell(cell.value, cell.number_format) for cell in row]
                for row in sheet.rows
            )
            sheets[sheet.title] = rows_of(lines)
    return sheets


def _xls_sheets(content: bytes, wanted: str | None) -> Sheets:
    import xlrd  # a student's computer may lack it, and is then told to save the file as .xlsx

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())

    def read(cell: Any) -> Cell:
        value = cell.value
        if cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code[value]
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_DATE:
            value = xlrd.xldate_as_datetime(value, book.datemode)
        elif cell.ctype == xlrd.XL_CELL_NUMBER and value.is_integer():
            value = int(value)
        return _workbook_cell(
            value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        )

    sheets = {}
    for sheet in book.sheets():
        if sheet.name == wanted or (wanted is None and not sheet.visibility):
            sheets[sheet.name] = rows_of(list(map(read, row)) for row in sheet.get_rows())
    return sheets
