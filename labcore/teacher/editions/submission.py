"""Compare a student's notebook with its edition, and sort the cells that differ.

Every such cell is kept: as an exercise, as a written answer, or among the other cells.
"""

import re
import unicodedata
from dataclasses import dataclass, field, replace

from labcore.teacher.editions.align import align
from labcore.teacher.editions.cells import Cell, Notebook, digest, short_digest
from labcore.teacher.editions.edition import Edition, Part, Role
from labcore.teacher.editions.handouts import topic_of
from labcore.teacher.editions.markers import holds_more_than_a_name, marker_of, read_name_and_number
from labcore.teacher.editions.statements import defines

_TYPED_NUMBER = re.compile(r"""(?m)^student_number *= *["']?([\w -]*)["']?""")


@dataclass
class WrittenAnswer:
    """A written question, and the student's answer to it."""

    question: Cell
    topic: str
    answer: list[Cell] = field(default_factory=list)
    elsewhere: list[int] = field(default_factory=list)  # if it is empty: cells that may hold it
    version: str = ""  # a mark applies only to this version of the answer


@dataclass
class Submission:
    edition: str
    lab: int
    language: str
    title: str
    name: str = ""
    number: str = ""
    typed_number: str = ""  # in the experiment
    written: dict[str, WrittenAnswer] = field(default_factory=dict)  # by the question's number
    code: dict[str, Cell] = field(default_factory=dict)  # by exercise: its last definition
    experiment: list[Cell] = field(default_factory=list)  # the edition's, with the saved outputs
    other: list[Cell] = field(default_factory=list)  # all else that they wrote or changed
    untouched: bool = False

    def cells(self) -> dict[int, Cell]:
        """Return the student's cells, by their numbers."""
        answers = [cell for written in self.written.values() for cell in written.answer]
        return {cell.number: cell for cell in [*self.code.values(), *answers, *self.other]}

    def elsewhere(self, question: str) -> list[Cell]:
        """Return the cells that may hold the answer to a question that was left empty."""
        cells = self.cells()
        return [cells[number] for number in self.written[question].elsewhere]


def read_submission(notebook: Notebook, edition: Edition) -> Submission:
    """Return the name, the code and the answers that a student has added to the edition."""
    submission = Submission(edition.id, edition.lab, edition.language, edition.title)
    for number, cells in edition.questions.items():
        wording = edition.wording(number)
        pictures = {name: data for cell in cells for name, data in cell.attachments.items()}
        question = Cell(0, "markdown", wording, attachments=pictures)
        submission.written[number] = WrittenAnswer(question, topic_of(wording))
    for name in edition.exercises:
        for cell in notebook.cells:
            if cell.kind == "code" and defines(cell.source, name):
                submission.code[name] = cell

    aligned = list(zip(notebook.cells, align(notebook.cells, edition), strict=True))
    unlabelled = _place_cells(aligned, submission)
    _read_name_and_number(aligned, submission)
    submission.experiment = [
        _with_saved_outputs(part, aligned) for part in edition.with_role(Role.EXPERIMENT)
    ]
    submission.untouched = not any(_differs(cell, part) for cell, part in aligned)
    for number, written in submission.written.items():
        if not written.answer:
            written.elsewhere = _candidate_answer_cells(number, submission, unlabelled)
        written.version = version_of(written.answer or submission.elsewhere(number))
    return submission


def typed_number(code: str) -> str:
    """Return the value that the code assigns to `student_number`, or "" if there is none."""
    match = _TYPED_NUMBER.search(code)
    return match[1].strip() if match else ""


def as_text(cells: list[Cell]) -> str:
    """Return the cells as one piece of Markdown."""
    pieces = []
    for cell in cells:
        text = cell.source.strip()
        pieces.append(f"```python\n{text}\n```" if cell.kind == "code" else text)
    return "\n\n".join(pieces)


def version_of(cells: list[Cell]) -> str:
    """Return a short digest that identifies this version of an answer.

    Stored marks are filed under it, so the way it is computed must never change.
    """
    text = re.sub(r"""attachment:[^)"'\n]{1,200}""", "", as_text(cells))
    pictures = []
    for cell in cells:
        pictures += [
            cell.attachments[name] for name in sorted(cell.attachments, key=cell.source.find)
        ]
    # A cell that has been run shows more than one that has not. A second run changes no mark.
    were_run = [f"ran {place}" for place, cell in enumerate(cells) if cell.outputs]
    return short_digest(digest(text, *pictures, *were_run))


Aligned = list[tuple[Cell, Part | None]]


def _differs(cell: Cell, part: Part | None) -> bool:
    if not cell.source.strip():
        return part is None and bool(cell.outputs)
    return part is None or (cell.kind, cell.source.strip()) != (
        part.cell.kind,
        part.cell.source.strip(),
    )


def _place_cells(aligned: Aligned, submission: Submission) -> set[int]:
    """Put each cell that differs under its question, or among the other cells.

    Return the numbers of the text cells that have no answer label, and belong to a question only
    because they stand below it.
    """
    definitions = {cell.number for cell in submission.code.values()}
    unlabelled = set()
    current_question = ""  # the question that this cell stands below
    for cell, part in aligned:
        label = _question_answered_by(cell, part, submission)
        if part or label:
            current_question = part.question if part else label
        if not _differs(cell, part) or cell.number in definitions:
            continue
        if label:
            answer = _without_label(cell, label, part)
            if answer.source or answer.outputs:
                submission.written[label].answer.append(answer)
        elif part is None and current_question in submission.written:
            submission.written[current_question].answer.append(cell)
            if cell.kind != "code":
                unlabelled.add(cell.number)
        elif part is None or not _only_filled_in(cell, part):
            submission.other.append(cell)
    return unlabelled


def _question_answered_by(cell: Cell, part: Part | None, submission: Submission) -> str:
    """Return the number of the question that this cell says it answers, or "" if there is none."""
    number = ""
    if part and part.role in (Role.ANSWER, Role.WORKING):
        number = part.question
    elif part is None and (marker := marker_of(cell.source)) and marker.kind == "answer":
        number = marker.number
    return number if number in submission.written else ""


def _without_label(cell: Cell, number: str, part: Part | None) -> Cell:
    text = cell.source
    marker = marker_of(text)
    if marker and marker.kind == "answer" and marker.number == number:
        text = marker.rest
    if part and (blank := marker_of(part.cell.source)):
        text = text.replace(blank.rest, "", 1)
    return replace(cell, source=text.strip())


def _only_filled_in(cell: Cell, part: Part) -> bool:
    """Return whether the student only filled in the name or number that this cell asks for."""
    if part.role is Role.NAME:
        return not holds_more_than_a_name(cell.source, part.cell.source)
    if part.role is Role.NUMBER:
        rest = _TYPED_NUMBER.sub("", cell.source, count=1).strip()
        return rest in ("", _TYPED_NUMBER.sub("", part.cell.source).strip())
    return False


def _read_name_and_number(aligned: Aligned, submission: Submission) -> None:
    """Set the submission's name and student number from the name cell.

    Whatever that cell leaves blank is looked for in the student's own text cells.
    """
    name_cells = [cell for cell, part in aligned if part and part.role is Role.NAME]
    own_text = [cell for cell in submission.other if cell.kind != "code"]
    for cell in name_cells + own_text:
        if not (submission.name and submission.number):
            signature = read_name_and_number(cell.source)
            submission.name = submission.name or signature.name
            submission.number = submission.number or signature.number
    for cell, part in aligned:
        if part and part.role is Role.NUMBER:
            submission.typed_number = typed_number(cell.source)


def _with_saved_outputs(experiment: Part, aligned: Aligned) -> Cell:
    """Return the edition's experiment cell, with the outputs that the student's notebook saved."""
    outputs = []
    was_split = False
    for cell, part in aligned:
        if part is experiment or (part is None and was_split):
            outputs += cell.outputs
        if part:
            was_split = part is experiment and _differs(cell, part)
    return replace(experiment.cell, outputs=outputs)


def _candidate_answer_cells(
    question: str, submission: Submission, unlabelled: set[int]
) -> list[int]:
    """Return the numbers of the cells that could hold the answer to a question left empty.

    The teacher decides whether they do.
    """
    numbers = unlabelled | {cell.number for cell in submission.other}
    for cell in submission.cells().values():
        if _may_also_answer(question, cell):
            numbers.add(cell.number)
    return sorted(numbers)


def _may_also_answer(question: str, cell: Cell) -> bool:
    """Return whether a cell that answers something else may also answer this question.

    It may do so with or without giving the question's number.
    """
    text = unicodedata.normalize("NFKC", cell.source)
    has_several_lines = cell.kind != "code" and "\n" in text
    return has_several_lines or question in text
