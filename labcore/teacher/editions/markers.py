"""The visible words that give a cell its role. A teacher types these, and no metadata."""

import re
import unicodedata
from typing import NamedTuple

PROMPTS = ("*write your answer here*", "*在此作答*")
_MARKER = re.compile(
    r"[#*_> \t]{0,9}(?:(?P<question>question|问题|思考题|题目?)|answer|[回解]?答案?) ?"
    r"(?P<number>[1-9]\d?(?:\.\d\d?)?[a-z]?)(?!\.?\d)"
    r"(?:[*_]{0,2}[.:：、．。][*_]{0,2}|[*_]{1,2}|[ \t]{0,9}$)",
    re.IGNORECASE | re.MULTILINE,
)
_HEADED_QUESTION = re.compile(  # as in "### Question 4.2 A hard case"
    r"#{1,6} [*_]{0,2}(?P<question>question|问题|思考题) ?(?P<number>[1-9]\d?(?:\.\d\d?)?[a-z]?) ",
    re.IGNORECASE,
)
_NAME = r"(?:(?:your )?name|姓 ?名)(?: ?\([^()\n]{1,9}\))?"
_NUMBER = r"(?:student[ _](?:number|id|no\.?)|学 ?号)(?: ?\([^()\n]{1,16}\))?"
_DECORATION = re.compile(r"[*`\\]|__|type here|在此填写|<br ?/?>")
_DATE_OR_CLASS = re.compile(
    r"(?<!\d)20\d\d[-/.年]\d\d?[-/.月]\d\d?(?![\d-])"
    r"|\d+ ?[班级届]|(?<=[\u3400-\u9fff])\d{1,4}(?!\d)"
)
_IN_GROUPS = re.compile(r"(?<!\d)\d{2,4}(?: \d{2,4})+(?!\d)")  # as in 2023 1102 33
LONGEST_NAME_CELL = 5_000  # characters


class Marker(NamedTuple):
    kind: str  # question or answer
    number: str
    rest: str  # the text after it


class NameAndNumber(NamedTuple):
    """What a name cell says."""

    name: str = ""
    number: str = ""


def marker_of(text: str) -> Marker | None:
    """Return the `**Question 1.1.**` or `**Answer 1.1:**` that begins this text, or None.

    A question may be a heading itself, or stand below one.
    """
    text = text.strip()
    match = _MARKER.match(text) or _HEADED_QUESTION.match(text)
    if not match and text.startswith("#"):
        text = text.partition("\n")[2].strip()
        match = _MARKER.match(text)
        if match and not match["question"]:
            return None
    if not match:
        return None
    kind = "question" if match["question"] else "answer"
    return Marker(kind, match["number"], text[match.end() :].strip())


def is_name_cell(text: str) -> bool:
    return _field(_NAME, text) is not None and _field(_NUMBER, text) is not None


def read_name_and_number(text: str) -> NameAndNumber:
    """Return the name and the student number that the text gives. Either may be empty."""
    return NameAndNumber(_field(_NAME, text) or "", next(iter(numbers_in(text)), ""))


def numbers_in(text: str) -> list[str]:
    """Return each student number in a name cell. A date or a class beside one is left out."""
    lines = text[:LONGEST_NAME_CELL].split("\n")
    fields = " / ".join(_field(_NUMBER, part) or "" for part in [text, *lines])
    fields = _DATE_OR_CLASS.sub(" / ", fields)
    fields = _IN_GROUPS.sub(lambda groups: groups[0].replace(" ", ""), fields)
    numbers = re.findall(r"[A-Za-z]*\d[A-Za-z\d-]*", fields)
    longest = max(map(len, numbers), default=0)
    return list(dict.fromkeys(number for number in numbers if len(number) == longest))


def holds_more_than_a_name(text: str, blank: str) -> bool:
    """Return whether a name cell has any word besides a name, a number and the words of `blank`."""
    expected = _words(" ".join([blank, *read_name_and_number(text), "name student id 姓名 学号"]))
    return not _words(text) <= expected


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", _undecorated(text).casefold()))


def _undecorated(text: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKC", text))


def _field(label: str, text: str) -> str | None:
    """Return the text after a label such as `Name:`, or None if the label is missing.

    The text may be on the label's line or on the next one. It ends at any other label.
    """
    next_label = rf"(?:{_NAME}|{_NUMBER}) ?:|(?<=[\s,;])[^\s:]{{1,12}} ?:"
    match = re.search(
        rf"(?<![a-z])(?<![a-z] )(?:{label})(?: ?:|(?<=[名号]) )"
        rf"\s*+(.{{0,200}}?)[ ,;]{{0,9}}(?={next_label}|$)",
        _undecorated(text[:LONGEST_NAME_CELL]),
        re.IGNORECASE | re.MULTILINE,
    )
    return match[1].strip("_ ") if match else None
