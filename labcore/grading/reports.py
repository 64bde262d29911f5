"""Rebuild the sheets and the pages from the ledger."""

import re
from collections import Counter
from typing import Any

import jinja2
import pandas as pd

from labcore.grading.ledger import Entry, Ledger, Work
from labcore.grading.marks import Marks
from labcore.grading.render import picture, render
from labcore.grading.sheet import Row
from labcore.grading.similar import alike
from labcore.grading.store import Store
from labcore.grading.submission import lesson_questions, title
from labcore.grading.written import order
from labcore.homework.exercises import EXERCISES
from labcore.homework.judge import LOOKS, Result
from labcore.language import current, speaking, tr
from labcore.tables.save import table_bytes

_GRADEBOOK = ("student_id", "name", "lab1", "lab2", "lab3", "total", "note")
_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_PAGES.globals.update(
    looks=LOOKS, title=title, lesson_questions=lesson_questions, tr=tr, language=current
)
_PAGES.filters.update(
    markdown=render, picture=picture, points=lambda n: "" if n is None else f"{n:g}"
)


def report(store: Store, marks: Marks) -> str:
    """Give the last line for the teacher."""
    ledger = Ledger(store, marks)
    marks.check()
    works, gradebook = list(ledger.works.values()), ledger.gradebook()
    grades = list(map(_grade, ledger.entries))
    written = [answer.row for work in works for answer in work.answers.values()]
    items = ((w.submission.lab, item) for w in works for item in (*w.worth, *w.answers))
    marks.save(
        written=sorted(written, key=lambda row: order(row["question"])),
        points=[dict(lab=lab, item=item, points=1) for lab, item in dict.fromkeys(items)],
        files=[_file(entry, row) for entry, row in zip(ledger.entries, grades, strict=True)],
    )
    pages = _page_names(works)
    contents = {name: _report(work) for name, work in pages.items()}
    for suffix in (".csv", ".xlsx"):
        contents[f"gradebook{suffix}"] = table_bytes(
            pd.DataFrame(gradebook, None, _GRADEBOOK, object), suffix
        )
        contents[f"grades{suffix}"] = table_bytes(pd.DataFrame(grades, dtype=object), suffix)
    store.keep_what_was_edited(contents)
    contents["summary.html"] = _page(
        "summary.html",
        ledger=ledger,
        gradebook=list(zip(ledger.students, gradebook, strict=True)),
        pages={(work.student, work.submission.lab): name for name, work in pages.items()},
        labs={lab: _lab([w for w in works if w.submission.lab == lab]) for lab in ledger.labs},
        edited=store.edited_sheets(),
    )
    store.publish(contents)
    counts = sorted(Counter(entry.status for entry in ledger.entries).items())
    said = ", ".join(tr("{n} {status}", n=count, status=tr(status)) for status, count in counts)
    unmarked = sum(len(work.unmarked) for work in works)
    line = tr("{counts}. Written answers to mark: {n}. Open {path}")
    return line.format(counts=said, n=unmarked, path=store.folder / "summary.html")


def _grade(entry: Entry) -> Row:
    record, results = entry.record, entry.record.outcome.results
    known = entry.student and entry.student.name != record.file
    number, name = entry.student if entry.student and known else record.claim[1:]
    return {
        **dict(file=record.file, name=name, student_id=number, lab=entry.lab, status=entry.status),
        **dict(score=record.score if results else None, max_score=len(results) or None),
        **dict(note=entry.note, **dict.fromkeys(EXERCISES)),
        **{result.name: int(result.status == "passed") for result in results},
    }


def _file(entry: Entry, grade: Row) -> Row:
    shown = ("file", "student_id", "name", "lab", "status", "score", "note")
    return {key: grade[key] for key in shown} | dict(version=entry.record.version)


def _lab(works: list[Work]) -> dict[str, Any]:
    results: dict[str, list[Result]] = {}
    wordings: dict[str, Counter[str]] = {}
    for work in works:
        for result in work.entry.record.outcome.results:
            results.setdefault(result.name, []).append(result)
        for number, question in work.submission.written.questions.items():
            wordings.setdefault(number, Counter())[question] += 1
    exercises = {
        name: (
            Counter(result.status for result in group),
            Counter(r.hint for r in group if r.hint and r.status in ("wrong", "error")),
        )
        for name, group in results.items()
    }
    questions = {n: wordings[n].most_common(1)[0][0] for n in sorted(wordings, key=order)}
    return dict(works=works, exercises=exercises, questions=questions, alike=alike(works))


def _page_names(works: list[Work]) -> dict[str, Work]:
    """Names that every file system takes, and tells apart."""
    pages: dict[str, Work] = {}
    taken: Counter[str] = Counter()
    for work in works:
        who = re.sub(r"[^\w()-]+", "_", str(work.student).removesuffix(".ipynb"))[:55]
        taken[(stem := f"{who}_lab{work.submission.lab}").casefold()] += 1
        copy = taken[stem.casefold()]
        pages[f"feedback/{stem}{f'.{copy}' if copy > 1 else ''}.html"] = work
    return pages


def _report(work: Work) -> bytes:
    with speaking(work.submission.language):
        return _page("report.html", work=work)


def _page(template: str, **values: Any) -> bytes:
    return _PAGES.get_template(template).render(**values).encode(errors="replace")
