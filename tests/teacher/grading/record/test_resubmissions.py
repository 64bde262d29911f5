"""A student's several files for one lab, and a file that changes hands."""

import os
import shutil
import zipfile

import pytest

from tests.support.grading import grade, hand_in, rows_of, sheet_rows, type_into
from tests.support.notebooks import answered, cell_with, insert, solved

pytestmark = pytest.mark.usefixtures("quick")
ROSTER = "学号,姓名\n0001,张三\n0002,李四\n"


def zhang(**answers):
    return answered(solved(1, "张三", "0001"), **answers)


def give(root, days, files, *options):
    """Grade a folder whose files were all saved so many days into the term."""
    folder = hand_in(root / f"day{days}", files)
    for name in files:
        os.utime(folder / name, (1.7e9 + 86_400 * days,) * 2)
    return grade(folder, root / "out", *options)


def returned(root):
    with zipfile.ZipFile(root / "out/return/lab1.zip") as archive:
        return sorted(archive.namelist())


@pytest.mark.parametrize(
    ("second", "doubt"),
    [
        (dict(q4="Forgotten."), "only b.ipynb answers 1.4"),
        (dict(q2="Two.", q4="Four."), "only a.ipynb answers 1.1"),
    ],
)
def test_an_answer_that_only_the_other_file_has_is_no_silent_zero(tmp_path, second, doubt):
    give(tmp_path, 1, {"a.ipynb": zhang(q1="One.", q2="Two.")})
    assert "to review" in give(tmp_path, 2, {"b.ipynb": zhang(**second)})["0001"]["note"]
    (row,) = sheet_rows(tmp_path / "out", "files", status="review")
    assert doubt in row["note"]


def test_a_name_alone_does_not_choose_between_different_answers(tmp_path):
    files = {"lab1.ipynb": zhang(q1="Finished."), "lab1_old.ipynb": zhang(q1="To do.")}
    assert "to review" in give(tmp_path, 1, files)["0001"]["note"]


def test_old_work_that_comes_again_is_neither_late_nor_newer(tmp_path):
    draft, final = zhang(q1="Draft."), zhang(q1="Final.")
    give(tmp_path, 1, {"a.ipynb": draft})
    give(tmp_path, 2, {"b.ipynb": final})
    book = give(tmp_path, 9, {"late/a.ipynb": draft, "late/b.ipynb": final})
    assert book["0001"]["note"] == "lab1: 1.1 unmarked"
    assert sheet_rows(tmp_path / "out", "written", question="1.1")[0]["answer"] == "Final."


def test_an_answer_whose_cell_has_now_been_run_is_marked_again(tmp_path):
    notebook = insert(zhang(q1="See below."), "**Question 1.2", "plot()")
    give(tmp_path, 1, {"a.ipynb": notebook})
    type_into(tmp_path / "out", "written", {}, mark=0)
    assert give(tmp_path, 1, {"a.ipynb": notebook})["0001"]["note"] == ""
    cell_with(notebook, "plot()").outputs = [dict(output_type="stream", name="stdout", text="1")]
    assert give(tmp_path, 2, {"b.ipynb": notebook})["0001"]["note"] == "lab1: 1.1 unmarked"


@pytest.mark.parametrize("copied", [{}, dict(q2="One more.")])
@pytest.mark.parametrize(
    "layout",
    [
        "{name}_{id}_assignsubmission_file/a.ipynb",
        "{name}_{id}_900{id}_a.ipynb",
        "Lab 1_{name}_attempt_2024-03-01-10-00-00_a.ipynb",
    ],
)
def test_a_report_never_goes_to_the_place_of_someone_who_copied_it(tmp_path, layout, copied):
    own, other = layout.format(name="zhangsan", id=71), layout.format(name="lisi", id=72)
    files = {own: zhang(q1="One."), other: zhang(q1="One.", **copied)}
    give(tmp_path, 1, files)
    type_into(tmp_path / "out", "written", {}, mark=1)
    assert "to review" in give(tmp_path, 1, files)["0001"]["note"]
    assert not (tmp_path / "out/return/lab1.zip").exists()
    type_into(tmp_path / "out", "files", dict(file=other), use="no")
    give(tmp_path, 1, files)
    (place,) = returned(tmp_path)
    assert "zhangsan" in place


def test_a_report_is_held_back_while_another_file_may_be_theirs(tmp_path):
    files = {"a.ipynb": zhang(), "b.ipynb": solved(1, "李四", "0002"), "张三 v2.ipynb": solved(1)}
    assert give(tmp_path, 1, files)["0001"]["note"] == "lab1: a file to review may be theirs"
    assert returned(tmp_path) == ["b.html"]


def test_marks_follow_a_file_to_its_student(tmp_path):
    out, files = tmp_path / "out", {"a.ipynb": answered(solved(1, "张三", "0010"), q1="One.")}
    give(tmp_path, 1, files)
    type_into(out, "written", dict(question="1.1"), mark=0.5, comment="Good.")
    give(tmp_path, 1, files, "--roster", hand_in(tmp_path, {"class.csv": ROSTER}) / "class.csv")
    for number in ("0002", "0001"):
        type_into(out, "files", {}, assign_to=number)
        assert give(tmp_path, 1, files)[number]["total"] == "5.5"
        (row,) = sheet_rows(out, "written", student_id=number, question="1.1")
        assert row["comment"] == "Good."


def test_a_file_takes_no_mark_from_the_student_whose_number_it_bore(tmp_path):
    out = tmp_path / "out"
    files = {
        "a.ipynb": zhang(q1="Same."),
        "b.ipynb": answered(solved(1, "李四", "0001"), q1="Same."),
    }
    give(tmp_path, 1, files, "--roster", hand_in(tmp_path, {"class.csv": ROSTER}) / "class.csv")
    type_into(out, "written", dict(question="1.1"), mark=1)
    type_into(out, "files", dict(file="b.ipynb"), assign_to="0002")
    assert [row["total"] for row in give(tmp_path, 1, files).values()] == ["6", "5"]
    assert {row["status"] for row in rows_of(out).values()} == {"graded"}


def by_name_alone(tmp_path, *options):
    files = {"a.ipynb": answered(solved(1, "张三"), q1="One.")}
    hand_in(tmp_path, {"class.csv": ROSTER, "slip.csv": ROSTER.replace("0001", "0010")})
    return give(tmp_path, 1, files, *options)


def test_marks_and_adjustments_by_name_go_to_the_student_of_a_later_roster(tmp_path):
    out = tmp_path / "out"
    by_name_alone(tmp_path)
    type_into(out, "written", dict(question="1.1"), mark=1)
    type_into(out, "adjust", None, student_id="张三", lab=1, points=-2)
    by_name_alone(tmp_path)
    for _ in range(2):
        book = by_name_alone(tmp_path, "--roster", tmp_path / "class.csv")
        assert {number: row["total"] for number, row in book.items()} == {"0001": "4", "0002": ""}
        type_into(out, "written", dict(student_id="0001", question="1.1"), comment="Good.")
    assert [row["points"] for row in sheet_rows(out, "adjust")] == [-2]


def test_marks_outlast_a_mended_roster(tmp_path):
    by_name_alone(tmp_path, "--roster", tmp_path / "slip.csv")
    type_into(tmp_path / "out", "written", dict(question="1.1"), mark=1)
    by_name_alone(tmp_path)
    assert by_name_alone(tmp_path, "--roster", tmp_path / "class.csv")["0001"]["total"] == "6"


def test_markers_differ_on_an_answer_even_if_its_file_changed_hands(tmp_path):
    out = tmp_path / "out"
    by_name_alone(tmp_path, "--roster", tmp_path / "class.csv")
    copy = shutil.copy(out / "marks.xlsx", tmp_path / "assistant.xlsx")
    type_into(copy, "written", dict(question="1.1"), mark=1)
    type_into(out, "files", {}, assign_to="0002")
    by_name_alone(tmp_path)
    type_into(out, "written", dict(question="1.1"), mark=0)
    by_name_alone(tmp_path, "--marks", copy)
    (row,) = sheet_rows(out, "written", question="1.1")
    assert row["note"] == "Markers differ. marks.xlsx: 0 | assistant.xlsx: 1"
