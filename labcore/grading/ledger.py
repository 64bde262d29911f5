"""Put the facts together: which file counts for each student, and how many points it earns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from labcore.editions.submission import Submission, Written
from labcore.grading.company import keep_company, may_hold_work
from labcore.grading.decisions import Criterion, Decisions
from labcore.grading.handins import HandIn, credit, hand_ins_of, roster_of
from labcore.grading.records import Verdict
from labcore.grading.roster import Student
from labcore.grading.store import Key, Store
from labcore.language import shown, tr


@dataclass(eq=False)
class Answer:
    """A written answer. Its marks are looked up each time, so they are never stale."""

    work: "Work"
    number: str
    written: Written

    def key(self, kind: str) -> Key:
        """The key of its mark or its comment."""
        for filed_under in self._filed_under:
            if (kind, *filed_under) in self.work.decisions.history:
                return kind, *filed_under
        return kind, *self._filed_under[0]

    @cached_property
    def _filed_under(self) -> list[Key]:
        """A student who was known only by name when it was marked may have a number by now."""
        work = self.work
        known_as = [work.student, Student("", work.hand_in.signed.name)]
        if work.hand_in.inherited and work.hand_in.inherited.credited_to:
            known_as.append(work.hand_in.inherited.credited_to)
        return [(each.key, str(work.lab), self.number, self.written.version) for each in known_as]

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

    def __init__(self, student: Student, hand_in: HandIn, decisions: Decisions) -> None:
        assert hand_in.submission
        self.student, self.hand_in, self.decisions = student, hand_in, decisions
        self.submission: Submission = hand_in.submission
        self.lab = self.submission.lab
        self.verdict = hand_in.verdict or Verdict()
        self.answers = {n: Answer(self, n, each) for n, each in self.submission.written.items()}
        self.adjustments: list[Key] = []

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
        return found


class Ledger:
    """A pure function of the store's facts. The order in which they came has no say."""

    def __init__(self, store: Store, decisions: Decisions | None = None) -> None:
        self.decisions = decisions or Decisions(store)
        self.roster = roster_of(self.decisions)
        everything = hand_ins_of(store)
        self.group = credit(everything, self.decisions)
        self.hand_ins = keep_company(everything, self.group)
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
        self.works = self._works()
        self.labs = sorted(
            {h.lab for h in self.hand_ins if h.lab} | {n for _, n in self.adjustments}
        )
        self._excuse_what_is_no_loss()

    def works_of(self, lab: int) -> list[Work]:
        return [work for work in self.works.values() if work.lab == lab]

    def work_of(self, hand_in: HandIn) -> Work:
        """Any notebook as a work, whether or not it counts."""
        counted = (
            self.works.get((hand_in.student.key, hand_in.lab or 0)) if hand_in.student else None
        )
        if counted and counted.hand_in is hand_in:
            return counted
        return Work(hand_in.student or hand_in.signed, hand_in, self.decisions)

    def _weigh(self, hand_in: HandIn) -> None:
        """Gather its doubts. The teacher's `use` settles all but whose it is."""
        verdict, student = hand_in.verdict or Verdict(), hand_in.student
        doubts = hand_in.doubts + [shown(each) for each in hand_in.reading.doubts + verdict.doubts]
        if hand_in.reading.submission and not hand_in.submission:
            doubts = [tr("it is just as it was handed out: ask for the saved notebook")]
        drawn = verdict.sample_number
        if student and student.number and drawn and Student(drawn, "").key != student.key:
            doubts.append(tr("its experiment uses the student number {number}", number=drawn))
        notes = [shown(each) for each in verdict.refusals]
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
                    chosen = _choose(versions[key], self.decisions)
                    works[key] = Work(student, chosen, self.decisions)
                    works[key].adjustments = self.adjustments.get(key, [])
        return works

    def _excuse_what_is_no_loss(self) -> None:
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


def _choose(versions: list[HandIn], decisions: Decisions) -> HandIn:
    """The one of a student's files for a lab that counts. Each gets a note that says why."""

    def is_chosen_over(chosen: HandIn, rival: HandIn) -> bool:
        """To accept a file is no choice against one that comes later."""
        deliveries = [decisions.when(("delivered", each.delivery)) for each in rival.arrivals]
        first_listed = 0 if rival.inherited else min(deliveries, default=0)
        return bool(chosen.use) and decisions.when(chosen.key("use")) > first_listed

    def is_passed_over(hand_in: HandIn) -> bool:
        return not hand_in.use and any(is_chosen_over(each, hand_in) for each in versions)

    def merits(hand_in: HandIn) -> dict[str, object]:
        return {
            tr("you chose it"): not is_passed_over(hand_in),
            tr("it passes more exercises"): hand_in.score,
            tr("it has more written answers"): hand_in.answered,
            tr("it was saved later"): hand_in.saved,
            tr("its name sorts last"): (hand_in.path.removesuffix(".ipynb"), hand_in.path),
            tr("nothing tells them apart"): hand_in.version,
        }

    if len(versions) == 1:
        return versions[0]
    best, *others = sorted(versions, key=lambda each: list(merits(each).values()), reverse=True)
    for other in others:
        why = next(why for why, merit in merits(best).items() if merit != merits(other)[why])
        best.notes.append(tr("counts in place of {file}, since {why}", file=other.file, why=why))
        other.notes.append(tr("does not count: {file} does, since {why}", file=best.file, why=why))
        if is_chosen_over(other, best) and is_chosen_over(best, other):
            best.doubts.append(tr("{file} has use = yes as well", file=other.file))
        elif is_passed_over(other):
            other.doubts, other.notes = [], other.doubts + other.notes
        elif other.answered > best.answered:
            best.doubts.append(tr("{file} has more written answers", file=other.file))
        elif why == tr("nothing tells them apart") and _answers(other) != _answers(best):
            best.doubts.append(tr("{file} has other written answers", file=other.file))
        elif other.doubts:  # settling those doubts might change the choice
            best.doubts.append(tr("{file} is theirs too, and is to review", file=other.file))
    return best


def _answers(hand_in: HandIn) -> list[str]:
    assert hand_in.submission
    return [each.version for each in hand_in.submission.written.values()]
