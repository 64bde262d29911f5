"""Lab 3's section "Your own table"."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from labcore import KNNClassifier, explore, load, read_table
from tests.test_explorers import assert_whole
from tests.workbook import blank, cell_with, run_here

X, y = load("diagnosis_result")


def lab_3_on(path, positive):
    notebook = blank(3)
    cell = cell_with(notebook, "lab_file = None")
    cell.source = cell.source.replace("None", repr(str(path))).replace('"Positive"', repr(positive))
    first, case = cell_with(notebook, "import numpy"), cell_with(notebook, "lab_case = ")
    notebook.cells = [first, cell_with(notebook, "lab_X, lab_y = "), case, cell]
    return run_here(notebook)[0]["displayed"]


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


def test_the_courses_case_is_found_whatever_the_order_and_case_of_the_columns(tmp_path, capsys):
    X.join(y).iloc[:, ::-1].rename(columns=str.title).to_csv(tmp_path / "t.csv")
    lab_3_on(tmp_path / "t.csv", "Positive")
    said = capsys.readouterr().out
    for part in ("31 of 33", "[85, 94, 91, 91, 91, 93]", "The new case is Positive"):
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
        assert re.match(f"Saved .*out{suffix}. Open it with", capsys.readouterr().out)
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
