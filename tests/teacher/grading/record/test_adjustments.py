"""Points that are added to a lab, or taken away."""

import shutil

import pytest

from tests.support.grading import (
    give,
    grade,
    roster,
    sheet_rows,
    type_into,
)
from tests.support.notebooks import (
    finished,
    solved,
)
from tests.support.term import FULL, WRONG, changed, run


def test_two_markers_do_not_take_points_away_twice(term):
    out, late = term / "out", dict(student_id="0001", lab=1, points=-2)
    copy = shutil.copy(out / "marks.xlsx", term / "assistant.xlsx")
    type_into(out, "adjust", None, **late, reason="late")
    type_into(copy, "adjust", None, **late, reason="迟交")
    row = run(term, "--marks", copy)["0001"]
    assert (row["lab1"], "markers differ" in row["note"]) == (str(FULL - 2), False)
    type_into(out, "adjust", None, **late, reason="copied")
    row = run(term)["0001"]
    assert (row["lab1"], "markers differ" in row["note"]) == (str(FULL - 4), False)


def test_a_withdrawn_adjustment_does_not_come_back_in_other_words(term):
    out = term / "out"
    type_into(out, "adjust", None, student_id="0001", lab=1, points=1, reason="加分")
    run(term)
    copy = shutil.copy(out / "marks.xlsx", term / "assistant.xlsx")
    type_into(copy, "adjust", {}, reason="课堂加分")
    changed(term, lambda book: book["adjust"].delete_rows(2))
    row = run(term, "--marks", copy)["0001"]
    assert (row["lab1"], "markers differ" in row["note"]) == (str(FULL), True)


def adjusted(root, points, number="0001"):
    type_into(root / "out", "adjust", None, student_id=number, lab=1, points=points, reason="why")
    return grade(None, root / "out")


@pytest.mark.parametrize("points", [-10, "-100%", "－１０"])
def test_an_adjustment_scales_with_the_points(tmp_path, quick, points):
    give(tmp_path, 1, {"a.ipynb": finished("张三", "0001")})
    type_into(tmp_path / "out", "written", {}, mark=1)
    assert adjusted(tmp_path, points)["0001"]["total"] == "0"
    type_into(tmp_path / "out", "points", {}, points=4)
    assert grade(None, tmp_path / "out")["0001"]["total"] == "0"
    assert sheet_rows(tmp_path / "out", "adjust")[0]["points"] == -40


def test_points_and_an_adjustment_that_are_typed_together(tmp_path, quick):
    give(tmp_path, 1, {"a.ipynb": solved(1, "张三", "0001")})
    adjusted(tmp_path, -1)
    type_into(tmp_path / "out", "points", {}, points=4)
    assert adjusted(tmp_path, -2)["0001"]["total"] == str(20 - 4 - 2)


@pytest.mark.parametrize("by_a_roster", [True, False])
def test_an_adjustment_follows_a_corrected_number(tmp_path, quick, by_a_roster):
    options = roster(tmp_path, "0010 张三") if by_a_roster else ()
    give(tmp_path, 1, {"a.ipynb": solved(1, "张三", "0010")}, *options)
    adjusted(tmp_path, -2, "0010")
    if by_a_roster:
        assert list(grade(None, tmp_path / "out", *roster(tmp_path, "0001 张三"))) == ["0001"]
    type_into(tmp_path / "out", "files", {}, assign_to="0001 张三")
    assert {n: row["total"] for n, row in grade(None, tmp_path / "out").items()} == {"0001": "3"}


def test_an_adjustment_holds_whichever_file_counts_or_none(tmp_path, quick):
    give(tmp_path, 1, {"a.ipynb": solved(1, "张三", "0001", mle_mean=WRONG)})
    adjusted(tmp_path, -2)
    assert give(tmp_path, 2, {"b.ipynb": solved(1, "张三", "0001")})["0001"]["total"] == "3"
    type_into(tmp_path / "out", "files", {}, use="no")
    assert grade(None, tmp_path / "out", *roster(tmp_path, "0001 张三"))["0001"]["total"] == "-2"
