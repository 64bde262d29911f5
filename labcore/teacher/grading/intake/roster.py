"""Read a class list as a registrar, Canvas, Moodle or Blackboard gives it."""

import functools
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from labcore.language import bad_input, tr
from labcore.tables.files import NotThatEncoding, read_sheets
from labcore.tables.rows import Row, Rows
from labcore.teacher.grading.errors import CannotGrade

MAX_ROWS = 10_000
# The first pattern that matches is used, since `No.` or `ID` beside 学号 only counts the rows.
_NUMBER_HEADINGS = (
    r"(学生|学员)?(学籍?号|学工号|学号工号).*|student(id.*|number.*|no(学号)?)|idnumber|sisuserid"
    r"|orgdefinedid",
    r"sisloginid",  # the ID beside it is Canvas's own
    r"s?id|number",
)
_NAME_HEADINGS = (
    r"(学生|学员)?姓名(name)?|(student|full)?name(姓名)?|student",
    r"(学生|学员)?姓名.*",
)
_GIVEN_NAME, _FAMILY_NAME = r"(first|given)name|名字?", r"(last|family|sur)name|姓氏?"
_STUDENT_NUMBER = re.compile(r"[A-Za-z-]*\d[A-Za-z\d -]*")


class Student(NamedTuple):
    number: str
    name: str

    @property
    def key(self) -> str:
        """An id that is the same however the number is typed: spreadsheets drop leading zeros."""
        return (
            normalise(self.number).lstrip("0") or self.number or normalise(self.name) or self.name
        )

    def __str__(self) -> str:
        return f"{self.number} {self.name}".strip()


@dataclass
class Roster:
    students: list[Student] = field(default_factory=list)
    other_columns: dict[str, dict[str, str]] = field(default_factory=dict)  # by header, and student
    left_out: list[str] = field(default_factory=list)  # the rows that have no student number


class _Block(NamedTuple):
    """The columns of one list. A printed roster may have two side by side."""

    number: int
    names: tuple[int, ...]  # the whole name, or the given and the family name
    others: dict[int, str]


@functools.lru_cache(10_000)
def normalise(text: str) -> str:
    """Return only the letters and digits of the text, in lower case and in Unicode's NFKC form."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def read_roster(path: Path, encoding: str = "utf-8-sig") -> Roster:
    roster, by_key = Roster(), dict[str, Student]()
    try:
        for title, rows in read_sheets(path, encoding)[0].items():
            _read_sheet(title, rows, roster, by_key)
        if not by_key:
            raise bad_input(
                "it has no students under a header with 学号 and 姓名, or Student ID and Name"
            )
    except NotThatEncoding:
        advice = tr(
            "the roster {path} isn't {code} text. Save it as .xlsx, or pass --encoding gbk for a "
            "CSV from Chinese Excel or WPS (cp1252 from a Western one; utf-16 for Unicode text, "
            "as Blackboard's is)"
        )
        code = encoding.upper().removesuffix("-SIG")
        raise CannotGrade(advice.format(path=path, code=code)) from None
    except (ValueError, LookupError) as problem:
        raise CannotGrade(tr("the roster {path}: {why}", path=path, why=problem)) from None
    roster.students = list(by_key.values())
    return roster


def _read_sheet(title: str, rows: Rows, roster: Roster, by_key: dict[str, Student]) -> None:
    if len(rows) > MAX_ROWS:
        raise bad_input("it has more rows than the limit of {n:,}", n=MAX_ROWS)
    blocks: list[_Block] = []
    for row in rows:
        if header := _parse_header(row):
            blocks = header
            continue
        place = f"{title} " + tr("row {n}", n=row.number)
        if not blocks and any(_STUDENT_NUMBER.fullmatch(_text(cell)) for cell in row.cells):
            roster.left_out.append(f"{place.strip()}: {' '.join(map(_text, row.filled))}")
        for block in blocks:
            student = _student(row, block)
            if _STUDENT_NUMBER.fullmatch(student.number):
                if by_key.setdefault(student.key, student).name != student.name:
                    raise bad_input(
                        "row {row} gives {id} to a second student",
                        row=row.number,
                        id=student.number,
                    )
                for column, heading in block.others.items():
                    roster.other_columns.setdefault(heading, {})[student.key] = _text(
                        row.cells[column]
                    )
            elif any(student) or len(blocks) == 1:
                roster.left_out.append(f"{place.strip()}: {' '.join(map(_text, row.filled))}")


def _student(row: Row, block: _Block) -> Student:
    number = unicodedata.normalize("NFKC", _text(row.cells[block.number])).strip("'=\" #")
    number = re.sub(r"^(\d+)\.0+$", r"\1", number)  # pandas saves 2024001 as 2024001.0
    if re.fullmatch(r"[\d.]+e\+\d+", number, re.IGNORECASE):
        raise bad_input(
            "row {row} has {id}: a spreadsheet has rounded it", row=row.number, id=number
        )
    parts = [_text(row.cells[column]) for column in block.names]
    if re.fullmatch("[\u3400-\u9fff]+", "".join(parts)):  # the family name comes first
        return Student(number, "".join(reversed(parts)))
    return Student(number, " ".join(parts).strip())


def _parse_header(row: Row) -> list[_Block]:
    headings = [_text(cell) for cell in row.cells]

    def columns(*patterns: str) -> list[int]:
        """Return the indices of the headings that match a pattern. The first to match wins."""
        for pattern in patterns:
            found = [
                n for n, heading in enumerate(headings) if re.fullmatch(pattern, normalise(heading))
            ]
            if found:
                return found
        return []

    numbers = columns(*_NUMBER_HEADINGS)
    names: list[tuple[int, ...]] = [(place,) for place in columns(*_NAME_HEADINGS)]
    names = names or list(zip(columns(_GIVEN_NAME), columns(_FAMILY_NAME), strict=False))
    pairs = list(zip(numbers, names, strict=False))
    blocks = []
    for place, (number, name) in enumerate(pairs):
        others: dict[int, str] = {}
        for column, heading in enumerate(headings):
            is_this_blocks = len(pairs) == 1 or headings[:column].count(heading) == place
            if heading and is_this_blocks and column not in (number, *name):
                others[column] = (
                    heading if heading not in others.values() else f"{heading} {column + 1}"
                )
        blocks.append(_Block(number, name, others))
    return blocks


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(str(cell).split())
