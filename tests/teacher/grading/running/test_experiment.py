"""The results in a report are those of the student's own code and number."""

import copy

import nbformat
import pytest

from labcore.teacher.editions.cells import Cell, Output
from labcore.teacher.grading.running.process import Worker
from labcore.teacher.grading.running.saved_outputs import agreement
from tests.support.grading import grade, hand_in, page, rows_of
from tests.support.notebooks import (
    PICTURE,
    cell_with,
    insert,
    signed,
    solved,
    without,
    without_the_lessons_figures,
)

PNG = PICTURE.partition(",")[2]


def with_number(notebook, number):
    cell_with(notebook, "student_number = ").source = f'student_number = "{number}"'
    return signed(notebook, f"S{number}", number)


def executed(notebook, execute):
    """Run it as Jupyter would, but for the lesson's own figures and checks, which take time."""
    execute(without(without_the_lessons_figures(copy.copy(notebook)), "check("))
    return notebook


def own_results(notebook):
    return cell_with(notebook, "own_sample(").outputs[0]


@pytest.fixture(scope="module")
def out(tmp_path_factory, execute):
    files = {
        f"{lab}": executed(with_number(solved(lab, language="zh"), lab), execute) for lab in (2, 3)
    }
    noisy = with_number(
        solved(1, mle_mean="def mle_mean(X):\n    print(X)\n    return X.mean(0)"), 1
    )
    insert(noisy, "def mle_mean", "np.set_printoptions(precision=2, suppress=False, legacy='1.21')")
    cell_with(noisy, "own_sample(").source += "\n    print('mine', 3.5)"
    executed(insert(noisy, "progress(", "lab_classes = student_number = None"), execute)
    files["1"] = without(noisy, "precision=2")
    cell_with(noisy, "print(X)").source = "def mle_mean(X):\n    print(7)\n    return X.mean(0)"

    files["4"] = with_number(copy.deepcopy(files["2"]), 4)
    files["5"] = edited = with_number(copy.deepcopy(files["3"]), 3)
    own_results(edited).text = own_results(edited).text.replace("k = ", "k = 1")
    signed(edited, "S3", 3).cells.append(nbformat.v4.new_markdown_cell("Again."))
    files["6"] = signed(solved(3), "S6", 6)
    files["7"] = with_number(copy.deepcopy(files["2"]), 7)
    cell_with(files["7"], "student_number = ").source += '\nstudent_number = "2"'
    files["8"] = stale = with_number(copy.deepcopy(files["1"]), 8)
    own_results(stale).text = "student 8: mean [9 9 9], from before the function was mended"
    files["9"] = scratch = with_number(solved(1), 9)
    insert(scratch, "def mle_mean", "for rows in lab_classes.values():\n    rows['x1'] *= 100")
    insert(scratch, "with experiment():\n    table", "lab_classes = {1: lab_X * 100}")
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nwhile True: pass"
    cell_with(scratch, "Write your code here").update(
        source=plot, outputs=[nbformat.v4.new_output("display_data", {"image/png": PNG})]
    )
    files["10"] = signed(solved(1), "S10", 10)
    cell_with(files["10"], "student_number = ").source = 'student_number = input("学号")'
    root = hand_in(
        tmp_path_factory.mktemp("in"), {f"{name}.ipynb": each for name, each in files.items()}
    )
    grade(root, root / "out")
    return root / "out"


def report(out, pattern):
    (path,) = out.glob(f"*/{pattern}.html")
    return page(path.parent, path.stem)


@pytest.mark.parametrize("file", ["1", "2", "8", "9", "10"])
def test_an_honest_notebook_is_not_flagged(out, file):
    assert (rows_of(out)[f"{file}.ipynb"]["status"], rows_of(out)[f"{file}.ipynb"]["note"]) == (
        "graded",
        "",
    )


def test_an_experiments_text_stays_above_its_figure(execute):
    source = """from IPython.display import HTML, display
from labcore.homework import experiment
with experiment():
    print("ab", end="", flush=True)
    print("ove")
    display(HTML("a figure"))
    print("below")"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    outputs = execute(notebook).cells[0].outputs
    assert [each.get("text") for each in outputs] == ["above\n", None, "below\n"]


def test_saved_figures_stand_only_beside_numbers_that_held(out):
    assert report(out, "2_S2_lab2").count("<img") == 3
    assert report(out, "4_S4_lab2").count("<img") == 2


def test_a_plot_in_an_answer_is_shown_and_its_code_is_not_run(out):
    answer = report(out, "9_S9_lab1").partition("while True")[2]
    assert PICTURE in answer
    assert rows_of(out)["9.ipynb"]["note"] == ""


def test_only_another_students_number_needs_review_and_both_results_are_shown(out):
    assert "uses the student number 2" in rows_of(out)["4.ipynb"]["note"]
    assert "The saved results differ" in report(out, "8_S8_lab1")
    assert "uses the student number" not in rows_of(out)["5.ipynb"]["note"]
    assert all(f"学号 {number}：" in report(out, "4_S4_lab2") for number in (2, 4))
    assert "uses the student number 2" in rows_of(out)["7.ipynb"]["note"]


def test_an_experiment_that_was_never_run_is_run_with_the_students_number(out):
    assert rows_of(out)["6.ipynb"]["status"] == "graded"
    for text in ("so the grader ran it", "31 of 33 right", "student 6: ", "chosen k = "):
        assert text in report(out, "6_S6_lab3")


@pytest.mark.parametrize(
    ("saved", "verdict"),
    [
        ("mean [ 0.00372 -0.1126 ] k = 5 Positive", "held"),
        ("mean [3.720e-03\n -1.126e-01] k = np.int64(5) np.str_('Positive')", "held"),
        ("debug 1 2 3\nmean [+0.   -0.11] 9 k = 5.0 Positive again", "held"),
        ("mean [ 0.00392 -0.1126 ] k = 5 Positive", "differs"),
        ("mean [ 0.00372 0.1126 ] k = 5 Positive", "differs"),
        ("mean [ 0.00372 -0.1126 ] k = 6 Positive", "differs"),
        ("mean [ 0.00372 -0.1126 ] k = 5 Negative", "differs"),
        ("Waiting for best_k. Write it, and run this cell again.", "unsaved"),
    ],
)
def test_what_counts_as_the_same_results(saved, verdict):
    cell = Cell(1, "code", "", outputs=[Output("text", saved)])
    assert agreement(cell, "mean [ 0.00372 -0.1126 ] k = 5 Positive") == verdict


def test_a_wide_table_prints_as_it_does_in_a_notebook(execute):
    source = "import pandas as pd\nprint(pd.DataFrame(np.full((2, 12), 1 / 7)))"
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(f"import numpy as np\n{source}")]
    )
    (saved,) = execute(notebook).cells[0].outputs
    with Worker(own_sample=print) as worker:
        assert worker.run_experiment(source, "").printed == saved.text


def test_the_experiment_runs_on_the_handouts_data_with_the_students_number(out):
    for number in (9, 10):
        text = report(out, f"{number}_S{number}_lab1")
        assert "class 1, x1: mean [-0.6047]" in text
        assert f"student {number}: mean [" in text
        assert "NameError" not in text
