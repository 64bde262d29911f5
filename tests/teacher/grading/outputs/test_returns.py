"""The ZIPs that go back to the platform."""

import zipfile

from tests.support.grading import hand_in, type_into, zipped
from tests.support.notebooks import answered, solved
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
    run(hand_in(term, {"in/moodle.zip": zipped(files)}), source="in")
    assert "Lab 1: finished reports in return/lab1.zip: 1. Held back: 3." in capsys.readouterr().out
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
