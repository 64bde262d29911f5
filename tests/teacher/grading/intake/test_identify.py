"""Whose a file is."""

import pytest

from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.roster import Student

ZHANG, LI, OTHER_LI = ROSTER = [
    Student("002301004", "张三"),
    Student("202301006", "李四"),
    Student("202301007", "李四"),
]
WEI, TOM, ADA, BO = WESTERN = [
    Student("20240315", "Li Wei"),
    Student("20240316", "Tom Hall"),
    Student("730100001", "Okafor, Ada"),
    Student("20240302", "Bo Chen"),
]


@pytest.mark.parametrize(
    ("path", "number", "name", "student", "likely"),
    [
        ("002301004-张三/lab1.ipynb", "", "", ZHANG, []),
        ("a.ipynb", "2301004", "", ZHANG, []),
        ("a.ipynb", "", "张 三", ZHANG, []),
        ("a.ipynb", "", "Ada Okafor", ADA, []),
        ("李四.ipynb", "202301007", "李四", OTHER_LI, []),
        ("202301006李四.ipynb", "", "", LI, []),
        ("okaforada_LATE_20240315_90210_lab1.ipynb", "730100001", "", ADA, []),
        ("张三_20240315_assignsubmission_file/a.ipynb", "", "张三", ZHANG, []),
        ("张三_4711_assignsubmission_file/a.ipynb", "", "", ZHANG, []),
        ("张三_4711_assignsubmission_file/a.ipynb", "002301004", "San Zhang", ZHANG, []),
        ("张三_4711_assignsubmission_file/a.ipynb", "002301040", "张三", ZHANG, []),
        ("张三_4711_assignsubmission_file/a.ipynb", "999", "王五", None, [ZHANG]),
        ("张三_4711_assignsubmission_file/a.ipynb", "202301006", "张三", None, [ZHANG, LI]),
        ("李四_4711_assignsubmission_file/a.ipynb", "", "", None, [LI, OTHER_LI]),
        ("202301006.zip/a.ipynb", "", "李四", None, [LI]),
        ("李四.ipynb", "", "李四", None, [LI, OTHER_LI]),
        ("002301004-张三/a.ipynb", "202301006", "张三", None, [ZHANG, LI]),
        ("002301004-张三_202301006-李四.ipynb", "", "", None, [ZHANG, LI]),
        ("张三丰.ipynb", "", "", None, [ZHANG]),
        ("张三.ipynb", "999", "张三", None, [ZHANG]),
        ("lab1_20240315.ipynb", "", "", None, [WEI]),
        ("a.ipynb", "", "Li Wei Ming", None, [WEI]),
        ("Tom Hall-Smith.ipynb", "", "", None, [TOM]),
        ("a.ipynb", "", "", None, []),
    ],
)
def test_whose_file_it_is(path, number, name, student, likely):
    found = StudentIndex(ROSTER + WESTERN).identify(Student(number, name), path)
    assert (found.student, found.likely) == (student, set(likely))
    assert bool(found.doubt) == (student is None)


@pytest.mark.parametrize(
    ("signed", "credited"),
    [
        ([("1", "王伟"), ("", "王伟")], ["1 王伟", "None"]),
        ([("1", "王伟"), ("2", "王伟")], ["1 王伟", "2 王伟"]),
        ([("1", "王伟"), ("1", "李四")], ["None", "None"]),
        ([("1", "王伟"), ("01", ""), ("", "李四")], ["1 王伟", "1 王伟", "李四"]),
    ],
)
def test_whose_it_is_with_no_roster(signed, credited):
    signed = [Student(*each) for each in signed]
    assert [
        str(StudentIndex([], signed).identify(each, "a.ipynb").student) for each in signed
    ] == credited
