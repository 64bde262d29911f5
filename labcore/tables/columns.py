"""Which column is the label, which are ids, and what their cells mean."""

import re
import unicodedata
from collections import Counter
from typing import Any

from labcore.tables import names
from labcore.tables.numbers import Cell, is_gap, is_number, is_text, value_of

Columns = dict[str, list[Cell]]


def find_ids(columns: Columns) -> list[str]:
    """Columns that name or number the rows. The best one for an index comes first."""
    found = []
    for place, (name, cells) in enumerate(columns.items()):
        counts = _counts_rows(cells, any_start=place == 0) and not names.is_label(name)
        if counts or names.is_id(name) or (names.may_be_id(name) and _could_be_ids(cells)):
            found.append(name)
    return sorted(found, key=lambda name: (name.startswith("Unnamed"), not names.is_id(name)))


def usual_labels(columns: Columns) -> list[str]:
    return [name for name in columns if names.is_label(name) and not _has_fractions(columns[name])]


def find_label(columns: Columns, ids: list[str], label: str | None) -> str:
    if label is not None:
        found = [name for name in columns if name == label] or [
            name for name in columns if names.fold(name) == names.fold(label)
        ]
        if len(found) != 1:
            raise ValueError(f"label={label!r} is not one of the columns {list(columns)}")
        return found[0]
    others = [name for name in columns if name not in ids and not names.is_notes(name)]
    has_x = "x" in map(names.fold, others)  # beside an x, a y is a coordinate
    guesses = [n for n in others if is_text(columns[n]) or (names.fold(n) == "y" and not has_x)]
    found = usual_labels(columns) or [name for name in guesses if not _has_fractions(columns[name])]
    # Sex is often the only text column of a medical table, and seldom its label.
    if len(found) != 1 or names.is_sex(found[0]) or _all_differ(columns[found[0]]):
        raise ValueError(
            f"cannot tell which column holds the labels: pass label= one of {list(columns)}"
        )
    return found[0]


def tidy_labels(cells: list[Cell]) -> list[Any]:
    """Numbers if all are; otherwise each label in its commonest spelling. A gap is None."""
    counts = Counter(cell for cell in cells if not is_gap(cell) and not _is_sheet_error(cell))
    meaning: dict[Cell, Any] = {cell: _whole(cell) for cell in counts}
    if None in meaning.values():
        spellings: dict[str, str] = {}
        for cell, _ in counts.most_common():
            text = " ".join(str(cell).split())
            plain = re.sub(r"\x1b\[[\d;]*m", "", unicodedata.normalize("NFKC", text))
            meaning[cell] = spellings.setdefault(plain.casefold().rstrip(".。"), text)
    return [meaning.get(cell) for cell in cells]


def tidy_ids(cells: list[Cell]) -> list[Any]:
    """Whole numbers, unless that would lose something, such as the zeros of 007."""
    whole = [_whole(cell) for cell in cells]
    texts = [str(cell) for cell in cells]
    return texts if None in whole or any(re.match(r"0\d", text) for text in texts) else whole


def _whole(cell: Cell) -> int | None:
    match = re.fullmatch(r"([+-]?\d{1,18})(?:[.,]0{1,2})?", str(cell))
    if match:
        return int(match[1])
    value = value_of(cell, None)
    return int(value) if value is not None and abs(value) < 2**53 and value % 1 == 0 else None


def _counts_rows(cells: list[Cell], any_start: bool) -> bool:
    """1, 2, 3, ... under any name. Fewer than five rows could do that by chance."""
    start = _whole(cells[0])
    if len(cells) < 5 or start is None:
        return False
    # Short runs that start elsewhere, such as 20 to 24, may well be ages.
    if start not in (0, 1) and not (any_start and (start > 100 or len(cells) > 20)):
        return False
    return all(_whole(cell) == start + step for step, cell in enumerate(cells))


def _could_be_ids(cells: list[Cell]) -> bool:
    return len(set(cells)) == len(cells) and not _has_fractions(cells)


def _has_fractions(cells: list[Cell]) -> bool:
    return any(is_number(cell) and _whole(cell) is None for cell in set(cells))


def _all_differ(cells: list[Cell]) -> bool:
    """Names or dates, not classes."""
    return len(cells) >= 5 and len(set(cells)) == len(cells)


def _is_sheet_error(cell: Cell) -> bool:
    return bool(re.fullmatch(r"#[A-Z/0]+[!?]", str(cell)))
