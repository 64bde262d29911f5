"""Find the table among a file's rows. Below the header, a complete row is always data."""

from collections import Counter
from typing import NamedTuple

from labcore.language import bad_input
from labcore.tables.names import ID, LABEL, TOTAL, heading_means, normalise_heading
from labcore.tables.numbers import Cell, is_gap, is_number, is_text
from labcore.tables.rows import Row, Rows


class Table(NamedTuple):
    columns: dict[str, list[Cell]]
    places: dict[str, int]  # of each column, in a row of the file
    row_numbers: list[int]


class Layout(NamedTuple):
    titles: list[Row]
    header: Row
    body: Rows


def find_layout(rows: Rows, label: str | None) -> Layout:
    if not rows:
        raise bad_input("the file is empty")
    top = _header_position(rows.first(100), label)
    return Layout(rows.first(top), rows[top], rows.below(top))


def non_data_rows(layout: Layout, named: list[Row]) -> list[Row]:
    """The rows that look like no data: the header again, totals, units and footnotes.

    `named` are the rows that are named as totals.
    """
    headers = _repeats(layout.header, layout.body)
    body = layout.body.without(headers)
    totals = _totals(body, [row for row in named if row not in headers])
    body = body.without(totals)
    units = []
    if len(body) > 1 and _is_aside(body[0], body):
        units.append(body[0])
    body = body.without(units)
    return headers + totals + units + _footnotes(body)


def table_of(layout: Layout, body: Rows, label: str | None) -> Table:
    """These rows, as columns under the header's names."""
    if not body:
        raise bad_input("there are no rows of data below the header")
    header = layout.header
    table = Table({}, {}, body.numbers)
    for place, cells in enumerate(body.columns):
        name = " ".join(str(header.cells[place]).split())
        above = layout.titles[-1].cells[place] if layout.titles else ""
        if not name and _is_known(above, label):
            name = str(above)  # a header cell merged with the one above it
        if name in table.columns:
            raise bad_input("row {row} names two columns {name!r}", row=header.number, name=name)
        if not name:
            first = next((position for position, cell in enumerate(cells) if cell != ""), None)
            if first is None:
                continue
            # pandas and R save their row names as a first column with no name.
            if table.columns or any("." in str(cell) for cell in cells):
                raise bad_input(
                    "row {row} has {cell!r} in column {column}, which has no name in the header. "
                    "Name it, or look for a stray separator.",
                    row=body.numbers[first],
                    cell=cells[first],
                    column=place + 1,
                )
        table.columns[name or "Unnamed"] = cells
        table.places[name or "Unnamed"] = place
    return table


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
    given = (
        label is not None
        and not is_number(name)
        and normalise_heading(name) == normalise_heading(label)
    )
    return given or heading_means(LABEL, name) or heading_means(ID, name)


def _repeats(header: Row, body: Rows) -> list[Row]:
    name = header.filled[0]
    alike = body.having(header.cells.index(name), name)
    return [row for row in alike if row.cells == header.cells]


def total_rows(body: Rows) -> list[Row]:
    """The rows that begin with a word such as Total or 平均值."""
    firsts = set(body.columns[0]) | {row.filled[0] for row in body.having(0, "")}
    firsts.discard("")
    words = {cell for cell in firsts if not str(cell)[-1].isdigit() and heading_means(TOTAL, cell)}
    if not words:
        return []
    return [row for row in body if row.filled[0] in words]


def _totals(body: Rows, named: list[Row]) -> list[Row]:
    """The rows of totals and means.

    A word such as "average" can be a class, so the row must also be unlike a row of data.
    """
    if not named:
        return []
    others = body.without(named).first(100)
    data = [row.cells for row in others if any(map(is_number, row.cells))]
    columns = list(zip(*data, strict=True))
    numbers = [j for j, cells in enumerate(columns) if all(map(is_number, cells))]
    texts = [j for j, cells in enumerate(columns) if is_text(cells) and "" not in cells]

    def is_unlike(row: Row) -> bool:
        stands_among_numbers = row.cells.index(row.filled[0]) in numbers
        lacks_a_text = any(row.cells[j] == "" for j in texts)
        return stands_among_numbers or lacks_a_text

    return [row for row in named if is_unlike(row)]


def _footnotes(body: Rows) -> list[Row]:
    """The lone cells at the foot of a table of several columns."""
    found: list[Row] = []
    if not body or len(body[0].filled) == 1:
        return found
    for position in range(len(body) - 1, 0, -1):
        row = body[position]
        # A lone word straight below the data could be a row that was cut short.
        follows_a_gap = row.number > body.numbers[position - 1] + 1
        is_set_apart = follows_a_gap or not str(row.filled[0]).isalnum()
        if not (len(row.filled) == 1 and is_set_apart and _is_aside(row, body)):
            break
        found.append(row)
    return found


def _is_aside(row: Row, body: Rows) -> bool:
    """A row with no numbers and no gap marks, whose words no other row has in the same column."""
    is_data = any(is_number(c) or is_gap(c) or str(c)[0].isdigit() for c in row.filled)
    if is_data:
        return False
    for cell, column in zip(row.cells, body.columns, strict=True):
        if cell != "" and column.count(cell) > 1:
            return False
    return True
