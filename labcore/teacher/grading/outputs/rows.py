"""The rows of each sheet, as the ledger gives them."""

import re
from collections import defaultdict
from typing import Any

from labcore.homework import course
from labcore.language import tr
from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.submission import as_text
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.outputs.sheet import Values
from labcore.teacher.grading.record.decisions import Decisions, sides_of
from labcore.teacher.grading.record.handins import HandIn
from labcore.teacher.grading.record.ledger import Answer, Ledger, adjusted_by, tidy
from labcore.teacher.grading.record.store import Decision, Key

DISPUTED = "?"  # what a cell shows while two markers differ on it
MAX_SHOWN = 8_000  # characters of an answer in a cell


def gradebook(ledger: Ledger) -> list[Values]:
    unsettled = defaultdict(list)
    for hand_in in ledger.hand_ins:
        if hand_in.doubts:
            for student in [hand_in.student] if hand_in.student else hand_in.likely:
                unsettled[student.key].append(hand_in)
    return [_student(each, ledger, unsettled[each.key]) for each in ledger.students]


def gradebook_columns(ledger: Ledger) -> list[str]:
    labs = [f"lab{number}" for number in sorted({*course.labs(), *ledger.labs})]
    ours = ["student_id", "name", *labs, "total", "note"]
    return ours + list(map(_of_the_roster, ledger.roster.other_columns))


def grades(ledger: Ledger) -> list[Values]:
    return [_grade(hand_in) for hand_in in ledger.hand_ins]


def grades_columns(ledger: Ledger) -> list[str]:
    ours = ["file", "name", "student_id", "lab", "status", "score", "max_score", "note"]
    names = {result.name for h in ledger.hand_ins if h.verdict for result in h.verdict.results}
    return [*ours, *course.exercises(), *sorted(names - course.exercises().keys())]


def written(ledger: Ledger) -> list[Values]:
    earlier = histories(ledger.decisions)
    answers = [answer for work in ledger.works.values() for answer in work.answers.values()]
    answers.sort(key=lambda answer: (answer.work.lab, in_order(answer.number)))
    return [_answer(answer, earlier.get(answer.key("mark")[1:4], [])) for answer in answers]


def points(ledger: Ledger) -> list[Values]:
    items = [
        (work.lab, item) for work in ledger.works.values() for item in (*work.worth, *work.answers)
    ]
    rows = []
    for lab, item in dict.fromkeys(items):
        disputed = dispute(("points", str(lab), item), ledger.decisions)
        worth = DISPUTED if disputed else tidy(ledger.decisions.points(lab, item))
        rows.append(dict(lab=lab, item=item, points=worth, disputed=disputed))
    return rows


def files(ledger: Ledger) -> list[Values]:
    rows = []
    for hand_in in ledger.hand_ins:
        grade = _grade(hand_in)
        row = {
            name: grade[name] for name in ("file", "student_id", "name", "lab", "status", "score")
        }
        row |= dict(note=hand_in.note, version=hand_in.version)
        for column in ("assign_to", "use"):
            key = hand_in.key(column)
            row[column] = in_words(key, ledger.decisions.get(key), ledger.decisions)
            if disputed := dispute(key, ledger.decisions):
                row |= {column: DISPUTED, "note": f"{disputed}; {row['note']}"}
        rows.append(row)
    return rows


def histories(decisions: Decisions) -> dict[Key, list[Decision]]:
    """For a student, a lab and a question: every mark and comment, on any version, oldest first."""
    found: dict[Key, list[Decision]] = defaultdict(list)
    for key, history in decisions.history.items():
        if key[0] in ("mark", "comment"):
            found[key[1:4]] += history
    return {key: sorted(history) for key, history in found.items()}


def earlier_marks(answer: Answer, history: list[Decision]) -> list[str]:
    """A line for each mark or comment that this answer had before, the latest first."""
    decisions = answer.work.decisions
    keys = [answer.key("mark"), answer.key("comment")]
    current = {decisions.history[key][-1].id for key in keys if key in decisions.history}
    lines = []
    for each in reversed(history):
        if each.id not in current and each.value is not None:
            line = f"{in_words(each.key, each.value, decisions)} ({each.who}, {each.at})"
            if each.key[4] != answer.written.version:
                line = tr("on another version: {what}", what=line)
            lines.append(line)
    return lines


def dispute(key: Key, decisions: Decisions) -> str:
    """Who says what, if markers differ."""
    if not decisions.dispute(key):
        return ""
    return tr("Markers differ. {sides}", sides=in_words(key, decisions.latest(key), decisions))


def in_words(key: Key, value: Any, decisions: Decisions) -> str:
    """A decision's value, as a teacher would type it."""
    if sides := sides_of(value):
        return " | ".join(
            f"{who}: {in_words(key, each, decisions) or tr('nothing')}" for who, each in sides
        )
    if value is None:
        return ""
    match key:
        case ("mark", _, lab, question, _):
            return str(tidy((decisions.share(value) or 0) * decisions.points(int(lab), question)))
        case ("use", *_):
            return "yes" if value else "no"
        case ("assign_to", *_):
            return str(value[0] or value[1])
    return value if isinstance(value, str) else str(tidy(value))


def in_order(question: str) -> tuple[list[int], str]:
    return [int(part) for part in re.findall(r"\d+", question)], question


def _student(student: Student, ledger: Ledger, unsettled: list[HandIn]) -> Values:
    row: Values = dict(student_id=student.number, name=student.name)
    given, notes = [], []
    for lab in ledger.labs:
        work = ledger.works.get((student.key, lab))
        adjustments = ledger.adjustments.get((student.key, lab), [])
        remarks = []
        if work or adjustments:
            given.append(work.total if work else adjusted_by(adjustments, ledger.decisions))
            row[f"lab{lab}"] = tidy(given[-1])
        if work:
            remarks += work.outstanding
            if work.hand_in.late:
                remarks.append(tr("late"))
        elif any(ledger.decisions.dispute(key) for key in adjustments):
            remarks.append(tr("markers differ on its points"))
        if not work and (student.key, lab) in ledger.may_be_theirs:
            remarks.append(tr("a file to review may be theirs"))
        elif not work and not adjustments:
            remarks.append(tr("not handed in"))
        if remarks:
            notes.append(f"lab{lab}: {', '.join(remarks)}")
    notes += [f"{tr('unreadable')}: {each.file}" for each in unsettled if not each.lab]
    row |= dict(total=tidy(sum(given)) if given else None, note="; ".join(notes))
    for heading, column in ledger.roster.other_columns.items():
        row[_of_the_roster(heading)] = column.get(student.key)
    return row


def _of_the_roster(heading: str) -> str:
    is_ours = re.fullmatch(r"student_id|name|lab\d+|total|note", heading)
    return f"roster_{heading}" if is_ours else heading


def _grade(hand_in: HandIn) -> Values:
    student = hand_in.student or hand_in.signed
    row: Values = dict(file=hand_in.file, name=student.name, student_id=student.number)
    row |= dict(lab=hand_in.lab, status=hand_in.status, score=None, note=hand_in.note)
    if hand_in.submission and hand_in.verdict:
        results = hand_in.verdict.results
        row |= dict(score=hand_in.score, max_score=len(results))
        row |= {result.name: int(result.status == "passed") for result in results}
    return row


def _answer(answer: Answer, history: list[Decision]) -> Values:
    work, decisions = answer.work, answer.work.decisions
    row: Values = dict(student_id=work.student.number, name=work.student.name, lab=work.lab)
    row |= dict(question=answer.number, answer=_for_a_cell(answer.written.answer))
    row |= dict(mark=tidy(answer.given), comment=answer.comment, version=answer.written.version)
    row |= dict(out_of=tidy(answer.points))
    row["earlier_marks"] = "\n".join(earlier_marks(answer, history))[:MAX_SHOWN]
    notes = []
    for column in ("mark", "comment"):
        if disputed := dispute(answer.key(column), decisions):
            row[column] = DISPUTED
            notes.append(disputed)
    if not answer.written.answer:
        notes.append(tr("No answer."))
    if elsewhere := work.submission.elsewhere(answer.number):
        notes += [tr("But this was typed elsewhere:"), _for_a_cell(elsewhere)]
    if answer.files:
        notes.append(tr("It may be in {files}.", files=", ".join(answer.files[:10])))
    if answer.given is None and any(each.key[4] != answer.written.version for each in history):
        notes.append(tr("Replaced since you marked it: see earlier_marks."))
    return row | dict(note=" ".join(notes)[: 3 * MAX_SHOWN])


def _for_a_cell(cells: list[Cell]) -> str:
    text = as_text(cells)
    picture = r"!\[[^\[\]\n]*\]\(<?(attachment|data):[^()]*\)"
    text = re.sub(picture, tr("[a picture: see the report]"), text)
    if len(text) > MAX_SHOWN:
        return text[:MAX_SHOWN] + tr("[the rest is in the report]")
    return text
