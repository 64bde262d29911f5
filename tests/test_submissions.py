"""From a download to files, and from a file to its student."""

import io
import struct
import zipfile
import zlib
from pathlib import Path

import openpyxl
import pytest

from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.intake import collect
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.roster import Student, read_roster
from labcore.teacher.grading.record import upgrade
from labcore.teacher.grading.record.ledger import Ledger
from labcore.teacher.handout.pack import students_package
from tests.workbook import answered, blank, grade, hand_in, rows_of, solved, zipped

ZHANG, LI, OTHER_LI = ROSTER = [
    Student("002301004", "张三"),
    Student("202301006", "李四"),
    Student("202301007", "李四"),
]
ROWS = [["2023 级 模式识别 名单"], [], ["序号", "学号", "姓 名", "班级"]]
ROWS += [[str(n), *student, "自动化1班"] for n, student in enumerate(ROSTER, 1)]
WEI, TOM, ADA, BO = WESTERN = [
    Student("20240315", "Li Wei"),
    Student("20240316", "Tom Hall"),
    Student("730100001", "Okafor, Ada"),
    Student("20240302", "Bo Chen"),
]


def collected(tmp_path, content):
    (tmp_path / "download.zip").write_bytes(content)
    with upgrade.open_results(tmp_path / "out") as store:
        arrivals = collect.collect_files(tmp_path / "download.zip", store, [])
        return {a.path: a.problem.get("en") or store.bytes_of(a.digest) for a in arrivals}


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_zips_in_zips_keep_their_chinese_names(tmp_path, encoding):
    inner = zipped({"实验一\\郑伟.ipynb": "a", "__MACOSX/._a": "x"}, encoding)
    files = {
        "1-张三.zip": inner,
        "张三/实验μσ.ipynb": "b",
        "c.zip": zipped({"郑伟": "c"}, encoding),
    }
    assert collected(tmp_path, zipped(files, encoding)) == {
        "1-张三.zip/实验一/郑伟.ipynb": b"a",
        "张三/实验μσ.ipynb": b"b",
        "c.zip/郑伟": b"c",
    }


def test_a_name_that_is_only_in_the_unicode_path_field(tmp_path):
    entry, name = zipfile.ZipInfo("__.ipynb"), "张三.ipynb".encode()
    entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(b"__.ipynb")) + name
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(entry, "a")
    assert collected(tmp_path, packed.getvalue()) == {"张三.ipynb": b"a"}


def test_no_entry_is_written_outside_our_folder(tmp_path):
    assert len(collected(tmp_path, zipped({"../outside": "a", f"{tmp_path}/absolute": "b"}))) == 2
    assert {path.name for path in tmp_path.iterdir()} == {"download.zip", "out"}


def test_one_students_bad_zip_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(collect, "MOST_IN_ONE", collect.Amount(1000, 3))
    deep = "a"
    for _ in range(5):
        deep = zipped({"in.zip": deep})
    files = {"big.zip": zipped({"a": bytes(1001)}), "many.zip": zipped(dict.fromkeys("abcd", ""))}
    found = collected(tmp_path, zipped(files | {"cut.zip": "PK", "deep.zip": deep, "z": "fine"}))
    assert found.pop("z") == b"fine"
    for problem, cause in zip(
        found.values(), ("GB", "damaged", "deeper", "limit of 3 files"), strict=True
    ):
        assert cause in problem


def test_a_download_past_the_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    content = zipped({"a": bytes(1001)})
    monkeypatch.setattr(collect, "MOST_IN_ALL", collect.Amount(1000, 3))
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(CannotGrade, match="more than the limit"):
        collected(tmp_path, content)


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
    old = (Path(__file__).with_name("tables") / "roster.xls").read_bytes()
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
        ("张三_4711_assignsubmission_file/a.ipynb", "", "", None, [ZHANG]),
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


def ledger_of(tmp_path, files, source):
    """Grade these files, as a folder or as a ZIP. Give each row's hand-in."""
    roster = "ID,Name\n" + "".join(f'{each.number},"{each.name}"\n' for each in WESTERN)
    hand_in(tmp_path, {"class.csv": roster})
    if source.endswith(".zip"):
        hand_in(tmp_path, {source: zipped(files)})
    else:
        hand_in(tmp_path / source, files)
    grade(tmp_path / source, tmp_path / "out", "--roster", tmp_path / "class.csv")
    with upgrade.open_results(tmp_path / "out") as store:
        return {each.file: each for each in Ledger(store).hand_ins}


WEIS, TOMS = solved(1, "Li Wei"), solved(1, "Tom Hall")


@pytest.mark.parametrize(
    ("source", "files", "readable"),
    [
        ("in", {"a.ipynb": WEIS, "midterm.csv": "x", "lab1.py": "x"}, []),
        ("in", {"a.ipynb": WEIS, "20240315 Li Wei.py": "x"}, []),
        ("in", {"w/a.ipynb": WEIS, "w/lib/t.py": "x", "midterm.csv": "x"}, ["lib/t.py"]),
        ("in", {"w/a.ipynb": WEIS, "w/t.py": "x", "w/tom/b.ipynb": TOMS}, []),
        ("in", {"w.zip": zipped({"a.ipynb": WEIS, "t.py": "x"}), "b.ipynb": TOMS}, ["t.py"]),
        ("in.zip", {"a.ipynb": WEIS, "t.py": "x"}, ["t.py"]),
        ("in.zip", {"a.ipynb": WEIS, "b.ipynb": TOMS, "t.py": "x"}, []),
        ("in.zip", {"top/a.ipynb": WEIS, "top/20240302_Bo Chen.py": "x"}, []),
    ],
    ids=range(8),
)
def test_a_notebook_reads_only_what_is_surely_its_students(
    tmp_path, quick, source, files, readable
):
    found = ledger_of(tmp_path, files, source)
    (notebook,) = (each for each in found.values() if each.student == WEI and each.lab)
    assert list(notebook.helpers) == readable
    for name in (name for name in files if not name.endswith(".zip")):
        assert name in found or name.removeprefix("w/") in notebook.came_with


def test_a_file_that_is_no_notebook_has_a_row_under_its_student(tmp_path, quick):
    ledger_of(tmp_path, {"download/a.ipynb": WEIS, "download/20240302_Bo Chen.py": "x"}, "in.zip")
    row = rows_of(tmp_path / "out")["download/20240302_Bo Chen.py"]
    assert (row["student_id"], row["status"]) == (BO.number, "unreadable")
    assert "Bo Chen.py" in rows_of(tmp_path / "out", "gradebook", "name")["Bo Chen"]["note"]


def test_blackboards_receipts_are_nothing_to_settle(tmp_path, quick):
    files = {}
    for user, notebook in (("lw", WEIS), ("th", TOMS)):
        attempt = f"Lab 1_{user}_attempt_2024-03-01-10-00-00"
        files |= {f"{attempt}.txt": f"Name: {user}", f"{attempt}_lab1.ipynb": notebook}
    found = ledger_of(tmp_path, files, "in.zip")
    assert [(each.status, len(each.came_with)) for each in found.values()] == [("graded", 1)] * 2


def test_a_whole_handout_that_is_sent_back_is_one_hand_in(tmp_path, quick):
    folder = students_package() | {"README.txt": "x", "starter/start.py": "x", "data/wdbc.csv": "x"}
    folder |= {
        "01.ipynb": answered(solved(1, "Li Wei"), q1="A."),
        "02.ipynb": blank(2),
        "03.ipynb": blank(3),
    }
    files = {"w.zip": zipped({f"labs-1/{name}": each for name, each in folder.items()})}
    found = ledger_of(tmp_path, files | {"20240316 Tom Hall.ipynb": blank(1)}, "in.zip")
    assert {file: each.note for file, each in found.items()} == {
        "20240316 Tom Hall.ipynb": "it is just as it was handed out: ask for the saved notebook",
        "w.zip/labs-1/01.ipynb": "",
    }
    assert "lab2" not in str(
        [row["note"] for row in rows_of(tmp_path / "out", "gradebook", "name").values()]
    )
