"""The screens of the whole class, and of one student."""

from dataclasses import replace
from typing import Any

from labcore.teacher.grading.intake.roster import Student, normalise
from labcore.teacher.grading.marking.session import MarkingSession
from labcore.teacher.grading.marking.view import STEPS, Screen, View
from labcore.teacher.grading.outputs import reports, rows
from labcore.teacher.grading.record.ledger import Ledger


def whole_class(session: MarkingSession, view: View) -> Screen:
    """Show every student, or those who were looked for. A search that finds one shows that one."""
    ledger = session.ledger
    students = _matching(view.find, ledger)
    if view.find and len(students) == 1:
        return one_student(session, replace(view, at=students[0].key, lab=0))
    table = list(zip(students, rows.gradebook(ledger, students), strict=True))
    return replace(view, screen="class", move=""), dict(table=table, points=rows.points(ledger))


def one_student(session: MarkingSession, view: View) -> Screen:
    """Show one of a student's labs: its files, its adjustments, and every item with its mark."""
    ledger = session.ledger
    keys = [student.key for student in ledger.students]
    if view.at not in keys:
        return whole_class(session, replace(view, find=""))
    place = (keys.index(view.at) + STEPS.get(view.move, 0)) % len(keys)
    student = ledger.students[place]
    labs = ledger.labs or sorted(ledger.lab_items)
    handed_in = [lab for lab in labs if (student.key, lab) in ledger.graded]
    lab = view.lab if view.lab in labs else (handed_in or labs)[-1]
    graded = ledger.graded.get((student.key, lab))
    values: dict[str, Any] = dict(
        student=student,
        row=rows.gradebook(ledger, [student])[0],
        labs=labs,
        files=[file for file in ledger.files if student in file.owners],
        graded=graded,
        whole=graded and reports.as_reported(session.store.whole(graded.file)),
    )
    return replace(view, screen="student", at=student.key, lab=lab, find="", move=""), values


def _matching(typed: str, ledger: Ledger) -> list[Student]:
    """Return the student whom the text names, or else all whose number or name contains it."""
    named = ledger.index.find(typed) if typed.strip() else None
    if named in ledger.students:
        return [student for student in ledger.students if student == named]
    return [student for student in ledger.students if normalise(typed) in normalise(str(student))]
