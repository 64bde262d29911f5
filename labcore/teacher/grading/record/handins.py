"""From the facts to hand-ins: each file by each path, whose it is, and what is in doubt."""

import re
from collections import Counter
from dataclasses import dataclass, field

import msgspec

from labcore.language import N_, tr, tr_all
from labcore.teacher.editions.cells import digest, short_digest
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.roster import Roster, Student
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.facts import Arrival, Inherited, Reading, Verdict
from labcore.teacher.grading.record.store import Key, Store

_LATE = re.compile(r"(?<![a-z])late(?![a-z])|[迟补]交", re.IGNORECASE)


@dataclass(eq=False)
class HandIn:
    file: str  # its path, with a number if other bytes came by that path before
    path: str
    version: str
    saved: str
    reading: Reading
    digest: str = ""  # of its bytes, if we have them
    arrivals: list[Arrival] = field(default_factory=list)
    inherited: Inherited | None = None
    verdict: Verdict | None = None
    student: Student | None = None
    likely: frozenset[Student] = frozenset()  # whose it may be, if that is not settled
    once_taken_for: list[Student] = field(default_factory=list)  # the latest first
    whose_doubt: str = ""
    use: bool | None = None  # the teacher's word
    helpers: dict[str, str] = field(default_factory=dict)  # what it may read: digests, by name
    came_with: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # what the teacher has yet to settle
    notes: list[str] = field(default_factory=list)

    @property
    def submission(self) -> Submission | None:
        """An untouched notebook is none."""
        found = self.reading.submission
        return None if found is None or found.untouched else found

    @property
    def lab(self) -> int | None:
        return self.submission.lab if self.submission else None

    @property
    def signed(self) -> Student:
        """What its name cell says."""
        work = self.submission
        return Student(work.number, work.name) if work else Student("", "")

    @property
    def score(self) -> int:
        return len(self.verdict.passed) if self.verdict else 0

    @property
    def answered(self) -> list[str]:
        """The numbers of the questions that it answers."""
        written = self.submission.written if self.submission else {}
        return [number for number, each in written.items() if each.answer]

    @property
    def late(self) -> bool:
        """A file that once came on time is on time."""
        paths = [f"{each.source}/{each.path}" for each in self.arrivals] or [self.path]
        return all(_LATE.search(path) for path in paths)

    @property
    def status(self) -> str:
        if not self.submission:
            return N_("unreadable")
        return N_("review") if self.doubts else N_("graded")

    @property
    def note(self) -> str:
        return "; ".join(dict.fromkeys(self.doubts + self.notes))

    @property
    def number_for_the_experiment(self) -> str:
        """The number to draw the sample with, if the student has typed none there."""
        if self.submission and self.submission.typed_number:
            return ""
        return self.student.number if self.student else self.signed.number

    @property
    def job(self) -> str:
        """A digest of all that decides its verdict."""
        edition = self.submission.edition if self.submission else ""
        helpers = [f"{name} {content}" for name, content in sorted(self.helpers.items())]
        return digest(self.digest, edition, self.number_for_the_experiment, *helpers)

    def key(self, kind: str) -> Key:
        return file_key(kind, self.file, self.version)


def file_key(kind: str, file: str, version: str) -> Key:
    """The key of a decision on a file. The number after its path may differ between folders."""
    return kind, re.sub(r" \(\d+\)$", "", file.strip()), version


def roster_of(decisions: Decisions) -> Roster:
    return msgspec.convert(decisions.get(("roster",)) or {}, Roster)


def hand_ins_of(store: Store) -> list[HandIn]:
    """One for each path and each content that came by it."""
    inherited = {(record.path, record.version): record for record in store.inherited()}
    readings = store.readings()
    by_path_and_bytes: dict[tuple[str, str], list[Arrival]] = {}
    for arrival in store.arrivals():
        by_path_and_bytes.setdefault((arrival.path, arrival.digest), []).append(arrival)

    taken = {record.file for record in inherited.values()}
    copies: Counter[str] = Counter()
    hand_ins = []
    for (path, content), arrivals in by_path_and_bytes.items():
        version = short_digest(content) if content else ""
        reading = readings.get(
            content, Reading(doubts=[tr_all("it has not been read: run grade again")])
        )
        if arrivals[0].problem:
            reading = Reading(doubts=[arrivals[0].problem])
        record = inherited.pop((path, version), None)
        file = record.file if record else path
        while not record and file in taken:
            copies[path] += 1
            file = f"{path} ({copies[path] + 1})"
        taken.add(file)
        saved = min(arrival.saved for arrival in arrivals)  # a later download changes the date
        hand_ins.append(HandIn(file, path, version, saved, reading, content, arrivals, record))

    for old in inherited.values():
        hand_in = HandIn(old.file, old.path, old.version, old.saved, old.reading, inherited=old)
        hand_ins.append(hand_in)
    return sorted(hand_ins, key=lambda hand_in: hand_in.file)


def credit(hand_ins: list[HandIn], decisions: Decisions) -> StudentIndex:
    """Say whose each one is, and give the class."""
    assigned = {}
    for hand_in in hand_ins:
        hand_in.use = decisions.get(hand_in.key("use"))
        if student := decisions.get(hand_in.key("assign_to")):
            assigned[hand_in] = Student(*student)
    signed = [assigned.get(each, each.signed) for each in hand_ins if each.use is not False]
    group = StudentIndex(roster_of(decisions).students, signed)
    for hand_in in hand_ins:
        if hand_in in assigned:
            hand_in.student = group.current(assigned[hand_in])
        else:
            _identify(hand_in, group)
    earlier_classes = [StudentIndex(roster.students) for roster in _earlier_rosters(decisions)]
    for hand_in in hand_ins:
        classes = [group, *earlier_classes] if hand_in in assigned else earlier_classes
        hand_in.once_taken_for = _once_taken_for(hand_in, decisions, classes)
    return group


def _earlier_rosters(decisions: Decisions) -> list[Roster]:
    replaced = decisions.history.get(("roster",), [])[:-1]
    return [msgspec.convert(decision.value, Roster) for decision in reversed(replaced)]


def _once_taken_for(
    hand_in: HandIn, decisions: Decisions, classes: list[StudentIndex]
) -> list[Student]:
    """Everyone under whom it may have been marked. Without a roster, that may be a name alone."""
    students = []
    for decision in reversed(decisions.history.get(hand_in.key("assign_to"), [])):
        if isinstance(decision.value, list):  # and not cleared, or disputed
            students.append(Student(*decision.value))
    for group in classes:
        if student := group.identify(hand_in.signed, hand_in.path).student:
            students.append(student)
    students += [hand_in.signed, Student("", hand_in.signed.name)]
    if hand_in.inherited and hand_in.inherited.credited_to:
        students.append(hand_in.inherited.credited_to)
    return students


def _identify(hand_in: HandIn, group: StudentIndex) -> None:
    found = group.identify(hand_in.signed, hand_in.path)
    sources = " ".join(sorted({arrival.source for arrival in hand_in.arrivals}))
    if not found.student and not found.likely:  # it may have come in a ZIP under its student's name
        found = group.identify(hand_in.signed, f"{sources}/{hand_in.path}")
    hand_in.student, hand_in.whose_doubt, hand_in.likely = found

    credited = hand_in.inherited and hand_in.inherited.credited_to
    if credited and not hand_in.student:
        hand_in.student, hand_in.whose_doubt = group.current(credited), ""
        if hand_in.submission and hand_in.use is None:
            doubt = tr("an earlier labcore credited it to {who} on slight evidence", who=credited)
            hand_in.doubts.append(doubt)
