"""Find the table among a file's rows. Below the header, a complete row is always data."""

from collections import Counter
from typing import NamedTuple

from labcore.language import bad_input
from labcore.tables.files import Row
from labcore.tables.names import ID, LABEL, TOTAL, fold, is_a
from labcore.tables.numbers import Cell, is_gap, is_number, is_text


class Table(NamedTuple):
    columns: dict[str, list[Cell]]
    places: dict[str, int]  # of each column, in a row of the file
    row_numbers: list[int]


class Layout(NamedTuple):
    titles: list[Row]
    header: Row
    body: list[Row]


def find_layout(rows: list[Row], label: str | None) -> Layout:
    if not rows:
        raise bad_input("the file is empty")
    top = _header_position(rows[:100], label)
    return Layout(rows[:top], rows[top], rows[top + 1 :])


def asides(layout: Layout) -> list[Row]:
    """The rows that look like no data: the header again, totals, units and footnotes."""
    found = [row for row in layout.body if row.cells == layout.header.cells]
    body = without(layout.body, found)
    found += _totals(body)
    body = without(body, found)
    if len(body) > 1 and _is_aside(body[0], body[1:]):  # units
        found.append(body.pop(0))
    while len(body) > 1 and _is_footnote(body[-1], body[:-1]):
        found.append(body.pop())
    return found


def without(rows: list[Row], unwanted: list[Row]) -> list[Row]:
    numbers = {row.number for row in unwanted}
    return [row for row in rows if row.number not in numbers] if numbers else list(rows)


def table_of(layout: Layout, body: list[Row], label: str | None) -> Table:
    """These rows, as columns under the header's names."""
    if not body:
        raise bad_input("there are no rows of data below the header")
    header = layout.header
    table = Table({}, {}, [row.number for row in body])
    for place, cells in enumerate(_by_column(body, len(header.cells))):
        name = " ".join(str(header.at(place)).split())
        if not name and layout.titles and _is_known(layout.titles[-1].at(place), label):
            name = str(layout.titles[-1].at(place))  # a header cell merged with the one above it
        if name in table.columns:
            raise bad_input("row {row} names two columns {name!r}", row=header.number, name=name)
        if not name:
            filled = next((row for row in body if row.at(place) != ""), None)
            if filled is None:
                continue
            # pandas and R save their row names as a first column with no name.
            if table.columns or any("." in str(cell) for cell in cells):
                raise bad_input(
                    "row {row} has {cell!r} in column {column}, which has no name in the header. "
                    "Name it, or look for a stray separator.",
                    row=filled.number,
                    cell=filled.at(place),
                    column=place + 1,
                )
        table.columns[name or "Unnamed"] = cells
        table.places[name or "Unnamed"] = place
    return table


def _by_column(rows: list[Row], fewest: int) -> list[list[Cell]]:
    """The cells of each column. Short rows are filled with blanks."""
    width = max(fewest, *(len(row.cells) for row in rows))
    cells: list[Cell] = []
    for row in rows:
        cells += row.cells
        if len(row.cells) < width:
            cells += [""] * (width - len(row.cells))
    return [cells[place::width] for place in range(width)]


def _header_position(rows: list[Row], label: str | None) -> int:
    """Of the rows of names above the first full row of data, the one with the most names."""
    widths = Counter(len(row.filled) for row in rows if any(map(is_number, row.cells)))
    width = max(widths, key=lambda each: (widths[each], each), default=1)
    candidates = {}
    for position, row in enumerate(rows):
        known = {cell for cell in row.filled if _is_known(cell, label)}
        below = (cell for other in rows[position + 1 :] for cell in other.cells)
        # A header may name columns by year or wavelength, but then its label is not a value.
        has_numbers = any(map(is_number, row.cells))
        if not has_numbers or (known and known.isdisjoint(below)):
            candidates[position] = (len(set(row.filled)), bool(known))
        elif len(row.filled) >= width:
            break
    best = max(candidates, key=lambda each: candidates[each], default=None)
    if best is None or 2 * len(rows[best].filled) < width:
        raise bad_input("the header is missing: add a row of column names above the data")
    return best


def _is_known(name: Cell, label: str | None) -> bool:
    given = label is not None and not is_number(name) and fold(name) == fold(label)
    return given or is_a(LABEL, name) or is_a(ID, name)


def _totals(body: list[Row]) -> list[Row]:
    """The rows of totals and means.

    A word such as "average" can be a class, so the row must also be unlike a row of data.
    """
    firsts = {row.cells[0] or row.filled[0] for row in body}
    words = {cell for cell in firsts if not str(cell)[-1].isdigit() and is_a(TOTAL, cell)}
    if not words:
        return []
    data = [r for r in body[:100] if r.filled[0] not in words and any(map(is_number, r.cells))]
    columns = [[row.at(j) for row in data] for j in range(len(data[0].cells) if data else 0)]
    numbers = [j for j, cells in enumerate(columns) if all(map(is_number, cells))]
    texts = [j for j, cells in enumerate(columns) if is_text(cells) and "" not in cells]

    def is_unlike(row: Row) -> bool:
        stands_among_numbers = row.cells.index(row.filled[0]) in numbers
        lacks_a_text = any(row.at(j) == "" for j in texts)
        return stands_among_numbers or lacks_a_text

    return [row for row in body if row.filled[0] in words and is_unlike(row)]


def _is_aside(row: Row, others: list[Row]) -> bool:
    """A row with no numbers and no gap marks, whose words no other row has in the same column."""
    is_data = any(is_number(c) or is_gap(c) or str(c)[0].isdigit() for c in row.filled)
    if is_data:
        return False
    for place, cell in enumerate(row.cells):
        if cell != "" and any(other.at(place) == cell for other in others):
            return False
    return True


def _is_footnote(row: Row, others: list[Row]) -> bool:
    # A lone word straight below the data could be a row that was cut short.
    set_apart = row.number > others[-1].number + 1 or not str(row.filled[0]).isalnum()
    is_a_lone_cell = len(row.filled) == 1 and len(others[0].filled) > 1
    return is_a_lone_cell and set_apart and _is_aside(row, others)
