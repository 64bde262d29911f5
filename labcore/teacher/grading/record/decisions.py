"""What the teacher has decided.

A decision names the decisions that it replaces, as a git commit names its parents. Those that
nothing replaces are current. If the current ones differ, that is a conflict, and a person chooses.

| Key                             | Value                                                      |
| mark, file, item                | a share of the item, or the criteria judged and those met  |
| comment, file, item             | text                                                       |
| points, lab, item               | what the item is worth. The item "weight" is the lab's     |
| assign_to, file                 | a student's number and name                                |
| use, file                       | False to set it aside. To accept it: a list, with the ids  |
|                                 | of the student's other files that it is chosen over        |
| question, file                  | something to ask the teacher, until a `use` replaces it    |
| adjust, lab, number, name, file | a list, with a share of the lab and a reason for each row  |
| criteria, topic                 | a list of criteria                                         |
| model, topic                    | the model answer                                           |
| experiment, topic               | whether to show the student's experiment beside the answer |
| roster; language; timeout       | as the command was last given them                         |

None clears a key.
"""

import json
import secrets
from dataclasses import dataclass
from typing import Any

import msgspec

from labcore.language import Translations
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.intake.roster import Roster
from labcore.teacher.grading.record.store import Decision, Key, Store, now

WEIGHT = "weight"  # the item whose points are the weight of its lab


@dataclass
class Criterion:
    id: str
    text: Translations
    share: float  # of its question


class Decisions:
    """The decisions in a store. Where a method takes several keys, they are about one thing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.by_id: dict[str, Decision] = {}
        self.history: dict[Key, list[Decision]] = {}
        self.replaced: set[str] = set()
        self.catch_up()

    def catch_up(self) -> None:
        """Take in what has been decided since we last looked."""
        for decision in self._store.decisions(skip=len(self.by_id)):
            self.by_id[decision.id] = decision
            self.history.setdefault(decision.key, []).append(decision)
            self.replaced.update(decision.replaces)

    def decide(
        self,
        who: str,
        key: Key,
        value: Any,
        replaces: list[str] | None = None,
        origin: str | None = None,
        at: str | None = None,
    ) -> str:
        """Store a decision, and return its id. By default it replaces the key's current ones.

        The same change from the same `origin`, such as one workbook, always gets the same id. So
        it is stored only once, however often it is read, and in however many copies of the folder.
        """
        replaces = sorted(self.ids(key) if replaces is None else replaces)
        origin = secrets.token_hex() if origin is None else origin
        name = digest(json.dumps([key, value, replaces, origin]))[:20]
        self._store.add_decision(Decision(name, at or now(), who, key, value, replaces))
        self.catch_up()
        return name

    def current(self, *keys: Key) -> list[Decision]:
        """Return the decisions that nothing replaces, the oldest first."""
        found = []
        for key in keys:
            found += [one for one in self.history.get(key, ()) if one.id not in self.replaced]
        return sorted(found, key=lambda decision: (decision.at, decision.id))

    def ids(self, *keys: Key) -> list[str]:
        """Return the ids of the current decisions."""
        return [decision.id for decision in self.current(*keys)]

    def conflict(self, *keys: Key) -> list[Decision]:
        """Return a decision for each side, if the current ones differ. Otherwise return none."""
        sides: list[Decision] = []
        for decision in self.current(*keys):
            if not any(self.agree(decision, side) for side in sides):
                sides.append(decision)
        return sides if len(sides) > 1 else []

    def get(self, *keys: Key) -> Any:
        """Return the value that counts. During a conflict there is none."""
        current = self.current(*keys)
        if not current or (len(current) > 1 and self.conflict(*keys)):
            return None
        return current[-1].value

    def setting(self, key: Key) -> Any:
        """Return the latest value, even during a conflict. Totals need some value meanwhile."""
        current = self.current(key)
        return current[-1].value if current else None

    def points(self, lab: int, item: str) -> float:
        value = self.setting(("points", str(lab), item))
        return 1 if value is None else float(value)

    def weight(self, lab: int) -> float:
        """Return a lab's weight in the final grade."""
        return self.points(lab, WEIGHT)

    def criteria(self, topic: str) -> list[Criterion]:
        return msgspec.convert(self.setting(("criteria", topic)) or [], list[Criterion])

    def roster(self) -> Roster:
        return msgspec.convert(self.setting(("roster",)) or {}, Roster)

    def share(self, mark: Any) -> float | None:
        """Return the share of its item that a mark gives."""
        if isinstance(mark, dict):
            criteria = self.criteria(mark["topic"])
            return min(sum(one.share for one in criteria if one.id in mark["met"]), 1)
        return None if mark is None else float(mark)

    def agree(self, first: Decision, second: Decision) -> bool:
        """Return whether two decisions come to the same, though they may be worded differently."""
        return bool(self._effect(first) == self._effect(second))

    def _effect(self, decision: Decision) -> Any:
        kind, value = decision.key[0], decision.value
        if kind == "adjust":
            return sorted(round(share, 6) for share, _reason in value or [] if share)
        if kind == "mark" and value is not None:
            return round(self.share(value) or 0, 4)
        if kind == "use" and isinstance(value, list):
            return "accepted"
        return value
