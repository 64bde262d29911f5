"""A term's marking: the gradebook, marks.xlsx, and running the command again."""

import errno
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from itertools import zip_longest
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import psutil
import pytest

from labcore import cli
from labcore.grading import grade as grading
from labcore.grading.similar import alike
from labcore.grading.submission import Submission
from labcore.homework.exercises import EXERCISES, LABS
from tests.answers_corpus import entries
from tests.workbook import (
    PICTURE,
    answered,
    cell_with,
    hand_in,
    insert,
    rows_of,
    solved,
    type_into,
    zipped,
)

RELEASED = Path(__file__).with_name("released")
FULL = len(LABS[1])
ROSTER = "名单\n学号,姓名\n0001,张三\n0002,李四\n0003,王五\n0004,赵六\n0005,=孙七\n"
ESSAY = (
    "单位换成厘米以后，均值的第一个分量乘以一百，方差乘以一万，相关系数保持不变，对数似然整体下降。"
)
WRONG = "def mle_mean(X): return X.sum(axis=0)"


def zhang(answer=ESSAY):
    notebook = answered(
        solved(1, "张三", "0001"), q1=answer, q2="=1+1 <b>$x^2$ ![](attachment:a.png)"
    )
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
    run(root, "--roster", str(root / "class.csv"))
    return root


@pytest.fixture
def term(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "term")


def run(root, *options, source="a.zip"):
    cli.main(["grade", str(root / source), "--out", str(root / "out"), *options])
    return rows_of(root / "out", "gradebook", "student_id")


def page(root, name):
    return (root / f"out/{name}.html").read_text(encoding="utf-8")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_gradebook_has_every_student_and_says_what_is_outstanding(term):
    book = rows_of(term / "out", "gradebook", "student_id")
    assert list(book["0001"]) == ["student_id", "name", "lab1", "lab2", "lab3", "total", "note"]
    assert [row["lab1"] for row in book.values()] == [str(FULL), str(FULL), "", "", ""]
    notes = ("1.1, 1.2 unmarked", "late", "to review", "0004-赵六.rar", "not handed in")
    for row, note in zip(book.values(), notes, strict=True):
        assert note in row["note"]
    files = rows_of(term / "out")
    assert "ask for the .ipynb" in files["0004-赵六.rar"]["note"]
    assert "passes more exercises" in files["0002-李四/first.ipynb"]["note"]
    assert files["0001-张三.zip/实验一.ipynb"]["status"] == "graded"


def test_a_report_holds_its_own_students_work_alone(term):
    report = page(term, "feedback/0001_张三_lab1")
    for part in ("def mle_mean", "saved result", ESSAY, "<msup>", PICTURE, "&lt;b&gt;", "so far"):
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


def test_the_teacher_decides(term, monkeypatch):
    monkeypatch.setattr(grading, "run_notebook", None)  # nothing is new, so nothing is run
    out = term / "out"
    type_into(out, "written", dict(student_id="0001"), mark=1, comment="<i>好")
    type_into(out, "written", dict(student_id="0001", question="1.1"), mark="２.５")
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
    assert "&lt;i&gt;好" in page(term, "feedback/0001_张三_lab1")
    assert "张三" not in page(term, "feedback/0003_王五_lab1")


@pytest.mark.parametrize(
    ("sheet", "entry", "said"),
    [
        ("written", dict(mark="good"), "written, cell F2: 'good'"),
        ("written", dict(mark=2), "from 0 to 1"),
        ("written", dict(mark="=1/2"), "not a formula"),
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
    hand_in(term, {"赵六.ipynb": answered(solved(1), q1="Late."), "a.zip": zipped(download())})
    run(term, *options, source="赵六.ipynb")
    totals = [row["total"] for row in run(term, *options).values()]
    assert totals == [str(FULL + 0.5), str(FULL), "", str(FULL), ""]
    book = openpyxl.load_workbook(term / "out/marks.xlsx")
    assert (book["mine"]["A1"].value, book["written"]["B2"].value) == ("=1+1", "my note")


def test_a_replaced_answer_keeps_its_old_mark_in_view_but_not_in_the_total(term):
    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    before = float(run(term)["0001"]["total"])
    again = download() | {"0001-张三.zip": zipped({"实验一.ipynb": zhang("Another answer.")})}
    row = run(hand_in(term, {"a.zip": zipped(again)}))["0001"]
    assert (float(row["total"]), row["note"]) == (before - 1, "lab1: 1.1 unmarked")
    rows = openpyxl.load_workbook(term / "out/marks.xlsx")["written"].values
    old, new = (each for each in rows if each[:4] == ("0001", "张三", 1, "1.1"))
    assert (old[4:6], new[4:6]) == ((ESSAY, 1), ("Another answer.", None))
    assert "NOT APPLIED" in old[7]
    assert "Replaced since you marked it" in page(term, "summary")


def test_typing_in_a_rebuilt_sheet_is_kept(term):
    (term / "out/gradebook.csv").write_bytes(b"typed by hand")
    run(term)
    assert [p.read_bytes() for p in term.glob("out/kept/*/gradebook.csv")] == [b"typed by hand"]


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EACCES)])
def test_a_full_disk_or_a_locked_file_leaves_every_file_whole(term, monkeypatch, call, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    type_into(term / "out", "written", {}, mark=1)
    before = contents(term)
    monkeypatch.setattr(*((os, call) if call == "fsync" else (Path, call)), fail)
    with pytest.raises(SystemExit, match=rf"marks\.xlsx: {os.strerror(code)}"):
        run(term)
    assert contents(term) == before


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_stopping_keeps_finished_marks_and_leaves_nothing_behind(tmp_path, ending):
    endless = insert(solved(1), "def mle_mean", "while True: pass")
    hand_in(tmp_path, {"in/a.ipynb": solved(1), "in/b.ipynb": endless, "temp/.keep": ""})
    grader = psutil.Popen(
        [sys.executable, "-m", "labcore", "grade", "in", "--out", "out", "--timeout", "99"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "temp")},
        stderr=subprocess.PIPE,
    )
    while not (list(tmp_path.glob("out/state/files/*.json")) and (workers := grader.children())):
        assert grader.poll() is None
        time.sleep(0.1)
    grader.send_signal(getattr(signal, ending))
    assert grader.communicate(timeout=60)[1] == b"labcore: stopped.\n"
    assert not any(worker.is_running() for worker in workers)
    assert [path.name for path in (tmp_path / "temp").iterdir()] == [".keep"]
    run(hand_in(tmp_path, {"c.ipynb": solved(2)}), source="c.ipynb")
    assert list(rows_of(tmp_path / "out")) == ["a.ipynb", "c.ipynb"]


def test_results_from_0_1_0_are_kept_whole_and_their_scores_stand(tmp_path):
    shutil.unpack_archive(RELEASED / "results-0.1.0.zip", tmp_path / "out")
    before = contents(tmp_path / "out")
    book = run(hand_in(tmp_path, {"late.ipynb": solved(1, "王五", "0003")}), source="late.ipynb")
    assert [row["total"] for row in book.values()] == ["4", "5", str(FULL)]
    assert set(before.values()) <= set(contents(tmp_path / "out/kept").values())
    assert "grades.xlsx" in page(tmp_path, "summary")


def test_results_from_0_2_0_keep_their_typed_marks(tmp_path):
    shutil.unpack_archive(RELEASED / "results-0.2.0.zip", tmp_path / "out")
    book = run(hand_in(tmp_path, {"late.ipynb": solved(1, "王五", "0003")}), source="late.ipynb")
    assert [row["total"] for row in book.values()] == ["5.5", "5", str(FULL)]
    assert "A comment." in page(tmp_path, "feedback/0001_张三_lab1")
    assert "这是总和" in page(tmp_path, "feedback/0002_李四_lab1")


def test_a_better_score_does_not_hide_written_answers(tmp_path):
    first = answered(solved(1, "张三", "0001", mle_mean=WRONG), q1=ESSAY)
    hand_in(tmp_path, {"in/a.ipynb": first, "in/b.ipynb": solved(1, "张三", "0001")})
    assert run(tmp_path, source="in")["0001"]["note"] == "lab1: to review"


def test_honest_code_is_never_called_alike_but_a_renamed_copy_is():
    def work(name, code):
        return SimpleNamespace(student=name, answers={}, submission=Submission(1, code=code))

    styles = [[(n, source) for n, _, source in entries("right") if n == e] for e in EXERCISES]
    codes = [dict(filter(None, each)) for each in zip_longest(*styles)]
    honest = [work(str(place), code) for place, code in enumerate(codes)]
    assert alike(honest) == {}
    name, longest = max((pair for each in styles for pair in each), key=lambda pair: len(pair[1]))
    (group,) = alike([*honest, work("copy", {name: re.sub(r"\bX\b", "rows", longest)})])
    assert "copy" in group
