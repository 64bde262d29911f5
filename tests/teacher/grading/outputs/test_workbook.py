"""marks.xlsx, as a way to type marks."""

import errno
import re
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.worksheet.table import Table

from tests.support.grading import hand_in, rows_of, sheet_rows, type_into
from tests.support.notebooks import solved
from tests.support.term import FULL, changed, contents, page, run


def test_the_teacher_decides(term):
    out = term / "out"
    type_into(out, "written", dict(student_id="0001"), mark=1, comment="<i>好 $y^3$")
    type_into(out, "written", dict(student_id="0001", question="1.1"), mark="２.５", out_of=3)
    type_into(out, "points", dict(item="1.1"), points=3)
    type_into(out, "points", dict(item="mle_covariance"), points=2)
    type_into(out, "files", dict(file="0002-李四/first.ipynb"), use="Yes")
    type_into(out, "files", dict(file="0003-王五/a.ipynb"), assign_to=3)
    type_into(out, "adjust", None, student_id="0004", lab=1, points=2, reason="private reason")
    book = run(term)
    questions = page(term, "feedback/0001_张三_lab1").count("</span>Question")
    totals = [FULL + 1 + 2.5 + questions - 1, FULL, FULL + 1, 2]
    assert [float(row["total"]) for row in list(book.values())[:4]] == totals
    assert book["0001"]["note"] == book["0003"]["note"] == ""
    assert re.search("&lt;i&gt;好 .*<mi>y</mi><mn>3", page(term, "feedback/0001_张三_lab1"))
    assert "张三" not in page(term, "feedback/0003_王五_lab1")


@pytest.mark.parametrize(
    ("sheet", "entry", "said"),
    [
        ("written", dict(mark="good"), "written, cell F2: 'good'"),
        ("written", dict(mark=2), "from 0 to 1"),
        ("written", dict(mark="=1/2"), "not a formula"),
        ("written", dict(comment="=bank!A1"), "plain text, not a formula"),
        ("written", dict(version="v0", mark=1), "in a row that counts"),
        ("points", dict(points=-1), "points, cell C2"),
        ("files", dict(use="maybe"), "yes or no"),
        ("files", dict(assign_to="9999"), "files, cell G2"),
    ],
)
def test_a_bad_entry_is_named_and_changes_nothing(term, sheet, entry, said):
    type_into(term / "out", sheet, {}, **entry)
    before = contents(term)
    with pytest.raises(SystemExit, match=said):
        run(term)
    assert contents(term) == before


def test_a_mark_is_a_share_of_its_question(term):
    for question, mark in (("1.1", 0), ("1.2", 0.5), ("1.3", 1)):
        type_into(term / "out", "written", dict(student_id="0001", question=question), mark=mark)
        type_into(term / "out", "points", dict(item=question), points=10)
    assert run(term)["0001"]["lab1"] == str(FULL + 15)
    rows = sheet_rows(term / "out", "written", student_id="0001")
    assert [(row["mark"], row["out_of"]) for row in rows] == [
        (0, 10),
        (5, 10),
        (10, 10),
        (None, 1),
        (None, 1),
    ]


def test_where_two_markers_differ_the_teacher_is_asked(term):
    out, first = term / "out", dict(student_id="0001", question="1.1")
    copy = shutil.copy(out / "marks.xlsx", term / "assistant.xlsx")
    type_into(out, "written", first, mark=1)
    type_into(copy, "files", dict(file="0003-王五/a.ipynb"), use="no")
    type_into(out, "adjust", None, student_id="0004", lab=1, points=2)
    type_into(copy, "written", dict(student_id="0001"), mark=0.5)
    type_into(copy, "adjust", None, student_id="0005", lab=1, points=3)
    book = run(term, "--marks", copy)
    assert [row["lab1"] for row in book.values()] == [str(FULL + 2), str(FULL), "", "2", "3"]
    assert book["0001"]["note"] == "lab1: 1.1 unmarked"
    (row,) = sheet_rows(out, "written", **first)
    assert (row["mark"], row["note"]) == (
        "?",
        "Markers differ. marks.xlsx: 1 | assistant.xlsx: 0.5",
    )
    type_into(out, "written", first, mark=0.75)
    type_into(out, "adjust", dict(student_id="0005"), student_id=None, lab=None, points=None)
    book = run(term, "--marks", copy)
    assert (book["0001"]["lab1"], book["0001"]["note"], book["0005"]["lab1"]) == ("7.75", "", "")


@pytest.mark.parametrize("loss", [lambda path: path.write_bytes(b""), Path.unlink])
def test_a_lost_workbook_comes_back_with_the_teachers_own_sheet(term, loss):
    type_into(term / "out", "written", dict(student_id="0001"), mark=1, comment="Good.")
    changed(term, lambda book: book.create_sheet("mine").append(["kept"]))
    before = run(term)
    loss(term / "out/marks.xlsx")
    assert run(term) == before
    assert openpyxl.load_workbook(term / "out/marks.xlsx")["mine"]["A1"].value == "kept"
    assert sheet_rows(term / "out", "written", student_id="0001")[0]["comment"] == "Good."


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda book: setattr(book["points"], "title", "分值"), "no sheet named points"),
        (lambda book: book.remove(book["adjust"]), "no sheet named adjust"),
        (lambda book: book["written"].merge_cells("F2:F3"), "unmerge the cells F2:F3"),
        (lambda book: book["written"].delete_cols(6), "one column headed mark"),
    ],
)
def test_a_workbook_that_has_lost_its_shape_gets_a_message(term, change, message):
    changed(term, change)
    before = contents(term)
    with pytest.raises(SystemExit, match=message):
        run(term)
    assert contents(term) == before


def test_a_table_bold_words_and_a_filter_leave_a_valid_workbook(term):
    def decorate(book):
        sheet, bold = book["written"], InlineFont(b=True)
        sheet.title = "Temporary"
        sheet.title = "Written"
        sheet.add_table(Table(displayName="Marks", ref=sheet.dimensions))
        sheet["G2"] = CellRichText(TextBlock(bold, "two"), " ", TextBlock(bold, "words"))
        book["files"].auto_filter.add_filter_column(4, ["review"])

    changed(term, decorate)
    run(hand_in(term, {"赵六.ipynb": solved(1, "赵六")}), source="赵六.ipynb")
    with zipfile.ZipFile(term / "out/marks.xlsx") as archive:
        xml = archive.read("xl/worksheets/sheet1.xml").decode()
    assert "<autoFilter" not in xml
    assert not re.search(r"<t>\s|\s</t>", xml)
    sheet = openpyxl.load_workbook(term / "out/marks.xlsx")["Written"]
    assert (sheet.tables["Marks"].ref, sheet["G2"].value) == (sheet.dimensions, "two words")


def run_while_excel_holds_the_workbook(term):
    def replace(draft, target, real=Path.replace):
        if target == term / "out/marks.xlsx":
            raise PermissionError(errno.EACCES, "in use")
        return real(draft, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        with pytest.raises(SystemExit, match=r"marks\.xlsx could not be brought up to date"):
            run(term)


def test_a_workbook_that_excel_holds_keeps_back_nothing_else(term):
    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    run_while_excel_holds_the_workbook(term)
    assert rows_of(term / "out", "gradebook", "student_id")["0001"]["lab1"] == str(FULL + 5)


def test_what_is_taken_back_in_a_workbook_that_stayed_open_is_asked_about(term):
    out = term / "out"
    type_into(out, "written", dict(student_id="0001"), mark=1)
    for number in ("0001", "0002"):
        type_into(out, "adjust", None, student_id=number, lab=1, points=-2, reason="late")
    run_while_excel_holds_the_workbook(term)
    type_into(out, "written", dict(student_id="0001", question="1.1"), mark=None)
    type_into(out, "adjust", dict(student_id="0001"), reason="two days late")
    changed(term, lambda book: book["adjust"].delete_rows(3))
    book = run(term)
    assert [row["mark"] for row in sheet_rows(out, "written", student_id="0001")] == [
        "?",
        1,
        1,
        1,
        1,
    ]
    assert [row["points"] for row in sheet_rows(out, "adjust")] == [-2, "?"]
    assert ["markers differ" in book[number]["note"] for number in ("0001", "0002")] == [
        False,
        True,
    ]


def test_a_workbook_with_every_row_deleted_takes_nothing_back(term):
    def empty(book):
        for name in ("written", "points", "files", "adjust"):
            book[name].delete_rows(2, 99)

    type_into(term / "out", "adjust", None, student_id="0001", lab=1, points=-2)
    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    run(term)
    changed(term, empty)
    assert run(term)["0001"]["lab1"] == str(FULL + 5 - 2)


def test_a_mark_is_out_of_what_its_row_says_even_if_only_that_changed(term):
    where = dict(student_id="0001", question="1.1")
    type_into(term / "out", "written", where, mark=1)
    run(term)
    type_into(term / "out", "points", dict(item="1.1"), points=4)
    type_into(term / "out", "written", where, out_of=4)
    run(term)
    assert [(r["mark"], r["out_of"]) for r in sheet_rows(term / "out", "written", **where)] == [
        (1, 4)
    ]
