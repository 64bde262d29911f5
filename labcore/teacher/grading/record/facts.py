"""What a results folder knows about a file that was handed in."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from labcore.homework.judge import Result
from labcore.language import N_, Translations
from labcore.teacher.editions.cells import digest, short_digest
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.running.saved_outputs import Agreement


class Arrival(NamedTuple):
    """A path and a date by which a file came."""

    delivery: str  # a digest of all that was given in one command
    source: str  # the name of the file, folder or ZIP that was given
    path: str
    version: str  # a short digest of its bytes
    digest: str  # the name of its bytes in the store, if the store has them
    problem: Translations  # why it cannot be read, if that was clear at once
    saved: str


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

    @property
    def passed(self) -> list[str]:
        return [result.name for result in self.results if result.status == "passed"]


@dataclass(frozen=True, eq=False)
class File:
    """The bytes that came by one path.

    The store fills in the first group of fields. Each grading rule returns a copy with more.
    """

    name: str  # its path, with a number after it if other bytes came by that path before
    path: str
    version: str
    digest: str
    arrivals: list[Arrival]
    content: Submission | None  # without outputs and pictures, so that it is quick to load
    whole: str  # the name under which the store has the content with them
    problems: list[Translations]

    student: Student | None = None
    likely: frozenset[Student] = frozenset()  # whose it may be, if that is not settled
    use: list[str] | Literal[False] | None = None  # the teacher's decision: see `decisions`
    attachments: list["File"] = field(default_factory=list)  # the student's other files
    helpers: dict[str, str] = field(default_factory=dict)  # what its code may read, by name
    job: str = ""  # a digest of all that decides its verdict
    verdict: Verdict | None = None
    doubts: list[str] = field(default_factory=list)  # what the teacher has yet to settle
    notes: list[str] = field(default_factory=list)

    @cached_property
    def id(self) -> str:
        """The name by which decisions refer to it. It is the same in every copy of the folder."""
        return file_id(self.path, self.version)

    @property
    def submission(self) -> Submission | None:
        """Its content, if it is a notebook that the student has worked on."""
        if self.content is None or self.content.untouched:
            return None
        return self.content

    @property
    def lab(self) -> int | None:
        return self.submission.lab if self.submission else None

    @property
    def signed(self) -> Student:
        """What its name cell says."""
        if self.submission is None:
            return Student("", "")
        return Student(self.submission.number, self.submission.name)

    @property
    def owners(self) -> frozenset[Student]:
        """Its student or, if that is not settled, the likely ones."""
        return frozenset([self.student]) if self.student else self.likely

    @property
    def saved(self) -> str:
        """The earliest date that it came with, since a later download changes the date."""
        return min(arrival.saved for arrival in self.arrivals)

    @property
    def deliveries(self) -> set[str]:
        return {arrival.delivery for arrival in self.arrivals}

    @property
    def is_set_aside(self) -> bool:
        return self.use is False

    @property
    def passed(self) -> list[str]:
        return self.verdict.passed if self.verdict else []

    @property
    def answered(self) -> list[str]:
        """The numbers of the questions that it answers."""
        written = self.submission.written if self.submission else {}
        return [number for number in written if written[number].answer]

    @property
    def sample_number(self) -> str:
        """The student number from which the grader draws the sample for the experiment."""
        if self.student and self.student.number:
            return self.student.number
        return self.signed.number or (self.submission.typed_number if self.submission else "")

    @property
    def status(self) -> str:
        if not self.submission:
            return N_("unreadable")
        return N_("review") if self.doubts else N_("graded")

    @property
    def note(self) -> str:
        return "; ".join(dict.fromkeys(self.doubts + self.notes))


def file_id(path: str, version: str) -> str:
    """Return the id of the file with this path and this version."""
    return short_digest(digest(path, version))
