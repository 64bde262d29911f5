"""What the teacher has decided: for each key, its history, of which the latest counts.

| Key                                         | Value                                        |
| mark, student, lab, question, version       | a share of the question, or the criteria met |
| comment, student, lab, question, version    | text                                         |
| points, lab, exercise or question           | what it is worth                             |
| assign_to, path, version                    | a student's number and name                  |
| use, path, version                          | True or False                                |
| adjust, student, lab, reason                | points                                       |
| criteria, topic                             | a list of criteria                           |
| model, topic                                | the model answer                             |
| experiment, topic                           | whether to mark it beside the experiment     |
| roster; language; timeout                   | as the command was last given them           |
| delivered, delivery                         | True, once its files have been listed        |

None clears a key. Where two people differ, the value holds both, until a teacher chooses.
"""

from dataclasses import dataclass
from typing import Any

import msgspec

from labcore.language import Translations, tr
from labcore.teacher.grading.record.store import Decision, Key, Store

_EITHER = "either"


@dataclass
class Criterion:
    id: str
    text: Translations
    share: float  # of its question


class Decisions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.history: dict[Key, list[Decision]] = {}
        self.last = 0
        self.catch_up()

    def catch_up(self) -> list[Decision]:
        """Take in what has been decided since we last looked."""
        new = self._store.decisions(after=self.last)
        for decision in new:
            self.history.setdefault(decision.key, []).append(decision)
            self.last = decision.id
        return new

    def latest(self, key: Key) -> Any:
        """The value as it is stored, which may be a dispute."""
        return self.history[key][-1].value if key in self.history else None

    def when(self, key: Key) -> int:
        """The number of its latest decision, or 0."""
        return self.history[key][-1].id if key in self.history else 0

    def get(self, key: Key) -> Any:
        """The value that counts. A disputed key has none."""
        return None if self.dispute(key) else self.latest(key)

    def dispute(self, key: Key) -> list[tuple[str, Any]]:
        """Who says what, if people differ."""
        return sides_of(self.latest(key))

    def disputed(self) -> list[Key]:
        return [key for key in self.history if self.dispute(key)]

    def decide(self, who: str, key: Key, value: Any) -> None:
        self._store.add_decision(who, key, value)

    def merge(self, who: str, key: Key, value: Any, knowing: int) -> None:
        """Take a value from someone who knew the decisions only up to number `knowing`."""
        history = self.history.get(key, [])
        if not history and (twin := self._unknown_twin(key, knowing)):
            other = tr("{who}, who changed another row for this lab", who=twin.who)
            self.decide(who, key, {_EITHER: [(other, None), (who, value)]})
            return
        known = [each.value for each in history if each.id <= knowing]
        is_blank_as_then = self.latest(key) is None and (not known or known[-1] is None)
        if len(known) == len(history) or is_blank_as_then:
            self.decide(who, key, value)
            return
        latest = history[-1]
        sides = self.dispute(key) or [(latest.who, latest.value)]
        if not any(self._same(key, value, theirs) for _, theirs in sides):
            self.decide(who, key, {_EITHER: [*sides, (who, value)]})

    def points(self, lab: int, item: str) -> float:
        key = ("points", str(lab), item)
        sides = self.dispute(key)
        value = sides[0][1] if sides else self.latest(key)  # totals need one in the meantime
        return 1 if value is None else float(value)

    def criteria(self, topic: str) -> list[Criterion]:
        return msgspec.convert(self.get(("criteria", topic)) or [], list[Criterion])

    def share(self, mark: Any) -> float | None:
        """The share of its question that a mark gives."""
        if isinstance(mark, dict):
            met = [each.share for each in self.criteria(mark["topic"]) if each.id in mark["met"]]
            return min(sum(met), 1)
        return None if mark is None else float(mark)

    def _unknown_twin(self, key: Key, knowing: int) -> Decision | None:
        """A decision that a new adjustment's author did not know, and may only have reworded."""
        if key[0] != "adjust":
            return None
        for other, history in self.history.items():
            if other[:3] == key[:3] and history[-1].id > knowing:
                return history[-1]
        return None

    def _same(self, key: Key, first: Any, second: Any) -> bool:
        if key[0] != "mark":
            return bool(first == second)
        one, other = self.share(first), self.share(second)
        if one is None or other is None:
            return one is other
        return abs(one - other) < 1e-4


def sides_of(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, dict) and _EITHER in value:
        return [(who, theirs) for who, theirs in value[_EITHER]]
    return []
