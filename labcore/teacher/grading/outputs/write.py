"""Make all that a teacher opens from the ledger: the sheets, the reports and the summary."""

import io
import re
from collections import Counter
from functools import partial
from typing import Any

from openpyxl import Workbook

from labcore.homework.judge import Result
from labcore.language import current_language, tr
from labcore.tables.save import csv_bytes, fill_sheet
from labcore.teacher.grading.errors import OpenInExcel
from labcore.teacher.grading.outputs import about, reports, returns, rows, workbook
from labcore.teacher.grading.outputs.folder import OutputFolder
from labcore.teacher.grading.outputs.sheet import Values
from labcore.teacher.grading.outputs.similar import cached_similar_groups
from labcore.teacher.grading.record.handins import HandIn
from labcore.teacher.grading.record.ledger import Ledger, Work
from labcore.teacher.grading.record.store import Store

NAMES = (
    *("marks.xlsx", "gradebook.csv", "gradebook.xlsx", "grades.csv", "grades.xlsx"),
    *("summary.html", "feedback", "uncounted", "return", "state", "kept"),
)


def write_outputs(store: Store, ledger: Ledger) -> str:
    """Give the last lines for the teacher."""
    folder = OutputFolder(store)
    workbook.rewrite(store, ledger, folder)
    gradebook = rows.gradebook(ledger)
    _put_table(folder, "gradebook", rows.gradebook_columns(ledger), gradebook)
    _put_table(folder, "grades", rows.grades_columns(ledger), rows.grades(ledger))

    pages = _page_names(ledger)
    made_from = {}
    for hand_in, name in pages.items():
        work = ledger.work_of(hand_in)
        made_from[name] = folder.write_if_stale(
            name, reports.report_inputs(work), partial(reports.render_report, work, store)
        )
    lines = [returns.write_return_zip(folder, ledger, lab, pages, made_from) for lab in ledger.labs]

    summary = reports.render_template(
        "summary.html",
        ledger=ledger,
        gradebook=list(zip(ledger.students, gradebook, strict=True)),
        pages=pages,
        labs={lab: _lab(lab, ledger, store) for lab in ledger.labs},
        disputes=[
            (key, rows.dispute(key, ledger.decisions)) for key in ledger.decisions.disputed()
        ],
        edited=folder.edited_sheets(),
    ).encode(errors="replace")
    folder.write_if_stale("summary.html", summary, lambda: summary)
    folder.remove_unwanted()
    if folder.locked:
        advice = tr(
            "{paths} could not be brought up to date: close it in Excel or WPS, and run this again"
        )
        raise OpenInExcel(advice.format(paths=", ".join(map(str, folder.locked))))
    return "\n".join([*filter(None, lines), *_last_lines(ledger, store)])


def _last_lines(ledger: Ledger, store: Store) -> list[str]:
    lines = [tr("Left out of the roster: {row}", row=row) for row in ledger.roster.left_out]
    if disputed := ledger.decisions.disputed():
        lines.append(
            tr("Entries on which markers differ: {n}. They show ? in marks.xlsx.", n=len(disputed))
        )
    statuses = sorted(Counter(hand_in.status for hand_in in ledger.hand_ins).items())
    counts = ", ".join(tr("{n} {status}", n=count, status=tr(status)) for status, count in statuses)
    unmarked = sum(
        not a.is_finished for work in ledger.works.values() for a in work.answers.values()
    )
    closing = tr("{counts}. Written answers to mark: {n}. Open {path}")
    return [*lines, closing.format(counts=counts, n=unmarked, path=store.folder / "summary.html")]


def _put_table(folder: OutputFolder, name: str, columns: list[str], table: list[Values]) -> None:
    cells: list[list[Any]] = [columns]
    cells += [[row.get(column) for column in columns] for row in table]

    def as_workbook() -> bytes:
        book = Workbook()
        sheet: Any = book.worksheets[0]
        sheet.title = "Sheet1"
        fill_sheet(sheet, cells)
        for heading in sheet[1]:
            about.annotate(heading, heading.value)
        about.explain(book, {name: columns})
        file = io.BytesIO()
        book.save(file)
        return file.getvalue()

    folder.write_if_stale(f"{name}.csv", cells, lambda: csv_bytes(cells))
    folder.write_if_stale(f"{name}.xlsx", (cells, current_language()), as_workbook)


def _page_names(ledger: Ledger) -> dict[HandIn, str]:
    """A page for every notebook, under a name that each file system takes and tells apart."""
    stems = {work.hand_in: ("feedback", str(work.student)) for work in ledger.works.values()}
    for hand_in in ledger.hand_ins:
        if hand_in.submission and hand_in not in stems:
            stems[hand_in] = ("uncounted", hand_in.file.replace(".ipynb", "")[-55:])
    pages = {}
    taken: Counter[str] = Counter()
    for hand_in, (place, who) in stems.items():
        safe = re.sub(r"[^\w()-]+", "_", who)[:55]
        stem = f"{place}/{safe}_lab{hand_in.lab}"
        taken[stem.casefold()] += 1
        copy = taken[stem.casefold()]
        pages[hand_in] = f"{stem}.html" if copy == 1 else f"{stem}.{copy}.html"
    return pages


def _lab(lab: int, ledger: Ledger, store: Store) -> dict[str, Any]:
    """What the summary says of one lab."""
    works = ledger.works_of(lab)
    results: dict[str, list[Result]] = {}
    for work in works:
        for result in work.verdict.results:
            results.setdefault(result.name, []).append(result)
    exercises = {}
    for name, group in results.items():
        statuses = Counter(result.status for result in group)
        mistakes = Counter(r.hint for r in group if r.hint and r.status in ("wrong", "error"))
        exercises[name] = statuses, mistakes
    return dict(
        exercises=exercises,
        unmarked=sum(not answer.is_finished for work in works for answer in work.answers.values()),
        with_other_cells=[work for work in works if _has_other_text(work)],
        absent=[student for student in ledger.students if (student.key, lab) not in ledger.works],
        alike=cached_similar_groups(works, store),
    )


def _has_other_text(work: Work) -> bool:
    return any(cell.kind != "code" for cell in work.submission.other)
