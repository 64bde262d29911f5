"""Say whose each file is (rule 1), from the rosters and from the teacher's decisions."""

from dataclasses import replace

import msgspec

from labcore.language import tr
from labcore.teacher.grading.intake.identify import Identity, StudentIndex, name_fits
from labcore.teacher.grading.intake.roster import Roster, Student
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.facts import File


def index_of_class(files: list[File], decisions: Decisions) -> StudentIndex:
    """Return the students of the roster or, without one, of the files that are not set aside."""
    signed = []
    for file in files:
        if decisions.get(("use", file.id)) is not False:
            assigned = decisions.get(("assign_to", file.id))
            signed.append(Student(*assigned) if assigned else file.signed)
    return StudentIndex(decisions.roster().students, signed)


def with_owners(files: list[File], index: StudentIndex, decisions: Decisions) -> list[File]:
    """Return the files, each with its student, or else with the reason to ask the teacher."""
    earlier_rosters = []
    for decision in decisions.history.get(("roster",), []):
        students = msgspec.convert(decision.value, Roster).students
        if students != index.students:
            earlier_rosters.append(StudentIndex(students))

    owned = []
    for file in files:
        student, doubt, likely = _owner(file, index, earlier_rosters, decisions)
        use = decisions.get(("use", file.id))
        doubts = [doubt] if doubt and file.submission and use is not False else []
        owned.append(replace(file, student=student, likely=likely, use=use, doubts=doubts))
    return owned


def _owner(
    file: File, index: StudentIndex, earlier_rosters: list[StudentIndex], decisions: Decisions
) -> Identity:
    if sides := decisions.conflict(("assign_to", file.id)):
        named = frozenset(index.current(Student(*side.value)) for side in sides if side.value)
        return Identity(None, tr("please say whose it is"), named)
    if assigned := decisions.get(("assign_to", file.id)):
        return _assigned_owner(Student(*assigned), index)

    identity = _identify(file, index)
    if identity.student is None:
        return identity
    likely = frozenset([identity.student])
    if file.submission and file.submission.other_numbers:
        return Identity(None, tr("it gives more than one student number"), likely)
    for roster in earlier_rosters:
        before = _identify(file, roster)
        others = {before.student} if before.student else set()
        if not file.signed.number:
            others |= roster.named(file.signed.name)
        for other in sorted(others):
            if not _is_the_same_person(other, identity.student):
                doubt = tr("please say whose it is: by an earlier roster it is {who}'s", who=other)
                return Identity(None, doubt, likely)
    return identity


def _identify(file: File, index: StudentIndex) -> Identity:
    name_cell = file.submission.name_cell if file.submission else ""
    identity = index.identify(file.signed, file.path, name_cell)
    if identity.student or identity.likely:
        return identity
    # It may have been given in a ZIP or a folder that bears its student's name.
    sources = " ".join(sorted({arrival.source for arrival in file.arrivals}))
    return index.identify(file.signed, f"{sources}/{file.path}", name_cell)


def _assigned_owner(assigned: Student, index: StudentIndex) -> Identity:
    """Return the student whom the teacher named, unless a later roster has someone else there."""
    student = index.current(assigned)
    in_the_class = index.numbered(assigned.number) or index.named(assigned.name)
    is_unchanged = student in in_the_class and _is_the_same_person(assigned, student)
    if index.has_roster and in_the_class and not is_unchanged:
        doubt = tr("please say whose it is: by an earlier roster it is {who}'s", who=assigned)
        return Identity(None, doubt, frozenset(in_the_class))
    return Identity(student)


def _is_the_same_person(first: Student, second: Student) -> bool:
    if first.number and second.number and first.key != second.key:
        return False
    return name_fits(first.name, second.name) or name_fits(second.name, first.name)
