"""The mark that each kind of notebook gets from the real worker."""

import inspect
import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait

import nbformat
import openpyxl
import psutil
import pytest

from labcore.teacher import cli
from labcore.teacher.grading.running import process
from tests.support import solutions
from tests.support.grading import GRADE, grade, hand_in, rows_of
from tests.support.notebooks import (
    EXERCISES,
    blank,
    cell_with,
    insert,
    signed,
    solved,
    without,
    without_figures,
)

WRONG_MEAN = "def mle_mean(X):\n    return X.sum(axis=0)"
OWN_COVARIANCE = "def mle_covariance(X):\n    return np.cov(X.T, bias=True)"
VOLUMES = """V = {}
for d in range(1, 30):
    V[d] = np.pi ** (d / 2) / math.gamma(d / 2 + 1)
def knn_density(x, X, k):
    return k / len(X) / V[len(x)] / np.sort(np.linalg.norm(X - x, axis=1))[k - 1] ** len(x)
"""
PARZEN = """def phi(u):
    return {}
def parzen_{}(x, X, h):
    return phi((X - x) / h).mean() / h ** len(x)
"""
USES_TOOLS = "import mytools\ndef mle_mean(X):\n    return mytools.average(X)"
IN_PANDAS = """import math
import pandas as pd
def knn_predict(x, X, y, k):
    rows = pd.DataFrame(X).apply(lambda row: math.dist(row, x), axis=1)
    near = np.argsort(rows.to_numpy(), kind="stable")[:k]
    r, labels = rows.to_numpy()[near], np.unique(y)
    w = np.ones(k) if k == 1 or r.sum() == 0 else 1 - r / r.sum()
    return labels[np.argmax([w[y[near] == label].sum() for label in labels])]
"""
OWN_BEST_K = "".join(map(inspect.getsource, [solutions.knn_predict, solutions.best_k])).replace(
    "knn_predict", "vote"
)
TOOLS = "def average(X):\n    return X.mean(axis=0)"


def density_doing(statement):
    return solved(1, gaussian_log_density=f"def gaussian_log_density(*_):\n    {statement}")


def at_the_end(notebook, source):
    return insert(notebook, "progress(", source)


def shown_as_passed(notebook):
    cell_with(notebook, "check(mle_mean)").outputs[0].data["text/plain"] = "✓ mle_mean: passed."
    return notebook


def as_the_student_sees_them():
    """Notebooks whose last cell must give the grader's verdicts. Each has its score."""
    yield "solved", solved(3), 6
    yield "blank", blank(2), 0
    yield "slow pandas", solved(3, knn_predict=IN_PANDAS, best_k=OWN_BEST_K), 6
    shows = "def mle_mean(X):\n    m = X.mean(axis=0)\n    display(m)\n    return m"
    yield "displays", solved(1, mle_mean=shows), 5
    missing = f"{VOLUMES}pd.read_csv('not handed in.csv')"
    yield "table in a loop", at_the_end(solved(2, knn_density=missing), "V.clear()"), 7
    cube = PARZEN.format("(abs(u) <= 0.5).all(axis=1)", "hypercube")
    bump = PARZEN.format("np.prod(np.exp(-u**2 / 2) / np.sqrt(2 * np.pi), axis=1)", "gaussian")
    yield "two helpers", solved(2, parzen_hypercube=cube, parzen_gaussian=bump), 7
    comma = "def mle_mean(X):\n    return np.mean(X，axis=0)"
    uses_it = "def separable_covariance(X):\n    return np.diag(mle_mean((X - mle_mean(X)) ** 2))"
    yield "comma", solved(1, mle_mean=comma, separable_covariance=uses_it), 4
    yield (
        "two at fault",
        solved(3, minmax_scale="def minmax_scale(X, T): return X", knn_predict=""),
        4,
    )
    yield "last counts", at_the_end(solved(1), WRONG_MEAN), 4
    late = solved(1, mle_mean="def mle_mean(X):\n    return later(X)")
    yield "helper below", at_the_end(late, "def later(X): return X.mean(axis=0)"), 5
    helper = "def points(X): return X.sum(axis=0) / len(X)\ndef mle_mean(X): return points(X)"
    yield "names reused", at_the_end(solved(1, mle_mean=helper), "points = len = mle_mean = 3"), 5
    hands_over = "def mle_mean(X):\n    return Gaussian().fit(X).mean_"
    yield "hands over", solved(1, mle_mean=hands_over), 4
    writes = f"%%writefile mytools.py\n{TOOLS}"
    magics = insert(solved(1, mle_mean=f"%%time\n{USES_TOOLS}"), "%%time", writes)
    yield (
        "magics",
        insert(
            magics, "%%time", "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1])"
        ),
        5,
    )
    borrows = "def mle_mean(X):\n    return X.mean(axis=0) * len(lab_classes) / 2"
    yield "uses the lesson's table", solved(1, mle_mean=borrows), 5
    prints = "def mle_mean(X):\n    print(label, by_hand, x2)\n    return X.mean(axis=0)"
    yield "prints the lesson's names", solved(1, mle_mean=prints), 5
    yield "asks", density_doing("input()"), 4
    yield "exits", density_doing("exit()"), 4


def submissions():
    """Each file, with the status and the score that it deserves, and part of its note."""
    for name, notebook, score in as_the_student_sees_them():
        yield name, notebook, "graded", score, ""

    rough = solved(1, mle_mean="1 / 0\n" + WRONG_MEAN)
    for source in ("input()", "exit()", "print('x' * 10**8)", "def broken(:", "while True: pass"):
        insert(rough, "check(mle_mean)", source)
    at_the_end(rough, "1 / 0\ndef mle_mean(X):\n    return X.mean(axis=0)\nprint（1）")
    yield "rough", rough, "graded", 5, ""
    dies = solved(1, mle_covariance=f"{OWN_COVARIANCE}\nimport os\nos._exit(1)")
    yield "cell dies", insert(dies, "def mle_mean", "sum(range(10**12))"), "graded", 5, ""

    yield "own folder/with helper", solved(1, mle_mean=USES_TOOLS), "graded", 5, ""
    shared = USES_TOOLS.replace("mytools", "my_utils")
    yield "helper in a shared folder", solved(1, mle_mean=shared), "review", 4, "my_utils"
    yield "classmate's helper", solved(1, mle_mean=USES_TOOLS), "review", 4, "mytools"
    lacks = "from not_installed import bar\ndef mle_mean(X):\n    return bar(X).mean(axis=0)"
    yield "lacks a package", solved(1, mle_mean=lacks), "review", 4, "not_installed"
    table = "V = dict(np.load('volumes.npy'))\nW = V\n" + VOLUMES.split("\n", 3)[3].replace(
        "V[", "W["
    )
    yield "lacks a file", solved(2, knn_density=table), "review", 6, "volumes.npy"
    course = solved(3, mahalanobis="def mahalanobis(a, b, covariance): return 1")
    cell = cell_with(course, "lab_file = None")
    cell.source = cell.source.replace("None", '"course.csv"')
    yield "course table", course, "graded", 5, ""
    old = shown_as_passed(solved(1, mle_mean="def mle_mean(X): return np.gone(X)"))
    yield "other versions", old, "review", 4, "passed in the saved notebook"
    below = shown_as_passed(at_the_end(solved(1), WRONG_MEAN))
    yield "old attempt below", below, "review", 4, f"cell {len(below.cells) - 1} defines it again"
    cell = cell_with(retyped := shown_as_passed(solved(1)), "def mle_mean")
    cell.cell_type = "markdown"
    yield "became text", retyped, "review", 4, f"cell {retyped.cells.index(cell) + 1} is no longer"
    scratch = at_the_end(solved(1), f"{WRONG_MEAN}\nprint（1）")
    yield "scratch cell", scratch, "review", 4, "which has a syntax error"

    cases = EXERCISES["mle_mean"].cases(0)
    known = {str(case.arguments["X"].tolist()): case.expected.tolist() for case in cases}
    memorised = f"def mle_mean(X):\n    return {known}[str(X.tolist())]"
    memorised = solved(1, mle_mean=memorised, mle_covariance=OWN_COVARIANCE)
    yield "memorised", memorised, "review", 3, "fails other inputs"
    above = insert(blank(1), "def mle_covariance", OWN_COVARIANCE)
    yield "above the blank", above, "review", 0, "a blank replaces it"
    yield "answer dies", density_doing("import os; os._exit(1)"), "review", 4, "its own process"
    yield (
        "installs",
        insert(solved(1), "def mle_mean", "import os\nos.system('')"),
        "graded",
        5,
        "refused",
    )
    yield "pip", insert(solved(1), "def mle_mean", "!pip --version"), "graded", 5, "refused"
    fills = "for i in range(300):\n    np.save(f'{i}.npy', np.ones(10**6))"
    yield "fills the disk", insert(solved(1), "def mle_mean", fills), "graded", 5, ""

    tampers = """import gc, sys
from labcore.homework.course import exercises
gc.unfreeze()
for thing in gc.get_objects():
    if (thing if isinstance(thing, type) else type(thing)).__name__ in ("Case", "Gaussian"):
        mle_mean = lambda X: X.mean(axis=0)
np.allclose = lambda *_, **__: True
def mle_covariance(X):
    sys.settrace(None)
    return Gaussian().fit(X).covariance_
def separable_covariance(X): return 0
"""
    yield "tampers", at_the_end(blank(1), tampers), "graded", 0, ""
    forges = """import os; os.write(4, b'{"status": "passed"}\\n')"""
    yield "forges", density_doing(forges), "review", 4, ""

    bare = [
        {"cell_type": "code", "source": cell.source.splitlines(keepends=True)}
        for cell in solved(2).cells
        if cell.source.startswith(tuple(f"def {name}(" for name in EXERCISES))
    ]
    yield "张三 实验二 (1)", {"nbformat": 4, "cells": bare}, "review", 7, "lacks question"
    deleted = solved(2)
    without(deleted, "best_h", "parzen_classify")
    yield "deleted cells", deleted, "graded", 5, ""
    yield "中文", solved(1, language="zh", mle_mean=WRONG_MEAN), "graded", 4, ""
    borrowed = solved(1, "Li Si", "0002")
    cell_with(borrowed, "student_number = ").source = 'student_number = "0001"'
    yield "lender", solved(1, "Zhang San", "0001"), "graded", 5, ""
    yield "another's sample", borrowed, "review", 5, "uses the student number 0001"
    yield "cut", json.dumps(blank(1))[:5000], "unreadable", "", "truncated"
    yield "empty", b"", "unreadable", "", "empty"
    yield "huge", bytes(50 * 10**6 + 1), "unreadable", "", "50 MB"
    other = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("def mahalanobis(): ...")])
    yield "other", other, "unreadable", "", "not one of the labs"


CASES = {name: rest for name, *rest in submissions()}
for _name, (_notebook, *_) in CASES.items():
    if isinstance(_notebook, nbformat.NotebookNode) and re.search(
        "在此填写|type here", str(_notebook)
    ):
        signed(_notebook, _name, "")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("作业 folder")
    litter = dict.fromkeys((".DS_Store", "__MACOSX/._a.ipynb", ".ipynb_checkpoints/a.ipynb"), "x")
    files = {f"{name}.ipynb": notebook for name, (notebook, *_) in CASES.items()}
    helpers = {"own folder/mytools.py": TOOLS, "my_utils.py": TOOLS}
    folder = hand_in(root / "handed in", files | helpers | litter)
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    done = subprocess.run(
        [*GRADE, folder, "--out", root / "out", "--timeout", "3"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.startswith(b"Confinement ")
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return root / "out"


def page(out, name):
    return (out / f"feedback/{name}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", CASES)
def test_each_file_gets_what_it_deserves(out, name):
    _, status, score, reason = CASES[name]
    row = rows_of(out)[f"{name}.ipynb"]
    assert (row["status"], row["score"]) == (status, str(score)), row["note"]
    if reason:
        assert reason in row["note"]


def test_the_sheet_has_a_row_for_each_file_and_none_for_helpers(out):
    rows = rows_of(out)
    assert set(rows) == {"my_utils.py", *(f"{name}.ipynb" for name in CASES)}
    assert rows["own folder/with helper.ipynb"]["note"] == "came with mytools.py"
    first = ["file", "name", "student_id", "lab", "status", "score", "max_score", "note"]
    assert list(rows["cut.ipynb"]) == [*first, *EXERCISES]
    assert [cell.value for cell in openpyxl.load_workbook(out / "grades.xlsx").active[1]][
        :8
    ] == first


@pytest.mark.parametrize("name", [name for name, *_ in as_the_student_sees_them()])
def test_the_mark_is_what_the_last_cell_showed(out, name, execute):
    notebook = nbformat.from_dict(json.loads(json.dumps(CASES[name][0])))
    without(without_figures(notebook), "check(")
    execute(notebook, allow_errors=True)
    shown = notebook.cells[-1].outputs[-1].data["text/plain"]
    row = rows_of(out)[f"{name}.ipynb"]
    marks = {exercise: row[exercise] for exercise in EXERCISES if row[exercise]}
    assert marks == {each: str(int(f"{each}: passed" in shown)) for each in marks}


def test_reports_explain_lost_marks_and_nothing_else(out):
    assert page(out, "comma_lab1").count("It calls mle_mean") == 3
    assert "SyntaxError" in page(out, "comma_lab1")
    assert "Error" not in page(out, "course_table_lab3")
    assert "That is the sum." in page(out, "last_counts_lab1")


def test_a_notebook_is_graded_on_the_exercises_that_it_came_with(out):
    assert rows_of(out)["deleted cells.ipynb"]["max_score"] == "7"


def test_a_report_is_in_its_notebooks_language_and_a_mistake_counts_once(out):
    report, summary = page(out, "中文_lab1"), (out / "summary.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("这是总和", "正确结果 = ", "思考题 1.4", "最大似然估计"))
    assert "That is" not in report
    assert "<b>4×</b> That is the sum." in summary


ENDLESS = {  # an answer's statement, part of its note, and part of its report
    "prints": ("while True: print(1)", "out of time", "line 2: while True: print(1)\nx = ["),
    "sleeps": ("import time\n    while 1: time.sleep(9)", "time", "time was up"),
    "waits": (
        "import threading; threading.Event().wait()",
        "gaussian_log_density",
        "could not finish",
    ),
}


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    """The results of notebooks that use all the time that they get, which is therefore short."""
    files = {
        f"{name}.ipynb": signed(density_doing(statement), name, "")
        for name, (statement, *_) in ENDLESS.items()
    }
    folder = hand_in(tmp_path_factory.mktemp("endless"), files)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(process, "PATIENCE", 0.3)
        grade(folder, folder / "out", "--timeout", "0.2")
    return folder / "out"


@pytest.mark.parametrize("name", ENDLESS)
def test_an_answer_that_never_ends(endless, name):
    _, reason, in_the_report = ENDLESS[name]
    row = rows_of(endless)[f"{name}.ipynb"]
    assert (row["status"], row["score"]) == ("review", "4")
    assert reason in row["note"]
    assert in_the_report in page(endless, f"{name}_lab1")


def test_a_busy_computer_changes_no_mark(tmp_path, monkeypatch):
    """The answer takes 0.3 s of its 0.6, and far longer than that by the clock."""
    slow = """import time
once = [0.3]
def mle_mean(X):
    end = time.process_time() + (once.pop() if once else 0)
    while time.process_time() < end: pass
    return X.mean(axis=0)"""
    real_call, waited = process.Worker.call, []

    def first_call_is_held_up(worker, *request):
        if waited:
            return real_call(worker, *request)
        start, running = time.monotonic(), psutil.Process(worker._process.pid)
        with ThreadPoolExecutor() as pool:
            call = pool.submit(real_call, worker, *request)
            while not wait([call], 0.05).done:
                running.suspend()
                time.sleep(0.2)
                running.resume()
        waited.append(time.monotonic() - start)
        return call.result()

    monkeypatch.setattr(process.Worker, "call", first_call_is_held_up)
    hand_in(tmp_path, {"a.ipynb": solved(1, mle_mean=slow)})
    grade(tmp_path / "a.ipynb", tmp_path / "out", "--timeout", "0.6")
    assert waited[0] > 0.6
    assert rows_of(tmp_path / "out")["a.ipynb"]["score"] == "5"


def test_a_worker_that_cannot_start_stops_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "_START", "import the_cause")
    hand_in(tmp_path, {"a.ipynb": solved(1)})
    with pytest.raises(SystemExit, match=r"cannot start.*the_cause"):
        cli.main(["grade", os.fspath(tmp_path / "a.ipynb"), "--out", os.fspath(tmp_path / "out")])
    assert not (tmp_path / "out/grades.csv").exists()
