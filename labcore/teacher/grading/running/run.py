"""Run one notebook in a worker, judge its answers, and report what the teacher should review."""

import functools
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from labcore.homework.attempt import Attempt
from labcore.homework.exercise import Exercise
from labcore.homework.experiments import NO_NUMBER, why_it_stopped
from labcore.homework.judge import Judge, Result
from labcore.homework.samples import draw_sample
from labcore.language import LANGUAGES, N_, Translations, tr, tr_all, using_language
from labcore.tables.read import lesson_table
from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.edition import Edition
from labcore.teacher.editions.statements import defines
from labcore.teacher.grading.record.facts import Rerun, Verdict
from labcore.teacher.grading.running import saved_outputs
from labcore.teacher.grading.running.confinement.hook import REFUSALS
from labcore.teacher.grading.running.process import Worker, WorkerEnded
from labcore.teacher.grading.running.steps import Step

FRESH_SEED = 1  # `check` uses 0
ALLOWANCE = 60  # a whole notebook gets this many times the limit for one statement or call
ENDED = N_("It could not finish: it took too much time, memory or disk, or ended its process.")


@dataclass
class Job:
    edition: Edition
    checks: list[list[Exercise]]  # its exercises, as each handout has them, the newest first
    files: Mapping[str, bytes]  # for its folder: the student's own, and the handout's data
    cells: list[Cell]
    steps: list[Step]
    experiment: list[Cell]  # with its outputs as they were saved
    experiment_steps: list[Step]
    number: str  # from which the experiment draws the student's sample
    seconds: float


def run_notebook(job: Job) -> Verdict:
    """Run a notebook, judge each exercise, rerun the experiment, and return the verdict."""
    run, verdict = _Run(job), Verdict()
    try:
        by_handout = [_judged(exercises, run, job) for exercises in job.checks]
        for outcomes in zip(*by_handout, strict=True):
            passed = [outcome for outcome in outcomes if outcome[0].status == "passed"]
            result, doubt = (passed or outcomes)[0]
            verdict.results.append(result)
            if doubt:
                named = {language: f"{result.name} {text}" for language, text in doubt.items()}
                verdict.doubts.append(named)
        printed = run.experiment()
        for cell in job.experiment:
            ours = printed.get(cell.id, "")
            verdict.reruns[cell.id] = Rerun(ours, saved_outputs.agreement(cell, ours))
    finally:
        run.close()
    verdict.refusals = list(run.refusals.values())
    return verdict


def _judged(
    exercises: list[Exercise], run: "_Run", job: Job
) -> list[tuple[Result, Translations | None]]:
    """Return the result of each exercise, with any reason for the teacher to look at it."""
    printed = "\n".join(cell.printed for cell in job.cells)
    usual = Judge(exercises, run.call, look_back=True)
    fresh = Judge(exercises, run.call, look_back=True, seed=FRESH_SEED)
    outcomes = []
    for exercise in exercises:
        name, result, doubt = exercise.name, usual.result(exercise), None
        if result.status != "passed":
            result = run.with_errors_of_cells(result, usual.attempts[name])
            showed_as_passed = saved_outputs.shows_as_passed(printed, name)
            doubt = run.obstacle_to(name, usual.attempts[name])
            doubt = doubt or _reason_to_review(job, result, showed_as_passed)
        elif fresh.result(exercise).status != "passed":
            result, doubt = fresh.result(exercise), tr_all("passes check, but fails other inputs")
        outcomes.append((result, doubt))
    return outcomes


def _reason_to_review(job: Job, result: Result, showed_as_passed: bool) -> Translations | None:
    """Return a reason why a failed exercise may still deserve its point, or None."""
    name = result.name
    definitions = [step for step in job.steps if name in step.statement.sets]
    written = [step.cell for step in definitions if step.statement.has_a_body]
    if result.status == "not attempted" and written:
        return tr_all("is in cell {n}, but a blank replaces it", n=written[-1])
    several = len({step.cell for step in definitions}) > 1
    if several and written and definitions[-1].statement.cell_is_broken:
        return tr_all(
            "is defined again in cell {n}, which has a syntax error", n=definitions[-1].cell
        )
    if not showed_as_passed:
        return None
    for cell in job.cells:
        if cell.kind != "code" and defines(cell.source, name):
            return tr_all(
                "passed in the saved notebook, but cell {n} is no longer code", n=cell.number
            )
    if several:
        return tr_all(
            "passed in the saved notebook, but cell {n} defines it again", n=definitions[-1].cell
        )
    return tr_all(
        "passed in the saved notebook, but not here: its code or its packages have changed"
    )


def _obstacle(tried: Attempt) -> Translations:
    """Return a message on how the computer, not the code, may be at fault. It is empty if not."""
    if not tried.obstacle:
        return {}
    # The untrusted worker wrote this text, so `format` must not be called on it.
    return {
        key: text.replace("{cause}", tried.cause) for key, text in tr_all(tried.obstacle).items()
    }


@functools.lru_cache(8)  # the whole class has the same tables
def _table(name: str, content: bytes) -> tuple[Any, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.csv")
        path.write_bytes(content)
        return lesson_table(path)


class _Run:
    """A notebook's worker, which is started again whenever the code ends it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._worker: Worker | None = None
        self._time_left = ALLOWANCE * job.seconds
        self._fatal_steps: set[Step] = set()
        # Both are by the names that the failed statement would have set.
        self._errors: dict[str, Translations] = {}
        self._obstacles: dict[str, Translations] = {}  # where the code may not be at fault
        self.refusals: dict[str, Translations] = {}

    def call(self, *request: Any) -> Attempt:
        try:
            return self._ready_worker().call(*request)
        except WorkerEnded as lost:
            self.close()
            return lost.as_attempt(ENDED)

    def close(self) -> None:
        if self._worker:
            # A worker that dies quickly costs time too.
            self._time_left -= max(self._worker.used, self._job.seconds / 2)
            self._worker.close()
            self._worker = None

    def experiment(self) -> dict[str, str]:
        """Run the experiment, and return what each of its cells prints, by the cell's id."""
        printed: dict[str, str] = defaultdict(str)
        failed_cells, endless = set(), None
        for step in self._job.experiment_steps:
            if step.experiment in failed_cells:
                continue
            tried = endless or self._run_experiment(step)
            if tried.ending == "stopped" and tried.obstacle:
                endless = replace(tried, printed="")  # wait for an endless loop only once
            if step.experiment:
                printed[step.experiment] += tried.printed + self._why_it_failed(tried)
                if tried.error:
                    failed_cells.add(step.experiment)
        return printed

    def with_errors_of_cells(self, result: Result, attempts: list[Attempt]) -> Result:
        """Return the result, with the errors of the statements that this answer relies on."""
        if result.status == "not attempted" and result.name in self._errors:
            result = replace(result, status="error", hints=tr_all("Its cell could not be run."))
        if result.status != "error":
            return result
        errors = [
            self._errors[name]
            for name in _names_relied_on(result.name, attempts)
            if name in self._errors
        ]
        listings = {}
        for language in LANGUAGES:
            lines = dict.fromkeys(text.get(language, "") for text in [*errors, result.listings])
            listings[language] = "\n".join(lines).strip()
        return replace(result, listings=listings)

    def obstacle_to(self, name: str, attempts: list[Attempt]) -> Translations | None:
        """Return how the computer, not the code, may have made this exercise fail, or None."""
        found = [_obstacle(tried) for tried in attempts]
        found += [
            self._obstacles.get(used_name, {}) for used_name in _names_relied_on(name, attempts)
        ]
        return next(filter(None, found), None)

    def _run_experiment(self, step: Step) -> Attempt:
        request = step.statement.source, self._job.number, self._job.edition.exercises
        try:
            tried = self._ready_worker().run_experiment(*request)
            if step.experiment and tried.error and not tried.obstacle:
                # A later cell may have reused a name that the student's functions need.
                as_defined = self._ready_worker().run_experiment(*request, as_defined=True)
                return tried if as_defined.error else as_defined
            return tried
        except WorkerEnded as lost:
            self.close()
            return lost.as_attempt(ENDED)

    def _why_it_failed(self, tried: Attempt) -> str:
        if not tried.error:
            return ""
        has_no_number = tr(NO_NUMBER) in tried.error
        with using_language(self._job.edition.language):
            return tr(NO_NUMBER) if has_no_number else why_it_stopped(tried)

    def _ready_worker(self) -> Worker:
        """Return a worker that has run the notebook, and start one if there is none.

        A statement that ends a worker is left out when the next worker runs the notebook.
        """
        job = self._job
        while not self._worker and self._time_left > 0:
            self._worker = Worker(job.files, job.seconds, own_sample=self._own_sample)
            self._run_the_steps(self._worker)
        if not self._worker or self._worker.used > self._time_left:
            raise WorkerEnded(N_("was not reached before the notebook's time was up"))
        return self._worker

    def _run_the_steps(self, worker: Worker) -> None:
        steps = self._job.steps
        for place, step in enumerate(steps):
            ends_its_cell = place + 1 == len(steps) or steps[place + 1].cell != step.cell
            defined = self._job.edition.exercises if ends_its_cell else []
            try:
                if step in self._fatal_steps:
                    worker.run("", defined)
                else:
                    source, line = step.statement.source, step.statement.line
                    self._record_errors(step, worker.run(source, defined, step.cell, line))
            except WorkerEnded as lost:
                self._record_errors(step, lost.as_attempt(ENDED))
                self._fatal_steps.add(step)
                self.close()
                return
            if worker.used > self._time_left:
                return

    def _own_sample(self, lab: int, student_number: str | int) -> list[Any]:
        """Return the student's sample, which the worker has asked for.

        The worker cannot draw it itself, because a lab's module holds the right answers too.
        """
        sample = draw_sample(
            lab, student_number, lambda name: _table(name, self._job.files[f"data/{name}.csv"])
        )
        return [part.tolist() for part in sample]

    def _record_errors(self, step: Step, tried: Attempt) -> None:
        """Remember what went wrong with a statement, under the names that it would have set."""
        obstacle = _obstacle(tried)
        if tried.error and tried.obstacle in REFUSALS.values():
            refusal = tr_all("cell {n} {did}", n=step.cell, did=obstacle)
            self.refusals[refusal["en"]] = refusal
        if not obstacle and tried.ending == "stopped":
            obstacle = tr_all("uses labcore or the keyboard")
        if obstacle:
            obstacle = tr_all("relies on cell {n}, which {did}", n=step.cell, did=obstacle)
        else:
            inherited = (self._obstacles[name] for name in tried.names if name in self._obstacles)
            obstacle = next(inherited, {})
        for name in step.statement.sets:
            self._errors.pop(name, None)
            if tried.error:
                self._errors[name] = tr_all(
                    "Cell {n}: {error}", n=step.cell, error=tr_all(tried.error)
                )
            if obstacle:
                self._obstacles[name] = obstacle


def _names_relied_on(exercise: str, attempts: list[Attempt]) -> list[str]:
    """Return the names that an answer relies on. `from … import *` counts as the name *."""
    return [exercise, *sorted({name for tried in attempts for name in tried.names}), "*"]
