"""Find the table among a file's rows. Below the header, a complete row is always data."""

from collections import Counter
from typing import NamedTuple

from labcore.language import bad_input
from labcore.tables.names import ID, LABEL, TOTAL, heading_means, normalise_heading
from labcore.tables.numbers import Cell, is_missing, is_number, is_text
from labcore.tables.rows import Row, Rows


class Table(NamedTuple):
    columns: dict[str, list[Cell]]
    places: dict[str, int]  # each column's index in a row of the file
    row_numbers: list[int]


class Layout(NamedTuple):
    titles: list[Row]
    header: Row
    body: Rows


def find_layout(rows: Rows, label: str | None) -> Layout:
    """Split the rows into the titles, the header, and the body below it."""
    if not rows:
        raise bad_input("the file is empty")
    top = _header_position(rows.first(100), label)
    return Layout(rows.first(top), rows[top], rows.below(top))


def non_data_rows(layout: Layout, named: list[Row]) -> list[Row]:
    """Return the rows that do not look like data: repeated headers, totals, units and footnotes.

    `named` are the rows that begin with a word such as Total.
    """
    headers = _repeated_headers(layout.header, layout.body)
    body = layout.body.without(headers)
    totals = _totals(body, [row for row in named if row not in headers])
    body = body.without(totals)
    units = []
    if len(body) > 1 and _is_note(body[0], body):
        units.append(body[0])
    body = body.without(units)
    return headers + totals + units + _footnotes(body)


def table_of(layout: Layout, body: Rows, label: str | None) -> Table:
    """Return the rows of `body` as a table of columns, named by the header."""
    if not body:
        raise bad_input("there are no rows of data below the header")
    header = layout.header
    table = Table({}, {}, body.numbers)
    for place, cells in enumerate(body.columns):
        name = " ".join(str(header.cells[place]).split())
        above = layout.titles[-1].cells[place] if layout.titles else ""
        if not name and _is_label_or_id_heading(above, label):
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
    """Return the position of the header among the rows.

    Of the rows of names above the first full row of data, it is the one with the most names.
    """
    widths = Counter(len(row.filled) for row in rows if any(map(is_number, row.cells)))
    width = max(widths, key=lambda count: (widths[count], count), default=1)
    candidates = {}
    for position, row in enumerate(rows):
        known = {cell for cell in row.filled if _is_label_or_id_heading(cell, label)}
        below = (cell for other in rows[position + 1 :] for cell in other.cells)
        # A header may name columns by year or wavelength, but its label heading never recurs below.
        has_numbers = any(map(is_number, row.cells))
        if not has_numbers or (known and known.isdisjoint(below)):
            candidates[position] = (len(set(row.filled)), bool(known))
        elif len(row.filled) >= width:
            break
    best = max(candidates, key=lambda position: candidates[position], default=None)
    if best is None or 2 * len(rows[best].filled) < width:
        raise bad_input("the header is missing: add a row of column names above the data")
    return best


def _is_label_or_id_heading(name: Cell, label: str | None) -> bool:
    """Return whether this is the label that the caller gave, or a usual name for a label or id."""
    given = (
        label is not None
        and not is_number(name)
        and normalise_heading(name) == normalise_heading(label)
    )
    return given or heading_means(LABEL, name) or heading_means(ID, name)


def _repeated_headers(header: Row, body: Rows) -> list[Row]:
    """Return the rows of the body that repeat the header."""
    name = header.filled[0]
    alike = body.having(header.cells.index(name), name)
    return [row for row in alike if row.cells == header.cells]


def total_rows(body: Rows) -> list[Row]:
    """Return the rows that begin with a word such as Total or 平均值."""
    firsts = set(body.columns[0]) | {row.filled[0] for row in body.having(0, "")}
    firsts.discard("")
    words = {cell for cell in firsts if not str(cell)[-1].isdigit() and heading_means(TOTAL, cell)}
    if not words:
        return []
    return [row for row in body if row.filled[0] in words]


def _totals(body: Rows, named: list[Row]) -> list[Row]:
    """Return those of the `named` rows that really are totals or means.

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
    """Return the rows with a single cell at the foot of a table of several columns."""
    found: list[Row] = []
    if not body or len(body[0].filled) == 1:
        return found
    for position in range(len(body) - 1, 0, -1):
        row = body[position]
        # A lone word straight below the data could be a row that was cut short.
        follows_a_gap = row.number > body.numbers[position - 1] + 1
        is_set_apart = follows_a_gap or not str(row.filled[0]).isalnum()
        if not (len(row.filled) == 1 and is_set_apart and _is_note(row, body)):
            break
        found.append(row)
    return found


def _is_note(row: Row, body: Rows) -> bool:
    """Return whether the row looks like a note, such as a row of units or a footnote.

    Such a row has no numbers and no missing-value marks, and no other row has one of its words in
    the same column.
    """
    is_data = any(is_number(c) or is_missing(c) or str(c)[0].isdigit() for c in row.filled)
    if is_data:
        return False
    for cell, column in zip(row.cells, body.columns, strict=True):
        if cell != "" and column.count(cell) > 1:
            return False
    return True
