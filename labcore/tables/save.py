"""Write a table that Excel and WPS open rightly, and in which text stays text."""

import io
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from labcore.language import bad_input, tr


def save_table(table: pd.DataFrame, path: str | Path, *, overwrite: bool = False) -> None:
    """Save as .csv or .xlsx. The index is saved too, unless it only counts the rows."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise bad_input("{name}: the name must end in .csv or .xlsx", name=path.name)
    if path.exists() and not overwrite:
        raise FileExistsError(tr("{path} exists: rename, or pass overwrite=True", path=path))
    write_whole(path, table_bytes(pd.DataFrame(table), path.suffix.lower()))


def table_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    if table.index.name is not None or not table.index.equals(pd.RangeIndex(len(table))):
        table = table.reset_index(allow_duplicates=True)
    cells = pd.DataFrame([table.columns, *table.astype(object).to_numpy()]).map(printable)
    if suffix == ".csv":  # the byte-order mark is how Excel knows that the text is UTF-8
        return cells.map(_no_formula).to_csv(header=False, index=False).encode("utf-8-sig")
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as workbook:
        cells.to_excel(workbook, header=False, index=False, freeze_panes=(1, 0))
        (sheet,) = workbook.sheets.values()
        for column in sheet.columns:
            for cell in column:
                put(cell, cell.value)
            width = min(max(len(str(cell.value or "").encode()) for cell in column) + 2, 50)
            sheet.column_dimensions[column[0].column_letter].width = width
    return file.getvalue()


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file whole, or leave it as it was."""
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


def put(cell: Any, value: object) -> None:
    """Fill a workbook's cell, so that text can never be taken for a formula."""
    cell.value = None if value == "" else printable(value)
    if isinstance(cell.value, str):
        cell.data_type, cell.number_format = "s", "@"


def printable(value: object) -> object:
    """Workbooks cannot hold control characters, and no encoding can hold half a character."""
    if isinstance(value, int) and abs(value) >= 10**15:
        return str(value)  # an id: as a number, a spreadsheet would keep only 15 digits of it
    if not isinstance(value, str):
        return value
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", value)


def _no_formula(value: object) -> object:
    starts_formula = isinstance(value, str) and re.match(r"(?!-[\d.]+$)\s*([=@]|[+-]+[^+-])", value)
    return f"'{value}" if starts_formula else value
