"""Copies of the results folder, and folders that are no copy."""

import shutil

import openpyxl
import pytest

from tests.support.grading import (
    give,
    grade,
    hand_in,
    sheet_rows,
    stand_in_for_the_worker,
    type_into,
)
from tests.support.notebooks import (
    finished,
    solved,
)

pytestmark = pytest.mark.usefixtures("quick")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("merging")
    with pytest.MonkeyPatch.context() as patch:
        stand_in_for_the_worker(patch)
        give(root, 1, {"a.ipynb": finished("张三", "0001")})
    return root


@pytest.fixture
def out(graded, tmp_path, quick):
    return shutil.copytree(graded, tmp_path, dirs_exist_ok=True) / "out"


def marks(out):
    return [row["mark"] for row in sheet_rows(out, "written", student_id="0001")]


def test_an_assistants_folder_brings_its_marks_and_its_files_and_is_left_as_it_was(out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "assistant/out")
    type_into(copy, "written", dict(question="1.1"), mark=1)
    give(copy.parent, 2, {"b.ipynb": solved(1, "李四", "0002")})
    type_into(copy, "written", dict(student_id="0001", question="1.2"), mark=0.5)
    type_into(out, "written", dict(question="1.3"), mark=0)
    before = {path: path.read_bytes() for path in copy.rglob("*.*")}
    for _ in range(2):
        assert grade(None, out, "--marks", copy)["0002"]["total"] == "5"
        assert marks(out) == [1, 0.5, 0, None, None]
    assert before == {path: path.read_bytes() for path in copy.rglob("*.*")}


@pytest.mark.parametrize("is_read_first", [True, False])
@pytest.mark.parametrize("merged", ["", "marks.xlsx"])
def test_a_withdrawn_adjustment_stays_withdrawn(out, tmp_path, merged, is_read_first):
    type_into(out, "adjust", None, student_id="0001", lab=1, points=-3)
    if is_read_first:
        grade(None, out)
    copy = shutil.copytree(out, tmp_path / "copy")
    grade(None, out)
    type_into(out, "adjust", {}, student_id=None, lab=None, points=None)
    row = grade(None, out, "--marks", copy / merged)["0001"]
    assert (row["total"], "differ" in row["note"]) == ("5", False)


def test_a_workbook_that_a_copy_of_the_folder_wrote_needs_that_folder(out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "copy")
    type_into(copy, "written", {}, mark=1)
    grade(None, copy)
    with pytest.raises(SystemExit, match="pass that whole folder"):
        grade(None, out, "--marks", copy / "marks.xlsx")


@pytest.mark.parametrize("what", ["", "marks.xlsx", "bare.xlsx"])
def test_nothing_is_taken_from_another_class(out, tmp_path, what):
    give(tmp_path / "other", 1, {"a.ipynb": solved(1, "王五", "0001")})
    other = tmp_path / "other/out"
    type_into(other, "points", {}, points=3)
    book = openpyxl.load_workbook(other / "marks.xlsx")
    book.remove(book.worksheets[-1])
    book.save(other / "bare.xlsx")
    with pytest.raises(SystemExit, match=r"not (a copy of|written by) this results folder"):
        grade(None, out, "--marks", other / what)
    assert grade(None, out)["0001"]["total"] == "5"


def test_our_own_workbook_is_read_though_it_has_lost_its_last_sheet(out):
    type_into(out, "written", dict(question="1.1"), mark=1)
    book = openpyxl.load_workbook(out / "marks.xlsx")
    book.remove(book.worksheets[-1])
    book.save(out / "marks.xlsx")
    assert grade(None, out)["0001"]["total"] == "6"


def test_a_second_record_that_a_sync_client_left_is_merged_or_named(out, tmp_path, capsys):
    laptop = shutil.copytree(out, tmp_path / "laptop")
    type_into(laptop, "written", {}, mark=1)
    grade(None, laptop)
    shutil.copy(laptop / "state/record.sqlite", out / "state/record-LAPTOP.sqlite")
    assert grade(None, out)["0001"]["total"] == "10"
    assert "record-LAPTOP.sqlite" in capsys.readouterr().out
    hand_in(out, {"state/record (conflicted copy).sqlite": "damaged" * 99})
    with pytest.raises(SystemExit, match="conflicted copy"):
        grade(None, out)


def test_an_assistant_who_corrects_her_own_mark_is_told_apart_from_herself(out, tmp_path):
    copy = shutil.copy(out / "marks.xlsx", tmp_path / "hers.xlsx")
    for mark in (1, 0.5):
        type_into(copy, "written", dict(question="1.1"), mark=mark)
        grade(None, out, "--marks", copy)
    note = "Markers differ. hers.xlsx, an earlier save: 1 | hers.xlsx, a later save: 0.5"
    assert sheet_rows(out, "written")[0]["note"] == note


@pytest.mark.parametrize(("value", "shown_as"), [(0.8, "0%"), ("80%", "General"), (8, "General")])
def test_a_percentage_is_a_share(out, value, shown_as):
    type_into(out, "points", dict(item="1.1"), points=10)
    grade(None, out)
    book = openpyxl.load_workbook(out / "marks.xlsx")
    book["written"]["F2"].value, book["written"]["F2"].number_format = value, shown_as
    book.save(out / "marks.xlsx")
    assert (grade(None, out)["0001"]["total"], marks(out)[0]) == ("13", 8)
