"""Read the results folders of 0.1.0 and 0.2.0, which kept no database and no notebooks."""

import csv
import io
import itertools
import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from labcore.homework.judge import Result
from labcore.language import LANGUAGES, Translations, tr, tr_all
from labcore.tables.save import write_atomically
from labcore.teacher.editions.cells import Cell, Output, digest, short_digest
from labcore.teacher.editions.handouts import releases, topic_of
from labcore.teacher.editions.submission import Submission, WrittenAnswer, typed_number, version_of
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.roster import Roster, Student
from labcore.teacher.grading.outputs import workbook
from labcore.teacher.grading.outputs.marks_layout import MarksWorkbook, open_workbook
from labcore.teacher.grading.outputs.sheet import values
from labcore.teacher.grading.record.facts import Verdict
from labcore.teacher.grading.record.store import Key
from labcore.teacher.grading.record.upgrade.old_folder import (
    OldDecision,
    OldFile,
    OldFolder,
    OldState,
    without_bytes,
)


def read_folder(folder: Path, index: dict[str, Any]) -> OldFolder:
    """Return what the folder holds. `index` is 0.2.0's state/index.json; 0.1.0 had none."""
    return _from_0_2_0(folder, index) if index else _from_0_1_0(folder)


def json_at(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise CannotGrade(tr("{path} is damaged: put it back from a copy", path=path)) from None


def _from_0_1_0(folder: Path) -> OldFolder:
    """Read its one sheet. Those scores stand until the files are given again."""
    path = folder / "grades.csv"
    try:
        rows = list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))
        files = [_row_of_0_1_0(row) for row in rows]
    except (ValueError, KeyError, TypeError, csv.Error):
        advice = tr(
            '{path} is not as labcore wrote it. Save it again as "CSV UTF-8" with the same '
            "columns, or move it away and give the notebooks again"
        )
        raise CannotGrade(advice.format(path=path)) from None
    # With no digest, these pages count as edited, and are moved to kept/.
    pages = {f"feedback/{page.name}": "" for page in folder.glob("feedback/*.feedback.html")}
    return OldFolder(digest(path.read_bytes()), files, published=pages)


def _row_of_0_1_0(row: dict[str, str]) -> OldFile:
    path = row["file"]
    arrivals = [without_bytes(path, short_digest(digest(path)), "")]
    if not row["score"]:
        return OldFile(path, "", arrivals, None, [_in_every_language(row["note"])])
    results = []
    for name, mark in list(row.items())[8:]:
        if mark in ("0", "1"):
            results.append(Result(name, "passed" if mark == "1" else "wrong", {}))
    doubt = tr_all("labcore 0.1.0 graded it: give the file again, to mark its written answers")
    lab, student = int(row["lab"]), Student(row["student_id"], row["name"])
    submission = Submission("", lab, "en", f"Lab {lab}", student.name, student.number)
    credited = student if any(student) else Student("", path)
    return OldFile(path, "", arrivals, submission, [], Verdict(results, [doubt]), credited)


def _from_0_2_0(folder: Path, index: dict[str, Any]) -> OldFolder:
    """Read its records. Its marks are in marks.xlsx alone, and are imported afterwards."""
    records = [json_at(path) for path in folder.glob("state/files/*.json")]
    records.sort(key=lambda record: record["file"])
    last_run = _LastRun(folder)
    files = {record["file"]: _record_of_0_2_0(record, last_run) for record in records}
    old = OldFolder(digest(*(record["version"] for record in records)), list(files.values()))
    for name, version in index.get("published", {}).items():
        if (folder / name).is_file():
            content = digest((folder / name).read_bytes())
            old.published[name] = content if short_digest(content) == version else ""

    def decide(who: str, key: Key, value: Any) -> None:
        old.decisions.append(OldDecision(1, datetime.now(UTC), who, key, value))

    roster = Roster([Student(*student) for student in index.get("roster", [])])
    if roster.students:
        decide("labcore", ("roster",), msgspec.to_builtins(roster))
    if marks := _workbook(folder / workbook.NAME):
        # Which file counted depends on these two columns, so they are needed now.
        students = StudentIndex(roster.students, [file.signed for file in old.files])
        for row in map(values, marks.files.rows):
            if file := files.get(row["file"]):
                if student := students.find(row["assign_to"]):
                    decide(workbook.NAME, ("assign_to", file.path, file.version), list(student))
                if (use := row["use"].casefold()) in ("yes", "no"):
                    decide(workbook.NAME, ("use", file.path, file.version), use == "yes")
        typed = [name for name in marks.entries() if name[0] in ("mark", "comment")]
        old.states[""] = OldState(0, dict.fromkeys(typed, ""))
    return old


class _LastRun:
    """What 0.2.0 had worked out from the whole class, and wrote only into its workbook."""

    def __init__(self, folder: Path) -> None:
        self.credited: dict[str, Student] = {}
        self.empty_answers: dict[tuple[str, str], list[str]] = {}  # versions, by student, question
        last = _workbook(folder / workbook.LAST_WRITTEN)
        if not last:
            return
        if not workbook.bytes_at(folder / workbook.NAME):
            write_atomically(folder / workbook.NAME, (folder / workbook.LAST_WRITTEN).read_bytes())
        for row in map(values, last.files.rows):
            student = Student(row["student_id"], row["name"])
            if row["status"] == "graded":
                self.credited[row["file"]] = student if any(student) else Student("", row["file"])
        for row in map(values, last.written.rows):
            if not row["answer"]:
                key = Student(row["student_id"], row["name"]).key, row["question"]
                self.empty_answers.setdefault(key, []).append(row["version"])


def _workbook(path: Path) -> MarksWorkbook | None:
    content = workbook.bytes_at(path)
    return MarksWorkbook(path, open_workbook(path, content), StudentIndex([])) if content else None


def _record_of_0_2_0(record: dict[str, Any], last_run: _LastRun) -> OldFile:
    path, version = record["path"], record["version"]
    arrivals = [without_bytes(path, version or short_digest(digest(path)), record["saved"])]
    if not record["submission"]:
        return OldFile(path, version, arrivals, None, [_in_every_language(record["problem"])])
    outcome, credited = record["outcome"], last_run.credited.get(record["file"])
    verdict = Verdict(
        results=msgspec.convert(outcome["results"], list[Result]),
        doubts=list(map(_in_every_language, outcome["doubts"])),
        refusals=list(map(_in_every_language, outcome["refusals"])),
    )
    submission = _submission_of_0_2_0(record["submission"])
    student = credited or Student(submission.number, submission.name)
    for number, written in submission.written.items():
        # 0.2.0 left out of an empty answer's version whatever text most of the class had.
        versions = last_run.empty_answers.get((student.key, number), [])
        if not written.answer and versions and written.version not in versions:
            written.version = versions[-1]
    return OldFile(path, version, arrivals, submission, [], verdict, credited)


def _submission_of_0_2_0(old: dict[str, Any]) -> Submission:
    numbers = itertools.count(1)

    def text_cell(text: str) -> Cell:
        named = re.findall(r"attachment:(\d+)", text)
        pictures = {name: old["pictures"].get(f"attachment:{name}", "") for name in named}
        return Cell(next(numbers), "markdown", text, attachments=pictures)

    def code_cell(source: str, outputs: list[str]) -> Cell:
        saved = [
            Output("picture" if output.startswith("data:image/") else "text", output)
            for output in outputs
        ]
        return Cell(next(numbers), "code", source, outputs=saved)

    lab, language = old["lab"], old["language"]
    titles = [
        edition.title
        for edition in releases()[1].editions
        if (edition.lab, edition.language) == (lab, language)
    ]
    submission = Submission("", lab, language, titles[0], old["name"], old["student_id"])
    submission.code = {name: code_cell(source, []) for name, source in old["code"].items()}
    submission.experiment = [
        code_cell(cell["source"], cell["outputs"]) for cell in old["experiment"]
    ]
    for cell in submission.experiment:
        submission.typed_number = submission.typed_number or typed_number(cell.source)
    unplaced = list(map(text_cell, old["written"]["unplaced"]))
    submission.other = unplaced + [
        code_cell(cell["source"], cell["outputs"]) for cell in old["own_cells"]
    ]
    for number, question in old["written"]["questions"].items():
        written = submission.written[number] = WrittenAnswer(
            text_cell(question), topic_of(question)
        )
        if answer := old["written"]["answers"].get(number):
            written.answer = [text_cell(answer)]
        written.version = version_of(written.answer or unplaced)
    submission.sample_numbers = [submission.typed_number] if submission.typed_number else []
    return submission


def _in_every_language(text: str) -> Translations:
    return dict.fromkeys(LANGUAGES, text)
