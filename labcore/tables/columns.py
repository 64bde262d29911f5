"""Each column's role. Where there are two readings, the caller must choose."""

import re
import unicodedata
from collections import Counter
from typing import Any

from labcore.language import bad_input
from labcore.tables.names import ID, LABEL, LIKE_ID, LIKE_LABEL, NUMBERING, fold, is_a
from labcore.tables.numbers import Cell, is_gap, is_number, is_text, whole

Columns = dict[str, list[Cell]]


def named(columns: Columns, name: str) -> str:
    found = [name] if name in columns else [each for each in columns if fold(each) == fold(name)]
    if len(found) != 1:
        raise bad_input("{name!r} is not one of the columns {all}", name=name, all=list(columns))
    return found[0]


def is_id(name: str, cells: list[Cell]) -> bool:
    numbering = is_a(NUMBERING, name) and _all_differ(cells)
    return is_a(ID, name) or numbering or (is_a(LIKE_ID, name) and _counts_rows(cells))


def find_label(columns: Columns) -> str:
    """The one column that is named as a label; if none is, the one that could hold classes."""
    could = [name for name, cells in columns.items() if _could_be_classes(name, cells)]
    if any(is_a(LABEL, name) for name in could):
        could = [name for name in could if is_a(LIKE_LABEL, name)]
    if len(could) == 1 and (is_a(LIKE_LABEL, could[0]) or is_text(columns[could[0]])):
        return could[0]
    raise bad_input("cannot tell the label: pass label= one of {all}", all=could or list(columns))


def need_measurement(name: str, cells: list[Cell], labels: list[Any]) -> None:
    pairs = set(zip(cells, labels, strict=True))
    is_code = 1 < len(pairs) == len(set(cells)) == len(set(labels)) <= len(cells) / 2
    if is_code or _counts_rows(cells) or (is_a(LIKE_ID, name) and _all_differ(cells)):
        raise bad_input(
            "column {name!r} may be a measurement, or only a number for the row or its class. "
            "Pass ignore=[{name!r}], or name the measurements: features=[{name!r}, ...].",
            name=name,
        )


def tidy_labels(cells: list[Cell], match_case: bool | None) -> list[Any]:
    """Numbers if all are; otherwise each label in its commonest spelling. A gap is None."""
    counts = Counter(c for c in cells if not is_gap(c) and not re.match(r"#[A-Z/0]+[!?]", str(c)))
    meaning: dict[Cell, Any] = {cell: whole(cell) for cell in counts}
    if None in meaning.values():
        spellings: dict[str, dict[str, str]] = {}
        for cell, _ in counts.most_common():
            text = " ".join(str(cell).split())
            plain = re.sub(r"\x1b\[[\d;]*m", "", unicodedata.normalize("NFKC", text)).rstrip(".。")
            alike = spellings.setdefault(plain if match_case else plain.casefold(), {})
            alike.setdefault(plain, text)
            meaning[cell] = next(iter(alike.values()))
        for key, alike in spellings.items():  # genotypes, such as Aa, begin with a doubled letter
            if (
                match_case is None
                and len(alike) > 1
                and (len(spellings) < 2 or key[:1] == key[1:2])
            ):
                raise bad_input(
                    "the labels {labels} differ only in case. Pass match_case=True if they are "
                    "different classes, or match_case=False if they are one.",
                    labels=list(alike),
                )
    return [meaning.get(cell) for cell in cells]


def tidy_ids(cells: list[Cell]) -> list[Any]:
    """Whole numbers, unless that would lose something, such as the zeros of 007."""
    numbers, texts = list(map(whole, cells)), list(map(str, cells))
    return texts if None in numbers or any(re.match(r"0\d", text) for text in texts) else numbers


def _could_be_classes(name: str, cells: list[Cell]) -> bool:
    values = {cell for cell in set(cells) if not is_gap(cell)}
    repeats = len(values) < max(len(cells), 3) or is_a(LABEL, name)
    numbers = [whole(value) for value in values if is_number(value)]
    if is_a(LIKE_LABEL, name):
        return repeats and None not in numbers
    return repeats and len(values) > 1 and None not in numbers and len(numbers) <= 10


def _counts_rows(cells: list[Cell]) -> bool:
    """One by one. Fewer than five rows could do that by chance."""
    start = whole(cells[0]) or 0
    return len(cells) >= 5 and all(whole(cell) == start + step for step, cell in enumerate(cells))


def _all_differ(cells: list[Cell]) -> bool:
    return len(set(cells)) == len(cells) and None not in map(whole, cells)
