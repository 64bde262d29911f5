"""Run one submission afresh, and get past whatever goes wrong in it."""

import ast
import json
import re
import tempfile
import time
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nbconvert.filters.strings import ipython2python

from labcore.homework.checking import Result
from labcore.homework.exercises import LABS
from labcore.homework.grader.kernel import INSIDE, Kernel, Lost
from labcore.homework.grader.submission import Submission, defines

_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign)
_ONLY_SHOWS = re.compile(r"(check|progress|explore\.\w+)\(")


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
            Step(number, _without_displays(cell.source))
            for number, cell in enumerate(submission.cells, start=1)
            if cell.kind == "code"
        ]
        self.allowance = 10 * timeout + 60
        self.started = time.monotonic()

    async def check(self, name: str) -> Result:
        while not self.kernel.running and not self._past(2):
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
        result = Result(**json.loads(path.read_text(encoding="utf-8")))
        for number, error in reversed(self.outcome.errors.items()):
            source = self.submission.cells[number - 1].source
            if result.status == "not attempted" and defines(source, name) and not _parse(source):
                return Result(name, "error", f"Its cell does not run. {error}")
        return result

    async def _run_cells(self) -> None:
        """Run from the top. A cell that fails is cut down to its definitions, for good."""
        await self.kernel.start()
        place = 0
        while place < len(self.steps) and not self._past(2):
            step = self.steps[place]
            try:
                if step.whole and self._past(1):
                    self._incident("the notebook took too long, so only its definitions were run")
                elif error := await self.kernel.run(step.source, self.timeout):
                    self.outcome.errors.setdefault(step.cell, error)
                else:
                    place += 1
                    continue
            except Lost as lost:
                self._incident(f"cell {step.cell} {lost}")
            self.steps[place : place + 1] = _definitions(step) if step.whole else []
            if not self.kernel.running:
                return
        if place < len(self.steps):
            await self.kernel.stop()

    def _past(self, allowances: int) -> bool:
        return time.monotonic() - self.started > allowances * self.allowance

    def _incident(self, text: str) -> None:
        if text not in self.outcome.incidents:
            self.outcome.incidents.append(text)


def _parse(source: str) -> list[tuple[ast.stmt, str]]:
    """A cell's statements, each with its text; none if the cell is not valid."""
    try:
        with warnings.catch_warnings(action="ignore"):
            python = ipython2python(source)
            return [(statement, ast.unparse(statement)) for statement in ast.parse(python).body]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _without_displays(source: str) -> str:
    """Drop the notebook's own checks and figures: they take time, and count for nothing."""
    statements = _parse(source)
    kept = [text for _, text in statements if not _ONLY_SHOWS.match(text)]
    return source if len(kept) == len(statements) else "\n".join(kept)


def _definitions(step: Step) -> list[Step]:
    statements = _parse(step.source)
    return [Step(step.cell, text, False) for s, text in statements if isinstance(s, _DEFINITIONS)]
