"""Files that come after the first run."""

import openpyxl
import pytest

from tests.support.grading import give, hand_in, sheet_rows, type_into, zipped
from tests.support.notebooks import answered, blank, solved
from tests.support.term import ESSAY, FULL, WRONG, download, page, run, zhang


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_a_late_file_loses_nothing(term, options):
    type_into(term / "out", "written", dict(student_id="0001", question="1.1"), mark=0.5)
    book = openpyxl.load_workbook(term / "out/marks.xlsx")
    book.create_sheet("mine")["A1"] = "=1+1"
    book["written"].insert_cols(2)
    book["written"]["B1"], book["written"]["B2"] = "my column", "my note"
    book.save(term / "out/marks.xlsx")
    hand_in(
        term, {"赵六.ipynb": answered(solved(1, "赵六"), q1="Late."), "a.zip": zipped(download())}
    )
    run(term, *options, source="赵六.ipynb")
    totals = [row["total"] for row in run(term, *options).values()]
    assert totals == [str(FULL + 0.5), str(FULL), "", str(FULL), ""]
    book = openpyxl.load_workbook(term / "out/marks.xlsx")
    assert (book["mine"]["A1"].value, book["written"]["B2"].value) == ("=1+1", "my note")


def test_a_replaced_answer_keeps_its_old_mark_in_view_but_not_in_the_total(term):
    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    type_into(term / "out", "files", dict(file="0003-王五/a.ipynb"), use="no")
    before = float(run(term)["0001"]["total"])
    run(hand_in(term, {"b.ipynb": zhang("Another answer.")}), source="b.ipynb")
    type_into(term / "out", "files", dict(file="b.ipynb"), use="yes")
    row = run(term)["0001"]
    assert (float(row["total"]), row["note"]) == (before - 4, "lab1: 1.1, 1.3, 1.4, 1.5 unmarked")

    rows = openpyxl.load_workbook(term / "out/marks.xlsx")["written"].values
    old, new = (each for each in rows if each[:4] == ("0001", "张三", 1, "1.1"))
    assert (old[4:6], new[4:6]) == ((ESSAY, 1), ("Another answer.", None))
    assert "AN OLD ROW" in old[7]
    assert "Replaced since you marked it" in new[7]
    assert new[10].startswith("on another version: 1 (marks.xlsx")


def test_a_later_file_by_the_same_path_takes_nothing_away(term):
    week_2 = {"0002-李四/补交.ipynb": blank(1), "0001-张三.zip": zipped({"实验一.ipynb": blank(1)})}
    book = run(hand_in(term, {"a.zip": zipped(week_2)}))
    assert [book[number]["lab1"] for number in ("0001", "0002")] == [str(FULL)] * 2


def test_two_nameless_files_by_one_path_are_both_kept(term):
    for number, answer in (("0004", "First."), ("0005", "Second.")):
        run(hand_in(term, {"x.ipynb": answered(solved(1), q1=answer)}), source="x.ipynb")
        (row,) = (r for r in sheet_rows(term / "out", "files", status="review") if "x" in r["file"])
        type_into(term / "out", "files", dict(file=row["file"]), assign_to=number)
    book = run(term)
    assert [book[number]["lab1"] for number in ("0004", "0005")] == [str(FULL)] * 2


def test_a_better_score_does_not_hide_written_answers(tmp_path, quick):
    first = answered(solved(1, "张三", "0001", mle_mean=WRONG), q1=ESSAY)
    hand_in(tmp_path, {"in/a.ipynb": first, "in/b.ipynb": solved(1, "张三", "0001")})
    assert run(tmp_path, source="in")["0001"]["note"] == "lab1: to review"
    assert ESSAY in page(tmp_path, "uncounted/a_lab1")


def test_to_accept_a_file_is_no_choice_against_a_later_one(tmp_path, quick):
    give(tmp_path, 1, {"first.ipynb": solved(1, "张三", "0001", mle_mean=WRONG)})
    type_into(tmp_path / "out", "files", dict(file="first.ipynb"), use="yes")
    row = give(tmp_path, 2, {"second.ipynb": solved(1, "张三", "0001")})["0001"]
    assert (row["lab1"], row["note"]) == (str(FULL), "")
