"""Read a class list as a registrar gives it."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from labcore.grading.collect import decoded
from labcore.grading.errors import CannotGrade
from labcore.language import bad_input, tr

MOST_BYTES = 20 * 10**6
MOST_ROWS, MOST_COLUMNS = 10_000, 200
# The first that a header has decides, since `No.` or `ID` beside 学号 only counts the rows.
_NUMBERS = (
    r"(学生|学员)?(学籍?号|学工号|学号工号).*|student(id|number|no).*|idnumber",
    r"s?id|number",
)
_NAME = r"(学生|学员)?姓名.*|(student|full)?name(姓名)?"

Rows = list[list[str]]


class Student(NamedTuple):
    number: str
    name: str

    @property
    def key(self) -> str:
        """The same however a number is typed: spreadsheets drop leading zeros."""
        return fold(self.number).lstrip("0") or self.number or fold(self.name) or self.name

    def __str__(self) -> str:
        return f"{self.number} {self.name}".strip()


def fold(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def read_roster(path: Path) -> list[Student]:
    students: dict[str, Student] = {}
    try:
        for rows in _sheets(path):
            for row, student in _students(rows):
                if students.setdefault(student.key, student).name != student.name:
                    raise bad_input(
                        "row {row} gives {id} to a second student", row=row, id=student.number
                    )
        if not students:
            raise bad_input(
                "it has no students under a header with 学号 and 姓名, or Student ID and Name"
            )
    except ValueError as problem:
        raise CannotGrade(tr("the roster {path}: {why}", path=path, why=problem)) from None
    return list(students.values())


def _students(rows: Rows) -> Iterator[tuple[int, Student]]:
    if len(rows) > MOST_ROWS:
        raise bad_input("it has more rows than the limit of {n:,}", n=MOST_ROWS)
    columns: list[tuple[int, int]] = []  # a printed list may have two blocks side by side
    for row, cells in enumerate(rows, start=1):
        if header := _header(cells):
            columns = header
            continue
        for places in columns:
            number, name = (cells[place] if place < len(cells) else "" for place in places)
            number = unicodedata.normalize("NFKC", number).strip("'=\" ")
            if re.fullmatch(r"[\d.]+e\+\d+", number, re.IGNORECASE):
                raise bad_input(
                    "row {row} has {id}: a spreadsheet has rounded it", row=row, id=number
                )
            if name and re.fullmatch(r"[A-Za-z]*\d[A-Za-z\d-]*", number):
                yield row, Student(number, name)
            elif name and not re.search(
                r"[:：]|合计|总计|教师|签[名字]|total", " ".join(cells), re.I
            ):
                raise bad_input("row {row} has {name}, but no student number", row=row, name=name)


def _header(cells: list[str]) -> list[tuple[int, int]]:
    def places(pattern: str) -> list[int]:
        return [place for place, cell in enumerate(cells) if re.fullmatch(pattern, fold(cell))]

    numbers = next(filter(None, map(places, _NUMBERS)), [])
    return list(zip(numbers, places(_NAME), strict=False))


def _sheets(path: Path) -> list[Rows]:
    if path.stat().st_size > MOST_BYTES:
        raise bad_input("the file is over the limit of {size:g} MB", size=MOST_BYTES / 1e6)
    content = path.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles
            if zipfile.is_zipfile(path):
                return _xlsx(content)
            if content.startswith(b"\xd0\xcf"):
                return _xls(content)
    except Exception as error:  # a damaged workbook can raise anything
        raise bad_input("it cannot be read ({why}): save it again as .xlsx", why=error) from None
    text = decoded(content)
    if "\0" in text or text.lstrip("\ufeff \r\n").startswith("<"):
        raise bad_input("it is a web page or UTF-16 text: open it, and save it as .xlsx")
    tables = ([*csv.reader(io.StringIO(text, newline=None), delimiter=mark)] for mark in ",;\t|，")
    return [[list(map(_text, row)) for row in rows] for rows in tables]  # only one has a header


def _xlsx(content: bytes) -> list[Rows]:
    import openpyxl

    sheets = []
    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True):
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # writers misstate them
            rows = sheet.iter_rows(max_row=MOST_ROWS + 1, max_col=MOST_COLUMNS)
            sheets.append([[_text(c.value, c.number_format) for c in row] for row in rows])
            while sheets[-1] and not any(sheets[-1][-1]):
                sheets[-1].pop()
    return sheets


def _xls(content: bytes) -> list[Rows]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())

    def text(cell: Any) -> str:
        return _text(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)

    sheets = (sheet for sheet in book.sheets() if not sheet.visibility)
    return [[list(map(text, row)) for row in sheet.get_rows()] for sheet in sheets]


def _text(value: Any, shown_as: str | None = None) -> str:
    """A cell as it is shown: the format 00000 gives a number its leading zeros."""
    if isinstance(value, int | float) and value % 1 == 0:
        return str(int(value)).zfill(len(shown_as) if shown_as and set(shown_as) == {"0"} else 0)
    return "" if value is None else " ".join(str(value).strip("\ufeff").split())
