"""Read a notebook as a difference from its edition. Every cell that differs goes somewhere."""

import re
import unicodedata
from dataclasses import dataclass, field, replace

from labcore.teacher.editions.align import align
from labcore.teacher.editions.cells import Cell, Notebook, digest, short_digest
from labcore.teacher.editions.edition import Edition, Part, Role
from labcore.teacher.editions.handouts import topic_of
from labcore.teacher.editions.markers import holds_more_than_a_name, marker_of, signature_in
from labcore.teacher.editions.statements import defines

_TYPED_NUMBER = re.compile(r"""(?m)^student_number *= *["']?([\w -]*)["']?""")


@dataclass
class WrittenAnswer:
    """A written question, and what the student made of it."""

    question: Cell
    topic: str
    answer: list[Cell] = field(default_factory=list)
    elsewhere: list[int] = field(default_factory=list)  # the cells that may hold an empty answer
    version: str = ""  # a mark is for this version of the answer alone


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
        """The student's cells, by their numbers."""
        answers = [cell for each in self.written.values() for cell in each.answer]
        return {cell.number: cell for cell in [*self.code.values(), *answers, *self.other]}

    def elsewhere(self, question: str) -> list[Cell]:
        cells = self.cells()
        return [cells[number] for number in self.written[question].elsewhere]


def read_submission(notebook: Notebook, edition: Edition) -> Submission:
    submission = Submission(edition.id, edition.lab, edition.language, edition.title)
    for number, cells in edition.questions.items():
        wording = edition.wording(number)
        pictures = {name: each for cell in cells for name, each in cell.attachments.items()}
        question = Cell(0, "markdown", wording, attachments=pictures)
        submission.written[number] = WrittenAnswer(question, topic_of(wording))
    for name in edition.exercises:
        for cell in notebook.cells:
            if cell.kind == "code" and defines(cell.source, name):
                submission.code[name] = cell

    aligned = list(zip(notebook.cells, align(notebook.cells, edition), strict=True))
    unlabelled = _place_cells(aligned, submission)
    _read_the_name(aligned, submission)
    submission.experiment = [
        _as_saved(part, aligned) for part in edition.with_role(Role.EXPERIMENT)
    ]
    submission.untouched = not any(_differs(cell, part) for cell, part in aligned)
    for number, written in submission.written.items():
        if not written.answer:
            written.elsewhere = _may_answer(number, submission, unlabelled)
        written.version = version_of(written.answer or submission.elsewhere(number))
    return submission


def typed_number(code: str) -> str:
    match = _TYPED_NUMBER.search(code)
    return match[1].strip() if match else ""


def as_text(cells: list[Cell]) -> str:
    """The cells as one piece of Markdown."""
    pieces = []
    for cell in cells:
        text = cell.source.strip()
        pieces.append(f"```python\n{text}\n```" if cell.kind == "code" else text)
    return "\n\n".join(pieces)


def version_of(cells: list[Cell]) -> str:
    """Stored marks are filed under this, so it must never change."""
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
    """Put each cell that differs under its question, or among the others.

    Give the numbers of the text cells that belong to a question only by standing below it.
    """
    definitions = {cell.number for cell in submission.code.values()}
    unlabelled = set()
    below = ""  # the question under which we are
    for cell, part in aligned:
        label = _label(cell, part, submission)
        if part or label:
            below = part.question if part else label
        if not _differs(cell, part) or cell.number in definitions:
            continue
        if label:
            answer = _without_label(cell, label, part)
            if answer.source or answer.outputs:
                submission.written[label].answer.append(answer)
        elif part is None and below in submission.written:
            submission.written[below].answer.append(cell)
            if cell.kind != "code":
                unlabelled.add(cell.number)
        elif part is None or not _only_filled_in(cell, part):
            submission.other.append(cell)
    return unlabelled


def _label(cell: Cell, part: Part | None, submission: Submission) -> str:
    """The question that this cell says it answers."""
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
    """Whether this is a name or a number where one was asked for, and nothing more."""
    if part.role is Role.NAME:
        return not holds_more_than_a_name(cell.source, part.cell.source)
    if part.role is Role.NUMBER:
        rest = _TYPED_NUMBER.sub("", cell.source, count=1).strip()
        return rest in ("", _TYPED_NUMBER.sub("", part.cell.source).strip())
    return False


def _read_the_name(aligned: Aligned, submission: Submission) -> None:
    """Read the name cell, and the student's own text cells for whatever it leaves blank."""
    name_cells = [cell for cell, part in aligned if part and part.role is Role.NAME]
    own_text = [cell for cell in submission.other if cell.kind != "code"]
    for cell in name_cells + own_text:
        if not (submission.name and submission.number):
            signature = signature_in(cell.source)
            submission.name = submission.name or signature.name
            submission.number = submission.number or signature.number
    for cell, part in aligned:
        if part and part.role is Role.NUMBER:
            submission.typed_number = typed_number(cell.source)


def _as_saved(experiment: Part, aligned: Aligned) -> Cell:
    """A cell of the experiment, with what the notebook saved for it."""
    outputs = []
    was_split = False
    for cell, part in aligned:
        if part is experiment or (part is None and was_split):
            outputs += cell.outputs
        if part:
            was_split = part is experiment and _differs(cell, part)
    return replace(experiment.cell, outputs=outputs)


def _may_answer(question: str, submission: Submission, unlabelled: set[int]) -> list[int]:
    """The cells that could be an empty question's answer. The teacher decides whether they are."""
    numbers = unlabelled | {cell.number for cell in submission.other}
    for cell in submission.cells().values():
        if _has_room_for(question, cell):
            numbers.add(cell.number)
    return sorted(numbers)


def _has_room_for(question: str, cell: Cell) -> bool:
    """A cell that answers something else may go on to this question, with its number or without."""
    text = unicodedata.normalize("NFKC", cell.source)
    goes_on = cell.kind != "code" and "\n" in text
    return goes_on or question in text
