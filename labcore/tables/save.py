"""Write a table that Excel and WPS open correctly, and in which text stays text."""

import csv
import io
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from labcore.language import bad_input, tr


class OriginalCell(NamedTuple):
    """A workbook's cell as it was, so that it can be saved again just so."""

    value: Any
    number_format: str


def displayed_value(value: object, number_format: str) -> str:
    """Return a workbook's value as a spreadsheet shows it, but with all its digits."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and set(number_format) == {"0"}:
        return str(value).zfill(len(number_format))
    if isinstance(value, int | float) and number_format.endswith("%"):
        return f"{100 * value:.15g}%"
    return str(value).removesuffix(" 00:00:00")


def save_table(table: pd.DataFrame, path: str | Path, *, overwrite: bool = False) -> None:
    """Save as .csv or .xlsx. The index is saved too, unless it only counts the rows."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise bad_input("{name}: the name must end in .csv or .xlsx", name=path.name)
    if path.exists() and not overwrite:
        raise FileExistsError(tr("{path} exists: rename, or pass overwrite=True", path=path))
    write_atomically(path, table_bytes(pd.DataFrame(table), path.suffix.lower()))


def table_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    """Return the content of a file that holds the table. `suffix` is ".csv" or ".xlsx"."""
    if table.index.name is not None or not table.index.equals(pd.RangeIndex(len(table))):
        table = table.reset_index(allow_duplicates=True)
    rows = [
        list(table.columns),
        *table.astype(object).where(table.notna(), None).to_numpy().tolist(),
    ]
    if suffix == ".csv":
        return csv_bytes(rows)
    import openpyxl  # slow to import, and most lessons never save a workbook

    book = openpyxl.Workbook()
    book.worksheets[0].title = "Sheet1"
    fill_sheet(book.worksheets[0], rows)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def csv_bytes(rows: Sequence[Sequence[object]]) -> bytes:
    """Return the content of a CSV file that holds these rows, in a form that Excel can open."""
    text = io.StringIO()
    csv.writer(text).writerows([_csv_value(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # the mark by which Excel knows UTF-8


def fill_sheet(sheet: Any, rows: Sequence[Sequence[object]]) -> None:
    """Write a header and its rows into an empty sheet of a workbook."""
    for column, values in enumerate(zip(*rows, strict=True), start=1):
        for row, value in enumerate(values, start=1):
            if value is not None:
                set_cell(sheet.cell(row, column), value)
        longest = max(len(str(printable(value) or "").encode()) for value in values)
        sheet.column_dimensions[sheet.cell(1, column).column_letter].width = min(longest + 2, 50)
    sheet.freeze_panes = "A2"


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that it is either replaced completely or left as it was."""
    draft = path.with_name(f".{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def set_cell(cell: Any, value: object) -> None:
    """Fill a workbook's cell, so that text can never be taken for a formula."""
    if original := getattr(value, "original", None):
        cell.value, cell.number_format = original
        return
    try:
        cell.value = None if value == "" else printable(value)
    except ValueError:  # a workbook has no such kind of value
        cell.value = printable(str(value))
    if isinstance(cell.value, str):
        cell.data_type, cell.number_format = "s", "@"


def printable(value: object) -> object:
    """Return the value in a form that a workbook or a CSV file can store.

    Workbooks cannot hold control characters, and no encoding can hold half a character (a lone
    surrogate), so these are replaced.
    """
    if isinstance(value, int) and abs(value) >= 10**15:
        return str(value)  # an id: as a number, a spreadsheet would keep only 15 digits of it
    is_infinite = isinstance(value, float) and math.isinf(value)
    if is_infinite or getattr(value, "tzinfo", None):
        return str(value)  # a workbook has neither infinity nor time zones
    if not isinstance(value, str):
        return value
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", value)


def _csv_value(value: object) -> object:
    """Return the value to write in a CSV file.

    Text that a spreadsheet would run as a formula gets a quote mark in front.
    """
    if original := getattr(value, "original", None):
        return displayed_value(*original)
    starts_formula = isinstance(value, str) and re.match(r"(?!-[\d.]+$)\s*([=@]|[+-]+[^+-])", value)
    return f"'{printable(value)}" if starts_formula else printable(value)
