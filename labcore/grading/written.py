"""Find the written questions and their answers: by cell id first, and then by visible markers."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from labcore.grading.cells import Cell, lesson

_PROMPT = re.compile(r"[*_]*\(?(write your answer here|在此作答)\.?\)?[*_]*", re.IGNORECASE)
_MARKER = re.compile(
    r"^[#*_> \t]{0,9}(?:(?P<question>question|问题|思考题|题目?)"
    r"|(?P<answer>answer|[回解]?答案?))? ?"
    r"(?P<number>[1-9]\.\d\d?)(?!\.?\d)"
    r"(?:[*_]{0,2}[.:：、．。][*_]{0,2}|[*_]{1,2}|$|(?P<loose>[ \t]))",
    re.IGNORECASE | re.MULTILINE,
)
_END = re.compile(r"^(#+ *(hand in|提交作业) *$|progress\()", re.IGNORECASE | re.MULTILINE)


@dataclass
class Written:
    questions: dict[str, str] = field(default_factory=dict)  # as the student received them
    answers: dict[str, str] = field(default_factory=dict)
    unplaced: list[str] = field(default_factory=list)  # their own text, in no answer


class _Place(NamedTuple):
    """Where a question or an answer begins, and where its text does."""

    cell: int
    start: int
    end: int
    kind: str
    number: str


def find_written(cells: list[Cell], lab: int, handout: dict[str, str]) -> Written:
    """`handout` holds the questions that the notebook came with, even if it has lost some."""
    homes = _homes(cells, lab)
    found = Written(dict(handout))
    strays: list[str] = []
    last_question = max((home.cell for home in homes if home.kind == "question"), default=-1)
    answered = {home.number for home in homes if home.kind == "answer"}
    lesson_ids = {cell.id for cell in lesson(lab)}
    within: _Place | None = None
    for place, cell in enumerate(cells):
        here = [home for home in homes if home.cell == place]
        if (_END.search(cell.source) and not here) or (cell.id in lesson_ids and not here):
            within = None
        starts = [home.start for home in here] + [len(cell.source)]
        pieces: list[tuple[_Place | None, str]] = [(None, cell.source[: starts[0]])]
        pieces += [
            (home, cell.source[home.end : end]) for home, end in zip(here, starts[1:], strict=True)
        ]
        for home, raw in pieces:
            within = home or within
            text = _PROMPT.sub("", raw).strip()
            if cell.kind == "code":
                text = f"```python\n{text}\n```" if text and within else ""
            if home and home.kind == "question":
                found.questions[home.number] = text
                own = Cell("", cell.source[home.start : home.end] + raw).own_text
                found.unplaced.append(own)
            elif within and (within.kind == "answer" or within.number not in answered):
                _add(found.answers, within.number, text)
            elif within:  # a teacher's gloss, or an answer above its marker: nothing says which
                _add(found.questions, within.number, text)
                found.unplaced.append(text)
            else:
                own = Cell("", text).own_text
                (strays if place > last_question else found.unplaced).append(own)
    for number in list(found.answers):  # several answers typed into the first's cell
        found.answers[number] = _share_out(found.answers[number], found, labelled_only=True)
    found.unplaced += [_share_out(text, found, labelled_only=False) for text in strays]
    found.questions = dict(sorted(found.questions.items(), key=lambda each: order(each[0])))
    found.answers = {number: text for number, text in found.answers.items() if text}
    found.unplaced = list(filter(None, found.unplaced))
    return found


def order(number: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", number)]


def _homes(cells: list[Cell], lab: int) -> list[_Place]:
    """The one place of each question and answer. Any other mention of it is only text."""
    by_id = {cell.id: mark for cell in lesson(lab) for mark in _marks(cell, 0)[:1]}
    shown: dict[str, str] = {}  # a teacher may have renumbered the questions
    sure, others = [], []
    for place, cell in enumerate(cells):
        marks = [mark for mark in _marks(cell, place) if mark.number.startswith(f"{lab}.")]
        if known := by_id.get(cell.id):
            first = next((mark for mark in marks if mark.kind == known.kind), None)
            if first and known.kind == "question":
                shown[known.number] = first.number
            number = shown.get(known.number, known.number)
            first = first if first and (first.number == number or not first.start) else None
            sure.append(_Place(place, 0, 0, known.kind, number))
            if first:
                marks.remove(first)
                sure[-1] = first._replace(number=number)
                if known.kind == "answer" and first.start:  # text above the marker is theirs too
                    sure[-1] = sure[-1]._replace(start=0, end=0)
        others += marks
    homes: dict[tuple[str, str], _Place] = {}
    for mark in sure + sorted(others, key=lambda mark: mark.start > 0):  # a cell's start is surer
        homes.setdefault((mark.kind, mark.number), mark)
    numbers = {n for kind, n in homes if kind == "question"} | {m.number for m in by_id.values()}
    return sorted(home for home in homes.values() if home.number in numbers)


def _marks(cell: Cell, place: int) -> list[_Place]:
    return [
        _Place(place, *found.span(), "question" if found["question"] else "answer", found["number"])
        for found in _MARKER.finditer(cell.source)
        if (found["question"] and not found["loose"]) or found["answer"]
    ]


def _share_out(text: str, found: Written, labelled_only: bool) -> str:
    """Move each part of `text` that bears the number of an empty answer there. Give the rest."""
    empty = {number for number in found.questions if not found.answers.get(number)}
    marks = [
        mark
        for mark in _MARKER.finditer(text)
        if mark["number"] in found.questions and (mark["answer"] or not labelled_only)
    ]
    rest = text[: marks[0].start()] if marks else text
    for mark, end in zip(marks, [*(m.start() for m in marks[1:]), len(text)], strict=False):
        if mark["number"] in empty:
            _add(found.answers, mark["number"], text[mark.end() : end].strip())
        else:
            rest += text[mark.start() : end]
    return rest.strip()


def _add(texts: dict[str, str], number: str, text: str) -> None:
    texts[number] = f"{texts.get(number, '')}\n\n{text}".strip()
