"""A table of results, for numbers that are meant to be compared."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from labcore.language import bad_input

_MARKDOWN_SIGN = re.compile(r"[\\`*|$<\[&~]|(?<!\w)_")


class ResultTable:
    """A table with headings, to which a loop adds rows. A notebook shows it as a table."""

    def __init__(self, *headings: object, decimals: int = 5) -> None:
        self.headings = [str(heading) for heading in headings]
        self.decimals = decimals
        self.rows: list[tuple[Any, ...]] = []
        self._winners: set[tuple[int, int]] = set()  # each is a row and a column

    def add(self, *values: Any) -> None:
        """Add a row, with one value for each heading."""
        if len(values) != len(self.headings):
            raise bad_input(
                "the table has {wanted} headings, but this row has {n} values",
                wanted=len(self.headings),
                n=len(values),
            )
        self.rows.append(values)

    def mark_largest(self, *headings: object) -> None:
        """Put a star on the largest value of one column, or of each row of several columns."""
        self._mark(max, headings)

    def mark_smallest(self, *headings: object) -> None:
        """Put a star on the smallest value of one column, or of each row of several columns."""
        self._mark(min, headings)

    def __repr__(self) -> str:
        """Return the table in Markdown, padded so that it can be read as plain text too."""
        lines = [[_escaped(heading) for heading in self.headings]]
        for row, values in enumerate(self.rows):
            texts = [self._text(value) for value in values]
            for column, text in enumerate(texts):
                if (row, column) in self._winners:
                    texts[column] = f"★ **{text}**"
            lines.append(texts)
        widths = [max(2, *map(text_width, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * (width - 1) + ":" for width in widths])
        return "\n".join(_padded_line(texts, widths) for texts in lines)

    def _repr_markdown_(self) -> str:
        return repr(self)

    def _mark(self, best_of: Callable[[list[Any]], Any], headings: tuple[object, ...]) -> None:
        columns = [self._column(heading) for heading in headings]
        rows = range(len(self.rows))
        if len(columns) == 1:
            contests = [[(row, columns[0]) for row in rows]]
        else:
            contests = [[(row, column) for column in columns] for row in rows]
        for places in contests:
            values = [self.rows[row][column] for row, column in places]
            for place, value in zip(places, values, strict=True):
                if value == best_of(values):
                    self._winners.add(place)

    def _column(self, heading: object) -> int:
        if str(heading) not in self.headings:
            raise bad_input("{name!r} is not one of {all}", name=heading, all=self.headings)
        return self.headings.index(str(heading))

    def _text(self, value: Any) -> str:
        if isinstance(value, np.ndarray | list):
            return ", ".join(self._text(item) for item in np.ravel(value))
        if isinstance(value, float | np.floating):
            return f"{value:.{self.decimals}f}"
        return _escaped(str(value))


def text_width(text: str) -> int:
    """Return the width of the text in letters. A Chinese character is as wide as two letters."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _escaped(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", " ".join(text.split()))


def _padded_line(texts: list[str], widths: list[int]) -> str:
    cells = []
    for text, width in zip(texts, widths, strict=True):
        cells.append(" " * (width - text_width(text)) + text)
    return f"| {' | '.join(cells)} |"
