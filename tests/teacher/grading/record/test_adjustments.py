"""Points that are added to a lab, or taken away."""

import shutil

from tests.support.grading import type_into
from tests.support.term import FULL, changed, run


def test_two_markers_do_not_take_points_away_twice(term):
    out, late = term / "out", dict(student_id="0001", lab=1, points=-2)
    copy = shutil.copy(out / "marks.xlsx", term / "assistant.xlsx")
    type_into(out, "adjust", None, **late, reason="late")
    type_into(copy, "adjust", None, **late, reason="迟交")
    row = run(term, "--marks", copy)["0001"]
    assert (row["lab1"], "markers differ" in row["note"]) == (str(FULL - 2), True)
    type_into(out, "adjust", dict(reason="迟交"), points=0)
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
