"""Results folders of every release open whole. Never edit the samples: teachers have such."""

import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest

from labcore.teacher.editions import submission
from labcore.teacher.grading.record import upgrade
from labcore.teacher.grading.record.store import Store
from labcore.teacher.grading.running import jobs
from tests.support import RELEASED
from tests.support.grading import (
    grade,
    hand_in,
    page,
    rows_of,
    sheet_rows,
    stand_in_for_the_worker,
    type_into,
)
from tests.support.notebooks import (
    PICTURE,
    solved,
)

TOTALS_BY_0_2_0 = ["14.5", "8", "5", "6.25", "2"]  # when it was run again on the sample term
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick")]


def with_a_late_file(root, notebook=None):
    hand_in(root, {"late.ipynb": notebook or solved(1, "王五", "0003")})
    return [row["total"] for row in grade(root / "late.ipynb", root / "out").values()]


def unpacked(name, folder):
    shutil.unpack_archive(RELEASED / name, folder)
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_0_1_0_is_kept_whole_and_its_scores_stand(tmp_path):
    before = unpacked("results-0.1.0.zip", tmp_path / "out")
    assert with_a_late_file(tmp_path) == ["4", "5", "5"]
    kept = {path.read_bytes() for path in tmp_path.glob("out/kept/**/*.*")}
    assert set(before.values()) <= kept
    assert "grades.xlsx" in page(tmp_path / "out", "summary")
    hand_in(
        tmp_path,
        {
            "张三.ipynb": (RELEASED / "lab1-0.1.0.json")
            .read_bytes()
            .replace(b"Model solutions", "张三".encode())
        },
    )
    assert grade(tmp_path / "张三.ipynb", tmp_path / "out")["0001"]["note"].startswith(
        "lab1: 1.1, 1.2, 1.3 unmarked;"
    )


def test_0_1_0_that_excel_saved_as_gbk_gets_a_message(tmp_path):
    unpacked("results-0.1.0.zip", tmp_path / "out")
    sheet = tmp_path / "out/grades.csv"
    text = sheet.read_text(encoding="utf-8-sig")
    sheet.write_text(text, encoding="gbk")
    with pytest.raises(SystemExit, match="CSV UTF-8"):
        with_a_late_file(tmp_path)
    sheet.write_text(text, encoding="utf-8")
    assert with_a_late_file(tmp_path) == ["4", "5", "5"]


def test_0_2_0_keeps_its_typed_marks(tmp_path):
    unpacked("results-0.2.0.zip", tmp_path / "out")
    assert with_a_late_file(tmp_path) == ["5.5", "5", "5"]
    assert "A comment." in page(tmp_path / "out", "feedback/0001_张三_lab1")
    assert "这是总和" in page(tmp_path / "out", "feedback/0002_李四_lab1")


@pytest.mark.parametrize("release", ["0.3.0", "0.4.0", "0.4.1"])
def test_a_release_keeps_its_marks_whether_or_not_they_were_read(tmp_path, release):
    unpacked(f"results-{release}.zip", tmp_path / "out")
    assert with_a_late_file(tmp_path) == ["6.5", "3", "5"]
    report = page(tmp_path / "out", "feedback/0001_张三_lab1")
    assert all(each in report for each in ("One.", "Read already.", "Not read yet."))


def test_a_term_of_0_2_0_with_marks_that_were_not_read_yet(tmp_path):
    before, out = unpacked("results-0.2.0-term.zip", tmp_path), tmp_path / "out"
    assert with_a_late_file(tmp_path, b"no notebook") == TOTALS_BY_0_2_0
    report = page(out, "feedback/0001_张三_lab1")
    assert all(each in report for each in ("Read already.", "Not read yet.", PICTURE))
    assert openpyxl.load_workbook(out / "marks.xlsx")["mine"]["A1"].value == "kept"
    assert sheet_rows(out, "written")[0]["my column"] == "my note"
    assert "an earlier labcore gave it to 0002" in rows_of(out)["李四.ipynb"]["note"]
    with zipfile.ZipFile(out / upgrade.COPY) as copy:
        ours = {path: content for path, content in before.items() if out in path.parents}
        assert {out / name: copy.read(name) for name in copy.namelist()} == ours

    # The same download again: it is read afresh, and every decision finds its file.
    book = grade(tmp_path / "given.zip", out)
    assert [row["total"] for row in book.values()] == TOTALS_BY_0_2_0
    assert len(rows_of(out)) == 8


def test_a_mark_of_0_2_0_stands_though_its_file_is_now_read_otherwise(tmp_path, monkeypatch):
    unpacked("results-0.2.0-term.zip", tmp_path)
    with_a_late_file(tmp_path, b"no notebook")
    monkeypatch.setattr(submission, "version_of", lambda _: "vOther")
    book = grade(tmp_path / "given.zip", tmp_path / "out")
    assert [row["total"] for row in book.values()] == TOTALS_BY_0_2_0
    assert sheet_rows(tmp_path / "out", "written", version="vOther")


@pytest.mark.parametrize(
    "stop_at", [(Store, "add_reading"), (upgrade, "write_atomically"), (Path, "unlink")]
)
@pytest.mark.parametrize("after", [0, 1])
def test_an_upgrade_survives_being_stopped(tmp_path, monkeypatch, stop_at, after):
    unpacked("results-0.2.0-term.zip", tmp_path)
    real, calls = getattr(*stop_at), []

    def stopping(*arguments, **named):
        calls.append(None)
        if len(calls) > after:
            raise KeyboardInterrupt
        return real(*arguments, **named)

    with monkeypatch.context() as patch:
        patch.setattr(*stop_at, stopping)
        with pytest.raises(SystemExit):
            with_a_late_file(tmp_path, b"no notebook")
    assert with_a_late_file(tmp_path, b"no notebook") == TOTALS_BY_0_2_0


def test_a_folder_from_a_later_release_is_left_alone(tmp_path):
    hand_in(tmp_path, {"out/state/index.json": '{"format": 99}'})
    with pytest.raises(SystemExit, match="later labcore"):
        with_a_late_file(tmp_path)
    assert [path.name for path in tmp_path.glob("out/**/*.*")] == ["index.json"]


TOTALS_BY_0_3_0 = ["7.5", "8", "8", "7", "7", "2", "8", "8", ""]  # when it was run again


def test_a_term_of_0_3_0_keeps_every_total_and_asks_where_the_rules_have_changed(
    tmp_path, monkeypatch
):
    unpacked("results-0.3.0-term.zip", tmp_path)
    out = tmp_path / "out"
    monkeypatch.setattr(jobs, "run_notebook", None)
    assert [row["total"] for row in grade(None, out).values()] == TOTALS_BY_0_3_0
    asked = {name for name, row in rows_of(out).items() if row["status"] == "review"}
    assert asked == {"0008 郑十 and 0001 张三.ipynb", "li draft.ipynb", "wu late.ipynb", "xu.ipynb"}
    report = page(out, "feedback/0001_张三_lab1")
    assert all(text in report for text in ("Read already.", "Not read yet.", "✓ Met:"))
    rows = sheet_rows(out, "written", student_id="0001")
    assert [row["mark"] for row in rows] == [3, 0.5, "?", 1]
    adjustments = {
        row["student_id"]: (row["points"], row["reason"]) for row in sheet_rows(out, "adjust")
    }
    assert adjustments == {
        "0001": (-2, "late"),
        "0004": ("?", None),
        "0006": (2, "absent, but excused"),
    }

    # A copy of the workbook that an assistant was given before the upgrade.
    assert grade(None, out, "--marks", tmp_path / "assistant.xlsx")["0003"]["total"] == "6"
    for name in asked - {"xu.ipynb"}:
        type_into(out, "files", dict(file=name), use="yes")
    type_into(out, "files", dict(file="xu.ipynb"), assign_to="0009")
    monkeypatch.undo()
    stand_in_for_the_worker(monkeypatch)
    assert grade(None, out)["0009"]["total"] == "5"
    assert {row["status"] for row in rows_of(out).values()} == {"graded"}


def test_two_copies_of_a_0_3_0_folder_can_be_merged(tmp_path):
    for name in ("teacher", "assistant"):
        unpacked("results-0.3.0-term.zip", tmp_path / name)
    type_into(
        tmp_path / "assistant/out", "written", dict(student_id="0002", question="1.1"), mark=4
    )
    book = grade(None, tmp_path / "teacher/out", "--marks", tmp_path / "assistant/out")
    assert [row["total"] for row in book.values()] == ["7.5", "9", *TOTALS_BY_0_3_0[2:]]
