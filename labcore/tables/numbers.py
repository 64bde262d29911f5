"""Read numbers as people write them. If a number can be read in two ways, never guess."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from labcore.estimators.inputs import FloatArray

Cell = str | float

_MISSING_MARKS = {"", "na", "n/a", "#n/a", "nan", "null", "?", "/", "—"}
_PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_FAULTY = re.compile(r"(?!\d{4}\.\d\d?\.\d\d?$)[<>≤≥~$¥￥€£ +-]*\d[\d.,]*\D*[23]?")  # not a date
# For each decimal mark: a number with its thousands set apart, if at all, by the other mark.
_NUMBER_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]*)?(?:[eE][+-]?[0-9]+)? ?%?"
    )
    for mark, other in (".,", ",.")
}


def possible_values(cell: Cell) -> dict[str, float]:
    """Return the cell's value for each decimal mark that fits it.

    For example, `1,234` has two possible values, and `1,5` has one.
    """
    if isinstance(cell, float):
        return {".": cell, ",": cell}
    # Only width and spaces are normalised: 10² must not become 102.
    text = re.sub(r"[！-～\s]", lambda c: unicodedata.normalize("NFKC", c[0]), cell)
    text = text.replace("−", "-")
    found = {}
    for mark, pattern in _NUMBER_PATTERNS.items():
        if pattern.fullmatch(text):
            plain = re.sub(rf"[^0-9eE+\-{mark}]", "", text).replace(mark, ".")
            if _PLAIN.fullmatch(plain) and math.isfinite(value := float(plain)):
                found[mark] = value / 100 if text.endswith("%") else value
    return found


def is_number(cell: Cell) -> bool:
    return bool(possible_values(cell))


def is_missing(cell: Cell) -> bool:
    """Return whether the cell is blank, or marks a missing value as `NA` does."""
    return isinstance(cell, str) and cell.casefold() in _MISSING_MARKS


def is_text(cells: Sequence[Cell]) -> bool:
    """Return whether a column holds words. `12 mm` and `$12` are faulty numbers, not words."""
    words: set[Cell] = set()
    for cell in cells:
        if cell in words or is_missing(cell) or str(cell).startswith("#"):
            continue
        if is_number(cell) or _FAULTY.fullmatch(str(cell)):
            return False
        words.add(cell)
    return bool(words)


def decimal_marks_used(cells: Sequence[Cell], are_plain: bool) -> set[str]:
    """Return the decimal marks that at least one cell uses beyond doubt."""
    marks: set[str] = set()
    for cell in cells:
        if isinstance(cell, str) and ("," in cell or ("." in cell and "." not in marks)):
            found = possible_values(cell)
            if len(found) == 1:
                marks.update(found)
        if marks and are_plain:  # no later cell can show another mark
            break
    return marks


def plain_values(cells: Sequence[Cell]) -> FloatArray | None:
    """Convert a whole column at once if every cell is as plain as -1.5e3, or else return None."""
    try:
        if re.fullmatch(r"[-+.0-9eE]*", "".join(cells)):  # type: ignore[arg-type]
            return np.fromiter(map(float, cells), float, len(cells))
    except (TypeError, ValueError):  # a workbook's float, or a blank
        pass
    return None


def parse_number(cell: Cell, mark: str | None) -> float | None:
    """Return the cell's value, or NaN if it is not a number.

    Return None if the value depends on the decimal mark, and `mark` is None.
    """
    if isinstance(cell, float) or (mark == "." and _PLAIN.fullmatch(cell)):
        return float(cell)
    found = possible_values(cell)
    if len(set(found.values())) < 2:
        return next(iter(found.values()), math.nan)
    return None if mark is None else found[mark]


def int_if_whole(cell: Cell) -> int | None:
    """Return the cell as an int if it is a whole number, and None otherwise."""
    if match := re.fullmatch(r"([+-]?\d{1,18})(?:[.,]0{1,2})?", str(cell)):
        return int(match[1])
    value = parse_number(cell, None)
    return int(value) if value is not None and abs(value) < 2**53 and value % 1 == 0 else None
