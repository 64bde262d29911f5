"""Grade a file or a folder: one `Grade` for each file that was handed in."""

import asyncio
import os
import signal
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from labcore.homework.grader.runner import Outcome, run_submission
from labcore.homework.grader.submission import Submission, Unreadable, read_submission

_LITTER_FOLDERS = {".ipynb_checkpoints", "__MACOSX", "__pycache__", ".git", ".virtual_documents"}
_LITTER_FILES = {".ds_store", "thumbs.db", "desktop.ini"}


@dataclass
class Grade:
    file: str
    submission: Submission | None = None
    outcome: Outcome = field(default_factory=Outcome)

    @property
    def score(self) -> int | None:
        results = self.outcome.results
        return sum(result.status == "passed" for result in results) if results else None

    @property
    def status(self) -> str:
        if self.score is None:
            return "unreadable"
        return "review" if self.outcome.incidents else "graded"

    @property
    def note(self) -> str:
        notes = list(self.outcome.incidents)
        if self.submission:
            given = {"name": self.submission.name, "student number": self.submission.student_id}
            notes += [f"no {what}" for what, value in given.items() if not value]
        errors = [f"cell {number} raised {error}" for number, error in self.outcome.errors.items()]
        return "; ".join(notes + errors[:3] + ["and more errors"] * (len(errors) > 3))


def find_files(source: Path, results: list[Path]) -> dict[str, Path]:
    """What was handed in, by its path within the folder. `results` are our own files."""
    if not source.is_dir():
        return {source.name: source}

    def refuse(error: OSError) -> None:
        raise error  # skipping a folder in silence would lose a student's work

    found, skip = {}, {path.resolve() for path in results}
    for folder, folders, names in os.walk(source, onerror=refuse, followlinks=True):
        skip.add(Path(folder).resolve())
        folders[:] = [
            name
            for name in folders
            if name not in _LITTER_FOLDERS and Path(folder, name).resolve() not in skip
        ]
        for name in names:
            path, original = Path(folder, name), name.replace("-checkpoint.ipynb", ".ipynb")
            litter = name.lower() in _LITTER_FILES or name.startswith(("._", "~$"))
            if not (litter or (original != name and original in names) or path.resolve() in skip):
                found[path.relative_to(source).as_posix()] = path
    return dict(sorted(found.items()))


def grade_files(files: dict[str, Path], timeout: float) -> list[Grade]:
    # ZeroMQ needs a selector loop, which is not the default on Windows.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        try:
            grades = runner.run(_grade_all(files, timeout))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
    _flag_repeats(grades)
    return grades


async def _grade_all(files: dict[str, Path], timeout: float) -> list[Grade]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    turns, done = asyncio.Semaphore(cores or 1), 0

    async def grade_in_turn(file: str, path: Path) -> Grade:
        nonlocal done
        async with turns:
            grade = await _grade(file, path, timeout)
        done += 1
        score = "" if grade.score is None else f" {grade.score}/{len(grade.outcome.results)}"
        shown = "".join(c if c.isprintable() else "?" for c in file)
        print(f"[{done}/{len(files)}] {shown}: {grade.status}{score}", flush=True)
        return grade

    def stop(*_: object) -> None:
        """Cancel once only, so that a second Ctrl-C cannot cut the clean-up short."""
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        loop.call_soon_threadsafe(lambda: None)  # wake the loop

    loop = asyncio.get_running_loop()
    tasks = [asyncio.create_task(grade_in_turn(*each)) for each in files.items()]
    endings = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
    before = {ending: signal.signal(ending, stop) for ending in endings}
    try:
        await asyncio.wait(tasks)
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)
    return [task.result() for task in tasks]


async def _grade(file: str, path: Path, timeout: float) -> Grade:
    grade = Grade(file)
    try:
        grade.submission = read_submission(path)
        grade.outcome = await run_submission(grade.submission, timeout)
        for lab in grade.submission.other_labs:
            grade.outcome.incidents.append(f"it also answers lab {lab}, which was not graded")
    except Unreadable as reason:
        grade.outcome.incidents.append(str(reason))
    except Exception as error:  # one file must never cost the class its results
        grade.outcome.incidents.append(f"the grader could not run it ({error!r:.200})")
    return grade


def _flag_repeats(grades: list[Grade]) -> None:
    """Two files of one lab are one student's if the numbers match, or the names where one lacks."""
    by_lab = defaultdict(list)
    for grade in grades:
        if grade.submission:
            by_lab[grade.submission.lab].append((grade, grade.submission))
    for group in by_lab.values():
        for grade, mine in group:
            twins = [g.file for g, theirs in group if g is not grade and _one_student(mine, theirs)]
            if twins:
                grade.outcome.incidents.append(f"the same student handed in {', '.join(twins[:5])}")


def _one_student(a: Submission, b: Submission) -> bool:
    if a.student_id and b.student_id:
        return _plain(a.student_id) == _plain(b.student_id)
    return bool(a.name) and _plain(a.name) == _plain(b.name)


def _plain(text: str) -> str:
    return "".join(text.casefold().split())
