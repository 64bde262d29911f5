"""Explain each sheet and column. The explanations are translated, but the names are not."""

from collections.abc import Iterable, Mapping
from typing import Any

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font

from labcore.language import N_, tr

TITLE = "about (说明)"
SHEETS = {
    "written": N_("A row for each written answer. Type its mark and your comment."),
    "points": N_("What each exercise and question is worth. Marks are rescaled when it changes."),
    "files": N_("A row for each file. Settle here whose it is, and whether it counts."),
    "adjust": N_("Add a row to give or take away points."),
    "gradebook": N_("A row for each student. It is rebuilt each time: type in marks.xlsx."),
    "grades": N_("A row for each file, with 1 or 0 for each exercise. It is rebuilt each time."),
}
COLUMNS = {
    "student_id": N_("The student's number"),
    "name": N_("The student's name"),
    "lab": N_("The lab's number"),
    "question": N_("The question's number"),
    "answer": N_("The answer, as it was typed"),
    "mark": N_("Type the mark, from 0 to what out_of shows, or a percentage"),
    "comment": N_("Type a comment for the student's report"),
    "note": N_("What labcore has to tell you"),
    "version": N_("Which version this row is about. Leave it as it is"),
    "out_of": N_("What the mark in this row is out of"),
    "earlier_marks": N_("What the mark and the comment were before, and who set them"),
    "item": N_("An exercise's name, a question's number, or weight: the lab's weight in the grade"),
    "points": N_("Type a number of points. An adjustment may be a percentage, such as -10%"),
    "disputed": N_("Where two markers differ: type what counts in place of the ?"),
    "file": N_("The path by which the file came"),
    "status": N_("graded; review, if it needs your decision; or unreadable"),
    "score": N_("How many exercises pass"),
    "max_score": N_("How many exercises there are"),
    "assign_to": N_("Type a student's number, to say whose the file is"),
    "use": N_("Type yes to accept or choose the file, or no to set it aside"),
    "reason": N_("For yourself. The student does not see it"),
    "lab1": N_("The points for lab 1, and so on. It is blank if nothing was handed in"),
    "lab1_max": N_("The most points that this student's handout of lab 1 offers, and so on"),
    "lab1_weight": N_("The weight of lab 1 in the grade, and so on"),
    "grade": N_("The weighted mean of the labs, out of 100. A lab not handed in counts as 0"),
    "total": N_("The sum over the labs. It is final once the note has nothing outstanding"),
}


def explain(book: Workbook, columns: Mapping[str, Iterable[str]], state: str = "") -> None:
    """Write the sheet that explains these sheets and their columns."""
    if TITLE in book.sheetnames:
        del book[TITLE]
    sheet = book.create_sheet(TITLE)
    for title, names in columns.items():
        sheet.append([title, None, tr(SHEETS[title])])
        for cell in sheet[sheet.max_row]:
            cell.font = Font(bold=True)
        for name in names:
            if name in COLUMNS:
                sheet.append([None, name, tr(COLUMNS[name])])
    if state:
        sheet.append(["state", state, tr("Keep this: it lets labcore tell what you have changed.")])
    for letter, width in zip("ABC", (12, 28, 90), strict=True):
        sheet.column_dimensions[letter].width = width


def read_state_id(book: Workbook) -> str:
    """Return the id of the state that a copy of marks.xlsx was written from, or "" if missing."""
    if TITLE in book.sheetnames:
        for label, value in book[TITLE].iter_rows(max_col=2, values_only=True):
            if label == "state":
                return str(value)
    return ""


def annotate(heading: Any, name: str) -> None:
    """Add a comment that explains a column, shown when the pointer rests on its heading."""
    if name in COLUMNS and (heading.comment is None or heading.comment.author == "labcore"):
        heading.comment = Comment(tr(COLUMNS[name]), "labcore", width=260)
