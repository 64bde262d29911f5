"""The ZIPs that go back to the platform."""

import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.grading import give, grade, hand_in, returned, roster, type_into, zipped
from tests.support.notebooks import answered, cell_with, finished, solved
from tests.support.term import page, run


def test_finished_reports_go_back_as_the_download_came(term, capsys):
    files = {
        "赵六_71_assignsubmission_file/sub/a.zip": zipped({"b.ipynb": solved(1, "赵六")}),
        "孙七_72_assignsubmission_file_a.ipynb": answered(
            solved(1, "孙七", "0005"), q1="Unmarked."
        ),
        "zhangsan_5_6_lab2.ipynb": solved(2, "张三"),
        "第一组/0002.zip": zipped({"deep/a.ipynb": solved(2, "李四")}),
    }
    type_into(term / "out", "files", dict(file="0004-赵六.rar"), use="no")
    run(hand_in(term, {"in/moodle.zip": zipped(files)}), source="in")
    assert "finished reports: 1. Not finished yet: 3." in capsys.readouterr().out
    type_into(term / "out", "written", dict(student_id="0005"), mark=1)
    run(term)
    with zipfile.ZipFile(term / "out/return/lab1.zip") as archive:
        names = [
            "赵六_71_assignsubmission_file/lab1_report.html",
            "孙七_72_assignsubmission_file_lab1_report.html",
        ]
        assert archive.namelist() == names
        assert archive.read(names[0]).decode() == page(term, "feedback/0004_赵六_lab1")
    with zipfile.ZipFile(term / "out/return/lab2.zip") as archive:
        assert archive.namelist() == ["zhangsan_5_6_lab2.html", "第一组/0002.html"]


LAYOUTS = [
    "{name}_{id}_assignsubmission_file/a.ipynb",
    "{name}_{id}_assignsubmission_file_a.ipynb",
    "{name}_{id}_900{id}_a.ipynb",
    "Lab 1_u{id}_attempt_2024-03-01-10-00-00_a.ipynb",
    "{id}-900 - {name} - Mar 1, 2024 1000 AM/a.ipynb",
    "submission_{id}/a.ipynb",
]
CLASS = [("张三", "zhangsan"), ("李四", "lisi"), ("张三", "zhangsan"), ("王五", "wangwu")]


@pytest.mark.parametrize("copied", [{}, dict(q2="One more.")])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_report_never_goes_to_the_place_of_someone_who_copied_it(tmp_path, quick, layout, copied):
    own, other = layout.format(name="zhangsan", id=71), layout.format(name="lisi", id=72)
    files = {
        own: finished("张三", "0001", q2=""),
        other: finished("张三", "0001", **dict(q2="") | copied),
    }
    give(tmp_path, 1, files)
    type_into(tmp_path / "out", "written", {}, mark=1)
    type_into(tmp_path / "out", "files", dict(file=other), use="yes")
    assert "to review" in grade(None, tmp_path / "out")["0001"]["note"]
    assert returned(tmp_path) == {}
    type_into(tmp_path / "out", "files", dict(file=other), use="no")
    grade(None, tmp_path / "out")
    type_into(tmp_path / "out", "written", dict(student_id="0001"), mark=1)
    grade(None, tmp_path / "out")
    (place,) = returned(tmp_path)
    assert "71" in place


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    layout=st.sampled_from(LAYOUTS),
    in_pinyin=st.booleans(),
    has_a_roster=st.booleans(),
    signed_as=st.lists(st.sampled_from([None, None, 0, 1, 2, 3]), min_size=4, max_size=4),
    gives_a_number=st.lists(st.booleans(), min_size=4, max_size=4),
)
def test_no_report_reaches_a_place_that_is_not_its_students(
    tmp_path_factory, quick, layout, in_pinyin, has_a_roster, signed_as, gives_a_number
):
    """Some hand in a classmate's notebook, with the classmate's name still in it."""
    root, files = tmp_path_factory.mktemp("returns"), {}
    for sender, names in enumerate(CLASS):
        lender = signed_as[sender]
        author = lender if lender is not None and signed_as[lender] is None else sender
        number = f"000{author + 1}" if gives_a_number[author] else ""
        notebook = solved(1, CLASS[author][0], number)
        cell_with(notebook, "def mle_mean").source += f"  # written by {author}"
        files[layout.format(name=names[in_pinyin], id=70 + sender)] = notebook
    students = [f"000{place + 1} {name}" for place, (name, _) in enumerate(CLASS)]
    give(root, 1, files, *(roster(root, *students) if has_a_roster else ()))
    for path, report in returned(root).items():
        (sender,) = (sender for sender in range(4) if f"7{sender}" in path)
        assert f"written by {sender}" in report
    if signed_as == [None] * 4 and all(gives_a_number):
        assert len(returned(root)) == 4
