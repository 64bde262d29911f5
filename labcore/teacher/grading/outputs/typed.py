"""What the cells of marks.xlsx say: which decision each is about, and what its text means."""

import math
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from openpyxl import Workbook

from labcore.homework import course
from labcore.language import tr
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.roster import Student, normalise
from labcore.teacher.grading.outputs.sheet import Cells, Sheet, SheetLayout, text, values
from labcore.teacher.grading.record.handins import file_key
from labcore.teacher.grading.record.store import Key

_WHO = dict(student_id=14, name=12, lab=5)
WRITTEN = SheetLayout(
    "written",
    _WHO
    | dict(question=10, answer=70, mark=7, comment=36, note=26, version=15)
    | dict(out_of=8, earlier_marks=40),
    typed=("mark", "comment"),
    optional=("out_of", "earlier_marks"),
)
POINTS = SheetLayout(
    "points", dict(lab=5, item=28, points=8, disputed=50), typed=("points",), optional=("disputed",)
)
FILES = SheetLayout(
    "files",
    dict(file=48) | _WHO | dict(status=11, score=7, assign_to=14, use=6, note=70, version=15),
    typed=("assign_to", "use"),
)
ADJUST = SheetLayout(
    "adjust",
    dict(student_id=14, lab=5, points=8, reason=60, disputed=50),
    typed=("student_id", "lab", "points", "reason"),
    optional=("disputed",),
)
LAYOUTS = [WRITTEN, POINTS, FILES, ADJUST]
_YES, _NO = ("yes", "y", "是"), ("no", "n", "否")


class BadEntry(Exception):
    def __init__(self, cell: Any, wanted: str) -> None:
        if cell.data_type == "f":
            wanted += tr(", not a formula")
        message = tr("sheet {sheet}, cell {cell}: {typed!r} should be {wanted}")
        where = dict(sheet=cell.parent.title, cell=cell.coordinate)
        super().__init__(message.format(**where, typed=text(cell.value), wanted=wanted))


class Entry(NamedTuple):
    """The cells that hold one decision. There are several where a row is repeated."""

    column: str
    rows: list[Cells]

    @property
    def filled(self) -> list[Cells]:
        return [row for row in self.rows if text(row[self.column].value)]

    @property
    def shown(self) -> str:
        return "\n".join(text(row[self.column].value) for row in self.filled)


class Typed:
    """The four sheets of a copy of marks.xlsx."""

    def __init__(self, book: Workbook, group: StudentIndex) -> None:
        self.written, self.points, self.files, self.adjust = (Sheet(book, each) for each in LAYOUTS)
        self._group = group

    def entries(self) -> dict[Key, Entry]:
        found: dict[Key, Entry] = {}

        def add(key: Key, column: str, row: Cells) -> None:
            found.setdefault(key, Entry(column, [])).rows.append(row)

        for row in self.written.rows:
            for column in WRITTEN.typed:
                add((column, *written_key(values(row))), column, row)
        for row in self.points.rows:
            add(("points", *points_key(values(row))[:-1]), "points", row)
        for row in self.files.rows:
            for column in FILES.typed:
                add(file_key(column, *files_key(values(row))), column, row)
        for row in self.adjust.rows:
            who, lab, reason = (text(row[name].value) for name in ("student_id", "lab", "reason"))
            student = self._group.find(who) or Student(who, "")
            add(("adjust", student.key, lab, reason), "points", row)
        return found

    def out_of(self) -> dict[Key, str]:
        """What each mark's row says that it is out of."""
        return {
            ("out_of", *written_key(values(row))): text(row["out_of"].value)
            for row in self.written.rows
            if text(row["mark"].value) and text(row["out_of"].value)
        }

    def value(self, key: Key, entry: Entry) -> Any:
        """What a teacher means by an entry. Raises BadEntry."""
        if key[0] == "adjust":
            return sum(map(self._adjustment, entry.rows)) if entry.rows else None
        if not entry.filled:
            return None
        row, *repeats = entry.filled
        cell = row[entry.column]
        for other in (each[entry.column] for each in repeats):
            if text(other.value) != text(cell.value):
                raise BadEntry(
                    other, tr("the same as {cell}, whose row it repeats", cell=cell.coordinate)
                )
        match key[0]:
            case "mark":
                return self._share(row)
            case "points":
                return _number(cell, 0, math.inf, tr("a number, 0 or more"))
            case "assign_to":
                return list(self._student(cell))
            case "use" if normalise(text(cell.value)) in _YES + _NO:
                return normalise(text(cell.value)) in _YES
            case "use":
                raise BadEntry(cell, tr("yes or no"))
        if cell.data_type in ("f", "d", "e"):
            raise BadEntry(cell, tr("plain text"))
        return text(cell.value)

    def _share(self, row: Cells) -> float:
        """A mark is out of what its row says or, if that is blank, what sheet points does."""
        out_of = row["out_of"]
        if not text(out_of.value):
            question = (text(row["lab"].value), text(row["question"].value), "")
            same = [each for each in self.points.rows if points_key(values(each)) == question]
            out_of = same[0]["points"] if same else out_of
        most = _number(out_of, 0, math.inf, tr("a number, 0 or more")) if text(out_of.value) else 1
        wanted = tr("a number from 0 to {most:g}, or else change out_of in its row", most=most)
        mark = _number(row["mark"], 0, most, wanted)
        return mark / most if most else 0

    def _adjustment(self, row: Cells) -> float:
        if self._student(row["student_id"]) not in self._group.students:
            raise BadEntry(row["student_id"], tr("the number of a student of this class"))
        if text(row["lab"].value) not in map(str, course.labs()):
            raise BadEntry(row["lab"], tr("one of {all}", all=list(course.labs())))
        return _number(row["points"], -math.inf, math.inf, tr("a number"))

    def _student(self, cell: Any) -> Student:
        student = self._group.find(text(cell.value))
        if not student or cell.data_type == "f":
            raise BadEntry(cell, tr("the number of a student of this class"))
        return student


def written_key(row: Mapping[str, Any]) -> tuple[str, ...]:
    student = Student(row["student_id"], row["name"])
    return student.key, str(row["lab"]), row["question"], row["version"]


def points_key(row: Mapping[str, Any]) -> tuple[str, ...]:
    return str(row["lab"]), row["item"], ""


def files_key(row: Mapping[str, Any]) -> tuple[str, ...]:
    return row["file"].strip(), row["version"]


def _number(cell: Any, low: float, high: float, wanted: str) -> float:
    try:
        number = float(unicodedata.normalize("NFKC", text(cell.value)).replace("−", "-"))
    except ValueError:
        raise BadEntry(cell, wanted) from None
    if not (math.isfinite(number) and low <= number <= high):
        raise BadEntry(cell, wanted)
    return number
