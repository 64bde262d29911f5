"""Say which of a student's notebooks for one lab counts (rule 2)."""

from collections.abc import Iterator
from typing import NamedTuple

from labcore.language import tr
from labcore.teacher.grading.intake.platforms import says_late
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.facts import File
from labcore.teacher.grading.record.graded_lab import GradedLab, shown_for

Copies = list[File]  # notebooks that pass the same exercises and give the same answers


class Choice(NamedTuple):
    counts: File
    question: str = ""  # why the teacher must choose. Meanwhile the higher total counts.


def choose(files: list[File], decisions: Decisions) -> Choice:
    """Return the notebook that counts, of those that are not set aside."""
    if len(files) == 1:
        return Choice(files[0])
    versions = _different_versions(files, decisions)
    # If two markers have chosen against each other, no version is left, and all are in question.
    versions = [one for one in versions if not _was_chosen_against(one, files)] or versions
    *earlier, latest = sorted(versions, key=_date)
    reasons = [why for older in earlier for why in _reasons_to_ask(latest, older, decisions)]
    if not reasons:
        return Choice(_best_copy(latest, decisions))

    def total(file: File) -> float:
        assert file.student
        return GradedLab(file.student, file, decisions, [f for f in files if f is not file]).total

    candidates = [_best_copy(copies, decisions) for copies in (latest, *reversed(earlier))]
    question = tr("please choose one of this student's files: {why}", why=reasons[0])
    return Choice(max(candidates, key=total), question)


def is_late(file: File) -> bool:
    """Return whether it came late. A file that has once come on time is on time."""
    return all(says_late(f"{arrival.source}/{arrival.path}") for arrival in file.arrivals)


def _reasons_to_ask(latest: Copies, older: Copies, decisions: Decisions) -> Iterator[str]:
    new, old = _best_copy(latest, decisions), _best_copy(older, decisions)
    if _date(latest) == _date(older):
        yield tr("their dates do not tell which is the latest")
    if lost := [name for name in old.passed if name not in new.passed]:
        yield tr("only {file} passes {names}", file=old.name, names=", ".join(lost))
    if lost := [number for number in old.answered if number not in new.answered]:
        yield tr("only {file} answers {numbers}", file=old.name, numbers=", ".join(lost))
    if old.doubts and new.verdict and len(new.passed) < len(new.verdict.results):
        yield tr("{file} is to review, and may pass more", file=old.name)
    if is_late(new):
        yield tr("the latest, {file}, is late", file=new.name)
    if old.use:
        yield tr("{file} was chosen before", file=old.name)
    if _is_marked(old, decisions):
        yield tr("{file} has been marked already", file=old.name)


def _different_versions(files: list[File], decisions: Decisions) -> list[Copies]:
    def work_in(file: File) -> list[object]:
        assert file.submission
        answers = [shown_for(number, file, decisions) for number in file.submission.written]
        return [file.passed, answers]

    versions: list[Copies] = []
    for file in files:
        for copies in versions:
            if file.version == copies[0].version or work_in(file) == work_in(copies[0]):
                copies.append(file)
                break
        else:
            versions.append([file])
    return versions


def _was_chosen_against(copies: Copies, files: list[File]) -> bool:
    ids = {file.id for file in copies}
    return any(ids.intersection(file.use or []) for file in files if file not in copies)


def _date(copies: Copies) -> str:
    """Return the earliest date: old work that is sent again is no newer for that."""
    return min(file.saved for file in copies)


def _best_copy(copies: Copies, decisions: Decisions) -> File:
    def preference(file: File) -> tuple[object, ...]:
        was_seen = bool(file.use), _is_marked(file, decisions)
        return *was_seen, len(file.passed), not is_late(file), not file.doubts, file.saved, file.id

    return max(copies, key=preference)


def _is_marked(file: File, decisions: Decisions) -> bool:
    assert file.submission
    exercises = [result.name for result in file.verdict.results] if file.verdict else []
    for item in [*exercises, *file.submission.written]:
        current = decisions.current(("mark", file.id, item), ("comment", file.id, item))
        if any(decision.value is not None for decision in current):
            return True
    return False
