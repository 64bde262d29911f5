"""`labcore grade`: take in what is given, work out what is new, and publish the results."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from labcore.homework.attempt import SECONDS
from labcore.language import current_language, set_language, tr, tr_all
from labcore.teacher.editions.cells import Unreadable, read_notebook
from labcore.teacher.editions.handouts import read_handout
from labcore.teacher.editions.markers import gives_several_numbers
from labcore.teacher.editions.recognise import Origin, origins, recognise
from labcore.teacher.editions.submission import read_submission
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.collect import collect_files
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.roster import Roster, Student, read_roster
from labcore.teacher.grading.outputs import workbook, write
from labcore.teacher.grading.record import upgrade
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.facts import Reading
from labcore.teacher.grading.record.handins import roster_of
from labcore.teacher.grading.record.ledger import Ledger
from labcore.teacher.grading.record.store import Store, plain_errors
from labcore.teacher.grading.running.jobs import run_jobs


@dataclass
class Options:
    roster: Path | None = None
    encoding: str = "utf-8-sig"
    handouts: list[Path] = field(default_factory=list)
    marks: list[Path] = field(default_factory=list)  # copies of marks.xlsx
    timeout: float | None = None
    language: str | None = None
    force: bool = False


def grade(source: Path, out: Path, options: Options) -> str:
    """Give the last lines for the teacher."""
    with plain_errors(out), upgrade.open_results(out) as store:
        restore_language(store, options.language)
        handouts = [_checked_handout(path) for path in options.handouts]
        roster = read_roster(options.roster, options.encoding) if options.roster else None
        ours = [out / name for name in write.NAMES]
        ours += [path for path in [options.roster, *options.handouts, *options.marks] if path]
        arrivals = collect_files(source, store, ours)
        if not arrivals:
            raise CannotGrade(tr("{path} holds no files to grade", path=source))

        for content in handouts:
            store.add_handout(content)
        if roster:
            _take_roster(roster, store)
        if options.timeout:
            remember(store, "timeout", options.timeout)
        store.add_arrivals(arrivals)
        again = {arrival.digest for arrival in arrivals} if options.force else set()
        return bring_up_to_date(store, options.marks, again)


def bring_up_to_date(
    store: Store, copies: Collection[Path] = (), again: Collection[str] = ()
) -> str:
    """Read and run whatever has not been, and those files `again`. Then publish."""
    read_files(store, again)
    with store.lock():
        for path in [store.folder / workbook.NAME, *copies]:
            workbook.import_typed_marks(path, store)
        decisions = Decisions(store)
        _note_deliveries(store, decisions)
        _follow_the_roster(store, decisions)
        ledger = Ledger(store, decisions)
        if not ledger.ungraded and not again:
            return write.write_outputs(store, ledger)
    _grade(store, ledger, again)
    with store.lock():
        workbook.import_typed_marks(
            store.folder / workbook.NAME, store
        )  # they may have typed meanwhile
        return write.write_outputs(store, Ledger(store))


def restore_language(store: Store, chosen: str | None) -> None:
    set_language(chosen or Decisions(store).get(("language",)) or current_language())
    remember(store, "language", current_language())


def remember(store: Store, setting: str, value: object) -> None:
    decisions = Decisions(store)
    if msgspec.json.encode(decisions.get((setting,))) != msgspec.json.encode(value):
        decisions.decide("labcore", (setting,), value)


def read_files(store: Store, again: Collection[str] = ()) -> None:
    given = {arrival.digest for arrival in store.arrivals() if not arrival.problem}
    unread = (given - store.files_read()) | given.intersection(again)
    if not unread:
        return
    handouts = store.handouts()
    known = _origins(store, handouts)
    for file in sorted(unread):
        content = store.bytes_of(file)
        with store.transaction():
            store.add_reading(file, handouts, _reading(content, known, store))


def _take_roster(roster: Roster, store: Store) -> None:
    before = roster_of(Decisions(store)).students
    remember(store, "roster", msgspec.to_builtins(roster))
    print(tr("The roster has {n} students.", n=len(roster.students)))
    if gone := {each.key for each in before} - {each.key for each in roster.students}:
        warning = tr(
            "It replaces the earlier roster, and lacks {n} of its students. Their marks are kept, "
            "and come back with a roster that has them."
        )
        print(warning.format(n=len(gone)))


def _note_deliveries(store: Store, decisions: Decisions) -> None:
    """Place each among the decisions: those before it were made without a sight of its files."""
    for delivery in dict.fromkeys(arrival.delivery for arrival in store.arrivals()):
        if not decisions.when(("delivered", delivery)):
            decisions.decide("labcore", ("delivered", delivery), True)
    decisions.catch_up()


def _follow_the_roster(store: Store, decisions: Decisions) -> None:
    """Give a student the adjustments that were made while they were known only by name."""
    group = StudentIndex(roster_of(decisions).students)
    with store.transaction():
        for key, history in decisions.history.items():
            if key[0] != "adjust" or history[-1].value is None:
                continue
            student = group.current(Student("", key[1]))
            new_key = ("adjust", student.key, *key[2:])
            if new_key != key and new_key not in decisions.history:
                decisions.decide(history[-1].who, new_key, history[-1].value)
                decisions.decide("labcore", key, None)
    decisions.catch_up()


def _reading(content: bytes, known: list[Origin], store: Store) -> Reading:
    try:
        if content and not re.match(rb"\W{0,99}\{", content):
            raise Unreadable(tr_all("it is not a notebook: ask for the .ipynb, alone or in a ZIP"))
        notebook = read_notebook(content)
        origin, doubts = recognise(notebook, known)
        submission = read_submission(notebook, origin.edition)
        if any(
            gives_several_numbers(cell.source) for cell in submission.other if cell.kind != "code"
        ):
            doubts.append(tr_all("it gives more than one student number"))
        return store.reading_of(submission, doubts)
    except Unreadable as error:
        return store.reading_of(None, [error.reason])


def _grade(store: Store, ledger: Ledger, again: Collection[str]) -> None:
    by_id = {each.edition.id: each for each in reversed(_origins(store, store.handouts()))}
    # Another labcore may have read a file against lessons that this one does not have.
    strange = {
        h.digest for h in ledger.ungraded if h.submission and h.submission.edition not in by_id
    }
    if strange:
        read_files(store, strange)
        ledger = Ledger(store)
    forced = [each for each in ledger.hand_ins if each.submission and each.digest in again]
    jobs = {each.job: each for each in ledger.ungraded + forced}
    run_jobs(list(jobs.values()), by_id, store, ledger.decisions.get(("timeout",)) or SECONDS)


def _origins(store: Store, handouts: list[str]) -> list[Origin]:
    return origins([read_handout(store.bytes_of(name)) for name in handouts])


def _checked_handout(path: Path) -> bytes:
    content = path.read_bytes()
    try:
        handout = read_handout(content)
        if not handout.editions or "starter/start.py" not in handout.files:
            raise Unreadable(tr_all("it is not a ZIP that labcore handout wrote"))
        handout.check_exercises(handout.exercises)
    except Unreadable as reason:
        raise CannotGrade(f"{path}: {reason}") from None
    return content
