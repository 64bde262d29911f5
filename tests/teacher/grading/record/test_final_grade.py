"""The grade out of 100."""

import zipfile

import nbformat
import pytest

from labcore.teacher.editions.handouts import RELEASED
from tests.support.grading import give, grade, roster, sheet_rows, type_into
from tests.support.notebooks import answered, finished, signed, solved

WRONG = "def mle_mean(X): return X  # WRONG"


@pytest.fixture
def out(tmp_path, quick):
    """Lab 1 is out of 10, and lab 2 out of 12. Their written answers are blank, and so 0."""
    files = {
        "a1.ipynb": solved(1, "张三", "0001"),
        "a2.ipynb": solved(2, "张三", "0001"),
        "b1.ipynb": solved(1, "李四", "0002", mle_mean=WRONG),
    }
    give(tmp_path, 1, files, *roster(tmp_path, "0001 张三", "0002 李四", "0003 王五"))
    return tmp_path / "out"


def grades(out):
    return [row["grade"] for row in grade(None, out).values()]


def test_labs_weigh_the_same_and_one_that_only_others_handed_in_is_zero(out):
    assert grades(out) == ["54", "20", "0"]  # (5/10 + 7/12) / 2, and (4/10 + 0) / 2
    row = grade(None, out)["0002"]
    assert [row[name] for name in ("total", "lab2", "lab2_max", "lab2_weight")] == [
        "4",
        "",
        "12",
        "1",
    ]


def test_weights_are_typed_in_the_sheet_points_and_zero_leaves_a_lab_out(out):
    type_into(out, "points", dict(lab=1, item="weight"), points=3)
    assert grades(out) == ["52", "30", "0"]
    type_into(out, "points", dict(lab=2, item="weight"), points=0)
    assert grades(out) == ["50", "40", "0"]
    type_into(out, "points", dict(lab=1, item="weight"), points=0)
    assert grades(out) == ["", "", ""]
    assert len(sheet_rows(out, "points", item="weight")) == 2


@pytest.mark.parametrize(
    ("adjustment", "expected"), [("34.5%", "85"), ("2.5%", "53"), (-9, "0"), ("90%", "100")]
)
def test_it_is_rounded_half_up_and_kept_from_0_to_100(out, adjustment, expected):
    type_into(out, "points", dict(lab=2, item="weight"), points=0)
    type_into(out, "adjust", None, student_id="0001", lab=1, points=adjustment)
    assert grades(out)[0] == expected


def test_a_lab_counts_as_a_share_of_the_students_own_handout(tmp_path, quick):
    with zipfile.ZipFile(RELEASED / "0.3.0.zip") as release:
        (name,) = [name for name in release.namelist() if "01_maximum" in name]
        old = signed(nbformat.reads(release.read(name).decode(), 4), "李四", "0002")
    answered(old, q1="One.")
    give(tmp_path, 1, {"a.ipynb": finished("张三", "0001"), "b.ipynb": old})
    type_into(tmp_path / "out", "written", {}, mark=1)
    book = grade(None, tmp_path / "out")
    assert [(row["lab1"], row["lab1_max"], row["grade"]) for row in book.values()] == [
        ("10", "10", "100"),
        ("4", "9", "44"),
    ]


def test_a_question_that_is_worth_nothing_needs_no_mark(tmp_path, quick):
    give(tmp_path, 1, {"a.ipynb": finished("张三", "0001")})
    type_into(tmp_path / "out", "points", dict(item="1.4"), points=0)
    assert grade(None, tmp_path / "out")["0001"]["note"] == "lab1: 1.1, 1.2, 1.3, 1.5 unmarked"


def test_a_weight_with_a_percent_sign_is_refused(out):
    type_into(out, "points", dict(lab=1, item="weight"), points="30%")
    with pytest.raises(SystemExit, match="without %"):
        grade(None, out)
