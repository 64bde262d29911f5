"""Choose which of a notebook's statements the worker runs, and in what order."""

from typing import NamedTuple

from labcore.teacher.editions.align import align
from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.edition import Edition, Role
from labcore.teacher.editions.statements import Statement, statements

# With one of these, code can reach any name without spelling it out.
_DYNAMIC_ACCESS = {"globals", "locals", "vars", "eval", "exec", "get_ipython", "__main__"}


class Step(NamedTuple):
    cell: int
    statement: Statement
    experiment: str = ""  # the id of the edition's cell, if this is a part of its experiment


def steps_of(cells: list[Cell], edition: Edition) -> list[Step]:
    """Return the statements to run, in the notebook's order.

    They are the student's statements, the edition's experiment, and the statements of the lesson
    that those depend on.
    """
    steps = _all_steps(cells, edition)
    lesson_statements = {
        statement.meaning
        for part in edition.parts
        if part.cell.kind == "code"
        for statement in statements(part.cell.source)
    }
    waiting: dict[str, list[Step]] = {}  # the lesson's statements, by the names that they affect
    chosen = set()
    for step in steps:
        if step.experiment or step.statement.meaning not in lesson_statements:
            chosen.add(step)
        else:
            for name in {*step.statement.sets, step.statement.acts_on}:
                waiting.setdefault(name, []).append(step)

    needed = [*edition.exercises, *(name for step in chosen for name in _needed_names(step))]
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


def _all_steps(cells: list[Cell], edition: Edition) -> list[Step]:
    """Return every statement of the notebook, with the experiment as it was handed out.

    The experiment runs in its own place or, if the student has deleted it, at the end.
    """
    steps = []
    missing = edition.with_role(Role.EXPERIMENT)
    for cell, part in zip(cells, align(cells, edition), strict=True):
        is_experiment = part is not None and part in missing
        as_handed_out = part is not None and cell.source == part.cell.source
        if cell.kind == "code" and not (is_experiment and as_handed_out):
            steps += [Step(cell.number, statement) for statement in statements(cell.source)]
        if part and is_experiment:
            missing.remove(part)
            steps += [
                Step(cell.number, statement, part.cell.id)
                for statement in statements(part.cell.source)
            ]
    for part in missing:
        steps += [Step(0, statement, part.cell.id) for statement in statements(part.cell.source)]
    return steps
