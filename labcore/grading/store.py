"""The results folder: a record of each file, from which every sheet and page is rebuilt."""

import contextlib
import dataclasses
import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import Any

import pandas as pd

from labcore.grading.cells import Cell
from labcore.grading.errors import CannotGrade
from labcore.grading.identify import Claim
from labcore.grading.roster import Student
from labcore.grading.run import Outcome
from labcore.grading.submission import Submission
from labcore.grading.written import Written
from labcore.homework.judge import Result
from labcore.language import tr
from labcore.tables.save import write_whole

FORMAT = 1
NAMES = (
    *("marks.xlsx", "gradebook.csv", "gradebook.xlsx", "grades.csv", "grades.xlsx"),
    *("summary.html", "feedback", "state", "kept"),
)


@dataclass
class Record:
    path: str
    file: str = ""  # the path, with a number added if another record has it too
    source: str = ""  # what the teacher gave to the command
    saved: str = ""
    version: str = ""  # of the file's own bytes
    helpers: str = ""  # the same for what came with it
    submission: Submission | None = None
    outcome: Outcome = field(default_factory=Outcome)
    problem: str = ""  # why there is no submission

    @property
    def claim(self) -> Claim:
        work = self.submission
        return Claim(self.path, work.student_id if work else "", work.name if work else "")

    @property
    def score(self) -> int:
        return sum(result.status == "passed" for result in self.outcome.results)


def digest(*contents: bytes) -> str:
    """Short, and with a letter first, so that no spreadsheet takes it for a number."""
    return "v" + hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self._index = folder, folder / "state/index.json"
        self.records: dict[str, Record] = {}
        self._stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
        index = _read(self._index) if self._index.exists() else {}
        if index.get("format", FORMAT) > FORMAT:
            raise CannotGrade(
                tr("{path} was written by a later labcore: upgrade this one", path=folder)
            )
        self.roster = [Student(*each) for each in index.get("roster", [])]
        self._published: dict[str, str] = index.get("published", {})
        (folder / "state/files").mkdir(parents=True, exist_ok=True)
        for path in sorted(folder.glob("state/files/*.json")):
            record = _record(_read(path))
            self.records[record.file] = record
        if not index:
            for record in _from_0_1_0(folder / "grades.csv"):
                self.save(record)
            self.save_index()

    def give_names(self, records: list[Record], owner: Callable[[Record], Student | None]) -> None:
        """A new record takes the name, and so the place, of the one that it is a new version of.

        Its path alone cannot say so: the next lab, or another student's late file, may share it.
        """
        taken: set[str] = set()

        def follows(new: Record, old: Record) -> bool:
            if old.submission and not (new.submission and new.submission.lab == old.submission.lab):
                return False
            if (now := owner(new)) and (then := owner(old)):
                return now == then
            return old.source in (new.source, "")

        for record in records:
            earlier = [
                r for r in self.records.values() if r.path == record.path and r.file not in taken
            ]
            same = (old.file for old in earlier if old.version == record.version)
            replaced = (old.file for old in earlier if follows(record, old))
            numbered = (f"{record.path} ({n})" if n > 1 else record.path for n in count(1))
            unused = (name for name in numbered if name not in taken and name not in self.records)
            record.file = next(chain(same, replaced, unused))
            taken.add(record.file)

    def is_new(self, record: Record) -> bool:
        old = self.records.get(record.file, Record(""))
        keys = ("version", "helpers", "problem")
        return any(getattr(old, key) != getattr(record, key) for key in keys)

    def save(self, record: Record) -> None:
        path = self.folder / f"state/files/{digest(record.file.encode())}.json"
        write_whole(path, json.dumps(dataclasses.asdict(record)).encode())
        self.records[record.file] = record

    def save_index(self) -> None:
        index = dict(format=FORMAT, roster=self.roster, published=self._published)
        write_whole(self._index, json.dumps(index, indent=1).encode())

    def keep_what_was_edited(self, names: Iterable[str]) -> None:
        """A file that is not as we left it may hold a teacher's typing."""
        old_pages = (
            f"feedback/{page.name}" for page in self.folder.glob("feedback/*.feedback.html")
        )
        for name in {*names, "summary.html", *self._published, *old_pages}:
            if (self.folder / name).is_file():
                version = digest((self.folder / name).read_bytes())
                if version != self._published.get(name):
                    self.keep(name)
                self._published[name] = version
            else:
                self._published.pop(name, None)

    def publish(self, contents: dict[str, bytes]) -> None:
        """Write these files, and remove the pages that are no longer among them."""
        (self.folder / "feedback").mkdir(exist_ok=True)
        try:
            for name, content in contents.items():
                if self._published.get(name) != digest(content):
                    write_whole(self.folder / name, content)
                    self._published[name] = digest(content)
            for name in self._published.keys() - contents.keys():
                (self.folder / name).unlink()
                del self._published[name]
        except BaseException:
            with contextlib.suppress(OSError):  # the first failure is the one to report
                self.save_index()
            raise
        self.save_index()

    def keep(self, name: str) -> None:
        content, copy = (self.folder / name).read_bytes(), self.folder / "kept" / self._stamp / name
        while copy.exists() and copy.read_bytes() != content:
            copy = copy.with_stem(f"{copy.stem}+")
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_whole(copy, content)

    def edited_sheets(self) -> list[str]:
        """The kept copies of rebuilt sheets that someone had typed in."""
        copies = sorted(self.folder.glob("kept/*/grade*"))
        return [copy.relative_to(self.folder).as_posix() for copy in copies]


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        said = tr("{path} is damaged: delete it, and give all the files again", path=path)
        raise CannotGrade(said) from None


def _record(data: Any) -> Record:
    if work := data["submission"]:
        cells = {key: [Cell(**cell) for cell in work[key]] for key in ("own_cells", "experiment")}
        work = Submission(**work | cells | dict(written=Written(**work["written"])))
    results = [Result(**result) for result in data["outcome"]["results"]]
    outcome = Outcome(**data["outcome"] | dict(results=results))
    return Record(**data | dict(submission=work, outcome=outcome))


def _from_0_1_0(sheet: Path) -> list[Record]:
    """That release stored only its sheets. Their scores stand until the files are given again."""
    try:
        rows = pd.read_csv(sheet, dtype=str, keep_default_na=False).to_dict("records")
        return [_row_from_0_1_0({str(k): v for k, v in row.items()}) for row in rows]
    except (OSError, ValueError, KeyError):  # not ours, or edited past reading: a copy is kept
        return []


def _row_from_0_1_0(row: dict[str, str]) -> Record:
    record = Record(row["file"], row["file"], problem=row["note"])
    if row["score"]:
        marks = {name: mark for name, mark in list(row.items())[8:21] if mark}
        results = [
            Result(name, "passed" if mark == "1" else "wrong", {}) for name, mark in marks.items()
        ]
        doubt = tr("labcore 0.1.0 graded it: give the file again, to mark its written answers")
        record.submission = Submission(int(row["lab"]), row["name"], row["student_id"])
        record.outcome, record.problem = Outcome(results, [doubt]), ""
    return record
