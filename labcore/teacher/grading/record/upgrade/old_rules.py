"""Work out what 0.3.0 made of a folder: whose each file was, which counted, and with what marks."""

from collections import defaultdict
from typing import Any

import msgspec

from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.platforms import says_late, without_platform_ids
from labcore.teacher.grading.intake.roster import Roster, Student
from labcore.teacher.grading.record.facts import Verdict
from labcore.teacher.grading.record.store import Key
from labcore.teacher.grading.record.upgrade.old_folder import OldFile, OldFolder, sides_of


class OldRules:
    def __init__(self, folder: OldFolder) -> None:
        self._folder, self._latest = folder, folder.latest()
        self.notebooks = [f for f in folder.files if f.submission and not f.submission.untouched]
        rosters = [one.value for one in folder.decisions if one.key == ("roster",)]
        self._rosters = [StudentIndex(msgspec.convert(one, Roster).students) for one in rosters]
        signed = []
        for file in self.notebooks:
            if self._decided("use", file) is not False:
                signed.append(Student(*(self._decided("assign_to", file) or file.signed)))
        self._index = self._rosters[-1] if rosters else StudentIndex([], signed)
        self.owners = {file: self._owner(file) for file in self.notebooks}
        self.candidates: dict[tuple[str, int], list[OldFile]] = defaultdict(list)
        for file, owner in self.owners.items():
            if owner and file.submission and self._decided("use", file) is not False:
                self.candidates[owner.key, file.submission.lab].append(file)

    def verdict(self, file: OldFile, helpers: dict[str, str]) -> Verdict | None:
        """Return the file's verdict. It was run either with these helper files, or with none."""
        assert file.submission
        number = (self.owners[file] or file.signed).number
        start = [
            file.digest,
            file.submission.edition,
            "" if file.submission.typed_number else number,
        ]
        with_helpers = [f"{name} {content}" for name, content in sorted(helpers.items())]
        verdicts = self._folder.verdicts
        return verdicts.get(digest(*start, *with_helpers)) or verdicts.get(digest(*start))

    def chosen_over(self, file: OldFile, decided_at: int) -> list[OldFile]:
        """Return the student's other files that had been listed when this one was accepted."""
        owner = self.owners.get(file)
        if not owner or not file.submission:
            return []
        rivals = []
        for rival in self.candidates.get((owner.key, file.submission.lab), []):
            listed = [self._latest.get(("delivered", one.delivery)) for one in rival.arrivals]
            first_listed = min(decision.number if decision else 0 for decision in listed)
            if rival is not file and first_listed < decided_at:
                rivals.append(rival)
        return rivals

    def counted(self, files: list[OldFile]) -> OldFile:
        """Return the one that counted, of a student's files for one lab."""
        passed_over = set()
        for file in files:
            if self._decided("use", file):
                decided_at = self._latest["use", file.path, file.version].number
                passed_over.update(self.chosen_over(file, decided_at))

        def merits(file: OldFile) -> tuple[object, ...]:
            assert file.submission
            copies = [one for one in files if one is file or one.digest == file.digest != ""]
            return (
                file not in passed_over or bool(self._decided("use", file)),
                len(file.verdict.passed) if file.verdict else 0,
                sum(bool(written.answer) for written in file.submission.written.values()),
                min(arrival.saved for one in copies for arrival in one.arrivals),
                not (_was_late(file) and not all(map(_was_late, copies))),
                (file.path.removesuffix(".ipynb"), file.path),
                file.version,
            )

        return max(files, key=merits)

    def filed_under(self, file: OldFile, number: str) -> list[Key]:
        """Return each key that an answer's mark may have had, from the newest to the oldest.

        Marks were filed under a student, so they stayed behind when a file changed hands.
        """
        assert file.submission
        versions = [file.submission.written[number].version]
        if file.first_reading and number in file.first_reading.written:
            versions.append(file.first_reading.written[number].version)
        students = [self.owners[file]]
        for decision in reversed(self._folder.decisions):
            if decision.key == ("assign_to", file.path, file.version):
                students += [Student(*value) for _, value in sides_of(decision) if value]
        students += [_identified(file, index) for index in [self._index, *self._rosters[::-1]]]
        students += [file.signed, Student("", file.signed.name), file.credited_to]
        lab = str(file.submission.lab)
        return [(one.key, lab, number, version) for one in students if one for version in versions]

    def _owner(self, file: OldFile) -> Student | None:
        if assigned := self._decided("assign_to", file):
            return self._index.current(Student(*assigned))
        if student := _identified(file, self._index):
            return student
        return self._index.current(file.credited_to) if file.credited_to else None

    def _decided(self, kind: str, file: OldFile) -> Any:
        decision = self._latest.get((kind, file.path, file.version))
        return decision.value if decision and len(sides_of(decision)) == 1 else None


def _identified(file: OldFile, index: StudentIndex) -> Student | None:
    """Return the student on whom the name cell and the path agreed exactly."""
    in_the_cell = []
    if file.signed.number:
        in_the_cell.append(index.numbered(file.signed.number))
    if file.signed.name:
        in_the_cell.append(index.named(file.signed.name))
    in_the_path = index.mentioned_in(without_platform_ids(file.path))
    if not in_the_cell and not any(in_the_path):
        in_the_path = index.mentioned_in(" ".join(arrival.source for arrival in file.arrivals))
    firm = set.intersection(*(in_the_cell or in_the_path))
    if len(firm) != 1 or not all(firm <= found for found in in_the_path if found):
        return None
    (student,) = firm
    return student if len(index.numbered(student.number)) <= 1 else None


def _was_late(file: OldFile) -> bool:
    return all(says_late(f"{arrival.source}/{arrival.path}") for arrival in file.arrivals)
