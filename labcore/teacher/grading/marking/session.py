"""What the marking page works on: the ledger, kept fresh, and a safe way to add decisions."""

import getpass
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from labcore.language import Translations, tr
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.outputs.rows import in_order
from labcore.teacher.grading.record.decisions import Criterion, Decisions, sides_of
from labcore.teacher.grading.record.ledger import Answer, Ledger
from labcore.teacher.grading.record.store import Key, Store

# These change whose a file is, or which counts. The other decisions are looked up when used.
_RESHAPING = ("assign_to", "use", "roster", "adjust")


class Refused(Exception):
    """A change was not saved. The message says why."""


@dataclass
class Change:
    key: Key
    before: Any  # what the page showed, so that it can undo nobody else's decision
    value: Any


@dataclass
class Question:
    lab: int
    number: str
    topic: str
    answers: list[Answer]

    @property
    def id(self) -> str:
        return f"{self.lab}-{self.number}-{self.topic}"

    @property
    def left(self) -> int:
        return sum(not answer.is_finished for answer in self.answers)


@dataclass
class _Met:
    topic: str
    met: list[str]


_KINDS: dict[str, Any] = {  # that the page may decide, with the type of each one's value
    "mark": Annotated[float, msgspec.Meta(ge=0, le=1)] | _Met,
    "comment": Annotated[str, msgspec.Meta(max_length=20_000)],
    "criteria": list[Criterion],
    "model": Translations,
    "experiment": bool,
    "assign_to": tuple[str, str],
    "use": bool,
}


class MarkingSession:
    def __init__(self, store: Store) -> None:
        self.store, self.decisions = store, Decisions(store)
        self._growth: list[int] = []
        self._reshaped = True
        self.refresh()

    def refresh(self) -> None:
        """Take in what another tab, or `labcore grade`, has added."""
        self._catch_up()
        growth = self.store.growth()
        if self._reshaped or growth != self._growth:
            self.ledger = Ledger(self.store, self.decisions)
            self.questions = _questions(self.ledger)
            self._growth, self._reshaped = growth, False

    def decide(self, changes: list[Change]) -> list[Change]:
        """Save all the changes, or none. Give them as they were saved."""
        changes = [Change(each.key, each.before, self._checked(each)) for each in changes]
        with self.store.transaction():
            self._catch_up()
            for change in changes:
                if self.decisions.latest(change.key) != change.before:
                    raise Refused(tr("It was changed elsewhere just now. Look, and decide again."))
            for change in changes:
                self.decisions.decide(_who(), change.key, change.value)
        self.refresh()
        return changes

    def _catch_up(self) -> None:
        if any(decision.key[0] in _RESHAPING for decision in self.decisions.catch_up()):
            self._reshaped = True

    def _checked(self, change: Change) -> Any:
        kind, value = change.key[0] if change.key else "", change.value
        if kind not in _KINDS:
            raise Refused(tr("That cannot be decided here."))
        earlier = [each.value for each in self.decisions.history.get(change.key, [])]
        if value is None or (sides_of(value) and value in earlier):  # undoing may bring back either
            return value
        if kind == "assign_to" and isinstance(value, str):
            value = self.ledger.group.find(value)
            if value is None:
                raise Refused(tr("No one student has that number or name."))
            value = list(value)
        try:
            checked = msgspec.convert(value, _KINDS[kind])
        except msgspec.ValidationError:
            raise Refused(tr("That is not a possible value.")) from None
        if kind == "criteria" and not all(0 <= each.share < math.inf for each in checked):
            raise Refused(tr("That is not a possible value."))
        return value


def anonymous_id(answer: Answer) -> str:
    """A name for an answer's student that tells a marker nothing."""
    return digest(answer.work.student.key)[:10]


def _questions(ledger: Ledger) -> list[Question]:
    answers = defaultdict(list)
    for work in ledger.works.values():
        for answer in work.answers.values():
            answers[work.lab, answer.number, answer.written.topic].append(answer)
    questions = [Question(*key, sorted(each, key=anonymous_id)) for key, each in answers.items()]
    return sorted(questions, key=lambda each: (each.lab, in_order(each.number), each.topic))


def _who() -> str:
    return f"labcore mark / {getpass.getuser()}"
