"""Put the records and the teacher's entries together: whose, which counts, and how many points."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from labcore.grading.identify import Class
from labcore.grading.marks import Marks
from labcore.grading.roster import Student
from labcore.grading.sheet import Row
from labcore.grading.store import Record, Store, digest
from labcore.grading.submission import Submission
from labcore.language import N_, tr

MOST_SHOWN = 8_000  # characters of an answer in a cell of the workbook
_LATE = re.compile(r"(?<![a-z])late(?![a-z])|[迟补]交", re.IGNORECASE)


@dataclass
class Entry:
    """One file."""

    record: Record
    student: Student | None
    candidates: frozenset[Student]  # whose it may be, if that is not settled
    use: bool | None
    doubts: list[str]  # what the teacher has yet to settle
    notes: list[str]

    @property
    def lab(self) -> int | None:
        return self.record.submission.lab if self.record.submission else None

    @property
    def status(self) -> str:
        return N_("unreadable") if not self.lab else N_("review") if self.doubts else N_("graded")

    @property
    def note(self) -> str:
        return "; ".join(dict.fromkeys(self.doubts + self.notes))

    @property
    def answers(self) -> int:
        return len(self.record.submission.written.answers) if self.record.submission else 0

    @property
    def late(self) -> bool:
        return bool(_LATE.search(self.record.path))


@dataclass
class Answer:
    row: Row  # of the sheet `written`
    text: str
    points: float
    mark: float | None
    comment: str
    replaced: bool  # since it was marked


@dataclass
class Work:
    """One student's lab."""

    student: Student
    entry: Entry
    submission: Submission
    worth: dict[str, float]  # each exercise
    answers: dict[str, Answer] = field(default_factory=dict)
    unplaced: list[str] = field(default_factory=list)
    adjustment: float = 0

    @property
    def total(self) -> float:
        passed = (r.name for r in self.entry.record.outcome.results if r.status == "passed")
        marks = (answer.mark or 0 for answer in self.answers.values())
        return sum(self.worth[name] for name in passed) + sum(marks) + self.adjustment

    @property
    def most(self) -> float:
        return sum(self.worth.values()) + sum(answer.points for answer in self.answers.values())

    @property
    def unmarked(self) -> list[str]:
        return [number for number, answer in self.answers.items() if answer.mark is None]


class Ledger:
    def __init__(self, store: Store, marks: Marks) -> None:
        self._marks, self._marked = marks, marks.earlier_marks()
        records = sorted(store.records.values(), key=lambda record: record.file)
        self._class = Class(store.roster, [record.claim for record in records])
        self.entries = list(map(self._entry, records))
        self._adjustments = marks.adjustments(self._class)
        nameless = {entry.student for entry in self.entries if entry.student} - {
            *self._class.students
        }
        self.students = [*self._class.students, *sorted(nameless)]
        versions: dict[tuple[Student, int], list[Entry]] = {}
        for entry in self.entries:
            if entry.student and entry.lab and entry.use is not False:
                versions.setdefault((entry.student, entry.lab), []).append(entry)
        counted = {key: _choose(entries) for key, entries in versions.items()}
        self.labs = sorted(
            {entry.lab for entry in self.entries if entry.lab} | {n for _, n in self._adjustments}
        )
        self.handout = {
            lab: _in_most([e for e in counted.values() if e.lab == lab]) for lab in self.labs
        }
        self.works = {
            (student, lab): self._work(student, counted[student, lab])
            for lab in self.labs
            for student in self.students
            if (student, lab) in counted
        }
        folders = {(e.student, PurePosixPath(e.record.path).parent) for e in self.entries if e.lab}
        for entry in self.entries:  # a PDF beside its student's notebook needs nothing
            beside = (entry.student, PurePosixPath(entry.record.path).parent) in folders
            if not entry.lab and entry.student and beside and ".ipynb" not in entry.record.path:
                entry.doubts, entry.notes = [], entry.doubts + entry.notes

    def gradebook(self) -> list[Row]:
        return list(map(self._row, self.students))

    def _entry(self, record: Record) -> Entry:
        student, problem, candidates = self._class.identify(record.claim)
        use, notes = self._marks.file(record).use, list(record.outcome.refusals)
        if assigned := self._marks.assigned(record, self._class):
            student, problem = assigned, ""
        elif not (student or candidates or self._class.has_roster or record.claim.student_id):
            student = Student("", record.file) if record.submission else None
            problem, notes = "", notes + [tr("no name; no student number")] * bool(student)
        doubts = [record.problem] if record.problem else list(record.outcome.doubts)
        drawn = record.submission.sample_number if record.submission else ""
        if student and student.number and drawn and Student(drawn, "").key != student.key:
            doubts.append(tr("its experiment uses the student number {number}", number=drawn))
        if use is not None:
            doubts, notes = (
                [],
                [*doubts, *notes, tr("accepted by you") if use else tr("set aside by you")],
            )
        doubts += [problem] * bool(problem and use is not False)
        entry = Entry(record, student, candidates, use, doubts, notes)
        entry.notes += [tr("late")] * entry.late
        return entry

    def _work(self, student: Student, entry: Entry) -> Work:
        submission, marks = entry.record.submission, self._marks
        assert submission
        lab, written = submission.lab, submission.written
        worth = {r.name: marks.points(lab, r.name) for r in entry.record.outcome.results}
        work = Work(student, entry, submission, worth)
        work.adjustment = self._adjustments.get((student, lab), 0)
        work.unplaced = [text for text in written.unplaced if text not in self.handout[lab]]
        for number in written.questions:
            text, points = written.answers.get(number, ""), marks.points(lab, number)
            # An empty answer earns 0 by itself, unless other text may have been meant for it.
            elsewhere = "" if text else "\n\n".join(work.unplaced)
            shown = text or elsewhere
            pictures = (
                submission.pictures.get(n, "") for n in re.findall(r"attachment:\d+", shown)
            )
            version = digest(
                *(part.encode() for part in (re.sub(r"attachment:\d+", "", shown), *pictures))
            )
            row: Row = dict(student_id=student.number, name=student.name, lab=lab, question=number)
            row |= dict(answer=_for_a_cell(text), version=version)
            mark, comment = marks.written(row, points)
            notes = [tr("No answer.")] * (not text)
            notes += [tr("But this was typed elsewhere:"), _for_a_cell(elsewhere)] * bool(elsewhere)
            if replaced := mark is None and (student.key, str(lab), number) in self._marked:
                notes.append(tr("Replaced since you marked it: the old row has that mark."))
            elif mark is None and not shown:
                mark = 0
            row["note"] = " ".join(notes)
            work.answers[number] = Answer(row, text, points, mark, comment, replaced)
        return work

    def _row(self, student: Student) -> Row:
        points, notes = {}, []
        unsettled = [
            e
            for e in self.entries
            if e.doubts and student in ({e.student} if e.student else e.candidates)
        ]
        for lab in self.labs:
            work, adjustment = self.works.get((student, lab)), self._adjustments.get((student, lab))
            points[f"lab{lab}"] = _tidy(work.total if work else adjustment)
            if work:
                said = [tr("{numbers} unmarked", numbers=", ".join(work.unmarked))] * bool(
                    work.unmarked
                )
                said += [tr("to review")] * bool(work.entry.doubts) + [tr("late")] * work.entry.late
            elif any(entry.lab == lab for entry in unsettled):
                said = [tr("a file to review may be theirs")]
            else:
                said = [tr("not handed in")] * (adjustment is None)
            notes += [f"lab{lab}: {', '.join(said)}"] * bool(said)
        notes += [f"{tr('unreadable')}: {e.record.file}" for e in unsettled if not e.lab]
        given = [each for each in points.values() if each is not None]
        row: Row = dict(
            student_id=student.number, name=student.name, lab1=None, lab2=None, lab3=None
        )
        return (
            row | points | dict(total=_tidy(sum(given) if given else None), note="; ".join(notes))
        )


def _tidy(points: float | None) -> float | None:
    if points is None:
        return None
    return int(points) if points % 1 == 0 else round(points, 6)


def _choose(entries: list[Entry]) -> Entry:
    """The one of a student's files for a lab that counts. Each gets a note that says why."""

    def merits(entry: Entry) -> dict[str, object]:
        record = entry.record
        return {
            tr("you chose it"): bool(entry.use),
            tr("it passes more exercises"): record.score,
            tr("it has more written answers"): entry.answers,
            tr("it was saved later"): record.saved,
            tr("its name sorts last"): record.file.removesuffix(".ipynb"),
            tr("its name is longer"): record.file,
        }

    best, *others = sorted(entries, key=lambda entry: [*merits(entry).values()], reverse=True)
    for other in others:
        why = next(why for why, merit in merits(best).items() if merit != merits(other)[why])
        best.notes.append(
            tr("counts in place of {file}, since {why}", file=other.record.file, why=why)
        )
        other.notes.append(
            tr("does not count: {file} does, since {why}", file=best.record.file, why=why)
        )
        if other.use:
            best.doubts.append(tr("{file} has use = yes as well", file=other.record.file))
        elif not best.use and other.answers > best.answers:
            best.doubts.append(tr("{file} has more written answers", file=other.record.file))
        elif other.doubts and not best.use:  # settling those doubts might change the choice
            best.doubts += [tr("{file} is theirs too, and is to review", file=other.record.file)]
    return best


def _in_most(entries: list[Entry]) -> set[str]:
    """Text that most of a class has word for word came with the handout."""
    submissions = filter(None, (entry.record.submission for entry in entries))
    counts = Counter(text for each in submissions for text in set(each.written.unplaced))
    return {text for text, count in counts.items() if count > max(1, len(entries) / 2)}


def _for_a_cell(text: str) -> str:
    text = re.sub(
        r"!\[[^\]\n]*\]\((attachment|data):[^)]*\)", tr("[a picture: see summary.html]"), text
    )
    return text[:MOST_SHOWN] + tr("[the rest is in summary.html]") * (len(text) > MOST_SHOWN)
