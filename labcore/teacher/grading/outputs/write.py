"""Write all that a teacher opens: the sheets, the reports, the summary and the return ZIPs."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

from openpyxl import Workbook

from labcore.homework.judge import Result
from labcore.language import current_language, tr
from labcore.tables.save import csv_bytes, fill_sheet
from labcore.teacher.grading.errors import OpenInExcel
from labcore.teacher.grading.outputs import about, describe, reports, returns, rows, workbook
from labcore.teacher.grading.outputs.folder import OutputFolder
from labcore.teacher.grading.outputs.sheet import Values
from labcore.teacher.grading.outputs.similar import cached_similar_groups
from labcore.teacher.grading.record.facts import File
from labcore.teacher.grading.record.graded_lab import GradedLab
from labcore.teacher.grading.record.ledger import Ledger
from labcore.teacher.grading.record.store import Store

NAMES = (
    *("marks.xlsx", "gradebook.csv", "gradebook.xlsx", "grades.csv", "grades.xlsx"),
    *("summary.html", "feedback", "uncounted", "return", "state", "kept"),
)


def write_outputs(store: Store, ledger: Ledger) -> str:
    """Write the gradebook, the reports and the return ZIPs. Return a summary to print."""
    folder = OutputFolder(store)
    workbook.write_workbook(store, ledger, folder)
    gradebook = rows.gradebook(ledger, ledger.students)
    _write_table(folder, "gradebook", rows.gradebook_columns(ledger), gradebook)
    _write_table(folder, "grades", rows.grades_columns(ledger), rows.grades(ledger))

    pages, made_from = _page_names(ledger), {}
    for file, name in pages.items():
        graded = ledger.graded_as(file)
        make = partial(reports.render_report, graded, store)
        made_from[name] = folder.write_if_stale(name, reports.report_inputs(graded), make)
    lines = [returns.write_return_zip(folder, ledger, lab, pages, made_from) for lab in ledger.labs]

    disputes = []
    for subject, keys, out_of, _ in describe.conflicts(ledger):
        disputes.append((subject, describe.dispute(ledger.decisions, keys, out_of)))
    summary = reports.render_template(
        "summary.html",
        ledger=ledger,
        pages=pages,
        labs={lab: _about_the_lab(lab, ledger, store) for lab in ledger.labs},
        disputes=disputes,
        edited=folder.edited_sheets(),
    ).encode(errors="replace")
    folder.write_if_stale("summary.html", summary, lambda: summary)
    folder.remove_unwanted()
    if folder.locked:
        advice = tr(
            "{paths} could not be brought up to date, because another program has it open. "
            "Close it in Excel or WPS, or wait for the antivirus or the sync, and run this again"
        )
        raise OpenInExcel(advice.format(paths=", ".join(map(str, folder.locked))))
    for copy in folder.kept:
        lines.append(
            tr("{name} had been edited, so your copy is kept as {path}", name=copy.name, path=copy)
        )
    if disputes:
        lines.append(tr("Entries on which markers differ: {n}.", n=len(disputes)))
    return "\n".join([*filter(None, lines), *_last_lines(ledger, store)])


def _last_lines(ledger: Ledger, store: Store) -> list[str]:
    lines = [tr("Left out of the roster: {row}", row=row) for row in ledger.roster.left_out]
    in_use = [file for file in ledger.files if not file.is_set_aside]
    statuses = sorted(Counter(file.status for file in in_use).items())
    counts = ", ".join(tr("{n} {status}", n=count, status=tr(status)) for status, count in statuses)
    unmarked = _count_unmarked(ledger.graded.values())
    if any(file.doubts for file in ledger.files):
        advice = tr(
            "To see the files that need your decision, run labcore mark {path} and press F."
        )
        lines.append(advice.format(path=store.folder))
    closing = tr("{counts}. Written answers to mark: {n}. Open {path}")
    return [*lines, closing.format(counts=counts, n=unmarked, path=store.folder / "summary.html")]


def _count_unmarked(labs: Iterable[GradedLab]) -> int:
    ready = [graded for graded in labs if not graded.awaits_a_choice]
    return sum(not answer.is_finished for graded in ready for answer in graded.answers.values())


def _write_table(folder: OutputFolder, name: str, columns: list[str], table: list[Values]) -> None:
    """Write a table both as a CSV file and as a workbook."""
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


def _page_names(ledger: Ledger) -> dict[File, str]:
    """Return a name for each notebook's report, which every file system takes and tells apart."""
    stems = {graded.file: ("feedback", str(graded.student)) for graded in ledger.graded.values()}
    for file in ledger.files:
        if file.submission and file not in stems:
            stems[file] = ("uncounted", file.name.replace(".ipynb", "")[-55:])
    pages = {}
    taken: Counter[str] = Counter()
    for file, (folder, who) in stems.items():
        safe = re.sub(r"[^\w()-]+", "_", who)[:55]
        stem = f"{folder}/{safe}_lab{file.lab}"
        taken[stem.casefold()] += 1
        copy = taken[stem.casefold()]
        pages[file] = f"{stem}.html" if copy == 1 else f"{stem}.{copy}.html"
    return pages


def _about_the_lab(lab: int, ledger: Ledger, store: Store) -> dict[str, Any]:
    """Return what the summary says of one lab."""
    labs = ledger.graded_in(lab)
    results: dict[str, list[Result]] = {}
    for graded in labs:
        for result in graded.verdict.results:
            results.setdefault(result.name, []).append(result)
    exercises = {}
    for name, group in results.items():
        statuses = Counter(result.status for result in group)
        mistakes = Counter(r.hint for r in group if r.hint and r.status in ("wrong", "error"))
        exercises[name] = statuses, mistakes
    return dict(
        exercises=exercises,
        unmarked=_count_unmarked(labs),
        with_other_cells=[graded for graded in labs if _has_other_text(graded)],
        absent=[student for student in ledger.students if (student.key, lab) not in ledger.graded],
        alike=cached_similar_groups(labs, store),
    )


def _has_other_text(graded: GradedLab) -> bool:
    return any(cell.kind != "code" for cell in graded.submission.other)
