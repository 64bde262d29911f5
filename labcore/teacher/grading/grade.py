"""`labcore grade`: take in what is given, work out what is new, and write the results."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from labcore.homework.attempt import SECONDS
from labcore.language import current_language, set_language, tr, tr_all
from labcore.teacher.editions.cells import Unreadable
from labcore.teacher.editions.handouts import read_handout
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.collect import collect_files
from labcore.teacher.grading.intake.read import known_editions, read_files
from labcore.teacher.grading.intake.roster import Roster, read_roster
from labcore.teacher.grading.outputs import workbook, write
from labcore.teacher.grading.outputs.typed_marks import import_typed_marks
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.ledger import Ledger, build_ledger, tidy
from labcore.teacher.grading.record.merge import merge_record, merge_stray_records
from labcore.teacher.grading.record.store import DATABASE, Store, plain_errors
from labcore.teacher.grading.record.upgrade import check_has_results, open_results
from labcore.teacher.grading.running.jobs import run_jobs


@dataclass
class Options:
    roster: Path | None = None
    encoding: str = "utf-8-sig"
    handouts: list[Path] = field(default_factory=list)
    marks: list[Path] = field(default_factory=list)  # copies of marks.xlsx, or of the folder
    timeout: float | None = None
    language: str | None = None
    force: bool = False


def grade(source: Path | None, out: Path, options: Options) -> str:
    """Grade the files in `source`, if there is one, into `out`. Return a summary to print."""
    if source is None:
        check_has_results(out)
    with plain_errors(out / DATABASE), open_results(out) as store:
        restore_language(store, options.language)
        handouts = [_checked_handout(path) for path in options.handouts]
        roster = read_roster(options.roster, options.encoding) if options.roster else None
        arrivals = []
        if source:
            ours = [out / name for name in write.NAMES]
            ours += [path for path in [options.roster, *options.handouts, *options.marks] if path]
            arrivals = collect_files(source, store, ours)
            if not arrivals:
                raise CannotGrade(tr("{path} holds no files to grade", path=source))

        for content in handouts:
            store.add_handout(content)
        if roster:
            _remember_roster(roster, store)
        if options.timeout:
            _remember(store, "timeout", options.timeout)
        store.add_arrivals(arrivals)
        again = set()
        if options.force:
            again = {file.version for file in arrivals or store.files()}
        return bring_up_to_date(store, options.marks, again)


def bring_up_to_date(
    store: Store, copies: Collection[Path] = (), again: Collection[str] = ()
) -> str:
    """Merge the copies, grade what is new, and write the outputs. Return a summary to print.

    `again` has the versions of the files to read and to run, though they are not new.
    """
    workbooks = [store.folder / workbook.NAME]
    merge_stray_records(store)
    for path in copies:
        if path.is_dir():
            merge_record(path / DATABASE, store)
            workbooks += path.glob(workbook.NAME)  # it may have marks that were never read
        else:
            workbooks.append(path)
    read_files(store, again)
    with store.lock():
        for path in workbooks:
            import_typed_marks(path, store)
        ledger = build_ledger(store)
        if not ledger.ungraded and not again:
            return write.write_outputs(store, ledger)
    _run_notebooks(store, ledger, again)
    with store.lock():
        import_typed_marks(store.folder / workbook.NAME, store)  # they may have typed meanwhile
        after = build_ledger(store)
        return "\n".join([*_changed_marks(ledger, after), write.write_outputs(store, after)])


def _changed_marks(before: Ledger, after: Ledger) -> list[str]:
    """Return a line for each student whose exercises have new marks, now that they ran again."""
    lines = []
    for key, graded in after.graded.items():
        earlier = before.graded.get(key)
        if earlier is None or earlier.file.id != graded.file.id:
            continue
        changes = []
        for name, item in graded.exercises.items():
            if name in earlier.exercises and earlier.exercises[name].mark != item.mark:
                changes.append(f"{name} {tidy(earlier.exercises[name].mark)} → {tidy(item.mark)}")
        if changes:
            line = tr("Changed for {who}, lab {n}: {changes}")
            lines.append(line.format(who=graded.student, n=graded.lab, changes=", ".join(changes)))
    return lines


def restore_language(store: Store, chosen: str | None) -> None:
    """Use the language that was chosen, or else the one that the folder was last given."""
    set_language(chosen or Decisions(store).setting(("language",)) or current_language())
    _remember(store, "language", current_language())


def _remember(store: Store, setting: str, value: object) -> None:
    decisions = Decisions(store)
    if msgspec.json.encode(decisions.get((setting,))) != msgspec.json.encode(value):
        decisions.decide("labcore", (setting,), value)


def _remember_roster(roster: Roster, store: Store) -> None:
    before = Decisions(store).roster().students
    _remember(store, "roster", msgspec.to_builtins(roster))
    print(tr("The roster has {n} students.", n=len(roster.students)))
    if gone := {student.key for student in before} - {student.key for student in roster.students}:
        warning = tr(
            "It replaces the earlier roster, and lacks {n} of its students. Their marks are kept, "
            "and come back with a roster that has them."
        )
        print(warning.format(n=len(gone)))


def _run_notebooks(store: Store, ledger: Ledger, again: Collection[str]) -> None:
    known = known_editions(store)
    ids = {origin.edition.id for origin in known}
    # Another installation may have read a file against lessons that this one does not have.
    strange = {
        file.version
        for file in ledger.ungraded
        if file.submission and file.submission.edition not in ids
    }
    if strange:
        read_files(store, strange)
        ledger = build_ledger(store)
    forced = [file for file in ledger.files if file.job and file.version in again]
    one_for_each_job = {file.job: file for file in ledger.ungraded + forced}
    seconds = ledger.decisions.setting(("timeout",)) or SECONDS
    run_jobs(list(one_for_each_job.values()), known, store, seconds)


def _checked_handout(path: Path) -> bytes:
    """Return the bytes of a handout, or stop the command if it is none."""
    content = path.read_bytes()
    try:
        handout = read_handout(content)
        if not handout.editions or "starter/start.py" not in handout.files:
            raise Unreadable(tr_all("it is not a ZIP that labcore handout wrote"))
        handout.check_exercises(handout.exercises)
    except Unreadable as reason:
        raise CannotGrade(f"{path}: {reason}") from None
    return content
