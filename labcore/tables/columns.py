"""Decide each column's role: id, label or measurement. If it is unclear, the caller chooses."""

import re
import unicodedata
from collections import Counter
from typing import Any

from labcore.language import bad_input
from labcore.tables.names import (
    ID,
    LABEL,
    LIKE_ID,
    LIKE_LABEL,
    NUMBERING,
    WHEN_OR_WHO,
    heading_means,
    normalise_heading,
)
from labcore.tables.numbers import Cell, int_if_whole, is_missing, is_number, is_text

Columns = dict[str, list[Cell]]
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # of a terminal, from which a label was copied


def column_named(columns: Columns, name: str) -> str:
    """Return the heading that matches `name`: exactly, or else ignoring case and punctuation."""
    found = (
        [name]
        if name in columns
        else [
            heading for heading in columns if normalise_heading(heading) == normalise_heading(name)
        ]
    )
    if len(found) != 1:
        raise bad_input("{name!r} is not one of the columns {all}", name=name, all=list(columns))
    return found[0]


def is_id(name: str, cells: list[Cell]) -> bool:
    """Return whether this column only identifies the rows, judging by its name and its cells."""
    if heading_means(ID, name):
        return True
    is_nitric_oxide = name.casefold() == "no"  # "NO" may be the gas; "No." is a row number
    if heading_means(NUMBERING, name) and not is_nitric_oxide and _are_distinct_integers(cells):
        return True
    return heading_means(LIKE_ID, name) and _counts_rows(cells)


def find_label(columns: Columns) -> str:
    """Return the name of the label column. Raise ValueError if it is unclear.

    It is the only column that is named like a label, or else the only one that could hold classes.
    """
    candidates = [name for name, cells in columns.items() if _could_be_classes(name, cells)]
    if any(heading_means(LABEL, name) for name in candidates):
        candidates = [name for name in candidates if heading_means(LIKE_LABEL, name)]
    if len(candidates) == 1 and (
        heading_means(LIKE_LABEL, candidates[0]) or is_text(columns[candidates[0]])
    ):
        return candidates[0]
    raise bad_input(
        "cannot tell the label: pass label= one of {all}", all=candidates or list(columns)
    )


def check_is_measurement(name: str, cells: list[Cell], labels: list[Any]) -> None:
    """Raise ValueError if a column of numbers may be only an id, a date or a class's code."""
    is_padded = int_if_whole(cells[0]) is not None and _has_leading_zeros(cells)
    names_the_rows = _counts_rows(cells) or (
        heading_means(LIKE_ID, name) and _are_distinct_integers(cells)
    )
    if (
        is_padded
        or names_the_rows
        or heading_means(WHEN_OR_WHO, name)
        or _encodes_labels(cells, labels)
    ):
        raise bad_input(
            "column {name!r} may be a measurement, or only an id, a date or a class's code. "
            "Pass ignore=[{name!r}], or name the measurements: features=[{name!r}, ...].",
            name=name,
        )


def tidy_labels(cells: list[Cell], match_case: bool | None) -> list[Any]:
    """Return the labels, with None for each missing one.

    They are whole numbers if all the cells are. Otherwise each label gets its commonest spelling.
    """
    counts = Counter(cells)
    for cell in list(counts):
        if is_missing(cell) or re.match(r"#[A-Z/0]+[!?]", str(cell)):  # or a spreadsheet's #DIV/0!
            del counts[cell]
    meaning: dict[Cell, Any] = {cell: int_if_whole(cell) for cell in counts}
    if None in meaning.values():
        meaning = _commonest_spellings(counts, match_case)
    return [meaning.get(cell) for cell in cells]


def _commonest_spellings(counts: Counter[Cell], match_case: bool | None) -> dict[Cell, str]:
    """Map each cell to the commonest way in which its label is written."""
    meaning = {}
    spellings: dict[str, dict[str, str]] = {}  # by label, then by upper and lower case
    for cell, _ in counts.most_common():
        text = " ".join(str(cell).split())
        plain = _COLOUR_CODE.sub("", unicodedata.normalize("NFKC", text)).rstrip(".。")
        label = plain if match_case else plain.casefold()
        alike = spellings.setdefault(label, {})
        alike.setdefault(plain, text)
        meaning[cell] = next(iter(alike.values()))
    for label, alike in spellings.items():
        may_be_a_genotype = label[:1] == label[1:2]  # such as Aa
        case_may_matter = len(spellings) < 2 or may_be_a_genotype
        if match_case is None and len(alike) > 1 and case_may_matter:
            raise bad_input(
                "the labels {labels} differ only in case. Pass match_case=True if they are "
                "different classes, or match_case=False if they are one.",
                labels=list(alike),
            )
    return meaning


def tidy_ids(cells: list[Cell]) -> list[Any]:
    """Return the ids as whole numbers, or as text if a number would lose something, as in 007."""
    texts = list(map(str, cells))
    if int_if_whole(cells[0]) is None or _has_leading_zeros(cells):
        return texts
    if "".join(texts).isdecimal() and "" not in texts and max(map(len, texts)) <= 18:
        return list(map(int, texts))  # the usual case, and a quick one
    numbers = list(map(int_if_whole, cells))
    return texts if None in numbers else numbers


def _could_be_classes(name: str, cells: list[Cell]) -> bool:
    """Return whether the cells repeat, and are either words or a few whole numbers."""
    if any(is_number(cell) and int_if_whole(cell) is None for cell in cells[:20]):
        return False  # most columns are settled by their first few cells
    values = {cell for cell in set(cells) if not is_missing(cell)}
    if len(values) >= max(len(cells), 3) and not heading_means(LABEL, name):
        return False
    for count, value in enumerate(filter(is_number, values), start=1):
        if int_if_whole(value) is None or (count > 10 and not heading_means(LIKE_LABEL, name)):
            return False
    return len(values) > 1 or heading_means(LIKE_LABEL, name)


def _encodes_labels(cells: list[Cell], labels: list[Any]) -> bool:
    """Return whether each label has one value of this column, and each value has one label."""
    label_of: dict[Cell, Any] = {}
    cell_of: dict[Any, Cell] = {}
    for cell, label in zip(cells, labels, strict=True):
        if label_of.setdefault(cell, label) != label or cell_of.setdefault(label, cell) != cell:
            return False
    return 1 < len(label_of) <= len(cells) / 2


def _counts_rows(cells: list[Cell]) -> bool:
    """Return whether the cells go up one by one. Fewer than five could do that by chance."""
    start = int_if_whole(cells[0]) or 0
    return len(cells) >= 5 and all(
        int_if_whole(cell) == start + step for step, cell in enumerate(cells)
    )


def _has_leading_zeros(cells: list[Cell]) -> bool:
    return bool(re.search(r"\n0\d", "\n" + "\n".join(map(str, cells))))


def _are_distinct_integers(cells: list[Cell]) -> bool:
    """Return whether the cells are whole numbers that are all different."""
    return len(set(cells)) == len(cells) and None not in map(int_if_whole, cells)
