"""Choose which of a notebook's statements the worker runs, and in what order."""

from typing import NamedTuple

from labcore.teacher.editions.align import align
from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.edition import Edition, Role
from labcore.teacher.editions.statements import Statement, statements

# With one of these, code can reach any name without spelling it out.
_REACH_ANYTHING = {"globals", "locals", "vars", "eval", "exec", "get_ipython", "__main__"}


class Step(NamedTuple):
    cell: int
    statement: Statement
    experiment: str = ""  # the id of the edition's cell, if this is a part of its experiment


def steps_of(cells: list[Cell], edition: Edition) -> list[Step]:
    """The student's statements, the edition's experiment, and what those need of the lesson."""
    steps = _all_steps(cells, edition)
    of_the_lesson = {
        statement.meaning
        for part in edition.parts
        if part.cell.kind == "code"
        for statement in statements(part.cell.source)
    }
    waiting: dict[str, list[Step]] = {}  # the lesson's statements, by the names that they affect
    chosen = set()
    for step in steps:
        if step.experiment or step.statement.meaning not in of_the_lesson:
            chosen.add(step)
        else:
            for name in {*step.statement.sets, step.statement.acts_on}:
                waiting.setdefault(name, []).append(step)

    needed = [*edition.exercises, *(name for step in chosen for name in _needs(step))]
    while needed:
        name = needed.pop()
        if name in _REACH_ANYTHING:
            return steps
        for step in waiting.pop(name, []):
            chosen.add(step)
            needed += _needs(step)
    return [step for step in steps if step in chosen]


def _needs(step: Step) -> frozenset[str]:
    imported = step.statement.sets & _REACH_ANYTHING  # as in `import __main__`
    return step.statement.uses | imported


def _all_steps(cells: list[Cell], edition: Edition) -> list[Step]:
    """The experiment is run as it was handed out: in its place or, if that is gone, at the end."""
    steps = []
    missing = edition.with_role(Role.EXPERIMENT)
    for cell, part in zip(cells, align(cells, edition), strict=True):
        is_experiment = part is not None and part in missing
        as_handed_out = part is not None and cell.source == part.cell.source
        if cell.kind == "code" and not (is_experiment and as_handed_out):
            steps += [Step(cell.number, each) for each in statements(cell.source)]
        if part and is_experiment:
            missing.remove(part)
            steps += [
                Step(cell.number, each, part.cell.id) for each in statements(part.cell.source)
            ]
    for part in missing:
        steps += [Step(0, each, part.cell.id) for each in statements(part.cell.source)]
    return steps
