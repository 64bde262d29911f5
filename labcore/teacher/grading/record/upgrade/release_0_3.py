"""Read the database of 0.3.0. Its tables stay in the file, under new names."""

import json
import zlib
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import msgspec

from labcore.teacher.editions.cells import digest, short_digest
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.record.facts import Arrival, Verdict
from labcore.teacher.grading.record.store import Store
from labcore.teacher.grading.record.upgrade.old_folder import (
    OldDecision,
    OldFile,
    OldFolder,
    OldState,
    without_bytes,
)

_REPLACED_TABLES = ("arrivals", "readings", "verdicts", "inherited", "decisions", "states", "edits")
_NO_LONGER_A_DOUBT = "its saved results are not what"


def read_folder(store: Store) -> OldFolder:
    def rows(table: str) -> list[Any]:
        return store.db.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()

    decisions = []
    for number, at, who, key, value in rows("decisions"):
        when = datetime.fromisoformat(at).astimezone(UTC)
        decisions.append(OldDecision(number, when, who, tuple(json.loads(key)), json.loads(value)))
    states = {}
    for name, last_decision, shown in rows("states"):
        cells = {tuple(key): text for key, text in json.loads(zlib.decompress(shown))}
        states[name] = OldState(last_decision, cells)
    verdicts = {job: _verdict(json.loads(text)) for job, text in rows("verdicts")}
    files = _files(rows("inherited"), rows("arrivals"), rows("readings"), store)
    identity = digest(repr(rows("decisions")[:1]), repr(rows("arrivals")[:1]))

    for table in _REPLACED_TABLES:
        store.db.execute(f"ALTER TABLE {table} RENAME TO format_2_{table}")
    store.db.execute("ALTER TABLE workbooks_read RENAME TO imports")
    return OldFolder(identity, files, decisions, verdicts, states)


def _files(
    inherited: list[Any], arrivals: list[Any], readings: list[Any], store: Store
) -> list[OldFile]:
    def content(reading: dict[str, Any]) -> Submission | None:
        if not reading["whole"]:
            return None
        return msgspec.convert(json.loads(store.bytes_of(reading["whole"])), Submission)

    files: dict[tuple[str, str], OldFile] = {}
    records = [json.loads(text) for (text,) in inherited]
    for record in sorted(records, key=lambda record: record["file"]):
        path, version, reading = record["path"], record["version"], record["reading"]
        arrival = without_bytes(path, version or short_digest(digest(path)), record["saved"])
        credited = Student(*record["credited_to"]) if record["credited_to"] else None
        submission, verdict = content(reading), _verdict(record["verdict"])
        files[path, arrival.version] = OldFile(
            path, version, [arrival], submission, reading["doubts"], verdict, credited, submission
        )

    latest = {name: json.loads(text) for name, _handouts, text in readings}
    for delivery, source, path, name, problem, saved in arrivals:
        version = short_digest(name) if name else ""
        arrival = Arrival(delivery, source, path, version, name, json.loads(problem), saved)
        file = files.setdefault((path, version), OldFile(path, version, [], None, []))
        if name in latest and not any(earlier.digest for earlier in file.arrivals):
            file.submission, file.problems = content(latest[name]), latest[name]["doubts"]
        file.arrivals.append(arrival)
    return list(files.values())


def _verdict(stored: dict[str, Any]) -> Verdict:
    verdict = msgspec.convert(stored, Verdict)
    doubts = [doubt for doubt in verdict.doubts if _NO_LONGER_A_DOUBT not in doubt["en"]]
    return replace(verdict, doubts=doubts)
