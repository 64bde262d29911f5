"""A teacher changes a lab, hands it out, and has it graded against what was handed out."""

import json
import re
import shutil
import zipfile

import nbformat
import pytest

from labcore import shipped
from labcore.homework import check, progress
from labcore.teacher import cli
from labcore.teacher.handout import pack
from tests.support import RELEASED
from tests.support.grading import grade, hand_in, page, rows_of, sheet_rows, zipped
from tests.support.notebooks import (
    LABS,
    NOTEBOOKS,
    answered,
    blank,
    cell_with,
    insert,
    signed,
    solved,
    with_text,
    without,
    without_figures,
)

OWN_EXERCISE = """from labcore.homework import Exercise, table

EXERCISES = [
    Exercise(
        "feature_ranges",
        draw=lambda random, n, d: dict(X=table(random, n, d)),
        answer=lambda X: X.max(axis=0) - X.min(axis=0),
        mistakes={"That is the max. Subtract the min.": lambda X: X.max(axis=0)},
    ),
]
"""
BLANK = "def feature_ranges(X):\n    raise NotImplementedError"
RANGES = "def feature_ranges(X):\n    return np.ptp(X, axis=0)"
pytestmark = pytest.mark.filterwarnings("ignore:Proactor event loop")


def with_exercise(notebook):
    return insert(
        insert(notebook, "def mle_covariance", BLANK), "def mle_covariance", "check(feature_ranges)"
    )


def changed_lab():
    """Questions and exercises reworded, added, dropped and reordered. No figures, for speed."""
    notebook = without(without_figures(blank(1)), "**Question 1.2", "**Answer 1.2")
    without(notebook, "(separable_covariance)", "def separable_covariance")
    without(notebook, "**Question 1.5", "Write your code here", "**Answer 1.5")
    cell = cell_with(notebook, "separable_covariance(rows")
    cell.source = cell.source.rpartition("\n")[0]
    cell_with(notebook, "**Question 1.1").source = "**Question 1.1.** What of millimetres?"
    with_text(notebook, "**Answer 1.4", "**Question 1.5.** Why?", "A hint.", "**Answer 1.5:**")
    third = notebook.cells.index(cell_with(notebook, "**Question 1.3"))
    notebook.cells[third - 2 : third + 2] = (
        notebook.cells[third : third + 2] + notebook.cells[third - 2 : third]
    )
    return with_exercise(notebook)


def hand_out(folder, files, *options):
    hand_in(folder / "mine", files)
    cli.main(["handout", str(folder / "labs.zip"), "--notebooks", str(folder / "mine"), *options])
    return folder / "labs.zip"


def posted(handout):
    with zipfile.ZipFile(handout) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def worked(handout, name="张三", number="0001", ranges=RANGES):
    (content,) = (content for name, content in posted(handout).items() if name.endswith(".ipynb"))
    notebook, model = nbformat.reads(content.decode(), 4), solved(1)
    for exercise in LABS[1]:
        if f"def {exercise.name}(" in str(notebook):
            definition = f"def {exercise.name}("
            cell_with(notebook, definition).source = cell_with(model, definition).source
    compare = cell_with(notebook, "def compare_models")
    compare.source = compare.source.replace(
        "separable_covariance(X_train)", "np.diag(X_train.var(0))"
    )
    cell_with(notebook, "def feature_ranges").source = ranges
    return signed(notebook, name, number)


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    table = (shipped.DATA / "mle_samples.csv").read_text(encoding="utf-8").replace("-5.3", "-15.3")
    files = {
        "第一次.ipynb": changed_lab(),
        "exercises.py": OWN_EXERCISE,
        "data/mle_samples.csv": table,
        "data/heights.csv": "height\n170\n",
    }
    return hand_out(tmp_path_factory.mktemp("course"), files | {"Untitled.ipynb": dict(cells=[])})


def test_it_holds_just_the_lab_that_the_folder_has_with_fresh_outputs(handout):
    files = posted(handout)
    assert [name for name in files if name.endswith(".ipynb")] == ["第一次.ipynb"]
    assert files["exercises.py"] == OWN_EXERCISE.encode()
    notebook = nbformat.reads(files["第一次.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert "-15.3" in str(cell_with(notebook, 'load("mle_samples")').outputs)
    last = notebook.cells[-1].outputs[0].data["text/plain"]
    assert "feature_ranges: not attempted" in last
    assert "separable" not in json.dumps(notebook.cells[-1])


def test_it_is_graded_as_it_was_handed_out_by_whoever_uses_the_folder(handout, tmp_path):
    out = tmp_path / "out"
    first = answered(worked(handout), q1="The third.")
    hand_in(tmp_path, {"a.ipynb": first, "old.ipynb": solved(1, "王五", "0003")})
    grade(tmp_path / "old.ipynb", out)
    assert rows_of(out)["old.ipynb"]["status"] == "graded"
    grade(tmp_path / "a.ipynb", out)
    assert rows_of(out)["a.ipynb"]["status"] == "review"
    assert "pass it with --handout" in rows_of(out)["a.ipynb"]["note"]

    grade(tmp_path / "a.ipynb", out, "--handout", shutil.copy(handout, tmp_path))
    (tmp_path / "labs.zip").unlink()
    slip = worked(handout, "李四", "0002", "def feature_ranges(X):\n    return X.max(axis=0)")
    cheat = OWN_EXERCISE.replace(" - X.min(axis=0)", "")
    grade(
        hand_in(tmp_path, {"b.zip": zipped({"b.ipynb": slip, "exercises.py": cheat})}) / "b.zip",
        out,
    )
    rows = rows_of(out)
    found = {file: (row["status"], row["score"], row["max_score"]) for file, row in rows.items()}
    assert found == {
        "a.ipynb": ("graded", "5", "5"),
        "b.ipynb": ("graded", "4", "5"),
        "old.ipynb": ("review", "5", "5"),
    }
    assert "not from your handout of lab 1" in rows["old.ipynb"]["note"]
    assert (rows["a.ipynb"]["feature_ranges"], rows["a.ipynb"]["separable_covariance"]) == ("1", "")
    assert "Subtract the min" in page(out, "feedback/0002_李四_lab1")
    written = {
        row["question"]: row["answer"] for row in sheet_rows(out, "written", student_id="0001")
    }
    assert written == {"1.1": None, "1.3": "The third.", "1.4": None, "1.5": None}
    report = page(out, "feedback/0001_张三_lab1")
    assert all(text in report for text in ("millimetres", "A hint.", "x1: mean [-1.6047]"))
    assert "Other cells" not in report


def test_a_corrected_exercise_is_graded_again_and_the_changes_are_named(
    handout, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(pack, "run_in_new_kernel", lambda *_: None)  # no output matters here
    files = {name: content for name, content in posted(handout).items() if "data/" in name}
    files |= {"第一次.ipynb": changed_lab()}
    wrong = OWN_EXERCISE.replace("X.max(axis=0) - X.min(axis=0)", "X.max(axis=0) + 777")
    first = hand_out(tmp_path / "first", files | {"exercises.py": wrong})
    right, slip = worked(first), worked(first, "李四", "0002", RANGES.replace("ptp", "min"))
    cell = cell_with(slip, "def feature_ranges")
    cell.source += "\ncheck(feature_ranges)"
    said = {"text/plain": "✗ feature_ranges: wrong.\nexpected = [777.5]"}
    cell.outputs = [nbformat.v4.new_output("execute_result", said)]
    hand_in(tmp_path / "in", {"a.ipynb": right, "b.ipynb": slip})
    assert grade(tmp_path / "in", tmp_path / "out", "--handout", first)["0001"]["total"] == "4"

    mended = hand_out(tmp_path / "second", files | {"exercises.py": OWN_EXERCISE})
    capsys.readouterr()
    book = grade(None, tmp_path / "out", "--handout", mended)
    assert (book["0001"]["total"], book["0001"]["note"]) == ("5", "")
    (line,) = re.findall("Changed for.*", capsys.readouterr().out)
    assert line == "Changed for 0001 张三, lab 1: feature_ranges 0 → 1"
    assert not re.search(r"expected = \[ ?77", page(tmp_path / "out", "feedback/0002_李四_lab1"))


def test_the_teachers_own_table_is_no_students_answer(handout, tmp_path, quick):
    hand_in(tmp_path, {"a.zip": zipped(posted(handout) | {"第一次.ipynb": worked(handout)})})
    book = grade(tmp_path / "a.zip", tmp_path / "out", "--handout", handout)
    assert book["0001"]["note"] == ""
    assert [row["note"] for row in rows_of(tmp_path / "out").values()] == [""]


@pytest.mark.slow
def test_a_handout_of_0_2_0_with_an_exercise_in_its_package(tmp_path):
    old = RELEASED / "handout-0.2.0.zip"
    hand_in(tmp_path, {"a.ipynb": worked(old)})
    grade(tmp_path / "a.ipynb", tmp_path / "out")
    assert "other exercises" in rows_of(tmp_path / "out")["a.ipynb"]["note"]
    with pytest.raises(SystemExit, match=r"feature_ranges.*exercises\.py"):
        grade(tmp_path / "a.ipynb", tmp_path / "out", "--handout", old)
    mended = shutil.copy(old, tmp_path / "mended.zip")
    with zipfile.ZipFile(mended, "a") as archive:
        top = archive.namelist()[0].partition("/")[0]
        archive.writestr(f"{top}/exercises.py", OWN_EXERCISE)
    grade(tmp_path / "a.ipynb", tmp_path / "out", "--handout", mended)
    row = rows_of(tmp_path / "out")["a.ipynb"]
    assert (row["status"], row["score"], row["max_score"]) == ("graded", "6", "6")
    assert [row["question"] for row in sheet_rows(tmp_path / "out", "written")] == [
        "1.1",
        "1.3",
        "1.4",
    ]


def test_an_unchanged_handout_is_known_and_last_years_is_asked_about(tmp_path, quick, monkeypatch):
    monkeypatch.setattr(pack, "run_in_new_kernel", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    for year, number in (("last", "0001"), ("this", "0002")):
        cli.main(["handout", f"{year}.zip", "--lab", "2"])
        (name,) = (name for name in posted(f"{year}.zip") if name.endswith(".ipynb"))
        notebook = nbformat.reads(posted(f"{year}.zip")[name].decode(), 4)
        hand_in(tmp_path, {f"in/{year}.ipynb": signed(notebook, year, number)})
    assert name == NOTEBOOKS[2].name
    for options, statuses in (
        ([], ["graded"] * 2),
        (["--handout", "this.zip"], ["review", "graded"]),
    ):
        grade("in", tmp_path / "out", *options)
        assert [row["status"] for row in rows_of(tmp_path / "out").values()] == statuses


def typed_over(text, source):
    cell_with(notebook := blank(1), text).source = source
    return notebook


FAULTS = {
    "(with experiment(): table, labels = load(…): it uses separable_covariance": without(
        blank(1), "def separable_covariance", "(separable_covariance)"
    ),
    "(check(mle_mean)): it uses mle_mean": without(blank(1), "def mle_mean"),
    "(See `mle_covariance`.): it uses mle_covariance": with_text(
        without(blank(1), "def mle_covariance", "mle_covariance)", "mle_covariance("),
        "**Name",
        "See `mle_covariance`.",
    ),
    "(check(feature_ranges)): feature_ranges is not declared": with_exercise(blank(1)),
    "no check(mle_mean)": without(blank(1), "check(mle_mean)"),
    "it has no answer cell": without(blank(1), "**Answer 1.2"),
    "begins with **Question 1.2.**": without(blank(1), "**Question 1.2"),
    "an earlier question has this number": with_text(
        blank(1), "**Answer 1.4", "Question 1.1: A?", "Answer 1.1:"
    ),
    "nobody would mark": with_text(
        blank(1), "**Answer 1.5", "**Question 1.6 (bonus).** A?", "**答：** *在此作答*"
    ),
    **{
        f"({label} A?): it looks like a question": with_text(
            blank(1), "**Answer 1.5", f"{label} A?"
        )
        for label in ("Question 1.6(a).", "Question 1.6 (2 points).", "Q1.6.", "思考题 1.6（选做）")
    },
    **{
        f"({text}): it looks like a model answer": with_text(blank(1), "**Answer 1.2", text)
        for text in ("**Model answer:** 254", "参考答案：254", "<details>254</details>")
    },
    "a solution in a comment": typed_over(
        "def mle_mean", "def mle_mean(X):\n    # return X.mean(0)\n    raise NotImplementedError"
    ),
    "(import os; os._exit(1)): it did not finish": insert(
        blank(1), "import numpy", "import os; os._exit(1)"
    ),
    "no control 'nosuch'. Its controls are ['n']": insert(
        without_figures(blank(1)),
        "def mle_mean",
        "from labcore import explore\nexplore.variance_bias(9).on_a_page(nosuch=[1])",
    ),
    "its picture is a file": with_text(blank(1), "**Answer 1.4", "![a](plot.png)"),
    "Split the cell": with_text(blank(1), "**Answer 1.4", "More.\n\n**Question 1.5.** A?"),
    "(**Answer 1.2:** A model.): it holds an answer": answered(blank(1), q2="A model."),
    "an answer to mle_mean": solved(1),
    "(**Name (姓名):** 王老师": signed(blank(1), "王老师", ""),
    '(student_number = "7"): it holds': typed_over("student_number = ", 'student_number = "7"'),
    "it fails: FileNotFoundError": insert(
        without_figures(blank(1)), "def mle_mean", "open('a.csv')"
    ),
    "mle_mean passes": insert(
        without_figures(blank(1)), "check(mle_mean)", "mle_mean = lambda X: X.mean(0)"
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_would_go_wrong_for_a_class_is_refused_with_its_cell(fault, tmp_path):
    with pytest.raises(SystemExit, match=r"a\.ipynb, cell \d+ ") as refusal:
        hand_out(tmp_path, {"a.ipynb": FAULTS[fault]})
    assert fault in str(refusal.value)
    assert not (tmp_path / "labs.zip").exists()


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"b.ipynb": "{"}, [], "b.ipynb: the file is truncated"),
        ({"b.ipynb": blank(1)}, [], "are both lab 1"),
        ({"data/mle_samples.csv": "class,x1\n1,2\n,3\n2,4"}, [], "mle_samples.csv: row 3, column"),
        ({}, ["--lab", "2"], "holds no lab 2"),
        ({"exercises.py": "\n1 / 0"}, [], "exercises.py:2: ZeroDivisionError"),
        ({"exercises.py": "A = 1"}, [], "needs a list"),
        ({"exercises.py": OWN_EXERCISE.replace("feature_ranges", "best_h")}, [], "best_h is taken"),
    ],
    ids=range(7),
)
def test_a_folder_that_cannot_be_handed_out(files, options, message, tmp_path):
    with pytest.raises(SystemExit, match=message):
        hand_out(tmp_path, {"a.ipynb": blank(1)} | files, *options)


def test_outputs_that_a_changed_table_has_changed_are_listed(tmp_path, capsys):
    table = (shipped.DATA / "mle_samples.csv").read_text(encoding="utf-8").replace("-5.3", "-15.3")
    header, *rows = table.replace(",", ";").splitlines()
    numbered = [f"{number};{row}" for number, row in enumerate(rows, start=1)]
    table = "\n".join(["My samples", "", f"id;{header}", *numbered])
    notebook = with_text(without_figures(blank(1)), "**Answer 1.5", "### Question 1.6")
    with_text(notebook, "### Question 1.6", "**Question 1.6.** Why?", "**Answer 1.6:**")
    cell_with(notebook, "Why?").attachments = {"key.png": {"image/png": "U0VDUkVU"}}
    handout = hand_out(tmp_path, {"a.ipynb": notebook, "data/mle_samples.csv": table})
    assert b"U0VDUkVU" not in posted(handout)["a.ipynb"]
    listed = capsys.readouterr().out
    assert "(lab_X, lab_y = load(" in listed
    assert "by_hand" not in listed
    assert "Left out the picture key.png" in listed
    assert "**Question 1.2.**" in listed.partition("no longer in your data")[2]


def test_a_student_checks_the_teachers_exercise_and_keeps_the_points_that_rely_on_it(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(hand_in(tmp_path, {"exercises.py": OWN_EXERCISE}))
    names = dict(check=check, progress=progress)
    code = """
def feature_ranges(X): return X.max(axis=0)
def mle_mean(X): return X.mean(axis=0) + feature_ranges(X) - X.max(axis=0) + X.min(axis=0)
first, last = check(feature_ranges), progress(1, "feature_ranges")"""
    exec(code, names)
    assert names["first"].hint == "That is the max. Subtract the min."
    assert [(each.name, each.status) for each in names["last"].results] == [
        ("feature_ranges", "wrong"),
        ("mle_mean", "passed"),
    ]
