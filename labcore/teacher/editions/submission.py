"""Compare a student's notebook with its edition, and sort the cells that differ.

Every such cell is kept: as an exercise, as a written answer, or among the other cells.
"""

import re
from dataclasses import dataclass, field, replace

from labcore.teacher.editions.align import align
from labcore.teacher.editions.cells import Cell, Notebook, digest, short_digest
from labcore.teacher.editions.edition import Edition, Part, Role
from labcore.teacher.editions.handouts import topic_of
from labcore.teacher.editions.markers import (
    LONGEST_NAME_CELL,
    holds_more_than_a_name,
    marker_of,
    numbers_in,
    read_name_and_number,
)
from labcore.teacher.editions.statements import defines

_TYPED_NUMBER = re.compile(r"""(?m)^student_number *= *["']?([\w -]*)["']?""")
_NUMBER_IN_A_CALL = re.compile(r"""own_sample\(\s*\d+\s*,\s*["']?([\w -]*\d)""")
_NUMBER_IN_RESULTS = re.compile(r"(?m)^(?:student|学号) ([\w -]{1,40})[:：]")


@dataclass
class WrittenAnswer:
    """A written question, and the student's answer to it."""

    question: Cell
    topic: str
    answer: list[Cell] = field(default_factory=list)
    version: str = ""  # names the answer's text in marks.xlsx
    digest: str = ""  # of all that it shows, with its outputs


@dataclass
class Submission:
    edition: str
    lab: int
    language: str
    title: str
    name: str = ""
    number: str = ""
    name_cell: str = ""  # the lines of it that the student has changed
    other_numbers: list[str] = field(default_factory=list)  # in the name cell, after the first
    typed_number: str = ""  # in the experiment
    sample_numbers: list[str] = field(default_factory=list)  # in its code, or its saved results
    written: dict[str, WrittenAnswer] = field(default_factory=dict)  # by the question's number
    code: dict[str, Cell] = field(default_factory=dict)  # by exercise: its last definition
    experiment: list[Cell] = field(default_factory=list)  # the edition's, with the saved outputs
    other: list[Cell] = field(default_factory=list)  # all else that they wrote or changed
    untouched: bool = False
    other_digest: str = ""  # of the other cells, with their outputs
    experiment_digest: str = ""  # of the experiment's saved results

    def cells(self) -> dict[int, Cell]:
        """Return the student's cells, by their numbers."""
        answers = [cell for written in self.written.values() for cell in written.answer]
        return {cell.number: cell for cell in [*self.code.values(), *answers, *self.other]}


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
    _place_cells(aligned, submission)
    _read_name_and_number(aligned, submission)
    submission.experiment = [
        _with_saved_outputs(part, aligned) for part in edition.with_role(Role.EXPERIMENT)
    ]
    submission.untouched = not any(_differs(cell, part) for cell, part in aligned)
    submission.sample_numbers = _sample_numbers(notebook.cells, submission.experiment)
    for written in submission.written.values():
        written.version, written.digest = version_of(written.answer), _digest_of(written.answer)
    submission.other_digest = _digest_of(submission.other)
    submission.experiment_digest = _digest_of(submission.experiment)
    return submission


def without_outputs(submission: Submission) -> Submission:
    """Return a light copy, with no outputs and no pictures."""

    def bare(cell: Cell) -> Cell:
        return replace(cell, outputs=[], attachments={})

    written = {}
    for number, whole in submission.written.items():
        answer = [bare(cell) for cell in whole.answer]
        written[number] = replace(whole, question=bare(whole.question), answer=answer)
    code = {name: bare(cell) for name, cell in submission.code.items()}
    other = [bare(cell) for cell in submission.other]
    return replace(submission, written=written, code=code, other=other, experiment=[])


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

    The rows of marks.xlsx are found by it, so the way it is computed must never change.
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


def _digest_of(cells: list[Cell]) -> str:
    outputs = [output.value for cell in cells for output in cell.outputs]
    return short_digest(digest(version_of(cells), *outputs))


def _sample_numbers(cells: list[Cell], experiment: list[Cell]) -> list[str]:
    """Return the student numbers that the code draws a sample with, or its saved results show."""
    numbers = []
    for cell in cells:
        if cell.kind == "code":
            numbers += _TYPED_NUMBER.findall(cell.source) + _NUMBER_IN_A_CALL.findall(cell.source)
    for cell in experiment:
        numbers += _NUMBER_IN_RESULTS.findall(cell.printed)
    return sorted({number.strip() for number in numbers} - {""})


Aligned = list[tuple[Cell, Part | None]]


def _differs(cell: Cell, part: Part | None) -> bool:
    if not cell.source.strip():
        return part is None and bool(cell.outputs)
    return part is None or (cell.kind, cell.source.strip()) != (
        part.cell.kind,
        part.cell.source.strip(),
    )


def _place_cells(aligned: Aligned, submission: Submission) -> None:
    """Put each cell that differs under its question, or among the other cells."""
    definitions = {cell.number for cell in submission.code.values()}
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
        elif part is None or not _only_filled_in(cell, part):
            submission.other.append(cell)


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
        if part and part.role is Role.NAME:
            lines = [line for line in cell.source.split("\n") if line not in part.cell.source]
            submission.name_cell = "\n".join(lines)[:LONGEST_NAME_CELL]
            submission.other_numbers = numbers_in(cell.source)[1:]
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
