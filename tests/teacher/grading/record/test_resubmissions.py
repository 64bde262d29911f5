"""A student's several files for one lab, and a file that changes hands."""

import shutil

import pytest

from tests.support.grading import (
    give,
    grade,
    hand_in,
    returned,
    roster,
    rows_of,
    sheet_rows,
    type_into,
    zipped,
)
from tests.support.notebooks import (
    answered,
    cell_with,
    finished,
    insert,
    solved,
)
from tests.support.term import WRONG

pytestmark = pytest.mark.usefixtures("quick")
ROSTER = "学号,姓名\n0001,张三\n0002,李四\n"


def zhang(**answers):
    return answered(solved(1, "张三", "0001"), **answers)


@pytest.mark.parametrize(
    ("second", "doubt"),
    [
        (dict(q4="Forgotten."), "only a.ipynb answers 1.1, 1.2"),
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
    assert book["0001"]["note"] == "lab1: 1.1, 1.2, 1.3, 1.4, 1.5 unmarked"
    assert sheet_rows(tmp_path / "out", "written", question="1.1")[0]["answer"] == "Final."


def test_an_answer_whose_cell_has_now_been_run_is_marked_again(tmp_path):
    notebook = insert(zhang(q1="See below."), "**Question 1.2", "plot()")
    give(tmp_path, 1, {"a.ipynb": notebook})
    type_into(tmp_path / "out", "written", {}, mark=0)
    assert give(tmp_path, 1, {"a.ipynb": notebook})["0001"]["note"] == ""
    cell_with(notebook, "plot()").outputs = [dict(output_type="stream", name="stdout", text="1")]
    assert give(tmp_path, 2, {"b.ipynb": notebook})["0001"]["note"].startswith("lab1: 1.1, ")


def test_a_report_is_held_back_while_another_file_may_be_theirs(tmp_path):
    files = {"a.ipynb": zhang(), "b.ipynb": solved(1, "李四", "0002"), "张三 v2.ipynb": solved(1)}
    assert give(tmp_path, 1, files)["0001"]["note"] == "lab1: a file to review may be theirs"
    assert list(returned(tmp_path)) == ["b.html"]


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
    book = by_name_alone(tmp_path, "--roster", tmp_path / "class.csv")
    assert book["0001"]["note"] == "lab1: a file to review may be theirs"
    type_into(tmp_path / "out", "files", {}, assign_to="0001")
    assert by_name_alone(tmp_path)["0001"]["total"] == "6"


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


def counted(tmp_path):
    (name,) = (
        name for name, row in rows_of(tmp_path / "out").items() if "counts in" in row["note"]
    )
    return name


@pytest.mark.parametrize(
    ("name", "later", "why"),
    [
        ("b.ipynb", dict(q1="Real.", mle_mean=WRONG), "only a.ipynb passes mle_mean"),
        (
            "b.ipynb",
            dict(q1="Better.", q2="Better.", q3="Better.", q4=""),
            "only a.ipynb answers 1.4",
        ),
        ("补交/b.ipynb", dict(q1="Real."), "is late"),
    ],
)
def test_the_teacher_chooses_and_can_choose_again(tmp_path, name, later, why):
    out = tmp_path / "out"
    give(tmp_path, 1, {"a.ipynb": finished("张三", "0001", q1="TODO")})
    assert (
        "to review" in give(tmp_path, 2, {name: finished("张三", "0001", **later)})["0001"]["note"]
    )
    assert why in rows_of(out)[counted(tmp_path)]["note"]
    for choice in (name, "a.ipynb", name):
        type_into(out, "files", dict(file=choice), use="yes")
        assert "to review" not in grade(None, out)["0001"]["note"]
        assert counted(tmp_path) == choice


def test_the_latest_counts_if_it_loses_nothing_unless_the_other_was_marked(tmp_path):
    out = tmp_path / "out"
    give(tmp_path, 1, {"z.ipynb": finished("张三", "0001", q1="TODO", mle_mean=WRONG)})
    row = give(tmp_path, 2, {"b.ipynb": finished("张三", "0001", mle_mean=WRONG)})["0001"]
    assert (counted(tmp_path), "to review" in row["note"]) == ("b.ipynb", False)
    type_into(out, "written", {}, mark=1)
    row = give(tmp_path, 3, {"c.ipynb": finished("张三", "0001", q1="More.")})["0001"]
    assert (row["total"], row["note"]) == ("9", "lab1: 1.1 unmarked, to review")
    assert "b.ipynb has been marked already" in rows_of(out)["c.ipynb"]["note"]


def test_the_same_work_saved_again_is_no_question(tmp_path):
    give(tmp_path, 1, {"a.ipynb": finished("张三", "0001")})
    type_into(tmp_path / "out", "written", {}, mark=0.5)
    row = give(tmp_path, 1, {"late.ipynb": finished("张三", "0001") | dict(metadata={})})["0001"]
    assert (row["total"], row["note"]) == ("7.5", "")


def test_a_mark_is_not_inherited_if_the_marker_would_see_anything_else(tmp_path):
    def with_a_figure(text):
        notebook = insert(finished("张三", "0001"), "**Question 1.2", "plot()")
        cell_with(notebook, "plot()").outputs = [dict(output_type="stream", text=text)]
        return notebook

    give(tmp_path, 1, {"a.ipynb": with_a_figure("first")})
    type_into(tmp_path / "out", "written", {}, mark=1)
    give(tmp_path, 2, {"b.ipynb": with_a_figure("second")})
    type_into(tmp_path / "out", "files", dict(file="b.ipynb"), use="yes")
    assert grade(None, tmp_path / "out")["0001"]["note"] == "lab1: 1.1 unmarked"


def test_a_new_roster_moves_no_work_to_a_namesake(tmp_path):
    give(tmp_path, 1, {"a.ipynb": finished("张三", "")}, *roster(tmp_path, "0001 张三"))
    type_into(tmp_path / "out", "written", {}, mark=1)
    book = give(
        tmp_path, 2, {"b.ipynb": solved(1, "李四")}, *roster(tmp_path, "0008 张三", "0009 李四")
    )
    assert (book["0008"]["total"], book["0009"]["total"]) == ("", "5")
    assert "by an earlier roster it is 0001 张三's" in rows_of(tmp_path / "out")["a.ipynb"]["note"]


@pytest.mark.parametrize(
    ("source", "path", "is_late"),
    [
        ("lab1 (including late).zip", "a.ipynb", False),
        ("实验一（含补交）.zip", "a.ipynb", False),
        ("late.zip", "a.ipynb", True),
        ("补交.zip", "a.ipynb", True),
        ("lab1 (including late).zip", "zhangsan_LATE_71_901_a.ipynb", True),
        ("lab1.zip", "张三（迟交）/a.ipynb", True),
        ("latest.zip", "template.ipynb", False),
    ],
)
def test_what_is_late(tmp_path, source, path, is_late):
    hand_in(tmp_path, {source: zipped({path: solved(1, "张三", "0001")})})
    assert grade(tmp_path / source, tmp_path / "out")["0001"]["note"] == ("lab1: late" * is_late)
