"""Who is in the class, and who signed a notebook."""

import pytest

from tests.support.grading import give, hand_in, roster, rows_of, sheet_rows
from tests.support.notebooks import cell_with, solved
from tests.support.term import run


@pytest.mark.parametrize("document", ["0001-张三/answers.pdf", "0001-张三.docx"])
def test_an_empty_answer_may_be_in_a_file_that_came_with_it(tmp_path, quick, document):
    files = {"0001-张三/a.ipynb": solved(1, "张三", "0001"), "b.ipynb": solved(1, "李四", "0002")}
    hand_in(tmp_path / "a", files | {document: "%PDF"})
    book = run(tmp_path, source="a")
    assert ("unmarked" in book["0001"]["note"], book["0002"]["note"]) == (True, "")
    assert document[-4:] in sheet_rows(tmp_path / "out", "written", student_id="0001")[0]["note"]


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


@pytest.mark.parametrize(
    ("name", "number", "is_credited"),
    [
        ("徐明（自动化2301）", "2024007", True),
        ("Zoe Nunez", "2024006", True),
        ("Zoë María Núñez", "2024006", True),
        ("徐明", "2024007  2024年3月1日", True),
        ("Zoe Nunez", "", False),
        ("徐明", "2024007 / 2024006", False),
        ("徐明", "2024007 / 2024999", False),
        ("徐明、张三", "2024007", False),
        ("徐明远", "2024007", False),
        ("徐明远", "2024008", True),
        ("Xu Ming", "2024007", False),
    ],
)
def test_what_a_name_cell_may_say(tmp_path, quick, name, number, is_credited):
    students = roster(
        tmp_path, "2024006 Zoë Núñez", "2024007 徐明", "2024008 徐明远", "2024009 张三"
    )
    book = give(tmp_path, 1, {"a.ipynb": solved(1, name, number)}, *students)
    credited = [key for key, row in book.items() if row["total"]]
    assert credited == [number[:7]] * is_credited
    assert rows_of(tmp_path / "out")["a.ipynb"]["status"] == ("graded" if is_credited else "review")
