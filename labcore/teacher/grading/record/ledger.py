"""Apply the grading rules to a folder's facts: whose each file is, which counts, and for what."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from labcore.language import tr
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.intake.attachments import with_attachments
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.platforms import person_at
from labcore.teacher.grading.intake.read import summary_of_handouts
from labcore.teacher.grading.intake.roster import Roster, Student
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.facts import File, Verdict
from labcore.teacher.grading.record.graded_lab import GradedLab, adjustment_share
from labcore.teacher.grading.record.owners import index_of_class, with_owners
from labcore.teacher.grading.record.resubmissions import Choice, choose
from labcore.teacher.grading.record.review import with_doubts
from labcore.teacher.grading.record.store import Key, Store

StudentLab = tuple[str, int]  # a student's key, and a lab's number


@dataclass(frozen=True, eq=False)
class Ledger:
    """The results of a class, as `build_ledger` works them out."""

    decisions: Decisions
    roster: Roster
    index: StudentIndex
    students: list[Student]  # the roster in its order, and then anyone else with work or points
    files: list[File]  # all but the attachments that need no row
    ungraded: list[File]  # the notebooks that have to be run
    graded: dict[StudentLab, GradedLab]  # in the order of the labs, and then of the class
    notebooks: dict[StudentLab, list[File]]  # whether they count or not
    adjustments: dict[StudentLab, list[Key]]
    lab_items: dict[int, list[str]]  # of every lab that the folder knows, handed in or not

    @property
    def labs(self) -> list[int]:
        """The labs for which anyone has a notebook or an adjustment."""
        adjusted = {lab for (_, lab), keys in self.adjustments.items() if self._is_in_use(keys)}
        return sorted({file.lab for file in self.files if file.lab} | adjusted)

    @cached_property
    def handed_in(self) -> list[int]:
        """The labs in which a notebook counts for anyone."""
        return sorted({lab for _, lab in self.graded})

    def graded_in(self, lab: int) -> list[GradedLab]:
        return [graded for graded in self.graded.values() if graded.lab == lab]

    def graded_as(self, file: File) -> GradedLab:
        """Return any notebook with its marks, whether it counts or not."""
        counted = self.graded.get((file.student.key, file.lab or 0)) if file.student else None
        if counted and counted.file is file:
            return counted
        return GradedLab(file.student or file.signed, file, self.decisions, self.rivals_of(file))

    def rivals_of(self, file: File) -> list[File]:
        """Return the same student's other notebooks for the same lab."""
        if not file.student or not file.lab:
            return []
        return [other for other in self.notebooks[file.student.key, file.lab] if other is not file]

    def choices_of(self, files: list[File]) -> list[str]:
        """Return the ids of the decisions that accept these files. A new choice replaces those."""
        return self.decisions.ids(*[("use", file.id) for file in files if file.use is not False])

    def items_of(self, student: Student, lab: int) -> list[str]:
        """Return the exercises and the questions of this student's handout."""
        if graded := self.graded.get((student.key, lab)):
            return [item.name for item in graded.items]
        return self.lab_items.get(lab, [])

    def maximum(self, student: Student, lab: int) -> float:
        return sum(self.decisions.points(lab, item) for item in self.items_of(student, lab))

    def adjustment_keys(self, student: Student, lab: int) -> list[Key]:
        """Return the key under which to change a lab's adjustments, and then any others in use."""
        graded = self.graded.get((student.key, lab))
        own = ("adjust", str(lab), *student, graded.file.id if graded else "")
        return list(dict.fromkeys([own, *self.adjustments.get((student.key, lab), [])]))

    def total(self, student: Student, lab: int) -> float | None:
        """Return a student's points for a lab, or None if they have no work and no adjustment."""
        if graded := self.graded.get((student.key, lab)):
            return graded.total
        keys = self.adjustments.get((student.key, lab), [])
        if not self._is_in_use(keys):
            return None
        return adjustment_share(keys, self.decisions) * self.maximum(student, lab)

    def _is_in_use(self, keys: list[Key]) -> bool:
        return any(decision.value for decision in self.decisions.current(*keys))


def build_ledger(store: Store, decisions: Decisions | None = None) -> Ledger:
    """Work out the results. They depend on the facts alone, and not on the order they came in."""
    decisions = decisions or Decisions(store)
    handouts, verdicts = summary_of_handouts(store), store.verdicts()
    files = store.files()
    index = index_of_class(files, decisions)
    files = with_owners(files, index, decisions)
    files = with_attachments(files, index, handouts.tables)
    files = [_with_verdict(file, verdicts, handouts.checks) for file in files]
    files = with_doubts(files, index, decisions)

    choices = {}
    for key, notebooks in _by_student_and_lab(files).items():
        if candidates := [file for file in notebooks if not file.is_set_aside]:
            choices[key] = choose(candidates, decisions), candidates
    told = {
        file: _with_choice(file, choice, candidates)
        for choice, candidates in choices.values()
        for file in candidates
    }
    files = [told.get(file, file) for file in files]

    roster, by_student = decisions.roster(), _by_student_and_lab(files)
    adjustments, adjusted_students = _adjustments(files, index, decisions)
    students = _students(roster, index, files, adjusted_students)
    unsettled = _unsettled(files)
    graded = {}
    for lab in sorted({lab for _, lab in choices}):
        for student in students:
            if (key := (student.key, lab)) in choices:
                choice, _ = choices[key]
                graded[key] = GradedLab(
                    student,
                    told[choice.counts],
                    decisions,
                    rivals=[file for file in by_student[key] if file is not told[choice.counts]],
                    adjustment_keys=adjustments.get(key, []),
                    awaits_a_choice=bool(choice.question),
                    may_get_a_file=key in unsettled,
                )
    ungraded = [file for file in files if file.job and file.job not in verdicts]
    return Ledger(
        decisions,
        roster,
        index,
        students,
        files,
        ungraded,
        graded,
        by_student,
        adjustments,
        handouts.items,
    )


def tidy(points: float | None) -> float | None:
    """Return points as a sheet shows them."""
    if points is None:
        return None
    points = round(points, 6)
    return int(points) if points % 1 == 0 else points


def _with_verdict(file: File, verdicts: dict[str, Verdict], checks: dict[int, list[str]]) -> File:
    """Return the notebook with its verdict. Until it has been run again, the last one stands."""
    if not file.submission:
        return file
    if not file.digest:  # without its bytes, it cannot be run again
        return replace(file, verdict=verdicts.get(file.version))
    helpers = [f"{name} {content}" for name, content in sorted(file.helpers.items())]
    own_checks = sorted(set(checks.get(file.submission.lab, [])))
    job = digest(file.digest, file.submission.edition, file.sample_number, *helpers, *own_checks)
    return replace(file, job=job, verdict=verdicts.get(job) or verdicts.get(file.version))


def _by_student_and_lab(files: list[File]) -> dict[StudentLab, list[File]]:
    notebooks = defaultdict(list)
    for file in files:
        if file.student and file.lab:
            notebooks[file.student.key, file.lab].append(file)
    return dict(notebooks)


def _with_choice(file: File, choice: Choice, candidates: list[File]) -> File:
    """Return the file with what is to be said about the choice among its student's files."""
    if len(candidates) == 1:
        return file
    if file is not choice.counts:
        note = tr("does not count: {file} does", file=choice.counts.name)
        return replace(file, doubts=[], notes=[note, *file.doubts, *file.notes])
    others = ", ".join(other.name for other in candidates if other is not file)
    doubts = [choice.question] if choice.question else []
    if len({person_at(other.path) for other in candidates} - {""}) > 1:
        advice = tr(
            "this student's work came from two people's places on the platform: "
            "give one of the files to another student, or set it aside"
        )
        doubts.insert(0, advice)
    note = tr("counts in place of {files}", files=others)
    if choice.question:
        note = tr("until you choose, it counts in place of {files}", files=others)
    return replace(file, doubts=doubts + file.doubts, notes=[*file.notes, note])


def _adjustments(
    files: list[File], index: StudentIndex, decisions: Decisions
) -> tuple[dict[StudentLab, list[Key]], list[Student]]:
    """Return the keys of each student's adjustments for each lab, and the students who have any."""
    by_id = {file.id: file for file in files}
    keys, students = defaultdict(list), []
    for key in sorted(decisions.history):
        if key[0] != "adjust" or not decisions.current(key):
            continue
        _, lab, number, name, file_id = key
        student: Student | None = index.current(Student(number, name))
        file = by_id.get(file_id)
        if file and (file.student or not file.is_set_aside):
            student = file.student  # if that is not settled, the adjustments wait with the file
        if student:
            keys[student.key, int(lab)].append(key)
            if any(decision.value for decision in decisions.current(key)):
                students.append(student)
    return dict(keys), students


def _students(
    roster: Roster, index: StudentIndex, files: list[File], adjusted: list[Student]
) -> list[Student]:
    with_work = {file.student for file in files if file.student}
    with_numbers = [student for student in index.students if student.number]
    students: dict[str, Student] = {}
    for student in [*roster.students, *sorted(with_work), *with_numbers, *adjusted]:
        students.setdefault(student.key, student)
    return list(students.values()) if roster.students else sorted(students.values())


def _unsettled(files: list[File]) -> set[StudentLab]:
    """Return the students' labs whose totals may change once the teacher has settled a file."""
    labs = {file.lab for file in files if file.lab}
    found: set[StudentLab] = set()
    for file in files:
        if file.doubts and not (file.student and file.lab):
            for lab in [file.content.lab] if file.content else labs:
                found.update((student.key, lab) for student in file.owners)
    return found
