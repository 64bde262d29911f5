"""Run one notebook in a worker, judge its answers, and say what calls for a teacher's look."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from labcore.grading.confinement.hook import REFUSALS
from labcore.grading.process import Lost, Worker
from labcore.grading.statements import Statement, has_answer
from labcore.homework.attempt import Attempt
from labcore.homework.exercises.exercise import Exercise
from labcore.homework.hints import Hint, say
from labcore.homework.judge import Judge, Result
from labcore.language import LANGUAGES, N_, tr

FRESH_SEED = 1  # `check` uses 0
ALLOWANCE = 60  # a whole notebook gets this many times the limit for one statement or call
_READS = re.compile(r"\b(load|read_table|read_cases)( *\(| as )")
ENDED = N_("It could not finish: it took too much time, memory or disk, or ended its process.")


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # why a lost mark needs review
    refusals: list[str] = field(default_factory=list)


def run_notebook(
    statements: list[Statement],
    exercises: Sequence[Exercise],
    files: Mapping[str, Path],
    seconds: float,
    passed_before: Collection[str] = (),
) -> Outcome:
    """`passed_before` are the exercises that the notebook's saved output shows as passed."""
    run = _Run(statements, [each.name for each in exercises], files, seconds)
    usual, fresh = (Judge(exercises, run.call, True, seed) for seed in (0, FRESH_SEED))
    outcome = Outcome()
    try:
        for exercise in exercises:
            name, result = exercise.name, usual.result(exercise)
            if result.status != "passed":
                result, doubt = run.explain(result, usual.attempts[name])
                if not doubt and result.status == "error" and name in passed_before:
                    doubt = tr("passed in the saved notebook, perhaps with other package versions")
                outcome.doubts += [f"{name} {doubt}"] * bool(doubt)
            elif (again := fresh.result(exercise)).status != "passed":
                outcome.doubts.append(f"{name} " + tr("passes check, but fails other inputs"))
                result = again
            outcome.results.append(result)
    finally:
        run.close()
    outcome.refusals = list(dict.fromkeys(run.refusals))
    return outcome


def _obstacle(tried: Attempt) -> str:
    return tr(tried.obstacle).replace("{cause}", tried.cause)  # not `format`: a worker wrote this


class _Run:
    def __init__(
        self,
        statements: list[Statement],
        names: list[str],
        files: Mapping[str, Path],
        seconds: float,
    ) -> None:
        self._statements, self._names = statements, names
        self._files, self._seconds = files, seconds
        self._tables = bool(files) or any(_READS.search(each.source) for each in statements)
        self._worker: Worker | None = None
        self._left = ALLOWANCE * seconds
        self._fatal: set[Statement] = set()
        self._errors: dict[str, Hint] = {}  # by the names that the failed statement would have set
        self._obstacles: dict[str, str] = {}  # likewise, where the code may not be at fault
        self.refusals: list[str] = []

    def call(self, *request: Any) -> Attempt:
        try:
            return self._ready().call(*request)
        except Lost as lost:
            self.close()
            return Attempt(error=ENDED, ending="stopped", obstacle=str(lost))

    def close(self) -> None:
        if self._worker:
            self._left -= max(self._worker.used, self._seconds / 2)  # dying quickly costs too
            self._worker.close()
            self._worker = None

    def explain(self, result: Result, attempts: list[Attempt]) -> tuple[Result, str]:
        """Add what the notebook's cells tell of a lost mark, and any reason to doubt it."""
        used = [result.name, *sorted({name for tried in attempts for name in tried.names}), "*"]
        doubts = [_obstacle(tried) for tried in attempts if tried.obstacle]
        doubts += [self._obstacles[name] for name in used if name in self._obstacles]
        if result.status == "not attempted" and result.name in self._errors:
            result = replace(result, status="error", hints=say("Its cell could not be run."))
        elif result.status == "not attempted":
            written = (each.cell for each in self._statements if has_answer(each, result.name))
            doubts += [tr("is in cell {n}, but a blank replaces it", n=cell) for cell in written]
        if result.status == "error":
            parts = [
                *(self._errors[name] for name in used if name in self._errors),
                result.listings,
            ]
            lines = {key: dict.fromkeys(part.get(key, "") for part in parts) for key in LANGUAGES}
            result = replace(result, listings={key: "\n".join(lines[key]).strip() for key in lines})
        return result, doubts[0] if doubts else ""

    def _ready(self) -> Worker:
        """A worker that has run the notebook. A statement that ends one is left out of the next."""
        while not self._worker and self._left > 0:
            self._worker = worker = Worker(self._files, self._seconds, tables=self._tables)
            for statement, following in zip(
                self._statements, [*self._statements[1:], None], strict=False
            ):
                ends_cell = not following or following.cell != statement.cell
                source = "" if statement in self._fatal else statement.source
                try:
                    tried = worker.run(source, self._names if ends_cell else ())
                except Lost as lost:
                    self._note(statement, Attempt(error=ENDED, obstacle=str(lost)))
                    self._fatal.add(statement)
                    self.close()
                    break
                if source:
                    self._note(statement, tried)
                if worker.used > self._left:
                    break
        if not self._worker or self._worker.used > self._left:
            raise Lost(tr("was not reached before the notebook's time was up"))
        return self._worker

    def _note(self, statement: Statement, tried: Attempt) -> None:
        obstacle = _obstacle(tried) or (
            tr("uses labcore or the keyboard") * (tried.ending == "stopped")
        )
        obstacle = obstacle and tr(
            "relies on cell {n}, which {did}", n=statement.cell, did=obstacle
        )
        inherited = (self._obstacles[name] for name in tried.names if name in self._obstacles)
        obstacle = obstacle or next(inherited, "")
        if tried.error and tried.obstacle in REFUSALS.values():
            self.refusals.append(tr("cell {n} {did}", n=statement.cell, did=_obstacle(tried)))
        for name in statement.changes:
            self._errors.pop(name, None)
            if tried.error:
                self._errors[name] = say("Cell {n}: {error}", n=statement.cell, error=tried.error)
            if obstacle:
                self._obstacles[name] = obstacle
