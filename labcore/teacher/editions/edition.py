"""An edition: a lab's notebook as it was handed out, with the role of each cell."""

import ast
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from labcore.teacher.editions.cells import Cell, Notebook, digest, short_digest
from labcore.teacher.editions.markers import is_name_cell, marker_of
from labcore.teacher.editions.statements import calls, names_passed_to_check


class Role(Enum):
    LESSON = auto()
    NAME = auto()
    QUESTION = auto()
    WORKING = auto()  # code that the student may fill in, as a part of an answer
    ANSWER = auto()
    NUMBER = auto()  # the student number from which the experiment draws its sample
    EXPERIMENT = auto()


@dataclass(frozen=True, eq=False)
class Part:
    """A cell of an edition."""

    cell: Cell
    role: Role
    question: str = ""  # its number, for a question or an answer


@dataclass(frozen=True, eq=False)
class Edition:
    id: str
    lab: int
    language: str
    parts: list[Part]
    exercises: list[str]
    stamp: dict[str, Any]

    @property
    def title(self) -> str:
        heading = self.parts[0].cell.source.strip().partition("\n")[0]
        return heading.strip("# ") if heading.startswith("#") else f"Lab {self.lab}"

    @cached_property
    def questions(self) -> dict[str, list[Cell]]:
        """Each question's cells, by its number."""
        found: dict[str, list[Cell]] = {}
        for part in self.with_role(Role.QUESTION):
            found.setdefault(part.question, []).append(part.cell)
        return found

    @cached_property
    def lines(self) -> set[str]:
        return lines_of([part.cell for part in self.parts])

    def with_role(self, role: Role) -> list[Part]:
        return [part for part in self.parts if part.role is role]

    def wording(self, number: str) -> str:
        """Return the text of a question, without its number."""
        text = "\n\n".join(cell.source for cell in self.questions[number])
        marker = marker_of(text)
        return marker.rest if marker else text


def edition_of(notebook: Notebook, lab: int, companions: str) -> Edition:
    """Build an Edition from a notebook as it is handed out.

    `companions` is a digest of what else decides the marks: the data and a teacher's checks.
    """
    code = [cell.source for cell in notebook.cells if cell.kind == "code"]
    texts = [text for cell in notebook.cells for text in (cell.kind, cell.source)]
    checked = [name for source in code for name in names_passed_to_check(source)]
    return Edition(
        id=short_digest(digest(companions, *texts)),
        lab=lab,
        language=language_of(notebook),
        parts=_parts(notebook.cells),
        exercises=list(dict.fromkeys(checked)),
        stamp=notebook.stamp,
    )


def lab_of(notebook: Notebook) -> int | None:
    """Return the lab number that the notebook passes to `progress`, or None."""
    for cell in reversed(notebook.cells):
        if cell.kind == "code":
            for call in calls(cell.source, "progress"):
                match call.args:
                    case [ast.Constant(int(number)), *_]:
                        return number
    return None


def language_of(notebook: Notebook) -> str:
    for cell in notebook.cells:
        if cell.kind == "code" and re.search(r"""(?m)^set_language\(["']zh""", cell.source):
            return "zh"
    return "en"


def role_of(cell: Cell) -> tuple[Role, str]:
    """Return the role that a cell's own text gives it, and the number of its question."""
    if marker := marker_of(cell.source) if cell.kind != "code" else None:
        role = Role.QUESTION if marker.kind == "question" else Role.ANSWER
        return role, marker.number
    if cell.kind != "code":
        return (Role.NAME if is_name_cell(cell.source) else Role.LESSON), ""
    if re.search(r"(?m)^with experiment\(", cell.source):
        return Role.EXPERIMENT, ""
    if re.search(r"(?m)^student_number *=", cell.source):
        return Role.NUMBER, ""
    return Role.LESSON, ""


def lines_of(cells: list[Cell]) -> set[str]:
    """Return the set of the cells' non-empty lines, without the spaces around them."""
    return {line.strip() for cell in cells for line in cell.source.split("\n")} - {""}


def _parts(cells: list[Cell]) -> list[Part]:
    parts = [Part(cell, *role_of(cell)) for cell in cells]
    question_index = None
    for place, part in enumerate(parts):
        if part.role is Role.QUESTION:
            question_index = place
        elif part.role is Role.ANSWER and question_index is not None:
            # Between a question and its answer, text is more of the question, and code is for
            # the student to work in.
            for between in range(question_index + 1, place):
                cell, number = cells[between], parts[question_index].question
                if cell.kind != "code":
                    parts[between] = Part(cell, Role.QUESTION, number)
                elif parts[between].role is Role.LESSON:
                    parts[between] = Part(cell, Role.WORKING, number)
            question_index = None
    return parts
