"""Keep a student's name from the marker."""

import re
from dataclasses import replace

from labcore.teacher.editions.cells import Cell, Output
from labcore.teacher.grading.record.graded_lab import GradedLab

HIDDEN = "•••"


class Hider:
    """Takes a student's name and number out of their own text, until names are asked for."""

    def __init__(self, graded: GradedLab, names_are_shown: bool) -> None:
        numbers = [
            graded.student.number,
            graded.submission.number,
            *graded.submission.sample_numbers,
        ]
        names = [graded.student.name, graded.submission.name]
        # A shorter one could be a part of the answer.
        words = [word for word in numbers + names if len(word.encode()) >= 4]
        self._words = [] if names_are_shown else words

    def text(self, text: str) -> str:
        for word in self._words:
            if word.isdigit():  # but not within a longer number
                text = re.sub(rf"(?<!\d)(?<!\d\.){word}(?!\.?\d)", HIDDEN, text)
            else:
                text = text.replace(word, HIDDEN)
        return text

    def cells(self, cells: list[Cell]) -> list[Cell]:
        return [self._cell(cell) for cell in cells]

    def _cell(self, cell: Cell) -> Cell:
        outputs = [
            output if output.kind == "picture" else Output(output.kind, self.text(output.value))
            for output in cell.outputs
        ]
        return replace(cell, source=self.text(cell.source), outputs=outputs)
