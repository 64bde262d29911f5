"""Check the values that the page sends, and turn typed numbers into what the record stores."""

from typing import Annotated, Any

import msgspec

from labcore.language import Translations, tr
from labcore.tables.files import is_a_percentage
from labcore.teacher.grading.outputs.typed_marks import share_of
from labcore.teacher.grading.record.decisions import Criterion
from labcore.teacher.grading.record.ledger import Ledger, tidy


class Mistyped(Exception):
    """A value cannot be saved. The page keeps what was typed, so that it can be corrected."""


class _MarkByCriteria(msgspec.Struct):
    topic: str
    met: list[str]
    judged: list[str]


class _Typed(msgspec.Struct):
    """A number of points or a percentage, as it was typed, and what the page showed as 100%."""

    typed: str
    out_of: float


_TYPES: dict[str, Any] = {  # of the decisions that the page may make
    "mark": Annotated[float, msgspec.Meta(ge=0, le=1)] | _MarkByCriteria,
    "comment": Annotated[str, msgspec.Meta(max_length=20_000)],
    "points": Annotated[float, msgspec.Meta(ge=0)],
    "adjust": list[tuple[float, str]],
    "criteria": list[Criterion],
    "model": Translations,
    "experiment": bool,
    "assign_to": tuple[str, str],
    "use": list[str] | bool,
}


def checked_value(kind: str, value: Any, ledger: Ledger) -> Any:
    """Return the value to store for a decision of this kind, or raise Mistyped."""
    if kind not in _TYPES:
        raise Mistyped(tr("That cannot be decided here."))
    if value is None:
        return None
    try:
        value = _with_numbers(kind, value)
        if kind == "assign_to" and isinstance(value, str):
            value = _student(value, ledger)
        checked = msgspec.convert(value, _TYPES[kind])
    except msgspec.ValidationError:
        raise Mistyped(tr("That is not a possible value.")) from None
    if kind == "criteria" and sum(criterion.share for criterion in checked) > 1 + 1e-6:
        raise Mistyped(tr("Together the criteria are worth more than the question."))
    return [] if kind == "use" and value is True else value


def _with_numbers(kind: str, value: Any) -> Any:
    """Return the value with a share in place of each typed number in it."""
    if isinstance(value, list):
        return [_with_numbers(kind, part) for part in value]
    if not isinstance(value, dict):
        return value
    if "typed" in value:
        return _share(kind, msgspec.convert(value, _Typed))
    return {name: _with_numbers(kind, part) for name, part in value.items()}


def _share(kind: str, number: _Typed) -> float:
    share = share_of(number.typed.replace("。", ".").replace(",", "."), number.out_of)
    if kind == "adjust":
        if share is None:
            raise Mistyped(tr("Type a number of points, such as -1, or a percentage: -10%."))
    elif kind == "points":
        if share is None or share < 0 or is_a_percentage(number.typed.strip()):
            raise Mistyped(tr("Type a number, 0 or more, without %."))
    elif share is None or not 0 <= share <= 1:
        raise Mistyped(tr("Type a number from 0 to {most}.", most=tidy(number.out_of)))
    return share


def _student(typed: str, ledger: Ledger) -> list[str]:
    student = ledger.index.find(typed)
    if student is None:
        raise Mistyped(tr("No one student has that number or name."))
    return list(student)
