"""What the marking page works on: the ledger, kept fresh, and a safe way to add decisions."""

import getpass
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from labcore.language import N_, tr
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.marking.values import checked_value
from labcore.teacher.grading.outputs import describe
from labcore.teacher.grading.outputs.rows import question_order
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.graded_lab import GradedLab, Item
from labcore.teacher.grading.record.ledger import Ledger, build_ledger
from labcore.teacher.grading.record.store import Decision, Key, Store

_CHANGED_ELSEWHERE = N_(
    "Someone has just changed this in another tab or file. It is shown now, so please decide again."
)


class Refused(Exception):
    """A change was not saved. The message says why."""


@dataclass
class Change:
    key: Key
    seen: list[str]  # the decisions that the page showed, which are all that it may replace
    value: Any


@dataclass
class Question:
    lab: int
    number: str
    topic: str
    answers: list[Item]

    @property
    def id(self) -> str:
        return f"{self.lab}-{self.number}-{self.topic}"

    @property
    def left(self) -> int:
        return sum(not answer.is_finished for answer in self.answers)


class MarkingSession:
    def __init__(self, store: Store) -> None:
        self.store, self.decisions = store, Decisions(store)
        self._who = f"labcore mark / {getpass.getuser()} / {store.folder.resolve().name}"
        self._decisions_seen = 0
        self._rebuild()

    def refresh(self) -> None:
        """Take in what this page, another tab or `labcore grade` has added."""
        self.decisions.catch_up()
        new = list(self.decisions.by_id.values())[self._decisions_seen :]
        if self.store.growth() != self._growth or any(map(self._changes_the_ledger, new)):
            self._rebuild()
        self._decisions_seen = len(self.decisions.by_id)

    def decide(self, changes: list[Change]) -> list[str]:
        """Save all the changes, or none. Return the ids of the new decisions."""
        values = [self._checked_value(change) for change in changes]
        with self.store.transaction():
            self.decisions.catch_up()
            for change in changes:
                is_outdated = not self.decisions.replaced.isdisjoint(change.seen)
                if is_outdated or set(self.decisions.ids(change.key)) - set(change.seen):
                    raise Refused(tr(_CHANGED_ELSEWHERE))
            saved = []
            for change, value in zip(changes, values, strict=True):
                saved.append(self.decisions.decide(self._who, change.key, value, change.seen))
        self.refresh()
        return saved

    def undo(self, ids: list[str]) -> None:
        """Bring back what these decisions replaced, unless someone has decided otherwise since."""
        decisions = self.decisions
        with self.store.transaction():
            decisions.catch_up()
            undone = [decisions.by_id[name] for name in ids if name in decisions.by_id]
            for decision in undone:
                if [one.value for one in decisions.current(decision.key)] != [decision.value]:
                    raise Refused(tr(_CHANGED_ELSEWHERE))
            for decision in undone:
                replaces = decisions.ids(decision.key)
                earlier = [decisions.by_id[name] for name in decision.replaces]
                for old in earlier:
                    decisions.decide(old.who, old.key, old.value, replaces)
                if not earlier:
                    decisions.decide(self._who, decision.key, None, replaces)
        self.refresh()

    def conflicts(self) -> list[describe.Conflict]:
        """Return what people differ on. A new conflict makes us build the ledger again."""
        return [known for known in self._conflicts if self.decisions.conflict(*known.keys)]

    def place_of(self, graded: GradedLab, item: str) -> dict[str, Any]:
        """Return the view in which this item of a student's lab is marked."""
        for question in self.questions:
            if graded.answers.get(item) in question.answers:
                at = anonymous_id(graded.answers[item])
                return dict(screen="answers", question=question.id, at=at)
        return dict(screen="student", at=graded.student.key, lab=graded.lab)

    def _rebuild(self) -> None:
        self._growth, self._decisions_seen = self.store.growth(), len(self.decisions.by_id)
        self.ledger = build_ledger(self.store, self.decisions)
        self.questions, self._conflicts = _questions(self.ledger), describe.conflicts(self.ledger)

    def _changes_the_ledger(self, decision: Decision) -> bool:
        """Return whether the decision makes a conflict, or can change which file counts."""
        kind = decision.key[0]
        if self.decisions.conflict(decision.key):
            return True
        if kind in ("mark", "comment"):
            rivals = [files for files in self.ledger.notebooks.values() if len(files) > 1]
            return any(file.id == decision.key[1] for files in rivals for file in files)
        return kind not in ("criteria", "model", "points")

    def _checked_value(self, change: Change) -> Any:
        kind, value = change.key[0] if change.key else "", change.value
        if not self.decisions.by_id.keys() >= set(change.seen):
            raise Refused(tr("That cannot be decided here."))
        if any(self.decisions.by_id[name].value == value for name in change.seen):
            return value  # one side of a conflict, of any kind
        return checked_value(kind, value, self.ledger)


def anonymous_id(answer: Item) -> str:
    """Return a name for an answer's student that tells a marker nothing."""
    return digest(answer.graded.student.key)[:10]


def _questions(ledger: Ledger) -> list[Question]:
    """Return each question with its answers: in no telling order, but with the blank ones last."""
    answers = defaultdict(list)
    for graded in ledger.graded.values():
        if not graded.awaits_a_choice:  # marking it now might be work for nothing
            for answer in graded.answers.values():
                answers[graded.lab, answer.name, answer.written.topic].append(answer)
    questions = []
    for key, group in answers.items():
        group.sort(key=lambda answer: (not answer.written.answer, anonymous_id(answer)))
        questions.append(Question(*key, group))
    return sorted(questions, key=lambda one: (one.lab, question_order(one.number), one.topic))
