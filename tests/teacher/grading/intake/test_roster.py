"""Class lists, as registrars and platforms give them."""

import openpyxl
import pytest

from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake.roster import Student, read_roster
from tests.support import SAMPLES
from tests.support.grading import zipped

ZHANG, LI, OTHER_LI = ROSTER = [
    Student("002301004", "张三"),
    Student("202301006", "李四"),
    Student("202301007", "李四"),
]
ROWS = [["2023 级 模式识别 名单"], [], ["序号", "学号", "姓 名", "班级"]]
ROWS += [[str(n), *student, "自动化1班"] for n, student in enumerate(ROSTER, 1)]


def roster_from(tmp_path, text, saved_as="utf-8", read_as="utf-8-sig"):
    (tmp_path / "a.csv").write_text(text.replace(" / ", "\n"), encoding=saved_as)
    return read_roster(tmp_path / "a.csv", read_as)


@pytest.mark.parametrize(
    ("separator", "encoding", "header"),
    [(",", "gbk", None), (";", "utf-8-sig", None), ("\t", "utf-16", ["No.", "Student ID", "NAME"])],
)
def test_a_roster_as_text(tmp_path, separator, encoding, header):
    rows = [*ROWS[:2], header or ROWS[2], *ROWS[3:], ["", "", "教师签名："]]
    roster = roster_from(tmp_path, "\n".join(map(separator.join, rows)), encoding, encoding)
    assert (roster.students, roster.left_out) == (ROSTER, ["row 7: 教师签名："])


def test_a_roster_as_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["B4"], book.active["B5"] = 2301004, 202301006
    book.active["B4"].number_format = "000000000"
    book.save(tmp_path / "a.xlsx")
    assert read_roster(tmp_path / "a.xlsx").students == ROSTER
    old = (SAMPLES / "tables/roster.xls").read_bytes()
    for content in (old, old + zipped({"theme/theme1.xml": "Excel embeds its theme as a ZIP"})):
        (tmp_path / "a.xls").write_bytes(content)
        assert read_roster(tmp_path / "a.xls").students == ROSTER


@pytest.mark.parametrize(
    ("text", "students", "left_out"),
    [
        ("学号,姓名,备注 / 1,张三,μ / 2,Иван,", ["1 张三", "2 Иван"], []),
        ("\ufeff学号;姓名 / A1;张三 / B2;μ", ["A1 张三", "B2 μ"], []),
        (
            "Student ID,Name,Enrolled / 1001,Ann,10:00 / 2024 1002,Bo,10:05 / ,Ed,10:08 / 1003,,",
            ["1001 Ann", "2024 1002 Bo", "1003"],
            ["row 4: Ed 10:08"],
        ),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section / Points Possible,,,, / "
            '"Okafor, Ada",51201,730100001,aokafor,A',
            ["730100001 Okafor, Ada"],
            ["row 2: Points Possible"],
        ),
        ("Student,ID,SIS Login ID / Ada,51201,730100001", ["730100001 Ada"], []),
        ("学号,姓名拼音,姓名 / 1,Zhang San,张三", ["1 张三"], []),
        ("Student notes,Name,Student No. / none,Ann,7", ["7 Ann"], []),
        ("First name,Surname,ID number / Ada,Okafor,7 / 三,张,8", ["7 Ada Okafor", "8 张三"], []),
        ("Last Name,First Name,Username,Student ID / Okafor,Ada,ao,7", ["7 Ada Okafor"], []),
        ("学号,姓名 / 2024001.0,甲", ["2024001 甲"], []),
        (
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator / "
            "#0051000,#apark,Park,Ada,#",
            ["0051000 Ada Park"],
            [],
        ),
        ("学号,姓名,学号,姓名 / 1,甲,3,丙 / 2,乙,,", ["1 甲", "3 丙", "2 乙"], []),
    ],
)
def test_each_row_of_a_roster_is_a_student_or_is_named(tmp_path, text, students, left_out):
    roster = roster_from(tmp_path, text)
    assert (list(map(str, roster.students)), roster.left_out) == (students, left_out)


@pytest.mark.parametrize(
    ("text", "saved_as", "cause"),
    [
        ("a,b / 1,2", "utf-8", "学号 and 姓名"),
        ("学号,姓名 / 1,甲 / 1,乙", "utf-8", "row 3"),
        ("学号,姓名 / 2.02301E+11,甲", "utf-8", "rounded"),
        ("学号,姓名 / 1,甲", "gbk", "--encoding"),
        ("ID,Name / 1,José García", "cp1252", "--encoding"),
        ("Student ID\tName / 1\tAnn", "utf-16", "utf-16"),
        ("<html><table>", "utf-8", "web page"),
    ],
)
def test_a_faulty_roster_names_its_fault(tmp_path, text, saved_as, cause):
    with pytest.raises(CannotGrade, match=cause):
        roster_from(tmp_path, text, saved_as)
