"""Find the table among a file's rows: below the titles, and above the totals."""

from collections import Counter
from typing import NamedTuple

from labcore.tables import names
from labcore.tables.files import Row
from labcore.tables.numbers import Cell, is_gap, is_number


class Table(NamedTuple):
    columns: dict[str, list[Cell]]
    row_numbers: list[int]
    skipped_rows: list[int]


def find_table(rows: list[Row], label: str | None) -> Table:
    if not rows:
        raise ValueError("the file is empty")
    top = _header_position(rows[:100], label)
    header = rows[top]
    body = [row for row in rows[top + 1 :] if row.cells != header.cells]
    subtotals = {text for text in {row.filled[0] for row in body} if names.is_subtotal(text)}
    body = [row for row in body if row.filled[0] not in subtotals]
    if len(body) > 1 and _is_aside(body[0], body[1:]):  # units
        del body[0]
    for _ in range(10):
        if len(body) > 1 and _is_footer(body[-1], body[:-1]):
            body.pop()
    if not body:
        raise ValueError("there are no rows of data below the header")

    columns: dict[str, list[Cell]] = {}
    for place in range(max(len(row.cells) for row in [header, *body])):
        cells = [_at(row, place) for row in body]
        name = " ".join(str(_at(header, place)).split())
        if not name and top and _is_known(above := _at(rows[top - 1], place), label):
            name = str(above)  # a header cell merged with the one above it
        if name in columns:
            raise ValueError(f"row {header.number} names two columns {name!r}")
        if name or any(cell != "" for cell in cells):
            # pandas and R save their row names as a first column with no name.
            if not name and (columns or any(isinstance(c, float) or "." in c for c in cells)):
                row = next(row for row in body if _at(row, place) != "")
                raise ValueError(
                    f"row {row.number} has {row.cells[place]!r} in column {place + 1}, which has "
                    f"no name in the header (row {header.number}). Name it, or look for a stray "
                    "separator."
                )
            columns[name or "Unnamed: 0"] = cells
    used = {header.number, *(row.number for row in body)}
    skipped = [row.number for row in rows if row.number not in used]
    return Table(columns, [row.number for row in body], skipped)


def _header_position(rows: list[Row], label: str | None) -> int:
    """Of the rows of names above the first full row of data, the one with the most names."""
    widths = Counter(len(row.filled) for row in rows if any(map(is_number, row.cells)))
    width = max(widths, key=lambda each: (widths[each], each), default=1)
    candidates = {}
    for position, row in enumerate(rows):
        known = any(_is_known(cell, label) for cell in row.filled)
        has_number = any(map(is_number, row.cells))
        # A header may name columns by year or wavelength, but then its label is not a value.
        if not has_number or (known and not _repeats_below(row, rows[position + 1 :], label)):
            candidates[position] = (len(set(row.filled)), known)
        elif len(row.filled) >= width:
            break
    best = max(candidates, key=lambda each: candidates[each], default=None)
    if best is None or 2 * len(rows[best].filled) < width:
        raise ValueError("the header is missing: add a row of column names above the data")
    return best


def _repeats_below(row: Row, below: list[Row], label: str | None) -> bool:
    known = {cell for cell in row.filled if _is_known(cell, label)}
    return any(known.intersection(other.cells) for other in below)


def _is_known(name: Cell, label: str | None) -> bool:
    given = label is not None and not is_number(name) and names.fold(name) == names.fold(label)
    return given or names.is_label(name) or names.is_id(name)


def _is_aside(row: Row, others: list[Row]) -> bool:
    """A row with no numbers and no gap marks, whose words no other row has in the same column."""
    is_data = any(is_number(c) or is_gap(c) or str(c)[0].isdigit() for c in row.filled)
    return not is_data and _is_new(row, others)


def _is_footer(row: Row, others: list[Row]) -> bool:
    if names.is_total(row.filled[0]):
        return _is_new(Row(row.number, row.cells[: row.cells.index(row.filled[0]) + 1]), others)
    # A lone word straight below the data could be a row that was cut short.
    set_apart = row.number > others[-1].number + 1 or not str(row.filled[0]).isalnum()
    return (
        len(row.filled) == 1 and len(others[0].filled) > 1 and set_apart and _is_aside(row, others)
    )


def _is_new(row: Row, others: list[Row]) -> bool:
    words = [(place, cell) for place, cell in enumerate(row.cells) if cell != ""]
    return not any(_at(other, place) == cell for place, cell in words for other in others)


def _at(row: Row, place: int) -> Cell:
    return row.cells[place] if place < len(row.cells) else ""
