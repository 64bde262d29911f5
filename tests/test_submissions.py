"""From a download to files, and from a file to its student and its written answers."""

import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest

from labcore.grading import collect
from labcore.grading.cells import read_notebook
from labcore.grading.errors import CannotGrade
from labcore.grading.identify import Claim, Class
from labcore.grading.render import render
from labcore.grading.roster import Student, read_roster
from labcore.grading.submission import read_submission
from tests.workbook import PICTURE, answered, as_bytes, blank, cell_with, zipped

ZHANG, LI, OTHER_LI = ROSTER = [
    Student("002301004", "张三"),
    Student("202301006", "李四"),
    Student("202301007", "李四"),
]
ROWS = [["2023 级 模式识别 名单"], [], ["序号", "学号", "姓 名", "班级"]]
ROWS += [[str(n), *student, "自动化1班"] for n, student in enumerate(ROSTER, 1)]


def collected(tmp_path, content):
    (tmp_path / "download.zip").write_bytes(content)
    (tmp_path / "unpacked").mkdir()
    files = collect.collect(tmp_path / "download.zip", tmp_path / "unpacked", [])
    return {str(f.path): f.location.read_bytes() if f.location else f.problem for f in files}


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_zips_in_zips_keep_their_chinese_names(tmp_path, encoding):
    inner = zipped({"实验一\\郑伟.ipynb": "a", "__MACOSX/._a": "x"}, encoding)
    found = collected(tmp_path, zipped({"1-张三.zip": inner, "郑伟": "b"}, encoding))
    assert found == {"1-张三.zip/实验一/郑伟.ipynb": b"a", "郑伟": b"b"}


def test_no_entry_is_written_outside_our_folder(tmp_path):
    assert len(collected(tmp_path, zipped({"../out": "a", f"{tmp_path}/absolute": "b"}))) == 2
    assert {path.name for path in tmp_path.iterdir()} == {"download.zip", "unpacked"}


def test_one_students_bad_zip_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(collect, "MOST_IN_ONE", (1000, 3))
    deep = "a"
    for _ in range(5):
        deep = zipped({"in.zip": deep})
    files = {"big.zip": zipped({"a": bytes(1001)}), "many.zip": zipped(dict.fromkeys("abcd", ""))}
    found = collected(tmp_path, zipped(files | {"cut.zip": "PK", "deep.zip": deep, "z": "fine"}))
    for problem, cause in zip(
        found.values(), ("GB", "damaged", "deeper", "limit of 3 files"), strict=False
    ):
        assert cause in problem
    assert found["z"] == b"fine"


def test_a_download_past_the_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(collect, "MOST_IN_ALL", (1000, 3))
    monkeypatch.setattr(zipfile.ZipFile, "read", None)
    with pytest.raises(CannotGrade, match="more than the limit"):
        collected(tmp_path, zipped({"a": bytes(1001)}))
    assert not list((tmp_path / "unpacked").iterdir())


@pytest.mark.parametrize(
    ("separator", "encoding", "header"),
    [(",", "gbk", None), (";", "utf-8-sig", None), ("\t", "utf-8", ["No.", "Student ID", "NAME"])],
)
def test_a_roster_as_text(tmp_path, separator, encoding, header):
    rows = [*ROWS[:2], header or ROWS[2], *ROWS[3:], ["", "", "教师签名："]]
    (tmp_path / "a.csv").write_text("\n".join(map(separator.join, rows)), encoding=encoding)
    assert read_roster(tmp_path / "a.csv") == ROSTER


def test_a_roster_as_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["B4"], book.active["B5"] = 2301004, 202301006
    book.active["B4"].number_format = "000000000"
    book.save(tmp_path / "a.xlsx")
    assert read_roster(tmp_path / "a.xlsx") == ROSTER
    assert read_roster(Path(__file__).with_name("tables") / "roster.xls") == ROSTER


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "学号 and 姓名"),
        ("学号,姓名\n1,甲\n1,乙", "row 3"),
        ("学号,姓名\n2.02301E+11,甲", "rounded"),
        ("学号,姓名\n1,甲\n,乙", "row 3 has 乙"),
    ],
)
def test_a_faulty_roster_names_its_fault(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    with pytest.raises(CannotGrade, match=cause):
        read_roster(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("path", "number", "name", "student"),
    [
        ("002301004-张三/lab1.ipynb", "", "", ZHANG),
        ("a.ipynb", "2301004", "", ZHANG),
        ("张三_LATE_4711_90210_lab1.ipynb", "", "", ZHANG),
        ("张三_4711_assignsubmission_file/a.ipynb", "", "", ZHANG),
        ("李四.ipynb", "202301007", "李四", OTHER_LI),
        ("202301006.zip/a.ipynb", "", "李四", LI),
        ("李四.ipynb", "", "李四", None),
        ("002301004-张三/a.ipynb", "202301006", "张三", None),
        ("张三丰.ipynb", "", "", None),
        ("张三.ipynb", "999", "张三", None),
    ],
)
def test_whose_file_it_is(path, number, name, student):
    found = Class(ROSTER, []).identify(Claim(path, number, name))
    assert found.student == student
    assert bool(found.problem) == (student is None)


def read(notebook):
    return read_submission(*read_notebook(as_bytes(notebook)))


@pytest.mark.parametrize(
    "text",
    [
        "**Name (姓名):** 张三\n\n**Student number (学号):** 0012 自动化1班",
        "**Name (姓名):** *张三*\n\n**Student number (学号):** *００１２*",
        "**Name (姓名):**张三 *type here*\n\n**Student number (学号):**\n0012",
        "姓名：张三　学号：0012 班级：2班",
        "姓名：张三学号：0012",
        "**Name（姓名）：** *type here*\n张三<br>\n\n学号 0012",
        "- name: 张三\n- student id: 0012",
    ],
)
def test_names_as_students_type_them(text):
    cell_with(notebook := blank(1), "**Name").source = text
    found = read(notebook)
    assert (found.name, found.student_id, found.written.answers) == ("张三", "0012", {})


@pytest.fixture(params=["with ids", "ids lost"])
def written(request):
    def of(notebook):
        if request.param == "ids lost":
            for cell in notebook.cells:
                cell.pop("id", None)
        return read(notebook).written

    return of


def with_text(notebook, after, *texts):
    place = notebook.cells.index(cell_with(notebook, after)) + 1
    notebook.cells[place:place] = map(nbformat.v4.new_markdown_cell, texts)
    return notebook


def test_a_blank_notebook_has_no_text_of_its_own(written):
    found = written(blank(2))
    assert (found.answers, found.unplaced) == ({}, [])
    assert "Let h grow" in found.questions["2.1"]


def test_a_numbered_heading_is_no_answer(written):
    found = written(with_text(answered(blank(1), q1="Mine."), "**Name", "1.1 实验目的\n掌握方法"))
    assert (found.answers, found.unplaced) == ({"1.1": "Mine."}, ["1.1 实验目的\n掌握方法"])


def test_an_answer_may_mention_another_question(written):
    found = written(answered(blank(1), q1="One.", q2="Two.\nQuestion 1.1. is related."))
    assert found.answers == {"1.1": "One.", "1.2": "Two.\nQuestion 1.1. is related."}


def test_two_answers_in_the_first_ones_cell(written):
    found = written(answered(blank(1), q1="One.\n\n**Answer 1.2:** Two."))
    assert found.answers == {"1.1": "One.", "1.2": "Two."}


@pytest.mark.parametrize("after", ["progress(1", "## Hand in"])
def test_answers_at_the_end(written, after):
    found = written(with_text(blank(1), after, "1.1 One.\n\n1.3：Three.", "And a thought."))
    assert (found.answers, found.unplaced) == ({"1.1": "One.", "1.3": "Three."}, ["And a thought."])


def test_the_teachers_own_questions(written):
    notebook = with_text(blank(1), "**Answer 1.3", "**Question 1.9.** New?", "**Answer 1.9:** Yes.")
    cell_with(notebook, "**Question 1.1").source = "**Question 1.1.** Reworded?"
    found = written(with_text(answered(notebook, q2="Two."), "**Question 1.2", "提示：看对数。"))
    assert found.answers == {"1.2": "Two.", "1.9": "Yes."}
    assert (found.questions["1.1"], found.questions["1.9"]) == ("Reworded?", "New?")
    assert found.questions["1.2"].endswith("提示：看对数。")


def test_translated_and_lost_markers(written):
    notebook = blank(1)
    cell_with(notebook, "**Question 1.1").source = "问题 1.1　为什么？"
    cell_with(notebook, "**Answer 1.1").source = "答 1.1：因为。"
    cell_with(notebook, "**Answer 1.2").source = "I replaced the marker.\n\n# My heading"
    found = written(notebook)
    assert found.answers == {"1.1": "因为。", "1.2": "I replaced the marker.\n\n# My heading"}


def test_an_answer_in_the_questions_cell_is_shown(written):
    cell_with(notebook := blank(1), "**Question 1.1").source += "\n乘以100"
    assert written(notebook).unplaced == ["乘以100"]


def test_markdown_formulas_and_pictures_are_rendered():
    page = render(r"**a** $x_i^2 < y_i$ ![p](attachment:1)", {"attachment:1": PICTURE})
    for part in ("<strong>a</strong>", "<msubsup>", "<mo>&lt;</mo>", f'src="{PICTURE}"'):
        assert part in page


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        r"$\text{<script>alert(1)</script>}$ $\href{javascript:alert(1)}{x}$",
        "[a](javascript:alert(1)) ![b](https://example.com/b.png)",
        '![a](data:image/png;base64,"><script>) ![b](data:image/svg+xml;base64,AAAA)',
        r"$\def\a{\a\a}\a$ $\frac{$",
    ],
)
def test_text_never_becomes_markup(text):
    assert not any(each in render(text, {}) for each in ("<script", "<img", "<a ", "href="))
