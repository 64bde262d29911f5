"""Lab 3's section "Your own table"."""

import re
from datetime import datetime
from unittest import mock

import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pytest

from labcore import KNNClassifier, explore, load, read_cases, read_table
from tests.support.figures import assert_whole
from tests.support.notebooks import blank, cell_with, run_here

X, y = load("diagnosis_result")


def lab_3_on(path, positive):
    notebook = blank(3)
    cell = cell_with(notebook, "lab_file = None")
    cell.source = cell.source.replace("None", repr(str(path)), 1).replace(
        '"Positive"', repr(positive)
    )
    first, case = cell_with(notebook, "import numpy"), cell_with(notebook, "lab_case = ")
    notebook.cells = [first, cell_with(notebook, "lab_X, lab_y = "), case, cell]
    with mock.patch("labcore.explore.diagnosis.display") as display:
        run_here(notebook)
    return [call.args[0] for call in display.call_args_list]


@pytest.mark.parametrize(
    ("names", "labels", "rows"),
    [
        (["半径", "$a^$", "<b>"], ["阳性", "阴性", "<i>不明"], 2000),
        (["only"], [0, 1], 7),
        (["a", "b"], ["Type 1 diabetes", "Type 2 diabetes", "No diabetes"], 40),
        ([f"a very long name of attribute number {j}" for j in range(30)], ["M", "B"], 60),
    ],
)
def test_the_explorers_follow_another_table(tmp_path, names, labels, rows):
    random = np.random.default_rng(0)
    codes = np.arange(rows) % len(labels)
    table = pd.DataFrame(random.normal(codes[:, None], 1, (rows, len(names))), columns=names)
    table *= np.resize([1, 1e4, 1e-3], len(names))
    table.assign(label=np.array(labels)[codes]).to_excel(tmp_path / "t.xlsx", index=False)
    by_k, new_case = lab_3_on(tmp_path / "t.xlsx", labels[0])
    for explorer in (by_k, new_case):
        assert explorer.widget
        explorer.controls["k"].value = 2
        assert "<i>" not in explorer.readout.value
        assert_whole(explorer.figure)
    assert [box.description for box in new_case.controls.values()][:-1] == names
    nearest = KNNClassifier(2).fit(table, codes).neighbours(table.median()).rows[0]
    assert f"distances: row {nearest + 2} (" in new_case.readout.value
    ticks = {text.get_text() for text in by_k.figure.axes[1].get_xticklabels()}
    marked = by_k.figure.findobj(lambda artist: artist.get_gid() == "class")
    assert ticks == set(map(str, labels)) or len(marked) == len(labels)


def test_findings_follow_their_numbers(tmp_path, capsys):
    """Noise in small units: scaling lets it drown the one feature that matters."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(0, 0.01, (45, 9))).add_prefix("noise ")
    table = table.assign(size=np.arange(45) % 3 + random.random(45), 类别=list("甲乙丙") * 15)
    table.to_csv(tmp_path / "t.csv", index=False)
    lab_3_on(tmp_path / "t.csv", "乙")
    said = capsys.readouterr().out.partition("rows: 45")[2]
    assert "0 of 15 right" in said
    assert "holds out all of 丙" in said
    assert "Scaling hurts at k = [1, 3, 5, 7, 9, 15]" in said
    assert "helps" not in said
    assert "other features" in said


def test_task_4s_case_is_found_whatever_the_order_and_case_of_the_columns(tmp_path, capsys):
    X.join(y).iloc[:, ::-1].rename(columns=str.title).to_csv(tmp_path / "t.csv")
    lab_3_on(tmp_path / "t.csv", "Positive")
    said = capsys.readouterr().out
    for part in ("31 of 33", "★ **94** |              81", "The new case is Positive"):
        assert part in said


def test_a_wrong_positive_label_is_an_error_at_once(capsys):
    with pytest.raises(ValueError, match=r"positive='M' is not one of \['Negative', 'Positive'\]"):
        explore.findings(X, y, "M", {})
    assert not capsys.readouterr().out


@pytest.fixture
def cases(tmp_path):
    table = X[:3].iloc[:, ::-1].astype(str)
    table.insert(0, "序号", [1, 2, 3])
    table = table.assign(
        住院号=["00007", "8", "=9"], 姓名=["张三", "", "王五"], 血压=["-1.50", "", 120]
    )
    table.assign(diagnosis="?").to_csv(tmp_path / "病例.csv", index=False, encoding="gbk")
    return tmp_path / "病例.csv"


def test_every_column_of_the_cases_is_saved_as_it_was(cases, capsys):
    with pytest.raises(ValueError, match=r'病例\.csv: .*encoding="gbk"'):
        explore.diagnose(X, y, cases)
    for suffix in (".xlsx", ".csv"):
        explore.diagnose(X, y, cases, saved := cases.with_name(f"out{suffix}"), encoding="gbk")
        assert re.search(f"Saved .*out{suffix}. Open it with", capsys.readouterr().out)
        read = pd.read_excel if suffix == ".xlsx" else pd.read_csv
        found = read(saved, dtype=str, keep_default_na=False).replace("'=9", "=9")
        given = pd.read_csv(cases, dtype=str, keep_default_na=False, encoding="gbk")
        kept = ["序号", "住院号", "姓名", "血压", "diagnosis", "radius"]
        assert list(found)[: given.shape[1]] == list(given)
        assert found[kept].equals(given[kept])
        assert (
            found["diagnosis (kNN)"].tolist() == KNNClassifier().fit(X, y).predict(X[:3]).tolist()
        )
    before = saved.read_bytes()
    explore.diagnose(X, y, cases, saved, encoding="gbk", k=1)
    assert "Not saved" in capsys.readouterr().out
    assert saved.read_bytes() == before


def test_an_id_that_is_shown_with_zeros_keeps_them(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "label", *X])
    for number in (7, 8):
        book.active.append([number, y[number], *X.loc[number]])
        book.active.cell(number - 5, 1).number_format = "00000"
    book.save(tmp_path / "t.xlsx")
    assert explore.diagnose(X, y, tmp_path / "t.xlsx")["id"].tolist() == ["00007", "00008"]
    assert read_table(tmp_path / "t.xlsx")[0].index.tolist() == ["00007", "00008"]


def test_with_no_cases_nothing_is_saved(tmp_path):
    explore.diagnose(X, y, None, tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


TWO = (
    pd.DataFrame(dict(a=[1.0, 2, 3, 4, 5, 6], b=[2.0, 3, 1, 5, 6, 4])),
    pd.Series([1, 1, 2, 2, 3, 3]),
)


def written(tmp_path, text, name="cases.csv"):
    (tmp_path / name).write_text(text.replace(" / ", "\n"), encoding="utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    ("rows", "bad_row"),
    [
        ("P01,Ann,, / P02,Bo,1,2 / P03,Cy,2,3 / P04,Di,3,1", 2),
        ("P02,Bo,1,2 / P03,Cy,2,3 / P04,Di,3,1 /  / Ann Li", 6),
        ("P02,Bo,1,2 / id,name,a,b / P04,Di,3,1", 3),
    ],
)
def test_no_case_is_ever_dropped(tmp_path, rows, bad_row, capsys):
    path = written(tmp_path, f"id,name,a,b / {rows}")
    with pytest.raises(ValueError, match=f"row {bad_row}, column 'a'"):
        read_cases(path)
    found = explore.diagnose(*TWO, path)
    assert (found["diagnosis"] == "").tolist() == [row == bad_row for row in found.index]
    assert not found.isna().any(axis=None)
    assert found["not diagnosed, for want of"][bad_row] == "a, b"
    assert f"1 of the {len(found)} cases lack a measurement" in capsys.readouterr().out


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_each_case_is_saved_on_its_own_line(tmp_path, suffix):
    saved = tmp_path / f"out{suffix}"
    explore.diagnose(*TWO, written(tmp_path, "a,b / 1,2 / , /  / 6,4"), saved, k=1)
    read = pd.read_csv if suffix == ".csv" else pd.read_excel
    assert read(saved)["diagnosis"].fillna(0).tolist() == [1, 0, 0, 3]


def test_with_no_complete_case_there_is_no_advice_to_drop_them(tmp_path):
    with pytest.raises(ValueError, match=r"is not a number\. No row is complete\.$"):
        explore.diagnose(*TWO, written(tmp_path, "a,b / 1, / ,2"))


def test_a_value_that_squeezes_its_column_is_named(capsys):
    explore.findings(X, y, "Positive", {})
    assert "squeezes" not in capsys.readouterr().out
    explore.findings(X.assign(area=X.area.mask(X.index.isin([7, 9]), -99999)), y, "Positive", {})
    assert "In area, the value -99999 (id 7) lies so far" in capsys.readouterr().out


def test_initials_are_no_total_and_a_row_with_a_label_is_never_skipped(tmp_path):
    rows = "who,ward,a,b,class / AB,x,1,2,p / SD,,2,3,q / CD,y,3,1,p / EF,y,4,4,q"
    assert explore.diagnose(*TWO, written(tmp_path, rows))["diagnosis"].notna().sum() == 4
    assert len(read_table(written(tmp_path, f"{rows} / Mean,,2.5,2.5,"))[0]) == 4
    with pytest.raises(ValueError, match="row 2, column 'a'"):
        read_table(written(tmp_path, "a,b,class / ,,rare / 1,2,p / 2,3,q / 3,1,p"))


@pytest.mark.parametrize("name", ["NO", "no"])
def test_nitric_oxide_is_asked_about(tmp_path, name):
    with pytest.raises(ValueError, match=f"'{name}' may be a measurement"):
        read_table(written(tmp_path, f"{name},NO2,class / 12,1.5,p / 7,2.5,q / 31,3.5,p"))


def test_the_diagnosis_stands_beside_the_name_and_says_where_it_is_from(tmp_path, capsys):
    table = read_table(written(tmp_path, "a,b,class / 1,2,p / 2,3,q / 3,1,p", "mine.csv"))
    path = written(tmp_path, "id,a,b,name,ward / 1,1,2,Ann,x")
    found = explore.diagnose(*table, path, tmp_path / "once.csv", k=2)
    assert list(found)[:3] == ["id", "name", "diagnosis"]
    assert "the 3 rows of mine.csv, with k = 2" in capsys.readouterr().out
    explore.diagnose(*table, tmp_path / "once.csv", tmp_path / "twice.csv")
    assert "diagnosis (kNN) (kNN)" in explore.diagnose(*table, tmp_path / "twice.csv")
    for read in (path, tmp_path / "mine.csv"):
        before = read.read_bytes()
        with pytest.raises(ValueError, match="not written over"):
            explore.diagnose(*table, path, read, overwrite=True)
        assert read.read_bytes() == before


def test_a_workbooks_cells_are_saved_as_they_were(tmp_path):
    book, row = openpyxl.Workbook(), [1, 2.5, datetime(2024, 3, 1), True, 0.25, "+86 138 0000", "7"]
    book.active.append(["a", "b", "seen", "smokes", "risk", "phone", "bed"])
    book.active.append(row)
    book.active["E2"].number_format = "0%"
    book.save(tmp_path / "cases.xlsx")
    for name in ("out.xlsx", "out.csv"):
        explore.diagnose(*TWO, tmp_path / "cases.xlsx", tmp_path / name)
    saved = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(type(c.value), c.value) for c in saved[2][:7]] == [(type(each), each) for each in row]
    assert saved["E2"].number_format == "0%"
    assert "1,2.5,2024-03-01,TRUE,25%,'+86" in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_numbered_classes_and_repeated_rows_are_told_plainly(capsys):
    features, labels = (pd.concat([each, each]) for each in TWO)
    case = explore.findings(features, labels, 3, {})
    printed = capsys.readouterr().out
    assert "Rows that repeat an earlier one: 6" in printed
    assert re.search(r"medians is class \d", printed)
    explorer = explore.new_case(features, labels, case, KNNClassifier)
    assert explorer.widget
    assert explorer.figure.axes[1].artists[0].texts[0].startswith("class 1: ")


def test_section_11_shows_its_advice_alone(execute, tmp_path):
    (tmp_path / "gbk.csv").write_bytes("半径,类别\n1,甲".encode("gbk"))
    written(tmp_path, "a,class / 1,p / 2,q / 3,p", "t.csv")
    notebook = blank(3)
    reads = cell_with(notebook, "lab_file = None")
    changes = [
        ("lab_file = None", 'lab_file = "t.csv"'),
        ("lab_file = None", 'lab_file = "gbk.csv"'),
        ("lab_file = None", 'lab_file = "a.csv"'),
    ]
    failing = [nbformat.v4.new_code_cell(reads.source.replace(*change)) for change in changes]
    notebook.cells = [
        cell_with(notebook, text) for text in ("import numpy", "lab_y = ", "lab_case = ")
    ]
    notebook.cells += failing
    execute(notebook, tmp_path, allow_errors=True)
    advice = ["positive='Positive'", 'encoding="gbk"', "a.csv is not in"]
    for cell, words in zip(notebook.cells[-3:], advice, strict=True):
        (line,) = cell.outputs[-1].traceback
        assert words in line
