"""One student's lab: the file that counts, the marks for its items, and the total (rules 4, 6)."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from labcore.homework.judge import Result
from labcore.language import tr
from labcore.teacher.editions.submission import Submission, WrittenAnswer
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.record.decisions import Criterion, Decisions
from labcore.teacher.grading.record.facts import File, Verdict
from labcore.teacher.grading.record.store import Key


@dataclass(frozen=True, eq=False)
class GradedLab:
    """Marks are looked up each time that they are needed, so they are never out of date."""

    student: Student
    file: File
    decisions: Decisions
    rivals: list[File] = field(default_factory=list)  # the student's other files for this lab
    adjustment_keys: list[Key] = field(default_factory=list)
    awaits_a_choice: bool = False  # between this file and a rival
    may_get_a_file: bool = False  # one that the teacher has yet to settle may be theirs

    @property
    def submission(self) -> Submission:
        assert self.file.submission
        return self.file.submission

    @property
    def lab(self) -> int:
        return self.submission.lab

    @property
    def verdict(self) -> Verdict:
        return self.file.verdict or Verdict()

    @cached_property
    def exercises(self) -> dict[str, "Item"]:
        return {result.name: Item(self, result.name, result) for result in self.verdict.results}

    @cached_property
    def answers(self) -> dict[str, "Item"]:
        return {number: Item(self, number) for number in self.submission.written}

    @property
    def items(self) -> list["Item"]:
        return [*self.exercises.values(), *self.answers.values()]

    @property
    def maximum(self) -> float:
        return sum(item.points for item in self.items)

    @property
    def adjustment(self) -> float:
        return adjustment_share(self.adjustment_keys, self.decisions) * self.maximum

    @property
    def total(self) -> float:
        return sum(item.mark or 0 for item in self.items) + self.adjustment

    @property
    def outstanding(self) -> list[str]:
        """What keeps the total from being final."""
        found = []
        if unmarked := [item.name for item in self.items if not item.is_finished]:
            found.append(tr("{numbers} unmarked", numbers=", ".join(unmarked)))
        settings: list[Key] = [("points", str(self.lab), item.name) for item in self.items]
        settings += [("criteria", written.topic) for written in self.submission.written.values()]
        conflict = self.decisions.conflict
        if conflict(*self.adjustment_keys) or any(map(conflict, settings)):
            found.append(tr("markers differ on its points"))
        if self.file.doubts:
            found.append(tr("to review"))
        if self.may_get_a_file:
            found.append(tr("a file to review may be theirs"))
        return found

    @property
    def has_only_code(self) -> bool:
        """Whether the student handed in nothing but the exercises, their name and their number."""
        return not (self.file.answered or self.submission.other or self.file.attachments)


@dataclass(frozen=True, eq=False)
class Item:
    """An exercise or a written question in one student's lab."""

    graded: GradedLab
    name: str
    result: Result | None = None  # of an exercise's check

    @property
    def written(self) -> WrittenAnswer:
        return self.graded.submission.written[self.name]

    @property
    def points(self) -> float:
        return self.graded.decisions.points(self.graded.lab, self.name)

    def keys(self, kind: str) -> list[Key]:
        """Return the key of its "mark" or its "comment", and then any that it inherits."""
        return [(kind, file_id, self.name) for file_id in self._files_that_show_the_same]

    @property
    def given(self) -> float | None:
        """The mark that a person gave."""
        decisions = self.graded.decisions
        share = decisions.share(decisions.get(*self.keys("mark")))
        return None if share is None else share * self.points

    @property
    def mark(self) -> float | None:
        given = self.given
        return self.automatic_mark if given is None else given

    @property
    def automatic_mark(self) -> float | None:
        """The mark that it has until a person gives one."""
        if self.result:
            return self.points if self.result.status == "passed" else 0
        if self.points == 0:  # no mark could change the total
            return 0
        return 0 if self.graded.has_only_code and not self.has_a_conflict else None

    @property
    def comment(self) -> str:
        return str(self.graded.decisions.get(*self.keys("comment")) or "")

    @property
    def criteria(self) -> list[tuple[Criterion, bool]]:
        """Each criterion that was judged, and whether it was met."""
        mark = self.graded.decisions.get(*self.keys("mark"))
        if not isinstance(mark, dict):
            return []
        criteria = self.graded.decisions.criteria(mark["topic"])
        return [(one, one.id in mark["met"]) for one in criteria if one.id in mark["judged"]]

    @property
    def unjudged(self) -> list[Criterion]:
        """The criteria that have been added since it was marked by criteria."""
        mark = self.graded.decisions.get(*self.keys("mark"))
        if not isinstance(mark, dict):
            return []
        criteria = self.graded.decisions.criteria(mark["topic"])
        return [criterion for criterion in criteria if criterion.id not in mark["judged"]]

    @property
    def has_a_conflict(self) -> bool:
        return any(self.graded.decisions.conflict(*self.keys(kind)) for kind in ("mark", "comment"))

    @property
    def is_finished(self) -> bool:
        return self.mark is not None and not self.has_a_conflict and not self.unjudged

    @cached_property
    def _files_that_show_the_same(self) -> list[str]:
        file, decisions = self.graded.file, self.graded.decisions
        ids = [file.id]
        for rival in self.graded.rivals:
            if shown_for(self.name, rival, decisions) == shown_for(self.name, file, decisions):
                ids.append(rival.id)
        return ids


def shown_for(item: str, file: File, decisions: Decisions) -> list[Any]:
    """Return everything that a marker sees of a file when they mark this item, as digests."""
    submission = file.submission
    assert submission
    if item not in submission.written:
        cell = submission.code.get(item)
        return [cell and cell.source, item in file.passed]
    written = submission.written[item]
    shown: list[Any] = [written.topic, written.version, written.digest, submission.other_digest]
    if not written.answer:
        shown += [(other.version, other.digest) for other in submission.written.values()]
        shown += sorted(attachment.version for attachment in file.attachments)
    if decisions.setting(("experiment", written.topic)):
        shown += [submission.experiment_digest, file.verdict and file.verdict.reruns]
    return shown


def adjustment_share(keys: list[Key], decisions: Decisions) -> float:
    """Return the share of the lab that is added. In a conflict, what all sides have counts."""
    sides = []
    for decision in decisions.current(*keys):
        sides.append(Counter(round(share, 12) for share, _reason in decision.value or []))
    if not sides:
        return 0
    agreed = sides[0]
    for side in sides:
        agreed &= side
    return float(sum(agreed.elements()))
