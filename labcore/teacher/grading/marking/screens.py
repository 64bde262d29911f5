"""The marking page's screens. The server draws them; the script only puts them in place."""

from collections import Counter
from dataclasses import replace
from typing import Any

from labcore.teacher.editions.handouts import earlier_topic
from labcore.teacher.grading.marking import pairs, students
from labcore.teacher.grading.marking.hide_names import Hider
from labcore.teacher.grading.marking.session import MarkingSession, Question, anonymous_id
from labcore.teacher.grading.marking.view import STEPS, Screen, View
from labcore.teacher.grading.outputs import describe, reports, rows
from labcore.teacher.grading.record.facts import File
from labcore.teacher.grading.record.graded_lab import Item
from labcore.teacher.grading.record.resubmissions import is_late


def render_screen(session: MarkingSession, view: View, warning: str) -> tuple[View, str]:
    """Make the view's move. Return where that leads, and its HTML."""
    screens = {
        "answers": _answers,
        "files": _files,
        "alike": pairs.similar_pair,
        "conflicts": _conflicts,
        "class": students.whole_class,
        "student": students.one_student,
    }
    view, values = screens[view.screen](session, view)
    common = dict(
        session=session,
        decisions=session.decisions,
        describe=describe,
        view=view,
        left={question.id: question.left for question in session.questions},
        to_settle=[file for file in session.ledger.files if file.doubts],
        conflicts=session.conflicts(),
        warning=warning,
    )
    return view, reports.render_template(f"marking/{view.screen}.html", **common, **values)


def _answers(session: MarkingSession, view: View) -> Screen:
    if not session.questions:
        return replace(view, move=""), dict(answer=None)
    question, answer = _moved(session.questions, view)
    graded = answer.graded
    whole, hide = session.store.whole(graded.file), Hider(graded, view.names)
    own_sample = [cell for cell in whole.experiment if "own_sample" in cell.source]
    whole.experiment = hide.cells(own_sample or whole.experiment)
    reruns = {}
    for cell_id, rerun in graded.verdict.reruns.items():
        reruns[cell_id] = replace(rerun, printed=hide.text(rerun.printed))
    cells = whole.written[answer.name].answer
    comments = Counter(other.comment for other in question.answers if other.comment)
    values = dict(
        question=question,
        answer=answer,
        whole=whole,
        verdict=replace(graded.verdict, reruns=reruns),
        cells=hide.cells(cells),
        other=hide.cells(whole.other if cells else rows.all_else(whole)),
        earlier_topic=_topic_to_offer(answer, session),
        comments=[comment for comment, _ in comments.most_common()],
    )
    return replace(view, question=question.id, at=anonymous_id(answer), move=""), values


def _topic_to_offer(answer: Item, session: MarkingSession) -> str | None:
    """Return the topic whose model answer and criteria may suit a reworded question with none."""
    written, decisions = answer.written, session.decisions
    if decisions.criteria(written.topic) or decisions.setting(("model", written.topic)):
        return None
    topic = earlier_topic(written.question.source)
    return topic if topic and decisions.setting(("model", topic)) else None


def _moved(questions: list[Question], view: View) -> tuple[Question, Item]:
    ids = [question.id for question in questions]
    place = ids.index(view.question) if view.question in ids else 0
    if view.move.endswith("question"):
        place = (place + (1 if view.move == "next question" else -1)) % len(questions)
    question = questions[place]
    answers = question.answers
    here = next((n for n, answer in enumerate(answers) if anonymous_id(answer) == view.at), None)
    if here is None or view.move.endswith("question"):
        if view.question in ids:
            return question, next((one for one in answers if not one.is_finished), answers[0])
        return _first_unmarked(questions) or (question, answers[0])
    if view.move == "unmarked":
        from_here_on = replace(question, answers=answers[here + 1 :] + answers[:here])
        found = _first_unmarked([from_here_on, *questions[place + 1 :], *questions[:place]])
        if found:
            return questions[ids.index(found[0].id)], found[1]
    step = STEPS.get(view.move, 0)
    return question, answers[(here + step) % len(answers)]


def _first_unmarked(questions: list[Question]) -> tuple[Question, Item] | None:
    for question in questions:
        for answer in question.answers:
            if not answer.is_finished:
                return question, answer
    return None


def _files(session: MarkingSession, view: View) -> Screen:
    """Show a file to settle. Settled ones stay listed, so that a decision can be changed."""
    ledger, listed = session.ledger, []
    for file in ledger.files:
        was_decided = session.decisions.current(("use", file.id), ("assign_to", file.id))
        if file.doubts or was_decided or ledger.rivals_of(file) or file.id == view.at:
            listed.append(file)
    if not listed:
        return replace(view, move=""), dict(file=None)
    ids = [file.id for file in listed]
    here = ids.index(view.at) if view.at in ids else None
    if here is None or view.move == "unmarked":
        start = 0 if here is None else here + 1
        unsettled = [file for file in listed[start:] + listed[:start] if file.doubts]
        file = unsettled[0] if unsettled else listed[here or 0]
    else:
        file = listed[(here + STEPS.get(view.move, 0)) % len(listed)]
    values: dict[str, Any] = dict(file=file, listed=listed, graded=None, columns=[])
    if file.submission:
        whole = reports.as_reported(session.store.whole(file))
        values |= dict(graded=ledger.graded_as(file), whole=whole)
    if ledger.rivals_of(file):
        values |= _side_by_side([file, *ledger.rivals_of(file)], session)
    return replace(view, at=file.id, move=""), values


def _side_by_side(files: list[File], session: MarkingSession) -> dict[str, Any]:
    """Return a column for each of a student's files, the oldest first, and where they differ."""
    ledger, columns = session.ledger, []
    for file in sorted(files, key=lambda file: (file.saved, file.name)):
        graded = ledger.graded_as(file)
        counts = graded is ledger.graded.get((graded.student.key, graded.lab))
        whole = session.store.whole(file)
        columns.append(dict(graded=graded, whole=whole, counts=counts, is_late=is_late(file)))
    labs = [ledger.graded_as(file) for file in files]
    differing = []
    for name in dict.fromkeys(item.name for graded in labs for item in graded.items):
        first, *others = (_outcome(name, file) for file in files)
        if any(other != first for other in others):
            differing.append(name)
    return dict(columns=columns, differing=differing)


def _outcome(item: str, file: File) -> object:
    """Return what a file has for an exercise or a question, as far as its mark goes."""
    assert file.submission
    if item in file.submission.written:
        return file.submission.written[item].version
    return item in file.passed


def _conflicts(_session: MarkingSession, view: View) -> Screen:
    return replace(view, move=""), {}
