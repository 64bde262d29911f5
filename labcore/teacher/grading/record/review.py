"""Say what the teacher must settle about a file, and what they only need to be told."""

from collections.abc import Iterator
from dataclasses import replace

from labcore.language import in_current_language, tr
from labcore.teacher.grading.intake.attachments import short_name
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.platforms import is_the_platforms_own, place_of
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.facts import File
from labcore.teacher.grading.record.resubmissions import is_late

MAX_LISTED = 10  # attachments in a note


def with_doubts(files: list[File], index: StudentIndex, decisions: Decisions) -> list[File]:
    """Return the files with their doubts and notes. Accepting a file turns doubts into notes."""
    platforms = {place.platform for file in files if (place := place_of(file.path))}
    handed_in = {
        (file.student, file.lab) for file in files if file.student and not file.is_set_aside
    }
    reviewed = []
    for file in files:
        doubts, notes = list(_doubts(file, index)), list(_notes(file))
        if is_the_platforms_own(file.path, platforms):
            doubts, notes = [], [tr("the platform added it to the download")]
        elif file.content and not file.submission and (*file.owners, file.content.lab) in handed_in:
            doubts, notes = [], doubts + notes  # it is untouched, and their real one is here
        if file.use is not None:
            decided = tr("set aside by you") if file.is_set_aside else tr("accepted by you")
            doubts, notes = [], [*doubts, *notes, decided]
        if question := decisions.get(("question", file.id)):
            doubts.append(in_current_language(question))
        if decisions.conflict(("use", file.id)):
            doubts.append(tr("one marker accepted it, and another did not"))
        if file.submission and not file.verdict:
            doubts.append(tr("it has not been graded: run grade again"))
        reviewed.append(replace(file, doubts=file.doubts + doubts, notes=notes))
    return reviewed


def _doubts(file: File, index: StudentIndex) -> Iterator[str]:
    if file.content and file.content.untouched:
        yield tr(
            "nothing in it has been changed since it was handed out: ask for the saved notebook"
        )
        return
    yield from map(in_current_language, file.problems)
    if file.verdict:
        yield from map(in_current_language, file.verdict.doubts)
    if file.submission and file.student:
        for number in file.submission.sample_numbers:
            if index.numbered(number) - {file.student}:
                yield tr("its experiment uses the student number {number}", number=number)


def _notes(file: File) -> Iterator[str]:
    if file.verdict:
        yield from map(in_current_language, file.verdict.refusals)
    if file.likely and not file.student:
        yield tr("likely: {who}", who=" / ".join(map(str, sorted(file.likely))))
    if is_late(file):
        yield tr("late")
    if file.attachments:
        names = [short_name(attachment, file) for attachment in file.attachments]
        more = ["…"] if len(names) > MAX_LISTED else []
        yield tr("came with {files}", files=", ".join(names[:MAX_LISTED] + more))
