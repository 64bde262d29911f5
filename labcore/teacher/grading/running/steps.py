"""Choose which of a notebook's statements the worker runs, and in what order."""

import functools
from collections.abc import Collection, Iterator
from typing import NamedTuple

from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.edition import Edition, Role
from labcore.teacher.editions.statements import Statement, statements

# With one of these, code can reach any name without spelling it out.
_DYNAMIC_ACCESS = {"globals", "locals", "vars", "eval", "exec", "get_ipython", "__main__"}


class Step(NamedTuple):
    cell: int
    statement: Statement
    experiment: str = ""  # the id of the edition's cell, if that cell is one of its experiment


def steps_of(cells: list[Cell], edition: Edition, in_answers: Collection[int] = ()) -> list[Step]:
    """Return the student's own statements, and those of the lesson that they depend on.

    `in_answers` are the numbers of the cells that belong to written answers. The teacher marks
    those, so they are run only if other code depends on them.
    """
    of_the_lesson = {step.statement.meaning for step in _lesson_steps(edition)}
    steps = []
    for cell in cells:
        if cell.kind == "code":
            steps += [Step(cell.number, statement) for statement in statements(cell.source)]
    own = {step for step in steps if step.statement.meaning not in of_the_lesson}
    own -= {step for step in own if step.cell in in_answers}
    return _with_what_they_need(own, steps, edition.exercises)


@functools.cache
def experiment_steps(edition: Edition) -> list[Step]:
    """Return the experiment as it was handed out, and the lesson's statements that it depends on.

    None of them is taken from the student's notebook, so no scratch cell can change their data.
    """
    given_by_the_student = {*edition.exercises, "student_number"}
    steps = [
        step
        for step in _lesson_steps(edition)
        if step.experiment or given_by_the_student.isdisjoint(step.statement.sets)
    ]
    return _with_what_they_need({step for step in steps if step.experiment}, steps, [])


def _lesson_steps(edition: Edition) -> Iterator[Step]:
    for part in edition.parts:
        if part.cell.kind == "code":
            experiment = part.cell.id if part.role is Role.EXPERIMENT else ""
            for statement in statements(part.cell.source):
                yield Step(part.cell.number, statement, experiment)


def _with_what_they_need(wanted: set[Step], steps: list[Step], names: list[str]) -> list[Step]:
    """Return the wanted steps, with all that affect a name that they use, or one of `names`."""
    waiting: dict[str, list[Step]] = {}  # the other steps, by the names that they affect
    for step in steps:
        if step not in wanted:
            for name in {*step.statement.sets, step.statement.acts_on}:
                waiting.setdefault(name, []).append(step)

    chosen = set(wanted)
    needed = [*names, *(name for step in chosen for name in _needed_names(step))]
    while needed:
        name = needed.pop()
        if name in _DYNAMIC_ACCESS:
            return steps
        for step in waiting.pop(name, []):
            chosen.add(step)
            needed += _needed_names(step)
    return [step for step in steps if step in chosen]


def _needed_names(step: Step) -> frozenset[str]:
    imported = step.statement.sets & _DYNAMIC_ACCESS  # as in `import __main__`
    return step.statement.uses | imported
