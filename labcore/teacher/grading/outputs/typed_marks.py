"""Turn what was typed into a copy of marks.xlsx into decisions.

Each copy names the state that it was written from. Only a cell that differs from that state is a
decision, and it replaces only what that copy showed. So an old copy erases nothing.
"""

import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labcore.language import tr
from labcore.tables.files import is_a_percentage
from labcore.tables.save import write_atomically
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.roster import Student, normalise
from labcore.teacher.grading.outputs import about, marks_layout
from labcore.teacher.grading.outputs.marks_layout import Entry, MarksWorkbook, open_workbook
from labcore.teacher.grading.outputs.rows import DISPUTED
from labcore.teacher.grading.outputs.sheet import Cells, cell_text, text
from labcore.teacher.grading.outputs.workbook import LAST_READ, NAME, bytes_at
from labcore.teacher.grading.record.ledger import Ledger, build_ledger
from labcore.teacher.grading.record.store import CellState, Key, State, Store

MAX_PROBLEMS = 20
_YES, _NO = ("yes", "y", "是"), ("no", "n", "否")

Edit = tuple[Key, Any, list[str]]  # a decision's key and value, and the ids that it replaces


class BadEntry(Exception):
    def __init__(self, cell: Any, wanted: str) -> None:
        if cell.data_type == "f":
            wanted += tr(", not a formula")
        message = tr("sheet {sheet}, cell {cell}: {typed!r} should be {wanted}")
        where = dict(sheet=cell.parent.title, cell=cell.coordinate)
        super().__init__(message.format(**where, typed=cell_text(cell), wanted=wanted))


def import_typed_marks(path: Path, store: Store) -> None:
    """Record what has been typed into this copy: all of it or, if an entry is bad, none."""
    is_the_folders = path == store.folder / NAME
    content = bytes_at(path) if is_the_folders else path.read_bytes()
    if (is_the_folders and not content) or store.has_imported(digest(content)):
        return
    ledger = build_ledger(store)
    marks = MarksWorkbook(path, open_workbook(path, content), ledger.index)
    state_name = about.read_state_id(marks.book)
    reader = _Reader(marks, _state_behind(path, marks, state_name, ledger, store), ledger)
    # A workbook that has stayed open may have been changed back since we last read it.
    if is_the_folders and (last_read := bytes_at(store.folder / LAST_READ)):
        earlier = MarksWorkbook(path, open_workbook(path, last_read), ledger.index)
        if about.read_state_id(earlier.book) == state_name:
            reader.read_before = {name: entry.text for name, entry in earlier.entries().items()}
    edits = reader.edits(path)

    who = path.name
    if marks.book.properties.lastModifiedBy:
        who += f" / {marks.book.properties.lastModifiedBy}"
    with store.transaction():
        for key, value, replaces in edits:
            ledger.decisions.decide(who, key, value, replaces, origin=state_name)
        store.keep_bytes(content)
        store.add_import(digest(content))
    if is_the_folders:
        write_atomically(store.folder / LAST_READ, content)


def _state_behind(
    path: Path, marks: MarksWorkbook, name: str, ledger: Ledger, store: Store
) -> State:
    """Return the state that the workbook was written from, if this folder wrote it."""
    state = store.state(name)
    if not name:  # it has lost its sheet "about", so all that it shows is taken as newly typed
        blank = {
            cell: CellState(key=known.key, rivals=known.rivals)
            for cell, known in marks_layout.state_of(ledger).items()
        }
        state = blank | (state or {})
        files = [cell for cell in marks.entries() if cell[0] == "use"]
        if files and state.keys().isdisjoint(files):
            state = None
    if state is None:
        advice = tr(
            "{path} was not written by this results folder, so nothing was taken from it. "
            "If it is from an assistant's copy of the folder, pass that whole folder with --marks"
        )
        raise CannotGrade(advice.format(path=path))
    return state


class _Reader:
    """Finds the cells that have been changed, and what the teacher means by each."""

    def __init__(self, marks: MarksWorkbook, state: State, ledger: Ledger) -> None:
        self._marks, self._state, self._ledger = marks, state, ledger
        self._entries = marks.entries()
        self.read_before: dict[Key, str] = {}

    def edits(self, path: Path) -> list[Edit]:
        """Return a decision for each changed entry, or stop the command if any is bad."""
        edits, problems = [], []
        for name, entry in self._changed():
            try:
                if edit := self._edit(name, entry):
                    edits.append(edit)
            except BadEntry as problem:
                problems.append(str(problem))
        if problems:
            lines = [tr("mend {path}, and run this again:", path=path), *dict.fromkeys(problems)]
            if len(lines) > MAX_PROBLEMS:
                lines[MAX_PROBLEMS:] = ["…"]
            raise CannotGrade("\n  ".join(lines))
        return edits

    def _changed(self) -> Iterator[tuple[Key, Entry]]:
        entries = dict(self._entries)
        if self._marks.files.rows:  # a workbook that has been emptied takes nothing back
            for name in [*self._state, *self.read_before]:
                if name[0] == "adjust":  # only there is a deleted row a decision
                    entries.setdefault(name, Entry("points", []))
        rescaled = set()
        for name, out_of in self._marks.out_of().items():
            if name in self._state and self._state[name].text != out_of:
                rescaled.add(("mark", *name[1:]))
        for name, entry in entries.items():
            shown = self._state.get(name, CellState()).text or ("1" if name[0] == "points" else "")
            is_changed = {shown, self.read_before.get(name, shown)} != {entry.text}
            if (is_changed or name in rescaled) and entry.text != DISPUTED:
                yield name, entry

    def _edit(self, name: Key, entry: Entry) -> Edit | None:
        kind, cell = name[0], self._state.get(name, CellState())
        if kind == "adjust":
            return self._adjustments(name, entry, cell)
        key = name if kind == "points" else cell.key
        if not entry.filled:
            return (key, None, cell.replaces) if key else None
        row, *repeats = entry.filled
        typed = row[entry.column]
        if not key:
            raise BadEntry(typed, tr("in a row that counts, as labcore wrote it"))
        for other in (repeat[entry.column] for repeat in repeats):
            if cell_text(other) != cell_text(typed):
                wanted = tr("the same as {cell}, whose row it repeats", cell=typed.coordinate)
                raise BadEntry(other, wanted)
        if kind == "use" and _is_yes(typed):
            return key, cell.rivals, cell.replaces + cell.choices
        return key, self._value(kind, row, typed), cell.replaces

    def _value(self, kind: str, row: Cells, typed: Any) -> Any:
        if kind == "mark":
            return self._share(row)
        if kind == "points":
            return _points(typed)
        if kind == "assign_to":
            return list(self._student(typed))
        if kind == "use":
            return False
        if typed.data_type in ("f", "d", "e"):
            raise BadEntry(typed, tr("plain text"))
        return cell_text(typed)

    def _share(self, row: Cells) -> float:
        """Return a mark's share of what its row says that it is out of."""
        if text(row["out_of"].value):
            out_of = _points(row["out_of"])
        else:
            out_of = self._worth(text(row["lab"].value), text(row["question"].value))
        wanted = tr("a number from 0 to {most:g}, or else change out_of in its row", most=out_of)
        share = share_of(cell_text(row["mark"]), out_of)
        if share is None or not 0 <= share <= 1:
            raise BadEntry(row["mark"], wanted)
        return share

    def _adjustments(self, name: Key, entry: Entry, cell: CellState) -> Edit | None:
        """Return a lab's list of adjustments. A row that was not changed keeps its exact share."""
        if not entry.rows:
            key = cell.key or marks_layout.state_of(self._ledger).get(name, cell).key
            return (key, [], cell.replaces) if key else None
        first, labs = entry.rows[0], sorted(self._ledger.lab_items)
        if text(first["lab"].value) not in map(str, labs):
            raise BadEntry(first["lab"], tr("one of {all}", all=labs))
        lab = int(text(first["lab"].value))
        student = self._student_to_adjust(first["student_id"])
        maximum = sum(self._worth(str(lab), item) for item in self._ledger.items_of(student, lab))
        adjustments = []
        for row in entry.rows:
            points, reason = cell_text(row["points"]), text(row["reason"].value)
            line = marks_layout.adjustment_line(points, reason)
            share = cell.shares.get(line, share_of(points, maximum))
            if share is None:
                raise BadEntry(row["points"], tr("a number of points, or a percentage of the lab"))
            adjustments.append([share, reason])
        key = cell.key or self._ledger.adjustment_keys(student, lab)[0]
        return key, adjustments, cell.replaces

    def _worth(self, lab: str, item: str) -> float:
        """Return an item's points as this workbook shows them, since its typist goes by those."""
        entry = self._entries.get(("points", lab, item))
        if entry and entry.filled and entry.text != DISPUTED:
            return _points(entry.filled[0]["points"])
        return self._ledger.decisions.points(int(lab), item)

    def _student_to_adjust(self, cell: Any) -> Student:
        student = self._ledger.index.find(text(cell.value)) or Student(text(cell.value), "")
        for known in self._ledger.students:
            if known.key == student.key:
                return known
        if student in self._ledger.index.students:
            return student
        raise BadEntry(cell, tr("the number of a student of this class"))

    def _student(self, cell: Any) -> Student:
        student = self._ledger.index.find(text(cell.value))
        if not student or cell.data_type == "f":
            raise BadEntry(cell, tr("the number of a student of this class"))
        return student


def share_of(typed: str, out_of: float) -> float | None:
    """Return the share that typed points, or a percentage, stand for, or else None."""
    typed = unicodedata.normalize("NFKC", typed).replace("−", "-").strip()
    try:
        number = float(typed.removesuffix("%"))
    except ValueError:
        return None
    whole = 100 if typed.endswith("%") else out_of
    if not math.isfinite(number) or (number and not whole):
        return None
    return number / whole if number else 0


def _points(cell: Any) -> float:
    number = share_of(text(cell.value), 1)
    if number is None or number < 0 or is_a_percentage(text(cell.value)):
        raise BadEntry(cell, tr("a number, 0 or more, without %"))
    return number


def _is_yes(cell: Any) -> bool:
    word = normalise(text(cell.value))
    if word not in _YES + _NO:
        raise BadEntry(cell, tr("yes or no"))
    return word in _YES
