"""The four sheets of marks.xlsx, and what each cell that a teacher types in is about."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl import Workbook

from labcore.language import tr
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.outputs.sheet import Cells, Sheet, SheetLayout, cell_text, text, values
from labcore.teacher.grading.record.graded_lab import Item
from labcore.teacher.grading.record.ledger import Ledger, tidy
from labcore.teacher.grading.record.store import CellState, Key, State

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


class Entry(NamedTuple):
    """The cells that hold one decision: a repeated row, or all of a lab's adjustments."""

    column: str
    rows: list[Cells]

    @property
    def filled(self) -> list[Cells]:
        return [row for row in self.rows if text(row[self.column].value)]

    @property
    def text(self) -> str:
        """What the cells show, whatever the order of their rows."""
        lines = []
        for row in self.rows:
            shown = cell_text(row[self.column])
            if "reason" in row:
                lines.append(adjustment_line(shown, text(row["reason"].value)))
            elif shown:
                lines.append(shown)
        return "\n".join(sorted(lines))


class MarksWorkbook:
    """A copy of marks.xlsx. A cell is named by its column, and by what its row says it is about."""

    def __init__(self, path: Path, book: Workbook, index: StudentIndex) -> None:
        self.book, self._index = book, index
        try:
            self.written, self.points, self.files, self.adjust = (
                Sheet(book, layout) for layout in LAYOUTS
            )
        except ValueError as problem:
            raise CannotGrade(f"{path}: {problem}") from None

    def entries(self) -> dict[Key, Entry]:
        """Return the cells that a teacher may type in, by their names."""
        found: dict[Key, Entry] = {}

        def add(name: Key, column: str, row: Cells) -> None:
            found.setdefault(name, Entry(column, [])).rows.append(row)

        for row in self.written.rows:
            for column in WRITTEN.typed:
                add((column, *written_key(values(row))), column, row)
        for row in self.points.rows:
            add(("points", *points_key(values(row))[:-1]), "points", row)
        for row in self.files.rows:
            for column in FILES.typed:
                add((column, *files_key(values(row))), column, row)
        for row in self.adjust.rows:
            who, lab = text(row["student_id"].value), text(row["lab"].value)
            student = self._index.find(who) or Student(who, "")
            add(("adjust", student.key, lab), "points", row)
        return found

    def out_of(self) -> dict[Key, str]:
        """Return what each mark's row says that it is out of."""
        return {
            ("out_of", *written_key(values(row))): text(row["out_of"].value)
            for row in self.written.rows
            if text(row["mark"].value) and text(row["out_of"].value)
        }


def open_workbook(path: Path, content: bytes) -> Workbook:
    try:
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    except Exception as error:  # a damaged workbook can raise anything
        advice = tr(
            "{path} cannot be read ({why}). Save it again as .xlsx, or move it away: every mark "
            "that has been read is safe"
        )
        raise CannotGrade(advice.format(path=path, why=error)) from None


def state_of(ledger: Ledger) -> State:
    """Return what a change to each cell would decide now. The cells' texts are left empty."""
    decisions, state = ledger.decisions, State()
    for graded in ledger.graded.values():
        for answer in graded.answers.values():
            for kind in WRITTEN.typed:
                keys = answer.keys(kind)
                state[cell_name(kind, answer)] = CellState("", keys[0], decisions.ids(*keys))
    for key in decisions.history:
        if key[0] == "points":
            state[key] = CellState("", key, decisions.ids(key))
    for file in ledger.files:
        assign_to, use, rivals = ("assign_to", file.id), ("use", file.id), ledger.rivals_of(file)
        state["assign_to", file.name, file.version] = CellState(
            key=assign_to, replaces=decisions.ids(assign_to)
        )
        state["use", file.name, file.version] = CellState(
            key=use,
            replaces=decisions.ids(use, ("question", file.id)),
            rivals=[rival.id for rival in rivals],
            choices=ledger.choices_of(rivals),
        )
    students = {student.key: student for student in ledger.students}
    for who, lab in ledger.adjustments:
        student = students.get(who, Student(who, ""))
        keys, maximum = ledger.adjustment_keys(student, lab), ledger.maximum(student, lab)
        shares = {}
        for share, reason in decisions.get(*keys) or []:
            shares[adjustment_line(text(tidy(share * maximum)), reason)] = share
        state["adjust", who, str(lab)] = CellState("", keys[0], decisions.ids(*keys), shares=shares)
    return state


def cell_name(kind: str, answer: Item) -> Key:
    graded = answer.graded
    return kind, graded.student.key, str(graded.lab), answer.name, answer.written.version


def adjustment_line(points: str, reason: str) -> str:
    return f"{points} {reason}"


def written_key(row: Mapping[str, Any]) -> tuple[str, ...]:
    student = Student(row["student_id"], row["name"])
    return student.key, str(row["lab"]), row["question"], row["version"]


def points_key(row: Mapping[str, Any]) -> tuple[str, ...]:
    return str(row["lab"]), row["item"], ""


def files_key(row: Mapping[str, Any]) -> tuple[str, ...]:
    return row["file"].strip(), row["version"]
