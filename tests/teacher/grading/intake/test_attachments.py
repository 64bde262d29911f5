"""The other files that come with a notebook."""

import pytest

from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.record import upgrade
from labcore.teacher.grading.record.ledger import build_ledger
from labcore.teacher.handout.pack import students_package
from tests.support.grading import grade, hand_in, page, rows_of, zipped
from tests.support.notebooks import answered, blank, solved

WEI, TOM, ADA, BO = WESTERN = [
    Student("20240315", "Li Wei"),
    Student("20240316", "Tom Hall"),
    Student("730100001", "Okafor, Ada"),
    Student("20240302", "Bo Chen"),
]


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
        return {each.name: each for each in build_ledger(store).files}


WEIS, TOMS = solved(1, "Li Wei"), solved(1, "Tom Hall")


@pytest.mark.parametrize(
    ("source", "files", "readable"),
    [
        ("in", {"a.ipynb": WEIS, "midterm.csv": "x", "lab1.py": "x"}, []),
        ("in", {"a.ipynb": WEIS, "20240315 Li Wei.py": "x"}, ["20240315 Li Wei.py"]),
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
        assert name in found or name in [file.name for file in notebook.attachments]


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
    assert [(each.status, len(each.attachments)) for each in found.values()] == [("graded", 1)] * 2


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
        "20240316 Tom Hall.ipynb": "nothing in it has been changed since it was handed out: "
        "ask for the saved notebook",
        "w.zip/labs-1/01.ipynb": "",
    }
    assert "lab2" not in str(
        [row["note"] for row in rows_of(tmp_path / "out", "gradebook", "name").values()]
    )


def test_a_sick_note_in_anothers_folder_is_listed_and_in_no_report(tmp_path, quick):
    note = "lisi_72_assignsubmission_file/假条.jpg"
    for notebook in ("zhangsan_71_assignsubmission_file/a.ipynb", "a.ipynb"):
        hand_in(tmp_path, {"in.zip": zipped({notebook: solved(1, "张三", "0001"), note: "x"})})
        out = tmp_path / str(len(notebook))
        grade(tmp_path / "in.zip", out)
        assert note in rows_of(out)
        assert "假条" not in page(out, "feedback/0001_张三_lab1")


@pytest.mark.parametrize(
    ("notebook", "own_file"),
    [
        ("export/submission_71/a.ipynb", "export/submission_metadata.yml"),
        ("71-900 - Li Wei - Mar 1, 2024 1000 AM/a.ipynb", "index.html"),
    ],
)
def test_a_platforms_own_file_is_nothing_to_settle(tmp_path, quick, notebook, own_file):
    found = ledger_of(tmp_path, {notebook: WEIS, own_file: "x"}, "in.zip")
    assert [(file.doubts, file.attachments) for file in found.values()] == [([], [])] * 2
