"""The marking page's screens. The server draws them; the script only puts them in place."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

from labcore.teacher.editions.cells import Cell, Output
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.marking.session import MarkingSession, Question, anonymous_id
from labcore.teacher.grading.outputs import reports, rows
from labcore.teacher.grading.outputs.similar import SimilarGroup, cached_similar_groups
from labcore.teacher.grading.record.handins import HandIn
from labcore.teacher.grading.record.ledger import Answer, Work

HIDDEN = "•••"


@dataclass
class View:
    """Where a tab is, and where it wants to go."""

    screen: Literal["answers", "files", "alike"] = "answers"
    question: str = ""
    at: str = ""
    names: bool = False
    move: Literal["", "next", "previous", "unmarked", "next question", "previous question"] = ""


def render_screen(session: MarkingSession, view: View, warning: str) -> tuple[View, str]:
    """Make the view's move. Give where that leads, and its HTML."""
    to_settle = [each for each in session.ledger.hand_ins if each.doubts]
    if view.screen == "files":
        view, values = _files(session, view, to_settle)
    elif view.screen == "alike":
        view, values = _alike(session, view)
    else:
        view, values = _answers(session, view)
    left = {question.id: question.left for question in session.questions}
    common = dict(session=session, view=view, left=left, to_settle=to_settle, warning=warning)
    return view, reports.render_template(f"marking/{view.screen}.html", **common, **values)


def _answers(session: MarkingSession, view: View) -> tuple[View, dict[str, Any]]:
    if not session.questions:
        return replace(view, move=""), dict(answer=None)
    question, answer = _moved(session.questions, view)
    work = answer.work
    whole, verdict = session.store.whole(work.hand_in.reading), work.verdict
    own_sample = [cell for cell in whole.experiment if "own_sample" in cell.source]
    whole.experiment = own_sample or whole.experiment
    hide = _Hider(work, view.names)
    reruns = {
        id_: replace(each, printed=hide.text(each.printed)) for id_, each in verdict.reruns.items()
    }
    whole.experiment = hide.cells(whole.experiment)
    history = rows.histories(session.decisions).get(answer.key("mark")[1:4], [])
    comments = Counter(each.comment for each in question.answers if each.comment)
    values = dict(
        question=question,
        answer=answer,
        whole=whole,
        verdict=replace(verdict, reruns=reruns),
        cells=hide.cells(whole.written[answer.number].answer),
        elsewhere=hide.cells(whole.elsewhere(answer.number)),
        other=hide.cells([] if answer.written.elsewhere else whole.other),
        earlier=rows.earlier_marks(answer, history),
        comments=[comment for comment, _ in comments.most_common()],
        in_words=rows.in_words,
    )
    return replace(view, question=question.id, at=anonymous_id(answer), move=""), values


def _moved(questions: list[Question], view: View) -> tuple[Question, Answer]:
    ids = [question.id for question in questions]
    place = ids.index(view.question) if view.question in ids else 0
    if view.move.endswith("question"):
        place = (place + (1 if view.move == "next question" else -1)) % len(questions)
    question = questions[place]
    answers = question.answers
    here = next((n for n, answer in enumerate(answers) if anonymous_id(answer) == view.at), None)
    if here is None or view.move.endswith("question"):
        if view.question in ids:
            return question, next((each for each in answers if not each.is_finished), answers[0])
        return _first_unmarked(questions) or (question, answers[0])
    if view.move == "unmarked":
        from_here_on = replace(question, answers=answers[here + 1 :] + answers[:here])
        found = _first_unmarked([from_here_on, *questions[place + 1 :], *questions[:place]])
        if found:
            return questions[ids.index(found[0].id)], found[1]
    step = {"next": 1, "previous": -1}.get(view.move, 0)
    return question, answers[(here + step) % len(answers)]


def _first_unmarked(questions: list[Question]) -> tuple[Question, Answer] | None:
    for question in questions:
        for answer in question.answers:
            if not answer.is_finished:
                return question, answer
    return None


def _files(
    session: MarkingSession, view: View, to_settle: list[HandIn]
) -> tuple[View, dict[str, Any]]:
    """Those to settle, and those that have been, so that a decision can be changed."""

    def is_listed(each: HandIn) -> bool:
        return (
            bool(each.doubts)
            or each.file == view.at
            or any(each.key(kind) in session.decisions.history for kind in ("use", "assign_to"))
        )

    listed = list(filter(is_listed, session.ledger.hand_ins))
    if not listed:
        return replace(view, move=""), dict(hand_in=None)
    names = [each.file for each in listed]
    here = names.index(view.at) if view.at in names else None
    if here is None or view.move == "unmarked":
        start = 0 if here is None else here + 1
        unsettled = [each for each in listed[start:] + listed[:start] if each in to_settle]
        hand_in = unsettled[0] if unsettled else listed[here or 0]
    else:
        hand_in = listed[(here + {"next": 1, "previous": -1}.get(view.move, 0)) % len(listed)]
    values: dict[str, Any] = dict(hand_in=hand_in, listed=listed, work=None, rivals=[])
    if hand_in.submission:
        whole = reports.without_repeated_outputs(session.store.whole(hand_in.reading))
        theirs = [
            each
            for each in session.ledger.hand_ins
            if hand_in.student and each.student == hand_in.student
        ]
        rivals = [each for each in theirs if each.lab == hand_in.lab and each is not hand_in]
        values |= dict(work=session.ledger.work_of(hand_in), whole=whole, rivals=rivals)
    return replace(view, at=hand_in.file, move=""), values


def _alike(session: MarkingSession, view: View) -> tuple[View, dict[str, Any]]:
    """Each group's first student beside each of the others."""
    pairs = []
    for lab in session.ledger.labs:
        for (first, *others), items in cached_similar_groups(
            session.ledger.works_of(lab), session.store
        ):
            pairs += [SimilarGroup([first, other], items) for other in others]
    if not pairs:
        return replace(view, move=""), dict(pair=None)
    here = int(view.at) if view.at.isdigit() else 0
    here = (here + {"next": 1, "unmarked": 1, "previous": -1}.get(view.move, 0)) % len(pairs)
    pair = pairs[here]
    shared: dict[str, list[list[Cell]]] = {item: [] for item in pair.items}
    for work in pair.works:
        whole = session.store.whole(work.hand_in.reading)
        hide = _Hider(work, view.names)
        for item in pair.items:
            shared[item].append(hide.cells(_cells_of(item, whole)))
    values = dict(pair=pair, shared=shared, place=here + 1, count=len(pairs))
    return replace(view, at=str(here), move=""), values


def _cells_of(item: str, whole: Submission) -> list[Cell]:
    return whole.written[item].answer if item in whole.written else [whole.code[item]]


class _Hider:
    """Takes a student's name and number out of their own text, until names are asked for."""

    def __init__(self, work: Work, names_are_shown: bool) -> None:
        numbers = [work.student.number, work.submission.number, work.verdict.sample_number]
        names = [work.student.name, work.submission.name]
        # A shorter one could be a part of the answer.
        words = [each for each in numbers + names if len(each.encode()) >= 4]
        self._words = [] if names_are_shown else words

    def text(self, text: str) -> str:
        for word in self._words:
            if word.isdigit():  # but not within a longer number
                text = re.sub(rf"(?<!\d)(?<!\d\.){word}(?!\.?\d)", HIDDEN, text)
            else:
                text = text.replace(word, HIDDEN)
        return text

    def cells(self, cells: list[Cell]) -> list[Cell]:
        return [self._cell(cell) for cell in cells]

    def _cell(self, cell: Cell) -> Cell:
        outputs = [
            each if each.kind == "picture" else Output(each.kind, self.text(each.value))
            for each in cell.outputs
        ]
        return replace(cell, source=self.text(cell.source), outputs=outputs)
