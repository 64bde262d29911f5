"""Match each cell of a student's notebook to a cell of its edition."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Hashable

from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.edition import Edition, Part, Role, role_of


def align(cells: list[Cell], edition: Edition) -> list[Part | None]:
    """Return, for each cell, its part of the edition, or None if the student added the cell."""
    found: list[Part | None] = [None] * len(cells)
    for key_of in (_id, _text, _role):
        taken = set(found)
        free: dict[Hashable, deque[Part]] = defaultdict(deque)
        for part in edition.parts:
            if part not in taken:
                free[key_of(part.cell)].append(part)
        for place, cell in enumerate(cells):
            if found[place] is None and (key := key_of(cell)) and free[key]:
                found[place] = free[key].popleft()

    # A lesson cell that is out of order is the student's quotation of it, so it is not matched.
    in_order = _longest_increasing_subsequence([part for part in found if part])
    for place, aligned in enumerate(found):
        if aligned and aligned.role in (Role.LESSON, Role.WORKING) and aligned not in in_order:
            found[place] = None
    return found


def _id(cell: Cell) -> Hashable:
    return cell.id


def _text(cell: Cell) -> Hashable:
    return cell.kind, cell.source.strip()


def _role(cell: Cell) -> Hashable:
    role, question = role_of(cell)
    return None if role is Role.LESSON else (role, question)


def _longest_increasing_subsequence(parts: list[Part]) -> set[Part]:
    """Return the largest set of parts that are still in the edition's order."""
    runs: list[list[Part]] = []  # runs[n] is the run of n + 1 parts that ends earliest
    for part in parts:
        length = bisect_left(runs, part.cell.number, key=lambda run: run[-1].cell.number)
        before = runs[length - 1] if length else []
        runs[length : length + 1] = [[*before, part]]
    return set(runs[-1]) if runs else set()
