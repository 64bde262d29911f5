"""marks.xlsx is both a view of the decisions and a way to make them.

Each copy names the state that it was written from. Only the cells that differ from that state are
decisions, so an old copy erases nothing.
"""

import io
import warnings
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl import Workbook

from labcore.language import current_language, tr
from labcore.tables.save import write_atomically
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.outputs import about, rows
from labcore.teacher.grading.outputs.folder import OutputFolder
from labcore.teacher.grading.outputs.sheet import keep_spaces, new_workbook, write
from labcore.teacher.grading.outputs.typed import (
    LAYOUTS,
    BadEntry,
    Entry,
    Typed,
    files_key,
    points_key,
    written_key,
)
from labcore.teacher.grading.record.ledger import Ledger, tidy
from labcore.teacher.grading.record.store import Key, State, Store

NAME = "marks.xlsx"
LAST_WRITTEN = f"state/{NAME}"  # with the teacher's own sheets and columns, should theirs be lost
STILL_THERE = "state/still-there.xlsx"  # as we last read it, until we have replaced it
MAX_PROBLEMS = 20


def import_typed_marks(path: Path, store: Store) -> None:
    """Record what has been typed into this copy: all of it or, if an entry is bad, none."""
    is_the_folders = path == store.folder / NAME
    content = _bytes_at(path) if is_the_folders else path.read_bytes()
    if (is_the_folders and not content) or store.has_read(digest(content)):
        return
    if not is_the_folders:
        _take(path, content, b"", store)
        return
    _take(path, content, _bytes_at(store.folder / STILL_THERE), store)
    write_atomically(store.folder / STILL_THERE, content)


def rewrite(store: Store, ledger: Ledger, folder: OutputFolder) -> None:
    """Bring the workbook up to the ledger, and leave the teacher's own sheets and columns be."""
    path = store.folder / NAME
    before = _bytes_at(path)
    tables = rows.written(ledger), rows.points(ledger), rows.files(ledger)

    def make() -> bytes:
        start = before or _bytes_at(store.folder / LAST_WRITTEN)
        book = _opened(path, start) if start else new_workbook(LAYOUTS)
        typed = _sheets(path, book, ledger.group)
        typed.written.update(tables[0], written_key)
        typed.points.update(tables[1], points_key)
        typed.files.update(tables[2], files_key)
        _update_adjustments(typed, ledger)
        shown = {key: entry.shown for key, entry in typed.entries().items()}
        state = store.add_state(State(ledger.decisions.last, shown | typed.out_of()))
        about.explain(book, {layout.title: layout.widths for layout in LAYOUTS}, state)
        keep_spaces(book)
        book.properties.lastModifiedBy = None
        file = io.BytesIO()
        book.save(file)
        if before != _bytes_at(path) or (before and not store.has_read(digest(before))):
            raise CannotGrade(tr("{path} was saved just now: run this again", path=path))
        store.add_read(digest(file.getvalue()))
        write_atomically(store.folder / LAST_WRITTEN, file.getvalue())
        return file.getvalue()

    folder.write_if_stale(NAME, (tables, ledger.decisions.last, current_language()), make)
    if path not in folder.locked:
        (store.folder / STILL_THERE).unlink(missing_ok=True)


def sheets_of(path: Path, group: StudentIndex) -> Typed:
    return _sheets(path, _opened(path, path.read_bytes()), group)


def _take(path: Path, content: bytes, last_read: bytes, store: Store) -> None:
    """`last_read` is an earlier save of this workbook, if it may have stayed open since."""
    book = _opened(path, content)
    ledger = Ledger(store)
    decisions, group = ledger.decisions, ledger.group
    typed = _sheets(path, book, group)
    name = about.read_state_id(book)
    known = store.state(name)
    read_before = {}
    if last_read and about.read_state_id(earlier := _opened(path, last_read)) == name:
        entries = _sheets(path, earlier, group).entries()
        read_before = {key: entry.shown for key, entry in entries.items()}
    edits = _edits(path, typed, known, read_before)
    knowing = known.last_decision if known else 0
    who = path.name
    if book.properties.lastModifiedBy:
        who += f" / {book.properties.lastModifiedBy}"
    with store.transaction():
        decisions.catch_up()
        present = ledger.present_keys()
        for key, shown, value in edits:
            if store.is_new_edit(name, key, shown):
                decisions.merge(who, present.get(key, key), value, knowing)
        store.keep_bytes(content)
        store.add_read(digest(content))


def _edits(
    path: Path, typed: Typed, state: State | None, read_before: dict[Key, str]
) -> list[tuple[Key, str, Any]]:
    """The key, the text and the value of each entry that is not as the state had it, or not as
    it was `read_before`."""
    entries = typed.entries()
    shown_then = state.shown if state else {}
    is_emptied = not typed.files.rows
    for key in [*shown_then, *read_before]:
        if key[0] == "adjust" and not is_emptied:  # only there is a deleted row a decision
            entries.setdefault(key, Entry("points", []))

    edits, problems = [], []
    rescaled = {
        ("mark", *key[1:]): f" / {most}"
        for key, most in typed.out_of().items()
        if most != shown_then.get(key, most)
    }
    for key, entry in entries.items():
        default = "1" if key[0] == "points" else ""
        earlier = {shown_then.get(key, default), read_before.get(key, entry.shown)}
        is_unchanged = earlier == {entry.shown} and key not in rescaled
        is_half_typed = key[0] == "adjust" and entry.rows and not entry.shown
        if (is_unchanged and not is_half_typed) or entry.shown == rows.DISPUTED:
            continue
        try:
            if state and key not in shown_then and key[0] not in ("adjust", "points"):
                raise BadEntry(entry.rows[0][entry.column], tr("in a row as labcore wrote it"))
            edits.append((key, entry.shown + rescaled.get(key, ""), typed.value(key, entry)))
        except BadEntry as problem:
            problems.append(str(problem))
    if problems:
        lines = [tr("mend {path}, and run this again:", path=path), *dict.fromkeys(problems)]
        if len(lines) > MAX_PROBLEMS:
            lines[MAX_PROBLEMS:] = ["…"]
        raise CannotGrade("\n  ".join(lines))
    return edits


def _update_adjustments(typed: Typed, ledger: Ledger) -> None:
    decisions, new_rows = ledger.decisions, []
    entries = {key: entry for key, entry in typed.entries().items() if key[0] == "adjust"}
    students = {student.key: student for student in ledger.students}
    for key in sorted(
        entries.keys() | {key for keys in ledger.adjustments.values() for key in keys}
    ):
        _, who, lab, reason = key
        disputed = rows.dispute(key, decisions)
        points = rows.DISPUTED if disputed else tidy(decisions.get(key))
        if key not in entries:
            student = students[who].number or students[who].name
            new_rows.append(
                dict(
                    student_id=student,
                    lab=int(lab),
                    points=points,
                    reason=reason,
                    disputed=disputed,
                )
            )
            continue
        first, *repeats = entries[key].rows  # repeats were added up, and now become one row
        write(first, dict(points=points, disputed=disputed))
        for row in repeats if points is not None else [first, *repeats]:
            write(row, dict.fromkeys(row))
            typed.adjust.rows.remove(row)
    typed.adjust.append(new_rows)


def _bytes_at(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _opened(path: Path, content: bytes) -> Workbook:
    try:
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    except Exception as error:  # a damaged workbook can raise anything
        advice = tr(
            "{path} cannot be read ({why}). Save it again as .xlsx, or move it away: every mark "
            "that has been read is safe"
        )
        raise CannotGrade(advice.format(path=path, why=error)) from None


def _sheets(path: Path, book: Workbook, group: StudentIndex) -> Typed:
    try:
        return Typed(book, group)
    except ValueError as problem:
        raise CannotGrade(f"{path}: {problem}") from None
