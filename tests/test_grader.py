"""`labcore grade` on a folder with every ordinary kind of trouble in it."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import openpyxl
import psutil
import pytest

from labcore.homework.exercises import EXERCISES
from labcore.homework.grader.submission import Cell, read_submission, written
from tests.workbook import blank, cell_with, insert, solved

GRADE = [sys.executable, "-m", "labcore", "grade"]
WRONG_MEAN = "def mle_mean(X):\n    return X.sum(axis=0)"
OWN_COVARIANCE = "def mle_covariance(X):\n    return np.cov(X.T, bias=True)"


def density_doing(statement):
    return solved(1, gaussian_log_density=f"def gaussian_log_density(*_):\n    {statement}")


def leaving_a_process(record):
    return (
        "import subprocess, sys, pathlib\n"
        "sleeper = [sys.executable, '-c', 'import time; time.sleep(300)']\n"
        "pid = subprocess.Popen(sleeper, start_new_session=True).pid\n"
        f"pathlib.Path({str(record)!r}).write_text(str(pid))\n"
    )


def has_ended(record):
    try:
        process = psutil.Process(int(record.read_bytes()))
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def submissions(record):
    """Each file, with the status and the score that it deserves."""
    yield "solved 2.ipynb", solved(2, "李四", "0042"), "graded", 5
    yield "group/solved 3.ipynb", solved(3, "李四", "0042"), "graded", 4
    for lab in (1, 2, 3):
        yield f"blank {lab}.ipynb", blank(lab), "graded", 0
    yield "twice a.ipynb", solved(1, "A", "7"), "review", 4
    yield "group/twice b.ipynb", solved(1, "A", "7"), "review", 4

    rough = solved(1, "=1+1", "<script>alert(1)</script>", mle_mean="1 / 0\n" + WRONG_MEAN)
    for source in ("input()", "exit()", "%matplotlib inline\nprint('x' * 10**8)", "def broken(:"):
        insert(rough, "check(mle_mean)", source)
    insert(rough, "progress(1)", "1 / 0\ndef mle_mean(X):\n    return X.mean(axis=0)")
    cell_with(rough, "Answer 1.2").source = "**Answer 1.2:** <img src=x> 似然无界"
    cell_with(rough, "check(mle_covariance)").source = "check = print"
    yield "rough.ipynb", rough, "graded", 4

    last = insert(solved(1, mle_covariance=OWN_COVARIANCE), "progress(1)", WRONG_MEAN)
    cell_with(last, "check(mle_mean)").outputs[0].data["text/plain"] = "mle_mean: passed."
    yield "last counts.ipynb", last, "graded", 3
    yield "syntax.ipynb", solved(1, separable_covariance="def separable_covariance(X)"), "graded", 3
    helpers = "def points(X): return X.sum(axis=0) / len(X)\ndef mle_mean(X): return points(X)"
    yield (
        "names reused.ipynb",
        insert(solved(1, mle_mean=helpers), "progress(1)", "len = 3"),
        "graded",
        4,
    )
    slips = solved(
        1,
        mle_mean="%%time\n1 / 0\ndef mle_mean(X):\n    return X.mean(axis=0)",
        mle_covariance=f"{OWN_COVARIANCE}\nprint（1）",
    )
    yield "slips beside answers.ipynb", slips, "graded", 4
    yield (
        "above the blank.ipynb",
        insert(blank(1), "def mle_covariance", OWN_COVARIANCE),
        "review",
        0,
    )
    yield "asks.ipynb", density_doing("input()"), "graded", 3
    yield "exits.ipynb", density_doing("exit()"), "graded", 3
    yield "answer loops.ipynb", density_doing("while True: print(1)"), "review", 3
    dies = solved(
        1, mle_mean="def mle_mean(X):\n    import os; os._exit(1)", mle_covariance=OWN_COVARIANCE
    )
    yield "answer dies.ipynb", dies, "review", 3
    yield "cell loops.ipynb", insert(solved(1), "def mle_mean", "while True: pass"), "review", 4
    dies = solved(
        1, mle_covariance=f"{OWN_COVARIANCE}\n{leaving_a_process(record)}import os\nos._exit(1)"
    )
    yield "cell dies.ipynb", dies, "review", 4

    spy = "import os\nassert 'TEACHER_SECRET' not in os.environ and not os.listdir()"
    if sys.platform == "linux":
        insert(spy_book := solved(1), "progress(1)", "hog = np.ones(2**29)")
    else:
        spy_book = solved(1)
    yield "limits.ipynb", insert(spy_book, "def mle_mean", spy), "graded", 4

    bare = [
        {"cell_type": "code", "source": cell.source.splitlines(keepends=True)}
        for cell in solved(2).cells
        if cell.source.startswith(tuple(f"def {name}(" for name in EXERCISES))
    ]
    old = {"nbformat": 4, "nbformat_minor": 0, "cells": bare}
    old["metadata"] = {"kernelspec": {"name": "conda-env-ml", "display_name": "ml"}}
    yield "张三 实验二 (1).ipynb", old, "graded", 5

    yield "cut.ipynb", json.dumps(blank(1))[:5000].encode(), "unreadable", None
    yield "empty.ipynb", b"", "unreadable", None
    yield "huge.ipynb", bytes(50 * 10**6 + 1), "unreadable", None
    yield "report.pdf", b"%PDF-1.7\n\xe2\xe3", "unreadable", None
    yield "work.zip", b"PK\x03\x04", "unreadable", None
    other = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("def mahalanobis(): ...")])
    yield "other.ipynb", other, "unreadable", None


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("作业 folder")
    folder, expected = root / "handed in", {}
    litter = [
        (name, b"x") for name in (".DS_Store", "__MACOSX/._a.ipynb", ".ipynb_checkpoints/a.ipynb")
    ]
    for name, content, *deserved in [*submissions(root / "pid"), *litter]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            content if isinstance(content, bytes) else json.dumps(content).encode()
        )
        if deserved:
            expected[name] = (deserved[0], "" if deserved[1] is None else str(deserved[1]))
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    done = subprocess.run(
        [*GRADE, folder, "--out", root / "out", "--timeout", "10"],
        env=os.environ | {"TEACHER_SECRET": "1"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert f"[{len(expected)}/{len(expected)}]".encode() in done.stdout
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return root, expected


def rows_of(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_each_file_gets_what_it_deserves(run):
    root, expected = run
    rows = rows_of(root / "out")
    assert {name: (row["status"], row["score"]) for name, row in rows.items()} == expected
    for name in ("solved 2.ipynb", "group/solved 3.ipynb"):
        assert rows[name]["note"] == ""
    assert list(rows["cut.ipynb"]) == [
        *("file", "name", "student_id", "lab", "status", "score", "max_score", "note"),
        *EXERCISES,
    ]
    assert [rows["last counts.ipynb"][name] for name in list(EXERCISES)[:5]] == [*"0111", ""]


def test_notes_give_the_reason(run):
    rows = rows_of(run[0] / "out")
    for name, reason in {
        "cut.ipynb": "truncated",
        "empty.ipynb": "empty",
        "huge.ipynb": "50 MB",
        "report.pdf": ".pdf",
        "other.ipynb": "none of the three labs",
        "twice a.ipynb": "group/twice b.ipynb",
        "answer loops.ipynb": "gaussian_log_density timed out",
        "cell dies.ipynb": "killed the kernel",
    }.items():
        assert reason in rows[name]["note"]


def test_limits_on_a_submission(run):
    note = rows_of(run[0] / "out")["limits.ipynb"]["note"]
    assert "AssertionError" not in note
    assert "MemoryError" in note or sys.platform != "linux"
    assert has_ended(run[0] / "pid")


def test_text_stays_text(run):
    out = run[0] / "out"
    assert rows_of(out)["rough.ipynb"]["name"] == "'=1+1"
    sheet = {row[0].value: row for row in openpyxl.load_workbook(out / "grades.xlsx").active}
    assert (sheet["rough.ipynb"][1].value, sheet["rough.ipynb"][1].data_type) == ("=1+1", "s")
    assert [cell.value for cell in sheet["solved 2.ipynb"][1:6]] == ["李四", "0042", 2, "graded", 5]
    assert sheet["cut.ipynb"][5].value is None
    for page in (out / "summary.html", out / "feedback/rough.feedback.html"):
        html = page.read_text(encoding="utf-8")
        assert "&lt;img src=x&gt; 似然无界" in html
        assert not any(text in html for text in ("<script", "<img", "://"))


def test_pages_name_the_mistakes(run):
    root, expected = run
    assert len(list((root / "out/feedback").iterdir())) == len(expected)
    summary = (root / "out/summary.html").read_text(encoding="utf-8")
    assert "That is the sum." in summary
    assert "Its cell is not valid Python." in summary


def test_a_notebook_from_the_first_release_still_grades(tmp_path):
    """Never edit that file: it stands for the notebooks that students already have."""
    shutil.copytree(Path(__file__).with_name("released"), tmp_path / "in")
    command = [*GRADE, tmp_path / "in", "--out", tmp_path / "in"]
    subprocess.run(command, check=True, capture_output=True)
    rows = rows_of(tmp_path / "in")
    assert [(row["score"], row["note"]) for row in rows.values()] == [
        ("4", ""),
        ("5", ""),
        ("4", ""),
    ]

    (tmp_path / "in/grades.csv").write_bytes(b"marks entered by hand")
    assert b"--force" in subprocess.run(command, capture_output=True).stderr
    assert (tmp_path / "in/grades.csv").read_bytes() == b"marks entered by hand"
    subprocess.run([*command, "--force"], check=True, capture_output=True)
    assert rows_of(tmp_path / "in") == rows


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_stopping_leaves_nothing_behind(tmp_path, ending):
    record = tmp_path / "pid"
    notebook = insert(solved(1), "def mle_mean", leaving_a_process(record) + "while True: pass")
    nbformat.write(notebook, tmp_path / "a.ipynb")
    (tmp_path / "temp").mkdir()
    grader = psutil.Popen(
        [*GRADE, tmp_path / "a.ipynb", "--out", tmp_path / "out"],
        env=os.environ | {"TMPDIR": str(tmp_path / "temp")},
        stderr=subprocess.PIPE,
    )
    while not (record.exists() and record.read_bytes()):
        assert grader.poll() is None
        time.sleep(0.1)
    (kernel,) = grader.children()
    grader.send_signal(ending)
    assert grader.communicate(timeout=60)[1] == b"labcore: stopped.\n"
    assert has_ended(record)
    assert not kernel.is_running()
    assert not [*(tmp_path / "temp").iterdir(), *(tmp_path / "out").iterdir()]


@pytest.mark.parametrize(
    "text",
    [
        "**Name (姓名):** 张三\n\n**Student number (学号):** 0012",
        "**Name (姓名):** *张三*\n\n**Student number (学号):** *００１２*",
        "**Name (姓名):**张三 *type here*\n\n**Student number (学号):**\n0012",
        "姓名：张三　学号：0012 班级：2班",
        "姓名：张三学号：0012",
        "**Name（姓名）：** *type here*\n张三<br>\n\n学号 0012",
        "- name: 张三\n- student id: 0012",
    ],
)
def test_names_as_students_type_them(tmp_path, text):
    notebook = blank(1)
    cell_with(notebook, "**Name").source = text
    nbformat.write(notebook, tmp_path / "a.ipynb")
    found = read_submission(tmp_path / "a.ipynb")
    assert (found.name, found.student_id, found.answers) == ("张三", "0012", {})


def test_a_blank_number_and_an_answer_in_the_questions_cell(tmp_path):
    notebook = blank(1)
    cell_with(notebook, "**Name").source += "\n\n班级：2班"
    cell_with(notebook, "Question 1.1").source += "\n答：乘以100\nQuestion 1.2 is related."
    notebook.cells.append(nbformat.v4.new_markdown_cell("1.3 ![a](attachment:a.png)"))
    nbformat.write(notebook, tmp_path / "a.ipynb")
    found = read_submission(tmp_path / "a.ipynb")
    assert (found.name, found.student_id) == ("", "")
    assert found.answers == {
        "1.1": "答：乘以100\nQuestion 1.2 is related.",
        "1.3": "[a picture: see the notebook]",
    }


def test_written_answers_wherever_students_put_them():
    cells = [
        Cell("markdown", "**Question 1.1.** Why?"),
        Cell("markdown", "I replaced the marker."),
        Cell("code", "1 + 1"),
        Cell("markdown", "**Question 1.2.** How?"),
        Cell("markdown", "**Answer 1.2:** *write your answer here*\n\n# My heading\nSo."),
        Cell("markdown", "## Hand in\n\nNot an answer."),
    ]
    assert written(cells)["answer"] == {
        "1.1": "I replaced the marker.\n\n1 + 1",
        "1.2": "# My heading\nSo.",
    }
