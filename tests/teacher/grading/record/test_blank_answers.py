"""A blank answer gets 0 by itself only if the student handed in nothing else."""

import pytest

from tests.support.grading import give, returned, sheet_rows
from tests.support.notebooks import PICTURE, answered, cell_with, insert, solved

pytestmark = pytest.mark.usefixtures("quick")


def with_a_photo():
    notebook = answered(solved(1, "张三", "0001"), q1="![](attachment:a.png)")
    cell_with(notebook, "a.png").attachments = {"a.png": {"image/png": PICTURE.partition(",")[2]}}
    return notebook


@pytest.mark.parametrize(
    ("notebook", "note"),
    [
        (solved(1, "张三", "0001"), ""),
        (with_a_photo(), "lab1: 1.1, 1.2, 1.3, 1.4, 1.5 unmarked"),
        (
            insert(solved(1, "张三", "0001"), "progress(", "# all four"),
            "lab1: 1.1, 1.2, 1.3, 1.4, 1.5 unmarked",
        ),
    ],
    ids=["only code", "a photo", "comments"],
)
def test_the_marker_sees_it_if_anything_else_was_typed(tmp_path, notebook, note):
    assert give(tmp_path, 1, {"a.ipynb": notebook})["0001"]["note"] == note


@pytest.mark.parametrize("order", [1, -1])
def test_a_document_that_comes_in_another_run_holds_the_report_back(tmp_path, order):
    runs = [{"a.ipynb": solved(1, "张三", "0001")}, {"0001-张三.docx": "answers"}]
    for days, files in enumerate(runs[::order]):
        book = give(tmp_path, days, files)
    assert "1.5 unmarked" in book["0001"]["note"]
    assert returned(tmp_path) == {}
    assert "0001-张三.docx" in sheet_rows(tmp_path / "out", "written")[0]["note"]
