"""An earlier release's results folder, in the terms of 0.3.0. Each reader gives one of these."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from labcore.language import Translations
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.record.facts import Arrival, Verdict, file_id
from labcore.teacher.grading.record.store import Key


@dataclass(eq=False)
class OldFile:
    path: str
    version: str  # as its decisions have it. 0.1.0 had none.
    arrivals: list[Arrival]
    submission: Submission | None
    problems: list[Translations]
    # 0.1.0 and 0.2.0 kept what they had found in a file, but not the file.
    verdict: Verdict | None = None
    credited_to: Student | None = None
    first_reading: Submission | None = None  # theirs, if 0.3.0 was given the file again

    @property
    def id(self) -> str:
        return file_id(self.path, self.arrivals[0].version)

    @property
    def digest(self) -> str:
        return max(arrival.digest for arrival in self.arrivals)

    @property
    def signed(self) -> Student:
        work = self.submission
        return Student(work.number, work.name) if work and not work.untouched else Student("", "")


class OldDecision(NamedTuple):
    """For each key, the last one counted. A dispute was the value {"either": [[who, value]]}."""

    number: int
    at: datetime
    who: str
    key: Key
    value: Any


class OldState(NamedTuple):
    last_decision: int
    shown: dict[Key, str]


@dataclass
class OldFolder:
    identity: str  # the same for two copies of it, so that they can still be merged
    files: list[OldFile]
    decisions: list[OldDecision] = field(default_factory=list)
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by job, the oldest first
    states: dict[str, OldState] = field(default_factory=dict)
    published: dict[str, str] = field(default_factory=dict)  # the digests of outputs, by name

    def latest(self) -> dict[Key, OldDecision]:
        return {decision.key: decision for decision in self.decisions}


def without_bytes(path: str, version: str, saved: str) -> Arrival:
    """Return the arrival of a file whose bytes were not kept."""
    return Arrival("kept without its bytes", "", path, version, "", {}, saved)


def sides_of(decision: OldDecision) -> list[tuple[str, Any]]:
    """Return who said what. There is one side, unless it is a dispute."""
    if isinstance(decision.value, dict) and "either" in decision.value:
        return [(who, value) for who, value in decision.value["either"]]
    return [(decision.who, decision.value)]
