"""Open a results folder, and first bring one from an earlier release up to today's format.

Its facts go in as one transaction, so a run that is stopped leaves the old folder as it was.
"""

import csv
import io
import itertools
import json
import re
import zipfile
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
from labcore.teacher.grading.outputs.sheet import values
from labcore.teacher.grading.record.facts import Inherited, Verdict
from labcore.teacher.grading.record.store import FORMAT, Store

INDEX = "state/index.json"  # every release since 0.2.0 looks here for the format
COPY = "kept/before-the-upgrade.zip"


def open_results(folder: Path) -> Store:
    index = _json_at(folder / INDEX) if (folder / INDEX).exists() else {}
    if index.get("format", 0) > FORMAT:
        raise CannotGrade(
            tr("{path} was written by a later labcore: upgrade this one", path=folder)
        )
    store = Store(folder)
    if store.format != FORMAT or index.get("format") != FORMAT:
        try:
            with store.lock():
                _upgrade(store, index)
        except BaseException:
            store.close()
            raise
    return store


def _upgrade(store: Store, index: dict[str, Any]) -> None:
    folder = store.folder
    if store.format != FORMAT:
        if index.get("format") == FORMAT:
            raise CannotGrade(
                tr("{path} has lost its record: put state/ back from a copy", path=folder)
            )
        if index or (folder / "grades.csv").exists():
            _keep_a_copy(folder)
        with store.transaction():
            store.create()
            if index:
                _from_0_2_0(store, index)
            elif (folder / "grades.csv").exists():
                _from_0_1_0(store)
    write_atomically(folder / INDEX, json.dumps(dict(format=FORMAT)).encode())
    for path in folder.glob("state/files/*.json"):
        path.unlink()


def _keep_a_copy(folder: Path) -> None:
    patterns: tuple[str, ...] = (
        "marks.xlsx",
        "grade*.csv",
        "grade*.xlsx",
        "summary.html",
        "feedback/*.html",
    )
    patterns += (INDEX, workbook.LAST_WRITTEN, "state/files/*.json")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for pattern in patterns:
            for path in folder.glob(pattern):
                archive.write(path, path.relative_to(folder))
    (folder / COPY).parent.mkdir(exist_ok=True)
    write_atomically(folder / COPY, packed.getvalue())


def _from_0_1_0(store: Store) -> None:
    """It stored only its sheets. Their scores stand until the files are given again."""
    path = store.folder / "grades.csv"
    try:
        rows = list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))
        for row in rows:
            store.add_inherited(_row_of_0_1_0(row, store))
    except (ValueError, KeyError, TypeError, csv.Error):
        advice = tr(
            '{path} is not as labcore wrote it. Save it again as "CSV UTF-8" with the same '
            "columns, or move it away and give the notebooks again"
        )
        raise CannotGrade(advice.format(path=path)) from None
    for page in store.folder.glob("feedback/*.feedback.html"):
        store.add_published(f"feedback/{page.name}", "", "")  # it is then moved to kept/


def _row_of_0_1_0(row: dict[str, str], store: Store) -> Inherited:
    file = row["file"]
    if not row["score"]:
        return Inherited(
            file, file, "", "", store.reading_of(None, [_same(row["note"])]), Verdict(), None
        )
    marks = {name: mark for name, mark in list(row.items())[8:] if mark in ("0", "1")}
    results = [
        Result(name, "passed" if mark == "1" else "wrong", {}) for name, mark in marks.items()
    ]
    doubt = tr_all("labcore 0.1.0 graded it: give the file again, to mark its written answers")
    lab = int(row["lab"])
    submission = Submission("", lab, "en", f"Lab {lab}", row["name"], row["student_id"])
    student = (
        Student(row["student_id"], row["name"])
        if any([row["student_id"], row["name"]])
        else Student("", file)
    )
    return Inherited(
        file, file, "", "", store.reading_of(submission, []), Verdict(results, [doubt]), student
    )


def _from_0_2_0(store: Store, index: dict[str, Any]) -> None:
    """Its marks are in marks.xlsx alone. They are read afterwards, as those of any copy are."""
    folder = store.folder
    roster = Roster([Student(*each) for each in index.get("roster", [])])
    if roster.students:
        store.add_decision("labcore", ("roster",), msgspec.to_builtins(roster))
    for name, version in index.get("published", {}).items():
        if (folder / name).is_file():
            content = digest((folder / name).read_bytes())
            store.add_published(name, content if short_digest(content) == version else "", "")

    last_run = _LastRun(folder)
    for path in sorted(folder.glob("state/files/*.json")):
        store.add_inherited(_record_of_0_2_0(_json_at(path), last_run, store))


class _LastRun:
    """What 0.2.0 had worked out from the whole class, and wrote only into its workbook."""

    def __init__(self, folder: Path) -> None:
        self.credited: dict[str, Student] = {}
        self.empty_answers: dict[
            tuple[str, str], list[str]
        ] = {}  # versions, by student and question
        last, marks = folder / workbook.LAST_WRITTEN, folder / workbook.NAME
        if not last.exists() or not last.stat().st_size:
            return
        if not marks.exists() or not marks.stat().st_size:
            write_atomically(marks, last.read_bytes())
        typed = workbook.sheets_of(last, StudentIndex([]))
        for row in map(values, typed.files.rows):
            student = Student(row["student_id"], row["name"])
            if row["status"] == "graded":
                self.credited[row["file"]] = student if any(student) else Student("", row["file"])
        for row in map(values, typed.written.rows):
            if not row["answer"]:
                key = Student(row["student_id"], row["name"]).key, row["question"]
                self.empty_answers.setdefault(key, []).append(row["version"])


def _record_of_0_2_0(record: dict[str, Any], last_run: _LastRun, store: Store) -> Inherited:
    credited = last_run.credited.get(record["file"])
    outcome, old = record["outcome"], record["submission"]
    verdict = Verdict(
        results=msgspec.convert(outcome["results"], list[Result]),
        doubts=list(map(_same, outcome["doubts"])),
        refusals=list(map(_same, outcome["refusals"])),
    )
    if old:
        submission = _submission_of_0_2_0(old)
        _file_empty_answers(
            submission, credited or Student(old["student_id"], old["name"]), last_run
        )
        verdict.sample_number = submission.typed_number
        reading = store.reading_of(submission, [])
    else:
        reading = store.reading_of(None, [_same(record["problem"])])
    file, path, saved, version = (record[key] for key in ("file", "path", "saved", "version"))
    return Inherited(file, path, saved, version, reading, verdict, credited)


def _submission_of_0_2_0(old: dict[str, Any]) -> Submission:
    numbers = itertools.count(1)

    def text_cell(text: str) -> Cell:
        named = re.findall(r"attachment:(\d+)", text)
        pictures = {name: old["pictures"].get(f"attachment:{name}", "") for name in named}
        return Cell(next(numbers), "markdown", text, attachments=pictures)

    def code_cell(source: str, outputs: list[str]) -> Cell:
        saved = [
            Output("picture" if each.startswith("data:image/") else "text", each)
            for each in outputs
        ]
        return Cell(next(numbers), "code", source, outputs=saved)

    lab, language = old["lab"], old["language"]
    titles = [
        each.title
        for each in releases()[1].editions
        if (each.lab, each.language) == (lab, language)
    ]
    submission = Submission("", lab, language, titles[0], old["name"], old["student_id"])
    submission.code = {name: code_cell(source, []) for name, source in old["code"].items()}
    submission.experiment = [
        code_cell(each["source"], each["outputs"]) for each in old["experiment"]
    ]
    for cell in submission.experiment:
        submission.typed_number = submission.typed_number or typed_number(cell.source)
    unplaced = list(map(text_cell, old["written"]["unplaced"]))
    submission.other = unplaced + [
        code_cell(each["source"], each["outputs"]) for each in old["own_cells"]
    ]
    for number, question in old["written"]["questions"].items():
        written = submission.written[number] = WrittenAnswer(
            text_cell(question), topic_of(question)
        )
        if answer := old["written"]["answers"].get(number):
            written.answer = [text_cell(answer)]
        else:
            written.elsewhere = [cell.number for cell in unplaced]
        written.version = version_of(written.answer or unplaced)
    return submission


def _file_empty_answers(submission: Submission, student: Student, last_run: _LastRun) -> None:
    """0.2.0 left out of an empty answer's version whatever text most of the class had."""
    for number, written in submission.written.items():
        versions = last_run.empty_answers.get((student.key, number), [])
        if not written.answer and versions and written.version not in versions:
            written.version = versions[-1]
            if written.version == version_of([]):
                written.elsewhere = []


def _same(text: str) -> Translations:
    return dict.fromkeys(LANGUAGES, text)


def _json_at(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise CannotGrade(tr("{path} is damaged: put it back from a copy", path=path)) from None
