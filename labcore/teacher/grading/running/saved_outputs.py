"""Compare the outputs that a notebook has saved with those that the grader gets."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from labcore.homework import experiments
from labcore.language import tr_all
from labcore.teacher.editions.cells import Cell

Agreement = Literal["held", "differs", "unsaved"]
_TOKEN = re.compile(
    r"(?P<number>[-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:e[-+]?\d{1,3})?)|[^\W\d]+", re.I
)
_NUMPY_WRAPPER = re.compile(r"np\.\w{1,12}\(")  # NumPy 2 prints np.float64(0.5) for NumPy 1's 0.5


class _Number(NamedTuple):
    value: Decimal
    slack: Decimal  # half a unit of its last digit, if it can have been rounded


def shows_as_passed(printed: str, name: str) -> bool:
    """Return whether the saved text has the line where `check` or `progress` passes `name`."""
    return bool(re.search(rf"✓ {name}\b|^{name}: passed", printed, re.MULTILINE))


def agreement(saved: Cell, ours: str) -> Agreement:
    """Compare a cell's saved output with ours, and return "held", "differs" or "unsaved".

    It is "held" if the saved output has all our words and numbers, in order, up to rounding. The
    saved output may have more: a student's own prints do no harm.
    """
    if not saved.outputs or _was_not_finished(saved):
        return "unsaved"
    saved_tokens = _tokens(saved.printed)
    for token in _tokens(ours):
        # `saved_tokens` is an iterator, so each search starts where the last one stopped.
        if not any(_equal_up_to_rounding(token, saved_token) for saved_token in saved_tokens):
            return "differs"
    return "held"


def _was_not_finished(saved: Cell) -> bool:
    if any(output.kind == "error" for output in saved.outputs):
        return True
    printed = saved.printed
    for message in (experiments.NO_NUMBER, experiments.WAITING, experiments.STOPPED):
        for text in tr_all(message).values():
            if all(piece in printed for piece in text.split("{name}")):
                return True
    return False


def _tokens(text: str) -> Iterator[str | _Number]:
    for match in _TOKEN.finditer(_NUMPY_WRAPPER.sub("", text)):
        if not match["number"]:
            yield match[0]
            continue
        value = Decimal(match[0])
        is_whole = match[0].lstrip("+-").isdigit()
        last_digit = Decimal(1).scaleb(int(value.as_tuple().exponent))
        yield _Number(value, Decimal(0) if is_whole else last_digit / 2)


def _equal_up_to_rounding(first: str | _Number, second: str | _Number) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return first == second
    slack = first.slack + second.slack
    if slack:
        slack += abs(first.value) * Decimal("1e-9")  # all 17 digits of a float are never the same
    return abs(first.value - second.value) <= slack
