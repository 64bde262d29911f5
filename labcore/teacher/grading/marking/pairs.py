"""The screen of two students' similar work, side by side."""

import difflib
import re
from dataclasses import dataclass, replace

from markupsafe import Markup, escape

from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.marking.hide_names import Hider
from labcore.teacher.grading.marking.session import MarkingSession
from labcore.teacher.grading.marking.view import Screen, View
from labcore.teacher.grading.outputs.similar import WHOLE, SimilarGroup, cached_similar_groups
from labcore.teacher.grading.record.graded_lab import GradedLab

MAX_SHOWN = 4_000  # characters of each text
_WORD = re.compile(r"[A-Za-z0-9_]+\s*|.\s*", re.DOTALL)  # a Chinese character counts as a word


@dataclass
class SharedItem:
    name: str
    question: Cell | None
    sides: list[Markup]  # each student's text, with the differences marked


def similar_pair(session: MarkingSession, view: View) -> Screen:
    """Show a pair: a group's first student beside one of the others."""
    pairs = []
    for lab in session.ledger.labs:
        groups = cached_similar_groups(session.ledger.graded_in(lab), session.store)
        for (first, *others), items in groups:
            pairs += [SimilarGroup([first, other], items) for other in others]
    if not pairs:
        return replace(view, move=""), dict(pair=None)
    here = int(view.at) if view.at.isdigit() else 0
    here = (here + {"next": 1, "unmarked": 1, "previous": -1}.get(view.move, 0)) % len(pairs)
    pair = pairs[here]
    shared = _shared_items(pair, view.names)
    values = dict(pair=pair, shared=shared, place=here + 1, count=len(pairs))
    return replace(view, at=str(here), move=""), values


def _shared_items(pair: SimilarGroup, names_are_shown: bool) -> list[SharedItem]:
    first = pair.labs[0].submission
    names = [*first.written, *first.code] if WHOLE in pair.items else pair.items
    shared = []
    for name in names:
        texts = [_text(graded, name, names_are_shown) for graded in pair.labs]
        question = first.written[name].question if name in first.written else None
        if any(texts):
            shared.append(SharedItem(name, question, _with_differences_marked(*texts)))
    return shared


def _text(graded: GradedLab, item: str, names_are_shown: bool) -> str:
    text = "\n\n".join(cell.source for cell in _cells_of(item, graded.submission))
    return Hider(graded, names_are_shown).text(text)[:MAX_SHOWN]


def _cells_of(item: str, submission: Submission) -> list[Cell]:
    if item in submission.written:
        return submission.written[item].answer
    return [submission.code[item]] if item in submission.code else []


def _with_differences_marked(first: str, second: str) -> list[Markup]:
    words = _WORD.findall(first), _WORD.findall(second)
    sides = [Markup(), Markup()]
    for change, *bounds in difflib.SequenceMatcher(None, *words).get_opcodes():
        for side, (start, end) in enumerate((bounds[:2], bounds[2:])):
            text = escape("".join(words[side][start:end]))
            is_different = change != "equal" and start < end
            sides[side] += Markup("<mark>{}</mark>").format(text) if is_different else text
    return sides
