"""Write marks.xlsx, and leave the teacher's own sheets and columns as they are."""

import io
from pathlib import Path

from labcore.language import current_language, tr
from labcore.tables.save import write_atomically
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.outputs import about, marks_layout, rows
from labcore.teacher.grading.outputs.folder import OutputFolder
from labcore.teacher.grading.outputs.marks_layout import LAYOUTS, MarksWorkbook
from labcore.teacher.grading.outputs.sheet import Values, keep_spaces, new_workbook, write
from labcore.teacher.grading.record.ledger import Ledger
from labcore.teacher.grading.record.store import CellState, Key, Store

NAME = "marks.xlsx"
LAST_WRITTEN = f"state/{NAME}"  # with the teacher's own sheets and columns, should theirs be lost
LAST_READ = "state/still-there.xlsx"  # as we last read it, until we have replaced it


def write_workbook(store: Store, ledger: Ledger, folder: OutputFolder) -> None:
    """Bring marks.xlsx up to the ledger, and store the state that it now shows."""
    path = store.folder / NAME
    before = bytes_at(path)
    tables = rows.written(ledger), rows.points(ledger), rows.files(ledger)
    adjustments = rows.adjustments(ledger)

    def make() -> bytes:
        start = before or bytes_at(store.folder / LAST_WRITTEN)
        book = marks_layout.open_workbook(path, start) if start else new_workbook(LAYOUTS)
        marks = MarksWorkbook(path, book, ledger.index)
        marks.written.update(tables[0], marks_layout.written_key)
        marks.points.update(tables[1], marks_layout.points_key)
        marks.files.update(tables[2], marks_layout.files_key)
        _update_adjustments(marks, adjustments)

        state = marks_layout.state_of(ledger)
        texts = {name: entry.text for name, entry in marks.entries().items()} | marks.out_of()
        for name, shown in texts.items():
            state.setdefault(name, CellState()).text = shown
        columns = {layout.title: list(layout.widths) for layout in LAYOUTS}
        about.explain(book, columns, store.add_state(state))
        keep_spaces(book)
        book.properties.lastModifiedBy = None
        file = io.BytesIO()
        book.save(file)
        if before != bytes_at(path) or (before and not store.has_imported(digest(before))):
            raise CannotGrade(tr("{path} was saved just now: run this again", path=path))
        store.add_import(digest(file.getvalue()))
        write_atomically(store.folder / LAST_WRITTEN, file.getvalue())
        return file.getvalue()

    decided = len(ledger.decisions.by_id)
    folder.write_if_stale(NAME, (tables, adjustments, decided, current_language()), make)
    if path not in folder.locked:
        (store.folder / LAST_READ).unlink(missing_ok=True)


def bytes_at(path: Path) -> bytes:
    """Return a file's bytes, or none if it is missing."""
    return path.read_bytes() if path.exists() else b""


def _update_adjustments(marks: MarksWorkbook, wanted: dict[Key, list[Values]]) -> None:
    """Write each student's adjustments over the rows that they have, and add or clear the rest."""
    entries, new_rows = marks.entries(), []
    names = {name for name in entries if name[0] == "adjust"} | wanted.keys()
    for name in sorted(names):
        present = entries[name].rows if name in entries else []
        wanted_rows = wanted.get(name, [])
        for row, wanted_row in zip(present, wanted_rows, strict=False):
            write(row, wanted_row)
        for row in present[len(wanted_rows) :]:
            write(row, dict.fromkeys(row))
            marks.adjust.rows.remove(row)
        new_rows += wanted_rows[len(present) :]
    marks.adjust.append(new_rows)
