"""The facts that a results folder keeps about files."""

from dataclasses import dataclass, field
from typing import NamedTuple

from labcore.homework.judge import Result
from labcore.language import Translations
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.running.saved_outputs import Agreement


class Arrival(NamedTuple):
    """A file came by this path."""

    delivery: str  # a digest of all that was given in one command
    source: str  # the name of the file, folder or ZIP that was given
    path: str
    digest: str  # of its bytes, if we have them,
    problem: Translations  # or else why we do not
    saved: str


@dataclass
class Reading:
    """What a file's bytes say, given the handouts that the folder has."""

    submission: Submission | None = None  # without outputs or pictures, so that it is quick to load
    whole: str = ""  # the digest under which the store has it with them
    doubts: list[Translations] = field(default_factory=list)


@dataclass
class Rerun:
    """What a cell of the experiment printed for the grader."""

    printed: str
    agreement: Agreement


@dataclass
class Verdict:
    """What came of running a notebook."""

    results: list[Result] = field(default_factory=list)
    doubts: list[Translations] = field(default_factory=list)  # why it needs the teacher's look
    refusals: list[Translations] = field(default_factory=list)
    reruns: dict[str, Rerun] = field(default_factory=dict)  # by the cell's id
    sample_number: str = ""  # the student number from which the experiment drew its sample

    @property
    def passed(self) -> list[str]:
        return [result.name for result in self.results if result.status == "passed"]


@dataclass
class Inherited:
    """A file that an earlier release graded. It kept what it had found, but not the file."""

    file: str
    path: str
    saved: str
    version: str
    reading: Reading
    verdict: Verdict
    credited_to: Student | None
