"""A fourth lab, from `handout` to a final grade."""

import re
import zipfile

import nbformat
import pytest

from labcore.teacher import cli
from tests.support import perceptron
from tests.support.grading import grade, hand_in, page, rows_of, type_into
from tests.support.notebooks import answered, cell_with, insert, signed, solved


@pytest.fixture
def mine(tmp_path):
    files = {"04_perceptron.ipynb": perceptron.lesson(), "exercises.py": perceptron.EXERCISES}
    return hand_in(tmp_path / "mine", files)


def handed_out(mine):
    cli.main(["handout", str(mine.with_name("lab4.zip")), "--notebooks", str(mine)])
    with zipfile.ZipFile(mine.with_name("lab4.zip")) as archive:
        (name,) = [name for name in archive.namelist() if name.endswith(".ipynb")]
        return archive.read(name).decode()


def test_it_is_handed_out_graded_marked_and_weighted_like_ours(mine, tmp_path):
    posted, out = handed_out(mine), tmp_path / "out"
    files = {"lab1.ipynb": solved(1, "张三", "0001")}
    for name, number, code in (
        ("张三", "0001", perceptron.RIGHT),
        ("李四", "0002", perceptron.WRONG),
    ):
        notebook = answered(signed(nbformat.reads(posted, 4), name, number), q1="Never.", q2="X.")
        cell_with(notebook, "def perceptron_step").source = code
        files[f"{number}.ipynb"] = notebook
    grade(hand_in(tmp_path / "in", files), out)
    assert "pass it with --handout" in rows_of(out)["0001.ipynb"]["note"]

    grade(None, out, "--handout", tmp_path / "lab4.zip")
    assert {row["status"] for row in rows_of(out).values()} == {"graded"}
    type_into(out, "written", dict(lab=4), mark=0.5)
    type_into(out, "points", dict(lab=4, item="weight"), points=3)
    book = grade(None, out)
    assert [(row["lab4"], row["lab4_max"], row["grade"]) for row in book.values()] == [
        ("2", "3", "63"),  # (5/10 + 3 × 2/3) / 4 is 62.5%
        ("1", "3", "25"),
    ]
    report = page(out, "feedback/0002_李四_lab4")
    for text in ("only if x is misclassified", "When does the rule stop", "not learn XOR"):
        assert text in report


def test_it_needs_no_exercise(mine, tmp_path):
    notebook = perceptron.lesson()
    notebook.cells = [cell for cell in notebook.cells if "perceptron_step" not in cell.source]
    hand_in(mine, {"04_perceptron.ipynb": notebook}).joinpath("exercises.py").unlink()
    worked = answered(signed(nbformat.reads(handed_out(mine), 4), "张三", "0001"), q1="Never.")
    hand_in(tmp_path / "in", {"a.ipynb": worked})
    book = grade(tmp_path / "in", tmp_path / "out", "--handout", tmp_path / "lab4.zip")
    assert (book["0001"]["lab4_max"], book["0001"]["note"]) == ("2", "lab4: 4.1, 4.2 unmarked")


def test_it_is_published(mine, tmp_path):
    notebook = perceptron.lesson()
    # To send a widget's output back to the kernel could make the command wait for ten minutes.
    insert(notebook, "progress(", "assert not decide.widget.out.outputs")
    hand_in(mine, {"04_perceptron.ipynb": notebook})
    cli.main(["publish", str(tmp_path / "site"), "--notebooks", str(mine)])
    html = page(tmp_path / "site", "lab4")
    assert '<p class="task">Return w after it has seen x' in html
    assert "Run this cell in the notebook" in html
    assert re.search(r"(?s)<pre[^>]*>before\s*<.*array\(.*<pre[^>]*>after\s*<", html)
    assert '<a data-page="lab1.html">lab 1</a>' in html
    assert "Lab 4: The perceptron" in page(tmp_path / "site", "index")
