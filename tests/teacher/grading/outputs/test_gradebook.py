"""The gradebook, the reports and the summary."""

import re

import openpyxl

from labcore.teacher.grading.outputs import folder
from labcore.teacher.grading.running import jobs
from tests.support.grading import hand_in, rows_of, zipped
from tests.support.notebooks import LABS, PICTURE, solved
from tests.support.term import ESSAY, FULL, page, run


def test_the_gradebook_has_every_student_and_says_what_is_outstanding(term):
    book = rows_of(term / "out", "gradebook", "student_id")
    assert list(book["0001"]) == [
        "student_id",
        "name",
        *(f"lab{lab}" for lab in LABS),
        "total",
        "grade",
        "note",
        "lab1_max",
        "lab1_weight",
        "班级",
    ]
    assert [row["lab1"] for row in book.values()] == [str(FULL), str(FULL), "", "", ""]
    notes = (
        "1.1, 1.2, 1.3, 1.4, 1.5 unmarked",
        "late",
        "to review",
        "0004-赵六.rar",
        "not handed in",
    )
    for row, note in zip(book.values(), notes, strict=True):
        assert note in row["note"]
    files = rows_of(term / "out")
    assert "ask for the .ipynb" in files["0004-赵六.rar"]["note"]
    assert "does not count" in files["0002-李四/first.ipynb"]["note"]
    assert files["0001-张三.zip/实验一.ipynb"]["status"] == "graded"


def test_a_report_holds_its_own_students_work_alone(term):
    report = page(term, "feedback/0001_张三_lab1")
    for part in ("def mle_mean", "saved result", ESSAY, "<msup>", PICTURE, "so far"):
        assert part in report
    assert not re.search("李四|王五|Nearly|<script|://", report)
    assert re.search("Nearly the same (1.1|notebook).*张三.*李四", page(term, "summary"))


def test_text_stays_text_in_every_sheet(term):
    for name in ("marks", "gradebook", "grades"):
        book = openpyxl.load_workbook(term / f"out/{name}.xlsx")
        cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
        assert "0001" in {cell.value for cell in cells}
        assert "f" not in {cell.data_type for cell in cells}
    assert rows_of(term / "out", "gradebook", "student_id")["0005"]["name"] == "'=孙七"


def test_typing_in_a_rebuilt_sheet_is_kept(term):
    (term / "out/gradebook.csv").write_bytes(b"typed by hand")
    run(term)
    assert [p.read_bytes() for p in term.glob("out/kept/*/gradebook.csv")] == [b"typed by hand"]


def test_the_zips_name_says_late_and_the_language_is_remembered(term):
    hand_in(term, {"补交.zip": zipped({"a.ipynb": solved(1, "赵六")})})
    run(term, "--language", "zh", source="补交.zip")
    assert "迟交;" in run(term)["0004"]["note"]
    assert '<html lang="zh">' in page(term, "summary")
    for name, sheet in (("marks", "written"), ("gradebook", "Sheet1")):
        book = openpyxl.load_workbook(term / f"out/{name}.xlsx")
        assert (book[sheet]["A1"].value, book[sheet]["A1"].comment.text) == ("student_id", "学号")
        assert "每" in book["about (说明)"]["C1"].value


def test_a_run_with_nothing_new_rewrites_nothing(term, monkeypatch):
    monkeypatch.setattr(jobs, "run_notebook", None)
    monkeypatch.setattr(folder, "write_atomically", None)
    assert run(term)["0001"]["lab1"] == str(FULL)
