"""The results folder's record. Facts are only ever added, and each is whole or absent."""

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import msgspec

from labcore.language import Translations, tr
from labcore.teacher.editions.cells import Cell, digest
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.record.facts import Arrival, Inherited, Reading, Verdict

FORMAT = 2
DATABASE = "state/record.sqlite"
WAIT = 600  # seconds, for another command that is writing
_TABLES = """
    contents (digest TEXT PRIMARY KEY, bytes BLOB)
    handouts (digest TEXT PRIMARY KEY)
    arrivals (delivery, source, path, digest, problem, saved, UNIQUE(delivery,path,digest,saved))
    readings (digest, handouts, reading)
    verdicts (job, verdict)
    inherited (record)
    decisions (id INTEGER PRIMARY KEY, at, who, key, value)
    states (state TEXT PRIMARY KEY, last_decision, shown)
    workbooks_read (digest TEXT PRIMARY KEY)
    edits (state, key, typed, PRIMARY KEY (state, key, typed))
    published (name, digest, made_from, PRIMARY KEY (name, digest))
    memos (key TEXT PRIMARY KEY, value)
"""

T = TypeVar("T")
Key = tuple[str, ...]


class Decision(NamedTuple):
    id: int
    at: str
    who: str
    key: Key
    value: Any


class State(NamedTuple):
    """What a copy of marks.xlsx showed when we wrote it."""

    last_decision: int
    shown: dict[Key, str]


class Store:
    def __init__(self, folder: Path, wait: float = WAIT) -> None:
        self.folder = folder
        (folder / "state").mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(folder / DATABASE, timeout=wait, isolation_level=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @property
    def format(self) -> int:
        """It is 0 until `create` has been committed."""
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def create(self) -> None:
        for table in _TABLES.strip().split("\n"):
            self._db.execute(f"CREATE TABLE {table}")
        self._db.execute(f"PRAGMA user_version = {FORMAT}")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is added within it is kept, or none is. Nobody else adds anything meanwhile."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other commands from the folder's own files. A killed command lets go at once."""
        lock = sqlite3.connect(self.folder / "state/lock", timeout=WAIT, isolation_level=None)
        with contextlib.closing(lock):
            lock.execute("BEGIN EXCLUSIVE")
            yield

    # Files

    def keep_bytes(self, content: bytes) -> str:
        name = digest(content)
        if not self._db.execute("SELECT 1 FROM contents WHERE digest = ?", [name]).fetchone():
            self._add("contents", name, content)
        return name

    def bytes_of(self, name: str) -> bytes:
        row = self._db.execute("SELECT bytes FROM contents WHERE digest = ?", [name]).fetchone()
        return bytes(row[0])

    def add_handout(self, content: bytes) -> None:
        self._add("handouts", self.keep_bytes(content))

    def handouts(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT digest FROM handouts ORDER BY 1")]

    def add_arrivals(self, arrivals: Iterable[Arrival]) -> None:
        with self.transaction():
            for each in arrivals:
                self._add("arrivals", *each[:4], _json(each.problem), each.saved)

    def arrivals(self) -> list[Arrival]:
        rows = self._db.execute("SELECT * FROM arrivals ORDER BY rowid").fetchall()
        return [Arrival(*row)._replace(problem=json.loads(row[4])) for row in rows]

    def add_inherited(self, record: Inherited) -> None:
        self._add("inherited", _json(record))

    def inherited(self) -> list[Inherited]:
        rows = self._db.execute("SELECT record FROM inherited ORDER BY rowid").fetchall()
        return [_restored(text, Inherited) for (text,) in rows]

    # What was found in them

    def reading_of(self, submission: Submission | None, doubts: list[Translations]) -> Reading:
        """Keep a submission whole, and give the light copy that goes into a reading."""
        if submission is None:
            return Reading(doubts=doubts)
        whole = self.keep_bytes(_json(submission).encode())
        return Reading(_without_outputs(submission), whole, doubts)

    def whole(self, reading: Reading) -> Submission:
        return _restored(self.bytes_of(reading.whole), Submission)

    def add_reading(self, file: str, handouts: list[str], reading: Reading) -> None:
        self._add("readings", file, digest(*handouts), _json(reading))

    def readings(self) -> dict[str, Reading]:
        """Each file's latest, under the handouts that the folder now has."""
        query = "SELECT digest, reading FROM readings WHERE handouts = ? ORDER BY rowid"
        latest = dict(self._db.execute(query, [digest(*self.handouts())]))
        return {file: _restored(text, Reading) for file, text in latest.items()}

    def files_read(self) -> set[str]:
        query = "SELECT digest FROM readings WHERE handouts = ?"
        return {file for (file,) in self._db.execute(query, [digest(*self.handouts())])}

    def add_verdict(self, job: str, verdict: Verdict) -> None:
        self._add("verdicts", job, _json(verdict))

    def verdicts(self) -> dict[str, Verdict]:
        latest = dict(self._db.execute("SELECT job, verdict FROM verdicts ORDER BY rowid"))
        return {job: _restored(text, Verdict) for job, text in latest.items()}

    def growth(self) -> list[int]:
        """Numbers that change whenever a fact about files is added."""
        tables = ("handouts", "arrivals", "readings", "verdicts")
        return [self._db.execute(f"SELECT max(rowid) FROM {name}").fetchone()[0] for name in tables]

    # What the teacher decided

    def add_decision(self, who: str, key: Key, value: Any) -> None:
        now = datetime.now().isoformat(" ", timespec="minutes")
        self._add("decisions", None, now, who, _json(key), _json(value))

    def decisions(self, after: int) -> list[Decision]:
        rows = self._db.execute("SELECT * FROM decisions WHERE id > ? ORDER BY id", [after])
        return [
            Decision(number, at, who, tuple(json.loads(key)), json.loads(value))
            for number, at, who, key, value in rows.fetchall()
        ]

    def add_state(self, state: State) -> str:
        """Give the name by which a workbook says that it was written from this state."""
        shown = _json(list(state.shown.items())).encode()
        name = "s" + digest(str(state.last_decision), shown)[:24]
        self._add("states", name, state.last_decision, zlib.compress(shown, 1))
        return name

    def state(self, name: str) -> State | None:
        query = "SELECT last_decision, shown FROM states WHERE state = ?"
        row = self._db.execute(query, [name]).fetchone()
        if row is None:
            return None
        return State(
            row[0], {tuple(key): text for key, text in json.loads(zlib.decompress(row[1]))}
        )

    def add_read(self, workbook: str) -> None:
        """Note that the workbook with this digest has nothing more to tell us."""
        self._add("workbooks_read", workbook)

    def has_read(self, workbook: str) -> bool:
        query = "SELECT 1 FROM workbooks_read WHERE digest = ?"
        return bool(self._db.execute(query, [workbook]).fetchone())

    def is_new_edit(self, state: str, key: Key, typed: str) -> bool:
        """Note an edit to a workbook, and say whether this is the first time that it is seen."""
        return self._add("edits", state, _json(key), typed)

    # What we have made of it all

    def add_published(self, name: str, content: str, made_from: str) -> None:
        self._db.execute("REPLACE INTO published VALUES (?, ?, ?)", [name, content, made_from])

    def published(self) -> dict[tuple[str, str], str]:
        """For each name and digest of a file that we have written, what it was made from."""
        rows = self._db.execute("SELECT * FROM published").fetchall()
        return {(name, content): made_from for name, content, made_from in rows}

    def memo(self, key: str, kind: type[T], work_out: Callable[[], T]) -> T:
        """The result of slow work, which `key` decides."""
        row = self._db.execute("SELECT value FROM memos WHERE key = ?", [key]).fetchone()
        if row:
            return _restored(row[0], kind)
        value = work_out()
        self._add("memos", key, _json(value))
        return value

    def _add(self, table: str, *values: Any) -> bool:
        places = ", ".join("?" for _ in values)
        return bool(
            self._db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({places})", values).rowcount
        )


@contextlib.contextmanager
def plain_errors(folder: Path) -> Iterator[None]:
    """Turn a full disk or a damaged record into a message."""
    try:
        yield
    except sqlite3.Error as error:
        raise CannotGrade(
            tr("{path} cannot be used: {why}", path=folder / DATABASE, why=error)
        ) from None


def _json(value: Any) -> str:
    return json.dumps(msgspec.to_builtins(value))


def _restored(text: str | bytes, kind: type[T]) -> T:
    return msgspec.convert(json.loads(text), kind)


def _without_outputs(submission: Submission) -> Submission:
    def bare(cell: Cell) -> Cell:
        return replace(cell, outputs=[], attachments={})

    written = {
        number: replace(each, question=bare(each.question), answer=list(map(bare, each.answer)))
        for number, each in submission.written.items()
    }
    code = {name: bare(cell) for name, cell in submission.code.items()}
    other = list(map(bare, submission.other))
    return replace(submission, written=written, code=code, other=other, experiment=[])
