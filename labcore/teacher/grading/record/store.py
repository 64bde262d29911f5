"""The database in a results folder. Facts are only ever added, and each is whole or absent."""

import contextlib
import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import msgspec

from labcore.language import Translations, tr, tr_all
from labcore.teacher.editions.cells import digest
from labcore.teacher.editions.submission import Submission, without_outputs
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.record.facts import Arrival, File, Verdict

FORMAT = 3
DATABASE = "state/record.sqlite"
WAIT = 600  # seconds, for another command that is writing
_SHARED_TABLES = {  # a copy of the folder is merged by adding the rows that we lack
    "contents": "digest TEXT PRIMARY KEY, bytes BLOB",
    "handouts": "digest TEXT PRIMARY KEY",
    "arrivals": "delivery, source, path, version, digest, problem, saved, "
    "UNIQUE (delivery, path, version, saved)",
    "readings": "version, handouts, at, content, whole, problems, UNIQUE (version, handouts, at)",
    "verdicts": "job, version, at, verdict, UNIQUE (job, version, at)",
    "decisions": "id TEXT PRIMARY KEY, at, who, key, value, replaces",
    "states": "state TEXT PRIMARY KEY, cells",
    "imports": "digest TEXT PRIMARY KEY",
}
_OWN_TABLES = {
    "identity": "folder",
    "published": "name, digest, made_from, PRIMARY KEY (name, digest)",
    "memos": "key TEXT PRIMARY KEY, value",
}

T = TypeVar("T")
Key = tuple[str, ...]


class Decision(NamedTuple):
    id: str
    at: str  # in UTC, in a form that sorts
    who: str
    key: Key  # what it is about
    value: Any
    replaces: list[str]  # the ids of other decisions


class CellState(msgspec.Struct, omit_defaults=True, array_like=True):
    """What a cell of marks.xlsx showed when we wrote it, and what a change to it would decide."""

    text: str = ""
    key: Key = ()  # none, in a row that no longer counts
    replaces: list[str] = []
    rivals: list[str] = []  # for `use`: the student's other files, which `yes` chooses against,
    choices: list[str] = []  # and the decisions by which any of those was chosen
    shares: dict[str, float] = {}  # for adjustments: the exact value behind each row


State = dict[Key, CellState]


class Store:
    def __init__(self, folder: Path, wait: float = WAIT) -> None:
        self.folder = folder
        (folder / "state").mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(folder / DATABASE, timeout=wait, isolation_level=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @property
    def format(self) -> int:
        """The number of its format. It is 0 until `create` has been committed."""
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    @property
    def identity(self) -> str:
        """A name that this folder shares with its copies, and with no other folder."""
        return str(self.db.execute("SELECT folder FROM identity").fetchone()[0])

    def create(self, identity: str) -> None:
        """Make the tables that the database lacks."""
        for table, columns in (_SHARED_TABLES | _OWN_TABLES).items():
            self.db.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        self._add("identity", identity)
        self.db.execute(f"PRAGMA user_version = {FORMAT}")

    def merge(self, other: "Store") -> None:
        """Add the facts and the decisions that a copy of this folder has, and we lack."""
        self.db.execute("ATTACH ? AS other", [str(other.folder / DATABASE)])
        try:
            with self.transaction():
                for table in _SHARED_TABLES:
                    rows = f"SELECT * FROM other.{table} ORDER BY rowid"
                    self.db.execute(f"INSERT OR IGNORE INTO main.{table} {rows}")
        finally:
            self.db.execute("DETACH other")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all that is added within the block, or none of it. Other commands wait meanwhile."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other commands from writing the folder's files. A killed command lets go at once."""
        lock = sqlite3.connect(self.folder / "state/lock", timeout=1, isolation_level=None)
        with contextlib.closing(lock):
            for second in range(WAIT):  # one at a time, so that Ctrl-C is noticed
                try:
                    lock.execute("BEGIN EXCLUSIVE")
                    break
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname != "SQLITE_BUSY" or second == WAIT - 1:
                        raise
                    if second == 0:
                        print(tr("Waiting for another labcore command in this folder…"), flush=True)
            yield

    # Files

    def keep_bytes(self, content: bytes) -> str:
        """Store these bytes, and return the name by which `bytes_of` finds them."""
        name = digest(content)
        if not self.db.execute("SELECT 1 FROM contents WHERE digest = ?", [name]).fetchone():
            self._add("contents", name, content)
        return name

    def bytes_of(self, name: str) -> bytes:
        row = self.db.execute("SELECT bytes FROM contents WHERE digest = ?", [name]).fetchone()
        return bytes(row[0])

    def add_handout(self, content: bytes) -> None:
        self._add("handouts", self.keep_bytes(content))

    def handouts(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT digest FROM handouts ORDER BY 1")]

    def add_arrivals(self, arrivals: Iterable[Arrival]) -> None:
        with self.transaction():
            for arrival in arrivals:
                self._add("arrivals", *arrival[:5], _json(arrival.problem), arrival.saved)

    def files(self) -> list[File]:
        """Return a file for each path and each content that came by it, in the order of names."""
        by_file: dict[tuple[str, str], list[Arrival]] = {}
        for *fields, problem, saved in self.db.execute("SELECT * FROM arrivals ORDER BY rowid"):
            arrival = Arrival._make([*fields, json.loads(problem), saved])
            by_file.setdefault((arrival.path, arrival.version), []).append(arrival)
        # The last row wins: the latest of those that were made with the handouts that we have now.
        query = "SELECT version, content, whole, problems FROM readings ORDER BY handouts = ?, at"
        readings = {row[0]: row[1:] for row in self.db.execute(query, [self._handouts_digest()])}

        files = []
        versions_by_path: Counter[str] = Counter()
        for (path, version), arrivals in by_file.items():
            versions_by_path[path] += 1
            count = versions_by_path[path]
            name = path if count == 1 else f"{path} ({count})"
            content, whole, problems = None, "", [arrivals[0].problem]
            if version in readings and not arrivals[0].problem:
                content = _restored(readings[version][0], Submission | None)
                whole, problems = readings[version][1], json.loads(readings[version][2])
            elif not arrivals[0].problem:
                problems = [tr_all("it has not been read: run grade again")]
            stored_as = max(arrival.digest for arrival in arrivals)
            files.append(File(name, path, version, stored_as, arrivals, content, whole, problems))
        return sorted(files, key=lambda file: file.name)

    # What was found in them

    def add_reading(
        self, version: str, submission: Submission | None, problems: list[Translations]
    ) -> None:
        """Record what a file holds, when it is read against the handouts that we have now."""
        light, whole = None, ""
        if submission:
            light, whole = without_outputs(submission), self.keep_bytes(_json(submission).encode())
        row = [version, self._handouts_digest(), now(), _json(light), whole, _json(problems)]
        self._add("readings", *row)

    def unread(self, again: Iterable[str] = ()) -> dict[str, str]:
        """Return the digest, by version, of each file that has yet to be read, or is `again`."""
        query = "SELECT version FROM readings WHERE handouts = ?"
        done = {row[0] for row in self.db.execute(query, [self._handouts_digest()])} - set(again)
        query = "SELECT version, digest FROM arrivals WHERE digest != '' AND problem = '{}'"
        return {version: name for version, name in self.db.execute(query) if version not in done}

    def whole(self, file: File) -> Submission:
        """Return a notebook's content with its outputs and its pictures."""
        return msgspec.convert(json.loads(self.bytes_of(file.whole)), Submission)

    def add_verdict(self, job: str, version: str, verdict: Verdict) -> None:
        self._add("verdicts", job, version, now(), _json(verdict))

    def verdicts(self) -> dict[str, Verdict]:
        """Return the latest verdict for each job, and the latest for each version of a file."""
        latest = {}
        for job, version, text in self.db.execute(
            "SELECT job, version, verdict FROM verdicts ORDER BY at, rowid"
        ):
            latest[job] = latest[version] = text
        restored = {text: _restored(text, Verdict) for text in set(latest.values())}
        return {name: restored[text] for name, text in latest.items()}

    def growth(self) -> list[int]:
        """Return some numbers that change whenever a fact about files is added."""
        tables = ("handouts", "arrivals", "readings", "verdicts")
        return [self.db.execute(f"SELECT max(rowid) FROM {name}").fetchone()[0] for name in tables]

    # What the teacher decided

    def add_decision(self, decision: Decision) -> None:
        self._add("decisions", *decision[:3], *map(_json, decision[3:]))

    def decisions(self, skip: int) -> list[Decision]:
        """Return the decisions in the order in which they were stored, but for the first `skip`."""
        rows = self.db.execute("SELECT * FROM decisions WHERE rowid > ? ORDER BY rowid", [skip])
        return [
            Decision(name, at, who, tuple(json.loads(key)), json.loads(value), json.loads(replaces))
            for name, at, who, key, value, replaces in rows.fetchall()
        ]

    def add_state(self, state: State, name: str | None = None) -> str:
        """Store the state of a workbook, and return the name by which the workbook refers to it."""
        cells = _json(list(state.items())).encode()
        if name is None:
            name = "s" + digest(self.identity, cells)[:24]
        self._add("states", name, zlib.compress(cells, 1))
        return name

    def state(self, name: str) -> State | None:
        row = self.db.execute("SELECT cells FROM states WHERE state = ?", [name]).fetchone()
        if row is None:
            return None
        return dict(_restored(zlib.decompress(row[0]), list[tuple[Key, CellState]]))

    def add_import(self, name: str) -> None:
        """Note that the workbook or the record with this digest has nothing more to tell us."""
        self._add("imports", name)

    def has_imported(self, name: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM imports WHERE digest = ?", [name]).fetchone())

    # What we have made of it all

    def add_published(self, name: str, content: str, made_from: str) -> None:
        self.db.execute("REPLACE INTO published VALUES (?, ?, ?)", [name, content, made_from])

    def published(self) -> dict[tuple[str, str], str]:
        """Return what each output was made from, by its name and the digest of its bytes."""
        rows = self.db.execute("SELECT * FROM published").fetchall()
        return {(name, content): made_from for name, content, made_from in rows}

    def memo(self, key: str, kind: type[T], work_out: Callable[[], T]) -> T:
        """Return the result of slow work, and do that work only the first time for each `key`."""
        row = self.db.execute("SELECT value FROM memos WHERE key = ?", [key]).fetchone()
        if row:
            return msgspec.convert(json.loads(row[0]), kind, str_keys=True)
        value = work_out()
        self._add("memos", key, _json(value))
        return value

    def _handouts_digest(self) -> str:
        return digest(*self.handouts())

    def _add(self, table: str, *values: Any) -> None:
        places = ", ".join("?" for _ in values)
        self.db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({places})", values)


@contextlib.contextmanager
def plain_errors(database: Path) -> Iterator[None]:
    """Turn a full disk or a damaged database into a message."""
    try:
        yield
    except sqlite3.Error as error:
        raise CannotGrade(tr("{path} cannot be used: {why}", path=database, why=error)) from None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def _json(value: Any) -> str:
    return json.dumps(msgspec.to_builtins(value))


def _restored(text: str | bytes, kind: Any) -> Any:
    return msgspec.convert(json.loads(text), kind)
