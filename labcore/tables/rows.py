"""A file's cells. They are kept by column, since that is how most of a long table is read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from labcore.language import tr
from labcore.tables.numbers import Cell

MAX_CELLS = 4 * 10**6


class TooLarge(ValueError):
    """The file is past one of our limits."""


class Row(NamedTuple):
    number: int  # as a spreadsheet numbers it
    cells: tuple[Cell, ...]

    @property
    def filled(self) -> list[Cell]:
        """The cells that are not blank."""
        return [cell for cell in self.cells if cell != ""]


@dataclass
class Rows:
    """Rows that are equally wide, and not empty."""

    numbers: list[int]
    columns: list[list[Cell]]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, position: int) -> Row:
        return Row(self.numbers[position], tuple(column[position] for column in self.columns))

    def __iter__(self) -> Iterator[Row]:
        return (self[position] for position in range(len(self)))

    def first(self, count: int) -> list[Row]:
        """Return the first `count` rows, or all of them if there are fewer."""
        return [self[position] for position in range(min(count, len(self)))]

    def below(self, position: int) -> "Rows":
        """Return the rows that come after this position."""
        start = position + 1
        return Rows(self.numbers[start:], [column[start:] for column in self.columns])

    def having(self, place: int, cell: Cell) -> list[Row]:
        """Return the rows that have this cell in the column with index `place`."""
        if cell not in self.columns[place]:
            return []
        return [
            self[position] for position, value in enumerate(self.columns[place]) if value == cell
        ]

    def without(self, unwanted: list[Row]) -> "Rows":
        """Return all the rows except the unwanted ones."""
        if not unwanted:
            return self
        numbers = {row.number for row in unwanted}
        is_kept = [number not in numbers for number in self.numbers]
        columns = [list(compress(column, is_kept)) for column in self.columns]
        return Rows(list(compress(self.numbers, is_kept)), columns)


def rows_of(lines: Iterable[Sequence[Cell]]) -> Rows:
    """Number the lines, leave out the empty ones, and fill up the short ones with blanks."""
    numbers = []
    widths = []
    cells: list[Cell] = []
    widest = 0
    for number, line in enumerate(lines, start=1):
        width = len(line)
        if width > widest:
            widest = width
        if number * widest > MAX_CELLS:
            raise TooLarge(tr("the table spans more than the limit of {n:,} cells", n=MAX_CELLS))
        if any(line) or 0 in line:  # a workbook's 0.0 is not a blank
            numbers.append(number)
            widths.append(width)
            cells += line
    if len(cells) < len(numbers) * widest:
        cells = _pad_rows(cells, widths, widest)
    return Rows(numbers, [cells[place::widest] for place in range(widest)])


def _pad_rows(cells: list[Cell], widths: list[int], widest: int) -> list[Cell]:
    filled = []
    start = 0
    for width in widths:
        filled += cells[start : start + width]
        filled += [""] * (widest - width)
        start += width
    return filled
