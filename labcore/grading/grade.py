"""The whole job: collect the files, run those that are new, and rebuild the results."""

import os
import re
import signal
import tempfile
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import psutil

from labcore.grading import process
from labcore.grading.cells import code_to_run, read_notebook
from labcore.grading.collect import File, collect
from labcore.grading.confinement import MOST_MEMORY
from labcore.grading.confinement.trial import what_holds
from labcore.grading.errors import CannotGrade, Unreadable
from labcore.grading.helpers import Notebook, helpers_of, imports
from labcore.grading.identify import Class
from labcore.grading.marks import Marks
from labcore.grading.reports import report
from labcore.grading.roster import Student, read_roster
from labcore.grading.run import run_notebook
from labcore.grading.statements import Statement, statements
from labcore.grading.store import NAMES, Record, Store, digest
from labcore.grading.submission import labs_in, read_submission, shown_as_passed
from labcore.homework.exercises import EXERCISES
from labcore.language import tr
from labcore.tables.save import printable

MOST_WORKERS = 8
_DOCUMENTS = re.compile(r"\.(ipynb|pdf|docx?|wps|odt|pages|pptx?|html?|rar|7z|zip|t?gz|tar)", re.I)


@dataclass
class _Job:
    file: File
    record: Record
    code: dict[int, str] = field(default_factory=dict)  # by cell number
    passed_before: set[str] = field(default_factory=set)
    other_labs: list[int] = field(default_factory=list)
    helpers: dict[str, Path] = field(default_factory=dict)


def grade(source: Path, out: Path, roster: Path | None, seconds: float, force: bool) -> str:
    """Give the last line for the teacher."""
    students = read_roster(roster) if roster else []
    with tempfile.TemporaryDirectory(prefix="labcore-") as folder:
        ours = [*(out / name for name in NAMES), *filter(None, [roster])]
        files = collect(source, Path(folder), ours)
        if not files:
            raise CannotGrade(tr("{path} holds no files to grade", path=source))
        store = Store(out)
        if students:
            store.roster = students
            store.save_index()
            print(tr("The roster has {n} students.", n=len(students)))
        _need_closed(out)
        jobs = _jobs(files, str(source.resolve()), store, Marks(store))
        _run([job for job in jobs if force or store.is_new(job.record)], store, seconds)
    return report(store, Marks(store))  # read again: the teacher may have typed meanwhile


def _need_closed(out: Path) -> None:
    """Find out now, and not after grading, that Excel has a sheet locked."""
    for path in (out / name for name in NAMES):
        if path.is_file():
            path.open("ab").close()


def _jobs(files: list[File], source: str, store: Store, marks: Marks) -> list[_Job]:
    """A job for each file that is not a notebook's helper."""
    jobs = [_read(file, source) for file in files]
    group = Class(
        store.roster, [r.claim for r in (*store.records.values(), *(j.record for j in jobs))]
    )

    def owner(record: Record) -> Student | None:
        return group.find(marks.file(record).assign_to) or group.identify(record.claim).student

    store.give_names([job.record for job in jobs], owner)
    work = [job for job in jobs if job.record.submission]
    loose = {
        j.file: j
        for j in jobs
        if not j.record.submission and not _DOCUMENTS.fullmatch(j.file.path.suffix)
    }
    notebooks = [
        Notebook(j.file, owner(j.record), imports("\n".join(j.code.values()))) for j in work
    ]
    owner_of = cache(lambda file: owner(loose[file].record))
    used: set[File] = set()
    for job, notebook in zip(work, notebooks, strict=True):
        helpers = helpers_of(notebook, notebooks, list(loose), owner_of)
        job.helpers = {name: file.location for name, file in helpers.items() if file.location}
        versions = (f"{name} {loose[file].record.version}" for name, file in helpers.items())
        job.record.helpers = digest(*(each.encode(errors="replace") for each in versions))
        used.update(helpers.values())
    folders = {job.file.path.parent for job in work if job.file.path.parent.parts}
    used.update(file for file in loose if folders.intersection(file.path.parents))
    return [job for job in jobs if job.file not in used]


def _read(file: File, source: str) -> _Job:
    job = _Job(file, Record(str(printable(str(file.path))), source=source, saved=file.saved))
    try:
        if not file.location:
            raise Unreadable(file.problem)
        job.record.version = digest(content := file.location.read_bytes())
        suffix = file.path.suffix.lower()
        if suffix != ".ipynb" and not re.match(rb'\W*\{[\s\S]*"cell_type"', content):
            raise Unreadable(tr("it is not a notebook: ask for the .ipynb, alone or in a ZIP"))
        cells, stamped = read_notebook(content)
        job.record.submission = read_submission(cells, stamped)
        job.code = code_to_run(cells)
        job.passed_before, job.other_labs = shown_as_passed(cells), labs_in(cells)[1:]
    except Unreadable as reason:
        job.record.problem = str(reason)
    except OSError as error:
        job.record.problem = tr("it cannot be opened ({why})", why=error.strerror)
    return job


def _run(jobs: list[_Job], store: Store, seconds: float) -> None:
    """Each record is saved as it is finished, so stopping loses none."""
    if any(job.record.submission for job in jobs):
        print(what_holds(), flush=True)
    endings = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
    before = {each: signal.signal(each, lambda *_: process.stopping.set()) for each in endings}
    pool, done = ThreadPoolExecutor(_workers()), 0
    try:
        # Parsed here: Python's parser is not safe in threads.
        pending = {pool.submit(_graded, job, _statements(job), seconds) for job in jobs}
        while pending:
            finished, pending = wait(pending, 0.2, FIRST_COMPLETED)  # Windows needs the time-out
            for future in sorted(finished, key=lambda each: each.exception() is not None):
                store.save(record := future.result())
                done += 1
                shown = "".join(c if c.isprintable() else "?" for c in record.file)
                score = f"{record.score}/{len(record.outcome.results)}"
                said = score if record.submission else tr("unreadable")
                print(f"[{done}/{len(jobs)}] {shown}: {said}", flush=True)
    finally:
        process.stopping.set()
        pool.shutdown(cancel_futures=True)
        process.stopping.clear()
        for ending, handler in before.items():
            signal.signal(ending, handler)


def _workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // MOST_MEMORY, MOST_WORKERS))


def _statements(job: _Job) -> list[Statement]:
    return [each for number, source in job.code.items() for each in statements(number, source)]


def _graded(job: _Job, code: list[Statement], seconds: float) -> Record:
    if work := job.record.submission:
        exercises = [EXERCISES[name] for name in work.exercises]
        outcome = run_notebook(code, exercises, job.helpers, seconds, job.passed_before)
        outcome.doubts += [tr("it also answers lab {n}, not graded", n=n) for n in job.other_labs]
        job.record.outcome = outcome
    return job.record
