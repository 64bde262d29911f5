"""A term's marking: the gradebook, marks.xlsx, and running the command again."""

import contextlib
import errno
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
from itertools import zip_longest
from pathlib import Path

import openpyxl
import psutil
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.worksheet.table import Table

from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.outputs import folder
from labcore.teacher.grading.outputs.similar import find_similar
from labcore.teacher.grading.running import jobs
from tests import workbook
from tests.answers_corpus import entries
from tests.workbook import (
    EXERCISES,
    LABS,
    PICTURE,
    answered,
    blank,
    cell_with,
    grade,
    hand_in,
    insert,
    rows_of,
    sheet_rows,
    solved,
    stand_in_for_the_worker,
    type_into,
    zipped,
)

GRADE = [sys.executable, "-m", "labcore.teacher", "grade"]
FULL = len(LABS[1])
ROSTER = "名单\n班级,学号,姓名\n2班,0001,张三\n,0002,李四\n,0003,王五\n,0004,赵六\n,0005,=孙七\n"
ESSAY = (
    "单位换成厘米以后，均值的第一个分量乘以一百，方差乘以一万，相关系数保持不变，对数似然整体下降。"
)
WRONG = "def mle_mean(X): return X.sum(axis=0)  # WRONG"


def zhang(answer=ESSAY):
    notebook = answered(solved(1, "张三", "0001"), q1=answer, q2="=1+1 $x^2$ ![](attachment:a.png)")
    cell_with(notebook, "=1+1").attachments = {"a.png": {"image/png": PICTURE.partition(",")[2]}}
    cell = cell_with(insert(notebook, "progress(", "print('my own')"), "my own")
    cell.outputs = [dict(output_type="stream", name="stdout", text="saved result")]
    return notebook


def download():
    return {
        "0001-张三.zip": zipped({"实验一.ipynb": zhang()}, "gbk"),
        "0002-李四/first.ipynb": solved(1, mle_mean=WRONG),
        "0002-李四/补交.ipynb": answered(solved(1), q1=ESSAY.replace("以后", "之后")),
        "0003-王五/a.ipynb": solved(1, "王五", "0001"),
        "0004-赵六.rar": "Rar!",
    }


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = hand_in(tmp_path_factory.mktemp("term"), {"a.zip": zipped(download(), "gbk")})
    hand_in(root, {"class.csv": ROSTER.encode("gbk")})
    with pytest.MonkeyPatch.context() as patch:
        stand_in_for_the_worker(patch)
        run(root, "--roster", root / "class.csv", "--encoding", "gbk")
    return root


@pytest.fixture
def term(first_run, tmp_path, quick):
    return shutil.copytree(first_run, tmp_path / "term")


def run(root, *options, source="a.zip"):
    return grade(root / source, root / "out", *options)


def page(root, name):
    return workbook.page(root / "out", name)


def contents(folder):
    """All but the record, which may have grown."""
    files = [path for path in folder.rglob("*") if path.is_file() and path.parent.name != "state"]
    return {path: path.read_bytes() for path in files}


def test_the_gradebook_has_every_student_and_says_what_is_outstanding(term):
    book = rows_of(term / "out", "gradebook", "student_id")
    assert list(book["0001"]) == [
        "student_id",
        "name",
        "lab1",
        "lab2",
        "lab3",
        "total",
        "note",
        "班级",
    ]
    assert [row["lab1"] for row in book.values()] == [str(FULL), str(FULL), "", "", ""]
    notes = ("1.1, 1.2, 1.3, 1.4 unmarked", "late", "to review", "0004-赵六.rar", "not handed in")
    for row, note in zip(book.values(), notes, strict=True):
        assert note in row["note"]
    files = rows_of(term / "out")
    assert "ask for the .ipynb" in files["0004-赵六.rar"]["note"]
    assert "passes more exercises" in files["0002-李四/first.ipynb"]["note"]
    assert files["0001-张三.zip/实验一.ipynb"]["status"] == "graded"


def test_a_report_holds_its_own_students_work_alone(term):
    report = page(term, "feedback/0001_张三_lab1")
    for part in ("def mle_mean", "saved result", ESSAY, "<msup>", PICTURE, "so far"):
        assert part in report
    assert not re.search("李四|王五|Nearly|<script|://", report)
    assert re.search("Nearly the same 1.1.*张三.*李四", page(term, "summary"))


def test_text_stays_text_in_every_sheet(term):
    for name in ("marks", "gradebook", "grades"):
        book = openpyxl.load_workbook(term / f"out/{name}.xlsx")
        cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
        assert "0001" in {cell.value for cell in cells}
        assert "f" not in {cell.data_type for cell in cells}
    assert rows_of(term / "out", "gradebook", "student_id")["0005"]["name"] == "'=孙七"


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
    assert re.search("<i>好 .*<mi>y</mi><mn>3", page(term, "feedback/0001_张三_lab1"))
    assert "张三" not in page(term, "feedback/0003_王五_lab1")


@pytest.mark.parametrize(
    ("sheet", "entry", "said"),
    [
        ("written", dict(mark="good"), "written, cell F2: 'good'"),
        ("written", dict(mark=2), "from 0 to 1"),
        ("written", dict(mark="=1/2"), "not a formula"),
        ("written", dict(comment="=bank!A1"), "plain text, not a formula"),
        ("written", dict(version="v0", mark=1), "in a row as labcore wrote it"),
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


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_a_late_file_loses_nothing(term, options):
    type_into(term / "out", "written", dict(student_id="0001", question="1.1"), mark=0.5)
    book = openpyxl.load_workbook(term / "out/marks.xlsx")
    book.create_sheet("mine")["A1"] = "=1+1"
    book["written"].insert_cols(2)
    book["written"]["B1"], book["written"]["B2"] = "my column", "my note"
    book.save(term / "out/marks.xlsx")
    hand_in(
        term, {"赵六.ipynb": answered(solved(1, "赵六"), q1="Late."), "a.zip": zipped(download())}
    )
    run(term, *options, source="赵六.ipynb")
    totals = [row["total"] for row in run(term, *options).values()]
    assert totals == [str(FULL + 0.5), str(FULL), "", str(FULL), ""]
    book = openpyxl.load_workbook(term / "out/marks.xlsx")
    assert (book["mine"]["A1"].value, book["written"]["B2"].value) == ("=1+1", "my note")


def test_a_replaced_answer_keeps_its_old_mark_in_view_but_not_in_the_total(term):
    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    type_into(term / "out", "files", dict(file="0003-王五/a.ipynb"), use="no")
    before = float(run(term)["0001"]["total"])
    row = run(hand_in(term, {"b.ipynb": zhang("Another answer.")}), source="b.ipynb")["0001"]
    assert (float(row["total"]), row["note"]) == (before - 1, "lab1: 1.1 unmarked")

    rows = openpyxl.load_workbook(term / "out/marks.xlsx")["written"].values
    old, new = (each for each in rows if each[:4] == ("0001", "张三", 1, "1.1"))
    assert (old[4:6], new[4:6]) == ((ESSAY, 1), ("Another answer.", None))
    assert "AN OLD ROW" in old[7]
    assert "Replaced since you marked it" in new[7]
    assert new[10].startswith("on another version: 1 (marks.xlsx")


def test_typing_in_a_rebuilt_sheet_is_kept(term):
    (term / "out/gradebook.csv").write_bytes(b"typed by hand")
    run(term)
    assert [p.read_bytes() for p in term.glob("out/kept/*/gradebook.csv")] == [b"typed by hand"]


def test_a_later_file_by_the_same_path_takes_nothing_away(term):
    week_2 = {"0002-李四/补交.ipynb": blank(1), "0001-张三.zip": zipped({"实验一.ipynb": blank(1)})}
    book = run(hand_in(term, {"a.zip": zipped(week_2)}))
    assert [book[number]["lab1"] for number in ("0001", "0002")] == [str(FULL)] * 2


def test_two_nameless_files_by_one_path_are_both_kept(term):
    for number, answer in (("0004", "First."), ("0005", "Second.")):
        run(hand_in(term, {"x.ipynb": answered(solved(1), q1=answer)}), source="x.ipynb")
        (row,) = (r for r in sheet_rows(term / "out", "files", status="review") if "x" in r["file"])
        type_into(term / "out", "files", dict(file=row["file"]), assign_to=number)
    book = run(term)
    assert [book[number]["lab1"] for number in ("0004", "0005")] == [str(FULL)] * 2


def test_a_mark_is_a_share_of_its_question(term):
    for question, mark in (("1.1", 0), ("1.2", 0.5), ("1.3", 1)):
        type_into(term / "out", "written", dict(student_id="0001", question=question), mark=mark)
        type_into(term / "out", "points", dict(item=question), points=10)
    assert run(term)["0001"]["lab1"] == str(FULL + 15)
    rows = sheet_rows(term / "out", "written", student_id="0001")
    assert [(row["mark"], row["out_of"]) for row in rows] == [(0, 10), (5, 10), (10, 10), (None, 1)]


def test_where_two_markers_differ_the_teacher_is_asked(term):
    out, first = term / "out", dict(student_id="0001", question="1.1")
    copy = shutil.copy(out / "marks.xlsx", term / "assistant.xlsx")
    type_into(out, "written", first, mark=1)
    type_into(copy, "files", dict(file="0003-王五/a.ipynb"), use="no")
    type_into(out, "adjust", None, student_id="0004", lab=1, points=2)
    type_into(copy, "written", dict(student_id="0001"), mark=0.5)
    type_into(copy, "adjust", None, student_id="0005", lab=1, points=3)
    book = run(term, "--marks", copy)
    assert [row["lab1"] for row in book.values()] == [str(FULL + 1.5), str(FULL), "", "2", "3"]
    assert book["0001"]["note"] == "lab1: 1.1 unmarked"
    (row,) = sheet_rows(out, "written", **first)
    assert (row["mark"], row["note"]) == (
        "?",
        "Markers differ. marks.xlsx: 1 | assistant.xlsx: 0.5",
    )
    type_into(out, "written", first, mark=0.75)
    type_into(out, "adjust", dict(student_id="0005"), student_id=None, lab=None, points=None)
    book = run(term, "--marks", copy)
    assert (book["0001"]["lab1"], book["0001"]["note"], book["0005"]["lab1"]) == ("7.25", "", "")


@pytest.mark.parametrize("loss", [lambda path: path.write_bytes(b""), Path.unlink])
def test_a_lost_workbook_comes_back_with_the_teachers_own_sheet(term, loss):
    type_into(term / "out", "written", dict(student_id="0001"), mark=1, comment="Good.")
    changed(term, lambda book: book.create_sheet("mine").append(["kept"]))
    before = run(term)
    loss(term / "out/marks.xlsx")
    assert run(term) == before
    assert openpyxl.load_workbook(term / "out/marks.xlsx")["mine"]["A1"].value == "kept"
    assert sheet_rows(term / "out", "written", student_id="0001")[0]["comment"] == "Good."


def changed(term, change):
    book = openpyxl.load_workbook(term / "out/marks.xlsx")
    change(book)
    book.save(term / "out/marks.xlsx")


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


def test_the_zips_name_says_late_and_the_language_is_remembered(term):
    hand_in(term, {"补交.zip": zipped({"a.ipynb": solved(1, "赵六")})})
    run(term, "--language", "zh", source="补交.zip")
    assert run(term)["0004"]["note"].startswith("lab1: 迟交;")
    assert '<html lang="zh">' in page(term, "summary")
    for name, sheet in (("marks", "written"), ("gradebook", "Sheet1")):
        book = openpyxl.load_workbook(term / f"out/{name}.xlsx")
        assert (book[sheet]["A1"].value, book[sheet]["A1"].comment.text) == ("student_id", "学号")
        assert "每" in book["about (说明)"]["C1"].value


def test_finished_reports_go_back_as_the_download_came(term, capsys):
    files = {
        "赵六_71_assignsubmission_file/sub/a.zip": zipped({"b.ipynb": solved(1, "赵六")}),
        "孙七_72_assignsubmission_file_a.ipynb": answered(
            solved(1, "孙七", "0005"), q1="Unmarked."
        ),
        "zhangsan_5_6_lab2.ipynb": solved(2, "张三"),
        "第一组/0002.zip": zipped({"deep/a.ipynb": solved(2, "李四")}),
    }
    run(hand_in(term, {"in/moodle.zip": zipped(files)}), source="in")
    assert "Lab 1: finished reports in return/lab1.zip: 1. Held back: 3." in capsys.readouterr().out
    type_into(term / "out", "written", dict(student_id="0005"), mark=1)
    run(term)
    with zipfile.ZipFile(term / "out/return/lab1.zip") as archive:
        names = [
            "赵六_71_assignsubmission_file/lab1_report.html",
            "孙七_72_assignsubmission_file_lab1_report.html",
        ]
        assert archive.namelist() == names
        assert archive.read(names[0]).decode() == page(term, "feedback/0004_赵六_lab1")
    with zipfile.ZipFile(term / "out/return/lab2.zip") as archive:
        assert archive.namelist() == ["zhangsan_5_6_lab2.html", "第一组/0002.html"]


def test_a_run_with_nothing_new_rewrites_nothing(term, monkeypatch):
    monkeypatch.setattr(jobs, "run_notebook", None)
    monkeypatch.setattr(folder, "write_atomically", None)
    assert run(term)["0001"]["lab1"] == str(FULL)


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EACCES)])
def test_a_file_that_cannot_be_written_stays_whole_and_no_mark_is_lost(
    term, monkeypatch, call, code
):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    before = contents(term)
    with monkeypatch.context() as patch:
        patch.setattr(*((os, call) if call == "fsync" else (Path, call)), fail)
        with pytest.raises(SystemExit, match=os.strerror(code)):
            run(term)
    assert contents(term) == before
    (term / "out/marks.xlsx").unlink()
    assert run(term)["0001"]["lab1"] == str(FULL + 4)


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
    assert rows_of(term / "out", "gradebook", "student_id")["0001"]["lab1"] == str(FULL + 4)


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
    assert [row["mark"] for row in sheet_rows(out, "written", student_id="0001")] == ["?", 1, 1, 1]
    assert [row["points"] for row in sheet_rows(out, "adjust")] == ["?"] * 3
    assert all("markers differ" in book[number]["note"] for number in ("0001", "0002"))


def test_two_markers_do_not_take_points_away_twice(term):
    out, late = term / "out", dict(student_id="0001", lab=1, points=-2)
    copy = shutil.copy(out / "marks.xlsx", term / "assistant.xlsx")
    type_into(out, "adjust", None, **late, reason="late")
    type_into(copy, "adjust", None, **late, reason="迟交")
    row = run(term, "--marks", copy)["0001"]
    assert (row["lab1"], "markers differ" in row["note"]) == (str(FULL - 2), True)
    type_into(out, "adjust", dict(reason="迟交"), points=0)
    type_into(out, "adjust", None, **late, reason="copied")
    row = run(term)["0001"]
    assert (row["lab1"], "markers differ" in row["note"]) == (str(FULL - 4), False)


def test_a_withdrawn_adjustment_does_not_come_back_in_other_words(term):
    out = term / "out"
    type_into(out, "adjust", None, student_id="0001", lab=1, points=1, reason="加分")
    run(term)
    copy = shutil.copy(out / "marks.xlsx", term / "assistant.xlsx")
    type_into(copy, "adjust", {}, reason="课堂加分")
    changed(term, lambda book: book["adjust"].delete_rows(2))
    row = run(term, "--marks", copy)["0001"]
    assert (row["lab1"], "markers differ" in row["note"]) == (str(FULL), True)


def test_a_workbook_with_every_row_deleted_takes_nothing_back(term):
    def empty(book):
        for name in ("written", "points", "files", "adjust"):
            book[name].delete_rows(2, 99)

    type_into(term / "out", "adjust", None, student_id="0001", lab=1, points=-2)
    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    run(term)
    changed(term, empty)
    assert run(term)["0001"]["lab1"] == str(FULL + 4 - 2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX limit on the size of files")
def test_a_disk_that_fills_loses_nothing(term):
    import resource

    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    run(hand_in(term, {"b.ipynb": solved(2, "赵六")}))
    room = (term / "out/state/record.sqlite").stat().st_size + 10_000
    done = subprocess.run(
        [*GRADE, term / "b.ipynb", "--out", term / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
    )
    assert re.fullmatch(rb"labcore: .*record\.sqlite cannot be used: .*\n", done.stderr)
    book = run(term, source="b.ipynb")
    assert (book["0001"]["lab1"], book["0004"]["lab2"]) == (str(FULL + 4), str(len(LABS[2])))


def verdicts_in(out):
    try:
        with contextlib.closing(
            sqlite3.connect(f"file:{out}/state/record.sqlite?mode=ro", uri=True)
        ) as record:
            return record.execute("SELECT count(*) FROM verdicts").fetchone()[0]
    except sqlite3.Error:
        return 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_run_that_is_stopped_is_finished_by_the_next(tmp_path, ending, quick, capsys):
    endless = insert(solved(1, "李四", "2"), "def mle_mean", "while True: pass")
    hand_in(
        tmp_path, {"in/a.ipynb": solved(1, "张三", "1"), "in/b.ipynb": endless, "temp/.keep": ""}
    )
    grader = psutil.Popen(
        [*GRADE, "in", "--out", "out", "--timeout", "99"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "temp")},
        stderr=subprocess.PIPE,
    )
    while not (verdicts_in(tmp_path / "out") and (workers := grader.children())):
        assert grader.poll() is None
        time.sleep(0.1)
    grader.send_signal(getattr(signal, ending))
    last_words = grader.communicate(timeout=60)[1]
    if ending != "SIGKILL":
        assert last_words == b"labcore: stopped.\n"
        assert not any(worker.is_running() for worker in workers)
        assert [path.name for path in (tmp_path / "temp").iterdir()] == [".keep"]
    book = run(hand_in(tmp_path, {"c.ipynb": solved(1, "王五", "3")}), source="c.ipynb")
    assert [row["total"] for row in book.values()] == [str(FULL)] * 3
    assert "a.ipynb" not in capsys.readouterr().out


def test_two_runs_at_once_keep_both_files(tmp_path):
    hand_in(tmp_path, {f"{n}.ipynb": solved(1, f"Student {n}", n) for n in "12"})
    runs = [subprocess.Popen([*GRADE, f"{n}.ipynb", "--out", "out"], cwd=tmp_path) for n in "12"]
    assert [each.wait() for each in runs] == [0, 0]
    book = rows_of(tmp_path / "out", "gradebook", "student_id")
    assert [row["total"] for row in book.values()] == [str(FULL)] * 2


def test_a_better_score_does_not_hide_written_answers(tmp_path, quick):
    first = answered(solved(1, "张三", "0001", mle_mean=WRONG), q1=ESSAY)
    hand_in(tmp_path, {"in/a.ipynb": first, "in/b.ipynb": solved(1, "张三", "0001")})
    assert run(tmp_path, source="in")["0001"]["note"] == "lab1: to review"
    assert ESSAY in page(tmp_path, "uncounted/a_lab1")


def test_honest_code_is_never_called_alike_but_a_renamed_copy_is():
    def work(code):
        cells = {name: Cell(1, "code", source) for name, source in code.items()}
        return Submission("", 1, "en", "", code=cells)

    styles = [[(n, source) for n, _, source in entries("right") if n == e] for e in EXERCISES]
    honest = [work(dict(filter(None, each))) for each in zip_longest(*styles)]
    assert find_similar(honest) == []
    name, longest = max((pair for each in styles for pair in each), key=lambda pair: len(pair[1]))
    ((group, items),) = find_similar([*honest, work({name: re.sub(r"\bX\b", "rows", longest)})])
    assert (group[-1], items) == (len(honest), [name])


@pytest.mark.parametrize("use", [None, "yes"])
def test_to_accept_a_file_is_no_choice_against_a_later_one(tmp_path, quick, use):
    hand_in(tmp_path, {"a/first.ipynb": solved(1, "张三", "0001", mle_mean=WRONG)})
    hand_in(tmp_path, {"b/second.ipynb": solved(1, "张三", "0001")})
    run(tmp_path, source="a")
    type_into(tmp_path / "out", "files", dict(file="first.ipynb"), use="yes")
    assert run(tmp_path, source="b")["0001"]["lab1"] == str(FULL)
    type_into(tmp_path / "out", "files", dict(file="second.ipynb"), use=use)
    row = run(tmp_path, source="b")["0001"]
    assert (row["lab1"], row["note"]) == (str(FULL), "")


@pytest.mark.parametrize("document", ["0001-张三/answers.pdf", "0001-张三.docx"])
def test_an_empty_answer_may_be_in_a_file_that_came_with_it(tmp_path, quick, document):
    files = {"0001-张三/a.ipynb": solved(1, "张三", "0001"), "b.ipynb": solved(1, "李四", "0002")}
    hand_in(tmp_path / "a", files | {document: "%PDF"})
    book = run(tmp_path, source="a")
    assert ("unmarked" in book["0001"]["note"], book["0002"]["note"]) == (True, "")
    assert document[-4:] in sheet_rows(tmp_path / "out", "written", student_id="0001")[0]["note"]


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


def test_a_roster_that_drops_students_says_so(term, capsys):
    hand_in(term, {"other.csv": "学号,姓名\n0001,张三\n"})
    run(term, "--roster", term / "other.csv")
    assert "lacks 4 of its students" in capsys.readouterr().out


def test_a_notebook_that_two_students_signed_is_to_review(tmp_path, quick):
    notebook = solved(1, "张三", "0001")
    cell_with(notebook, "张三").source += "\n\n姓名：李四\n\n学号：0002"
    run(hand_in(tmp_path, {"a.ipynb": notebook}), source="a.ipynb")
    row = rows_of(tmp_path / "out")["a.ipynb"]
    assert (row["status"], "more than one student number" in row["note"]) == ("review", True)
