"""Put the facts together: which file counts for each student, and how many points it earns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from labcore.language import N_, in_current_language, tr
from labcore.teacher.editions.cells import digest
from labcore.teacher.editions.handouts import read_handout
from labcore.teacher.editions.submission import Submission, WrittenAnswer
from labcore.teacher.grading.intake.attachments import attach_helper_files, may_hold_work
from labcore.teacher.grading.intake.platforms import place_of
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.record.choice import choose
from labcore.teacher.grading.record.decisions import Criterion, Decisions
from labcore.teacher.grading.record.facts import Verdict
from labcore.teacher.grading.record.handins import HandIn, credit, hand_ins_of, roster_of
from labcore.teacher.grading.record.store import Key, Store

FROM_TWO_PLACES = N_(
    "this student's work came from two people's places on the platform: "
    "give one of the files to another student, or set it aside"
)


@dataclass(eq=False)
class Answer:
    """A written answer. Its marks are looked up each time, so they are never stale."""

    work: "Work"
    number: str
    written: WrittenAnswer

    def key(self, kind: str) -> Key:
        """The key of its mark or its comment."""
        for filed_under in self.filed_under:
            if (kind, *filed_under) in self.work.decisions.history:
                return kind, *filed_under
        return kind, *self.own_key

    @property
    def own_key(self) -> Key:
        return self.work.student.key, str(self.work.lab), self.number, self.written.version

    @cached_property
    def filed_under(self) -> list[Key]:
        """Its own key, and any that it once had: its file may have been taken for someone else's,
        or read by an earlier release. A key that another answer has now is that answer's alone."""
        work, hand_in = self.work, self.work.hand_in
        versions = [self.written.version]
        as_once_read = hand_in.inherited and hand_in.inherited.reading.submission
        if as_once_read and self.number in as_once_read.written:
            versions.append(as_once_read.written[self.number].version)
        keys = [self.own_key]
        for student in [work.student, *hand_in.once_taken_for]:
            for version in versions:
                key = (student.key, str(work.lab), self.number, version)
                if key not in work.in_use and key not in keys:
                    keys.append(key)
        return keys

    @property
    def points(self) -> float:
        return self.work.decisions.points(self.work.lab, self.number)

    @property
    def given(self) -> float | None:
        """The mark that a teacher gave."""
        decisions = self.work.decisions
        share = decisions.share(decisions.get(self.key("mark")))
        return None if share is None else share * self.points

    @property
    def mark(self) -> float | None:
        """An empty answer earns 0 by itself, unless something else may have been meant for it."""
        given = self.given
        is_surely_empty = not (self.written.answer or self.written.elsewhere or self.files)
        return 0 if given is None and is_surely_empty and not self.is_disputed else given

    @property
    def files(self) -> list[str]:
        """If it is empty, the files that came with the notebook, where it may be."""
        return [] if self.written.answer else self.work.hand_in.came_with

    @property
    def comment(self) -> str:
        return str(self.work.decisions.get(self.key("comment")) or "")

    @property
    def criteria(self) -> list[tuple[Criterion, bool]]:
        """Each criterion, and whether it was met, if it was marked by criteria."""
        mark = self.work.decisions.get(self.key("mark"))
        if not isinstance(mark, dict):
            return []
        return [
            (each, each.id in mark["met"]) for each in self.work.decisions.criteria(mark["topic"])
        ]

    @property
    def is_disputed(self) -> bool:
        return any(self.work.decisions.dispute(self.key(kind)) for kind in ("mark", "comment"))

    @property
    def is_finished(self) -> bool:
        return self.mark is not None and not self.is_disputed


class Work:
    """One student's lab, or a notebook that counts for nobody."""

    def __init__(
        self, student: Student, hand_in: HandIn, decisions: Decisions, in_use: set[Key]
    ) -> None:
        assert hand_in.submission
        self.student, self.hand_in, self.decisions = student, hand_in, decisions
        self.submission: Submission = hand_in.submission
        self.lab = self.submission.lab
        self.verdict = hand_in.verdict or Verdict()
        self.answers = {n: Answer(self, n, each) for n, each in self.submission.written.items()}
        self.in_use = in_use  # the keys of the whole class's answers
        self.adjustments: list[Key] = []
        self.may_have_a_rival = False

    @property
    def worth(self) -> dict[str, float]:
        """Of each exercise."""
        return {
            each.name: self.decisions.points(self.lab, each.name) for each in self.verdict.results
        }

    @property
    def adjustment(self) -> float:
        return adjusted_by(self.adjustments, self.decisions)

    @property
    def total(self) -> float:
        worth = self.worth
        for_exercises = sum(worth[name] for name in self.verdict.passed)
        for_answers = sum(answer.mark or 0 for answer in self.answers.values())
        return for_exercises + for_answers + self.adjustment

    @property
    def most(self) -> float:
        return sum(self.worth.values()) + sum(answer.points for answer in self.answers.values())

    @property
    def outstanding(self) -> list[str]:
        """What keeps the total from being final."""
        found = []
        if unmarked := [number for number, each in self.answers.items() if not each.is_finished]:
            found.append(tr("{numbers} unmarked", numbers=", ".join(unmarked)))
        points = [("points", str(self.lab), item) for item in (*self.worth, *self.answers)]
        if any(self.decisions.dispute(key) for key in points + self.adjustments):
            found.append(tr("markers differ on its points"))
        if self.hand_in.doubts:
            found.append(tr("to review"))
        if self.may_have_a_rival:
            found.append(tr("a file to review may be theirs"))
        return found


class Ledger:
    """A pure function of the store's facts. The order in which they came has no say."""

    def __init__(self, store: Store, decisions: Decisions | None = None) -> None:
        self.decisions = decisions or Decisions(store)
        self.roster = roster_of(self.decisions)
        everything = hand_ins_of(store)
        self.group = credit(everything, self.decisions)
        self.hand_ins = attach_helper_files(everything, self.group, _tables_handed_out(store))
        verdicts = store.verdicts()
        for hand_in in self.hand_ins:
            old = hand_in.inherited
            hand_in.verdict = verdicts.get(hand_in.job) or (old.verdict if old else None)
        self.ungraded = [
            h for h in self.hand_ins if h.submission and h.digest and h.job not in verdicts
        ]
        self.hand_ins = _without_those_given_again(self.hand_ins)
        for hand_in in self.hand_ins:
            self._weigh(hand_in)

        self.adjustments: dict[tuple[str, int], list[Key]] = {}
        for key in self.decisions.history:
            if key[0] == "adjust" and self.decisions.latest(key) is not None:
                self.adjustments.setdefault((key[1], int(key[2])), []).append(key)
        self.students = self._students()
        self._in_use: set[Key] = set()
        self.works = self._works()
        self.may_be_theirs = self._may_be_theirs()
        for work in self.works.values():
            work.may_have_a_rival = (work.student.key, work.lab) in self.may_be_theirs
        self.labs = sorted(
            {h.lab for h in self.hand_ins if h.lab} | {n for _, n in self.adjustments}
        )
        self._dismiss_harmless_files()

    def works_of(self, lab: int) -> list[Work]:
        return [work for work in self.works.values() if work.lab == lab]

    def work_of(self, hand_in: HandIn) -> Work:
        """Any notebook as a work, whether or not it counts."""
        counted = (
            self.works.get((hand_in.student.key, hand_in.lab or 0)) if hand_in.student else None
        )
        if counted and counted.hand_in is hand_in:
            return counted
        return Work(hand_in.student or hand_in.signed, hand_in, self.decisions, self._in_use)

    def present_keys(self) -> dict[Key, Key]:
        """For each key that a counted answer's mark or comment has had, the one that it has now."""
        present = {}
        for work in self.works.values():
            for answer in work.answers.values():
                for kind in ("mark", "comment"):
                    now = answer.key(kind)
                    for key in answer.filed_under:
                        present[kind, *key] = now
        return present

    def _weigh(self, hand_in: HandIn) -> None:
        """Gather its doubts. The teacher's `use` settles all but whose it is."""
        verdict, student = hand_in.verdict or Verdict(), hand_in.student
        doubts = hand_in.doubts + [
            in_current_language(each) for each in hand_in.reading.doubts + verdict.doubts
        ]
        if hand_in.reading.submission and not hand_in.submission:
            doubts = [tr("it is just as it was handed out: ask for the saved notebook")]
        drawn = verdict.sample_number
        if student and student.number and drawn and Student(drawn, "").key != student.key:
            doubts.append(tr("its experiment uses the student number {number}", number=drawn))
        notes = [in_current_language(each) for each in verdict.refusals]
        if hand_in.use is not None:
            notes = [
                *doubts,
                *notes,
                tr("accepted by you") if hand_in.use else tr("set aside by you"),
            ]
            doubts = []
        if hand_in.submission and hand_in.use is not False:
            if hand_in.whose_doubt:
                doubts.append(hand_in.whose_doubt)
            if not hand_in.verdict:
                doubts.append(tr("it has not been graded: run grade again"))
        if any(self.decisions.dispute(hand_in.key(kind)) for kind in ("assign_to", "use")):
            doubts.append(tr("markers differ on it"))
        if hand_in.likely and not student:
            notes.append(tr("likely: {who}", who=" / ".join(map(str, sorted(hand_in.likely)))))
        if hand_in.late:
            notes.append(tr("late"))
        if hand_in.came_with:
            more = ["…"] if len(hand_in.came_with) > 10 else []
            notes.append(tr("came with {files}", files=", ".join(hand_in.came_with[:10] + more)))
        hand_in.doubts, hand_in.notes = doubts, notes

    def _students(self) -> list[Student]:
        """The roster in its order, and then anyone else who has work or points."""
        students = {student.key: student for student in self.roster.students}
        for student in sorted({each.student for each in self.hand_ins if each.student}):
            students.setdefault(student.key, student)
        for student in self.group.students:
            if student.number:
                students.setdefault(student.key, student)
        for key, _ in sorted(self.adjustments):
            students.setdefault(key, Student(key, ""))
        return list(students.values()) if self.roster.students else sorted(students.values())

    def _works(self) -> dict[tuple[str, int], Work]:
        """By the student's key and the lab, in the order of labs and of the class."""
        versions: dict[tuple[str, int], list[HandIn]] = {}
        for hand_in in self.hand_ins:
            if hand_in.student and hand_in.lab and hand_in.use is not False:
                versions.setdefault((hand_in.student.key, hand_in.lab), []).append(hand_in)
        works = {}
        for lab in sorted({lab for _, lab in versions}):
            for student in self.students:
                if (key := (student.key, lab)) in versions:
                    chosen = choose(versions[key], self.decisions)
                    if len({place_of(file.path) for file in versions[key]} - {""}) > 1:
                        chosen.doubts.append(tr(FROM_TWO_PLACES))
                    works[key] = work = Work(student, chosen, self.decisions, self._in_use)
                    work.adjustments = self.adjustments.get(key, [])
                    self._in_use.update(each.own_key for each in work.answers.values())
        return works

    def _may_be_theirs(self) -> set[tuple[str, int]]:
        """The student's key and the lab, for each notebook to review that is nobody's yet."""
        found: set[tuple[str, int]] = set()
        for file in self.hand_ins:
            if file.doubts and file.lab and not file.student:
                found.update((student.key, file.lab) for student in file.likely)
        return found

    def _dismiss_harmless_files(self) -> None:
        """A PDF or an untouched notebook needs no decision if its student's work is here too."""
        delivered: dict[tuple[str, str], list[HandIn]] = {}
        for work in self.works.values():
            for arrival in work.hand_in.arrivals:
                delivered.setdefault((work.student.key, arrival.delivery), []).append(work.hand_in)
        for file in self.hand_ins:
            students = [file.student] if file.student else list(file.likely)
            if file.submission or len(students) != 1:
                continue
            key = students[0].key
            if untouched := file.reading.submission:
                is_no_loss = (key, untouched.lab) in self.works
            elif file.arrivals:
                notebooks = [n for a in file.arrivals for n in delivered.get((key, a.delivery), [])]
                is_no_loss = bool(notebooks) and not may_hold_work(file)
                for notebook in notebooks:
                    notebook.came_with = sorted({*notebook.came_with, file.file})
            else:
                is_no_loss = not may_hold_work(file) and any(
                    (key, n) in self.works for n in self.labs
                )
            if is_no_loss:
                file.doubts, file.notes = [], file.doubts + file.notes


def adjusted_by(keys: list[Key], decisions: Decisions) -> float:
    return float(sum(decisions.get(key) or 0 for key in keys))


def tidy(points: float | None) -> float | None:
    """Points as a sheet shows them."""
    if points is None:
        return None
    points = round(points, 6)
    return int(points) if points % 1 == 0 else points


def _without_those_given_again(hand_ins: list[HandIn]) -> list[HandIn]:
    """0.1.0 kept no digest. Its score gives way to a file by the same path that does as well."""
    best: dict[Any, int] = {}
    for each in hand_ins:
        if each.digest:
            same_work = (each.path, each.lab, each.signed.key)
            best[same_work] = max(best.get(same_work, 0), each.score)
    return [
        each
        for each in hand_ins
        if each.version
        or each.arrivals
        or each.score > best.get((each.path, each.lab, each.signed.key), -1)
    ]


def _tables_handed_out(store: Store) -> set[str]:
    handouts = store.handouts()

    def unpack() -> list[str]:
        return [path for name in handouts for path in read_handout(store.bytes_of(name)).data]

    return set(store.memo(digest("tables", *handouts), list[str], unpack))
