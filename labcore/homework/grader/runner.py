"""Run one submission afresh, and get past whatever goes wrong in it."""

import json
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from labcore.homework.checking import Result
from labcore.homework.exercises import LABS
from labcore.homework.grader import salvage
from labcore.homework.grader.kernel import INSIDE, Kernel, Lost
from labcore.homework.grader.submission import Submission, defines


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)  # by cell number
    incidents: list[str] = field(default_factory=list)  # these call for a teacher's look


class Step(NamedTuple):
    cell: int
    source: str
    whole: bool = True


async def run_submission(submission: Submission, timeout: float) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="labcore-", ignore_cleanup_errors=True) as folder:
        run = _Run(submission, Kernel(Path(folder)), timeout)
        try:
            for exercise in LABS[submission.lab]:
                run.outcome.results.append(await run.check(exercise.name))
        finally:
            await run.kernel.stop()
        return run.outcome


class _Run:
    def __init__(self, submission: Submission, kernel: Kernel, timeout: float) -> None:
        self.submission, self.kernel, self.timeout = submission, kernel, timeout
        self.outcome = Outcome()
        self.steps = [
            Step(number, salvage.without_displays(cell.source))
            for number, cell in enumerate(submission.cells, start=1)
            if cell.kind == "code"
        ]
        allowance = 10 * timeout + 60
        self.hurry_at, self.give_up_at = (
            time.monotonic() + allowance,
            time.monotonic() + 2 * allowance,
        )

    async def check(self, name: str) -> Result:
        while not self.kernel.running and time.monotonic() < self.give_up_at:
            await self._run_cells()
        if not self.kernel.running:
            self._incident("the notebook ran out of time, and some answers were not checked")
            return Result(name, "error", "The notebook ran out of time before this check.")
        path = self.kernel.folder / f"{name}.json"
        path.unlink(missing_ok=True)
        try:
            request = f"{INSIDE}.report(get_ipython(), {name!r}, {str(path)!r})"
            if error := await self.kernel.run(request, self.timeout):
                raise Lost(f"broke the check ({error})")
        except Lost as lost:
            self._incident(f"{name} {lost}")
            return Result(name, "error", f"Your function {lost}.")
        return self._explained(Result(**json.loads(path.read_text(encoding="utf-8"))))

    def _explained(self, result: Result) -> Result:
        """Say why an answer that is there to be seen came out as not attempted."""
        if result.status != "not attempted":
            return result
        for number, cell in enumerate(self.submission.cells, start=1):
            if defines(cell.source, result.name):
                error = self.outcome.errors.get(number, "")
                if error.startswith(("SyntaxError", "IndentationError", "TabError")):
                    return Result(result.name, "error", "Its cell is not valid Python.", error)
                if salvage.has_answer(cell.source, result.name):
                    self._incident(f"{result.name} is written in cell {number}, but never runs")
        return result

    async def _run_cells(self) -> None:
        """Run from the top. A cell that fails is replaced by its definitions, and a definition that
        fails is dropped. So each restart gets further than the last."""
        await self.kernel.start()
        place = 0
        while place < len(self.steps) and time.monotonic() < self.give_up_at:
            step = self.steps[place]
            try:
                if step.whole and time.monotonic() > self.hurry_at:
                    self._incident("the notebook took too long, so only its definitions were run")
                elif error := await self.kernel.run(step.source, self.timeout):
                    self.outcome.errors.setdefault(step.cell, error)
                else:
                    place += 1
                    continue
            except Lost as lost:
                self._incident(f"cell {step.cell} {lost}")
            parts = salvage.definitions(step.source) if step.whole else []
            self.steps[place : place + 1] = [Step(step.cell, part, whole=False) for part in parts]
            if not self.kernel.running:
                return
        if place < len(self.steps):
            await self.kernel.stop()

    def _incident(self, text: str) -> None:
        if text not in self.outcome.incidents:
            self.outcome.incidents.append(text)
