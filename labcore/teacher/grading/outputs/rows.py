"""The rows of each sheet, as the ledger gives them."""

import re
from collections import defaultdict

from labcore.homework import course
from labcore.language import tr
from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.submission import Submission, as_text
from labcore.teacher.grading.intake.attachments import short_name
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.outputs import describe
from labcore.teacher.grading.outputs.sheet import Values
from labcore.teacher.grading.record.decisions import WEIGHT
from labcore.teacher.grading.record.facts import File
from labcore.teacher.grading.record.final_grade import final_grade
from labcore.teacher.grading.record.graded_lab import Item
from labcore.teacher.grading.record.ledger import Ledger, tidy
from labcore.teacher.grading.record.resubmissions import is_late
from labcore.teacher.grading.record.store import Key

DISPUTED = "?"  # what a cell shows while two markers differ on it
MAX_SHOWN = 8_000  # characters of an answer in a cell


def gradebook(ledger: Ledger, students: list[Student]) -> list[Values]:
    """Return a row for each of these students."""
    unsettled = defaultdict(list)
    for file in ledger.files:
        if file.doubts:
            for student in file.owners:
                unsettled[student.key].append(file)
    labs = ledger.labs
    return [_student(one, labs, ledger, unsettled[one.key]) for one in students]


def gradebook_columns(ledger: Ledger) -> list[str]:
    labs = [f"lab{number}" for number in sorted({*ledger.lab_items, *ledger.labs})]
    ours = ["student_id", "name", *labs, "total", "grade", "note"]
    for lab in ledger.labs:
        ours += [f"lab{lab}_max", f"lab{lab}_weight"]
    return ours + list(map(_roster_heading, ledger.roster.other_columns))


def grades(ledger: Ledger) -> list[Values]:
    """Return a row for each file, with the results of its checks."""
    return [_grade(file) for file in ledger.files]


def grades_columns(ledger: Ledger) -> list[str]:
    ours = ["file", "name", "student_id", "lab", "status", "score", "max_score", "note"]
    verdicts = [file.verdict for file in ledger.files if file.verdict]
    names = {result.name for verdict in verdicts for result in verdict.results}
    return [*ours, *course.exercises(), *sorted(names - course.exercises().keys())]


def written(ledger: Ledger) -> list[Values]:
    """Return a row for each written answer that counts, question by question."""
    answers = [answer for graded in ledger.graded.values() for answer in graded.answers.values()]
    answers.sort(key=lambda answer: (answer.graded.lab, question_order(answer.name)))
    return [_answer(answer) for answer in answers]


def points(ledger: Ledger) -> list[Values]:
    """Return a row for each lab's weight, and for each of its exercises and questions."""
    items = []
    for graded in ledger.graded.values():
        items += [(graded.lab, name) for name in [WEIGHT, *graded.exercises, *graded.answers]]
    rows = []
    for lab, item in dict.fromkeys(items):
        disputed = describe.dispute(ledger.decisions, [("points", str(lab), item)])
        worth = DISPUTED if disputed else tidy(ledger.decisions.points(lab, item))
        rows.append(dict(lab=lab, item=item, points=worth, disputed=disputed))
    return rows


def files(ledger: Ledger) -> list[Values]:
    """Return a row for each file, with the teacher's decisions on it."""
    decisions, rows = ledger.decisions, []
    for file in ledger.files:
        grade = _grade(file)
        row = {name: grade[name] for name in ("file", "student_id", "name", "lab", "status")}
        row |= dict(score=grade["score"], note=file.note, version=file.version)
        for column in ("assign_to", "use"):
            current = decisions.current((column, file.id))
            row[column] = describe.in_words(current[-1], decisions) if current else ""
            if disputed := describe.dispute(decisions, [(column, file.id)]):
                row |= {column: DISPUTED, "note": f"{disputed}; {row['note']}"}
        if file.doubts and row["use"] == "yes":
            row["use"] = ""  # there is a new question, which another yes answers
        rows.append(row)
    return rows


def adjustments(ledger: Ledger) -> dict[Key, list[Values]]:
    """Return the rows of each student's adjustments, by the name of their entry in marks.xlsx."""
    students, found = {student.key: student for student in ledger.students}, {}
    for (who, lab), keys in ledger.adjustments.items():
        student = students.get(who, Student(who, ""))
        maximum = ledger.maximum(student, lab)
        disputed = describe.dispute(ledger.decisions, keys, maximum)
        row = dict(student_id=student.number or student.name, lab=lab, disputed=disputed)
        rows = [row | dict(points=DISPUTED, reason="")] if disputed else []
        for share, reason in ledger.decisions.get(*keys) or []:
            rows.append(row | dict(points=tidy(share * maximum), reason=reason))
        found["adjust", who, str(lab)] = rows
    return {tuple(name): rows for name, rows in found.items()}


def question_order(number: str) -> tuple[list[int], str]:
    """Return a key by which 1.9 sorts before 1.10."""
    return [int(part) for part in re.findall(r"\d+", number)], number


def all_else(submission: Submission) -> list[Cell]:
    """Return all that the student wrote besides the exercises. A blank answer may be in it."""
    answers = [cell for written in submission.written.values() for cell in written.answer]
    return sorted(answers + submission.other, key=lambda cell: cell.number)


def _student(student: Student, labs: list[int], ledger: Ledger, unsettled: list[File]) -> Values:
    row: Values = dict(student_id=student.number, name=student.name)
    totals, notes = [], []
    for lab in labs:
        total = ledger.total(student, lab)
        if total is not None:
            totals.append(total)
            row[f"lab{lab}"] = tidy(total)
        row[f"lab{lab}_max"] = tidy(ledger.maximum(student, lab))
        row[f"lab{lab}_weight"] = tidy(ledger.decisions.weight(lab))
        if remarks := _remarks(student, lab, ledger, unsettled):
            notes.append(f"lab{lab}: {', '.join(remarks)}")
    notes += [f"{tr('unreadable')}: {file.name}" for file in unsettled if not file.lab]
    row |= dict(total=tidy(sum(totals)) if totals else None, note="; ".join(notes))
    row["grade"] = final_grade(student, ledger)
    for heading, column in ledger.roster.other_columns.items():
        row[_roster_heading(heading)] = column.get(student.key)
    return row


def _remarks(student: Student, lab: int, ledger: Ledger, unsettled: list[File]) -> list[str]:
    if graded := ledger.graded.get((student.key, lab)):
        return graded.outstanding + ([tr("late")] if is_late(graded.file) else [])
    remarks = []
    if ledger.decisions.conflict(*ledger.adjustments.get((student.key, lab), [])):
        remarks.append(tr("markers differ on its points"))
    if any(file.lab == lab for file in unsettled):
        remarks.append(tr("a file to review may be theirs"))
    elif ledger.total(student, lab) is None:
        remarks.append(tr("not handed in"))
    return remarks


def _roster_heading(heading: str) -> str:
    is_ours = re.fullmatch(r"student_id|name|lab\d+(_max|_weight)?|total|grade|note", heading)
    return f"roster_{heading}" if is_ours else heading


def _grade(file: File) -> Values:
    student = file.student or file.signed
    row: Values = dict(file=file.name, name=student.name, student_id=student.number)
    row |= dict(lab=file.lab, status=file.status, score=None, note=file.note)
    if file.submission and file.verdict:
        results = file.verdict.results
        row |= dict(score=len(file.passed), max_score=len(results))
        row |= {result.name: int(result.status == "passed") for result in results}
    return row


def _answer(answer: Item) -> Values:
    graded, earlier = answer.graded, describe.earlier_marks(answer)
    row: Values = dict(student_id=graded.student.number, name=graded.student.name, lab=graded.lab)
    row |= dict(question=answer.name, answer=_as_cell_text(answer.written.answer))
    row |= dict(mark=tidy(answer.given), comment=answer.comment, version=answer.written.version)
    row |= dict(out_of=tidy(answer.points), earlier_marks="\n".join(earlier)[:MAX_SHOWN])
    notes = []
    if graded.awaits_a_choice:
        notes.append(tr("First choose which of this student's files counts."))
    for column in ("mark", "comment"):
        if disputed := describe.dispute(graded.decisions, answer.keys(column), answer.points):
            row[column] = DISPUTED
            notes.append(disputed)
    if answer.unjudged:
        notes.append(tr("A criterion was added after this was marked. Please look at it again."))
    if not answer.written.answer:
        notes.append(tr("No answer."))
        if names := [short_name(file, graded.file) for file in graded.file.attachments]:
            notes.append(tr("It may be in {files}.", files=", ".join(names[:10])))
        if cells := all_else(graded.submission):
            notes += [tr("This is all else that they wrote:"), _as_cell_text(cells)]
    on_rivals = [("mark", rival.id, answer.name) for rival in graded.rivals]
    if answer.given is None and graded.decisions.current(*on_rivals):
        notes.insert(0, tr("Replaced since you marked it: see earlier_marks."))
    return row | dict(note=" ".join(notes)[: 3 * MAX_SHOWN])


def _as_cell_text(cells: list[Cell]) -> str:
    text = as_text(cells)
    picture = r"!\[[^\[\]\n]*\]\(<?(attachment|data):[^()]*\)"
    text = re.sub(picture, tr("[a picture: see the report]"), text)
    if len(text) > MAX_SHOWN:
        return text[:MAX_SHOWN] + tr("[the rest is in the report]")
    return text
