"""marks.xlsx: everything that the teacher decides."""

import io
import math
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import openpyxl

from labcore.grading.errors import CannotGrade
from labcore.grading.identify import Class
from labcore.grading.roster import Student, fold
from labcore.grading.sheet import Row, Sheet, text, values
from labcore.grading.store import Record, Store
from labcore.homework.exercises import LABS
from labcore.language import tr
from labcore.tables.save import write_whole

NAME = "marks.xlsx"
_WHO = dict(student_id=14, name=12, lab=5)
_SHEETS = {  # the columns' widths, and those that the teacher types in
    "written": (
        dict(**_WHO, question=10, answer=80, mark=7, comment=36, note=26, version=15),
        {"mark", "comment"},
    ),
    "points": (dict(lab=5, item=28, points=8), {"points"}),
    "files": (
        dict(file=48, **_WHO, status=11, score=7, assign_to=14, use=6, note=70, version=15),
        {"assign_to", "use"},
    ),
    "adjust": (
        dict(student_id=14, lab=5, points=8, reason=60),
        {"student_id", "lab", "points", "reason"},
    ),
}
_YES_NO = {
    "": None,
    **dict.fromkeys(("yes", "y", "是"), True),
    **dict.fromkeys(("no", "n", "否"), False),
}


class Decision(NamedTuple):
    assign_to: str = ""
    use: bool | None = None


class Marks:
    """Reading an entry notes what is wrong with it, and `check` reports all those at once."""

    def __init__(self, store: Store) -> None:
        self._store, self._path, self._problems = store, store.folder / NAME, dict[str, None]()
        self._last_seen = store.folder / "state" / NAME
        if not self._path.exists() and self._last_seen.exists():
            write_whole(self._path, self._last_seen.read_bytes())
            print(tr("{path} was missing, and is back as it was at the last run.", path=self._path))
        self._content = self._path.read_bytes() if self._path.exists() else b""
        self._book = self._open()
        self._sheets = {name: Sheet(self._book, name, *shape) for name, shape in _SHEETS.items()}
        self._index: dict[tuple[str, ...], list[Row]] = {}
        for title, key in _KEYS.items():
            for row in self._sheets[title].rows:
                self._index.setdefault((title, *key(values(row))), []).append(row)

    def _open(self) -> openpyxl.Workbook:
        if not self._content:
            book = openpyxl.Workbook()
            book.remove(book.worksheets[0])
            return book
        try:
            with warnings.catch_warnings(action="ignore"):
                return openpyxl.load_workbook(io.BytesIO(self._content), rich_text=True)
        except Exception as error:  # a damaged workbook can raise anything
            said = tr(
                "{path} cannot be read ({why}). Save it again as .xlsx, or move it away to get "
                "back that of the last run"
            )
            raise CannotGrade(said.format(path=self._path, why=error)) from None

    def file(self, record: Record) -> Decision:
        wanted = dict(file=record.file, version=record.version)
        who, use = (self._entry("files", wanted, column) for column in ("assign_to", "use"))
        if use and fold(text(use.value)) not in _YES_NO:
            self._refuse(use, tr("yes or no"))
        return Decision(text(who and who.value), _YES_NO.get(fold(text(use and use.value))))

    def assigned(self, record: Record, group: Class) -> Student | None:
        cell = self._entry("files", dict(file=record.file, version=record.version), "assign_to")
        return self._student(cell, group) if cell else None

    def points(self, lab: int, item: str) -> float:
        cell = self._entry("points", dict(lab=lab, item=item), "points")
        return self._number(cell, 0, math.inf, tr("a number, 0 or more")) if cell else 1

    def written(self, row: Row, most: float) -> tuple[float | None, str]:
        """The mark and the comment for this version of an answer."""
        mark, comment = (self._entry("written", row, column) for column in ("mark", "comment"))
        number = (
            self._number(mark, 0, most, tr("a number from 0 to {most:g}", most=most))
            if mark
            else None
        )
        return number, text(comment and comment.value)

    def earlier_marks(self) -> set[tuple[str, ...]]:
        """The student and the question of each row that has a mark."""
        rows = (values(row) for row in self._sheets["written"].rows)
        return {_KEYS["written"](row)[:-1] for row in rows if row["mark"]}

    def adjustments(self, group: Class) -> dict[tuple[Student, int], float]:
        found: dict[tuple[Student, int], float] = {}
        for row in self._sheets["adjust"].rows:
            student, lab = self._student(row["student_id"], group), text(row["lab"].value)
            points = self._number(row["points"], -math.inf, math.inf, tr("a number"))
            if lab not in map(str, LABS):
                self._refuse(row["lab"], tr("1, 2 or 3"))
            elif student:
                found[student, int(lab)] = found.get((student, int(lab)), 0) + points
        return found

    def check(self) -> None:
        if self._problems:
            raise CannotGrade(
                "\n  ".join(
                    [tr("mend {path}, and run this again:", path=self._path), *self._problems]
                )
            )

    def save(self, **wanted: list[Row]) -> None:
        for title, rows in wanted.items():
            self._sheets[title].update(rows, _KEYS[title])
        if any(sheet.changed for sheet in self._sheets.values()):
            if self._content:  # a workbook's charts and pictures may not survive being rewritten
                self._store.keep(NAME)
            self._book.save(file := io.BytesIO())
            if self._content != (self._path.read_bytes() if self._path.exists() else b""):
                raise CannotGrade(tr("{path} was saved just now: run this again", path=self._path))
            write_whole(self._path, file.getvalue())
        write_whole(self._last_seen, self._path.read_bytes())

    def _entry(self, title: str, wanted: Row, column: str) -> Any:
        """The cell that is typed in, if there is one."""
        rows = self._index.get((title, *_KEYS[title](wanted)), [])
        cells = [row[column] for row in rows if text(row[column].value)]
        for cell in cells[1:]:
            if cell.value != cells[0].value:
                self._refuse(
                    cell, tr("the same as {cell}, whose row it repeats", cell=cells[0].coordinate)
                )
        return cells[0] if cells else None

    def _student(self, cell: Any, group: Class) -> Student | None:
        student = group.find(text(cell.value))
        if not student:
            self._refuse(cell, tr("the number of a student of this class"))
        return student

    def _number(self, cell: Any, low: float, high: float, wanted: str) -> float:
        try:
            number = float(unicodedata.normalize("NFKC", text(cell.value)))
        except ValueError:
            number = math.nan
        if math.isfinite(number) and low <= number <= high:
            return number
        self._refuse(cell, wanted + (tr(", not a formula") if cell.data_type == "f" else ""))
        return 0

    def _refuse(self, cell: Any, wanted: str) -> None:
        said = tr("sheet {sheet}, cell {cell}: {typed!r} should be {wanted}")
        where = dict(sheet=cell.parent.title, cell=cell.coordinate)
        self._problems[said.format(**where, typed=text(cell.value), wanted=wanted)] = None


def _written_key(row: Mapping[str, Any]) -> tuple[str, ...]:
    student = Student(row["student_id"], row["name"])
    return student.key, str(row["lab"]), row["question"], row["version"]


_KEYS: dict[str, Callable[[Mapping[str, Any]], tuple[str, ...]]] = {
    "written": _written_key,
    "points": lambda row: (str(row["lab"]), row["item"], ""),
    "files": lambda row: (row["file"].strip(), row["version"]),
}
