"""Tables as people save them."""

import zipfile

import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from labcore import describe_table, load, read_cases, read_table, save_table, shipped
from labcore.tables import files
from tests.support import SAMPLES

TABLES = SAMPLES / "tables"
CLEAN = (TABLES / "clean.csv").read_text(encoding="utf-8")
X, y = read_table(TABLES / "clean.csv")


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "表 (1).csv").write_text(text, encoding="utf-8")
        return tmp_path / "表 (1).csv"

    return save


def assert_clean(found):
    assert list(found[0].columns) == ["radius", "area", "smoothness"]
    assert_array_equal(found[0], X)
    assert found[1].tolist() == y.tolist()


def test_a_clean_table(tmp_path, monkeypatch):
    assert_frame_equal(X, pd.read_csv(TABLES / "clean.csv", index_col="id").iloc[:, 1:])
    assert y.tolist() == ["Positive", "Negative", "Positive", "Negative", "Negative", "Positive"]
    monkeypatch.chdir(tmp_path)
    assert load("wdbc")[0].shape == (569, 30)


@pytest.mark.parametrize(
    "name",
    [
        "bom_crlf.csv",
        "cr_only.csv",
        "semicolon_decimal_comma.csv",
        "quoted_decimal_comma.csv",
        "title_and_blank_rows.csv",
        "workbook.xlsx",
        "trailing_comma_rows.csv",
        "trailing_comma_header.csv",
        "unnamed_index.csv",
        "no_id_label_last.csv",
        "label_case_and_spaces.csv",
        "wrong_dimension.xlsx",
    ],
)
def test_saved_another_way(name):
    assert_clean(read_table(TABLES / name))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Exported,2026-01-01\nRows,6\n\n" + CLEAN,
        ",,Size,,Shape\n" + CLEAN,
        CLEAN.replace("smoothness\n", "smoothness\n,,mm,mm²,-\n"),
        CLEAN + "Total,,88.25,4311.5,0.619\n\nSource: the lab\n",
        CLEAN.replace("\n4,", "\n" + CLEAN.splitlines()[0] + "\n4,"),
        CLEAN.replace("1040.5", '"1,040.5"').replace("18.5", "１８．５").replace("0.083", "8.3e-2"),
        CLEAN.replace("3,Positive", "3,ＰＯＳＩＴＩＶＥ."),
        CLEAN.replace("id,diagnosis_result", "Patient_ID,DIAGNOSIS"),
        CLEAN.replace("id,diagnosis_result", "#,group"),
        CLEAN.replace("\n", "\n0,0,").replace("id,", ",Unnamed: 0,id,")[:-4],
        CLEAN.replace("diagnosis_result", "y"),
        *(
            CLEAN.replace("id,", f"{name},").replace("\n2,", "\n92,")
            for name in ("病例号", "UserID", "PID")
        ),
        CLEAN.replace("\n4,", "\nA 汇总,,1,2,3\n4,") + "平均值,,1,2,3\n标准差,,1,2,3\n",
        CLEAN.replace("\n", ",2024.1.5\n").replace("smoothness,2024.1.5", "smoothness,date"),
        CLEAN.replace("id,", "No.,").replace("\n2,", "\n92,"),
        CLEAN.replace("\n", ",checked\n").replace("smoothness,checked", "smoothness,by"),
    ],
)
def test_untidy_but_clear(saved, text):
    assert_clean(read_table(saved(text)))


def test_labels_and_names_stay_as_they_are():
    assert read_table(TABLES / "zero_one_labels.csv")[1].tolist() == [1, 0, 1, 0, 0, 1]
    features, labels = read_table(TABLES / "chinese.csv")
    assert list(features) == ["半径", "面积", "平滑度"]
    assert set(labels) == {"阳性", "阴性"}
    assert_frame_equal(read_table(TABLES / "chinese_gbk.csv", encoding="gbk")[0], features)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("chinese_gbk.csv", "isn't UTF-8.*gbk"),
        ("blank_cell.csv", "row 4, column 'area'"),
        ("short_last_row.csv", "row 7, column 'area'"),
        ("word_in_number.csv", "row 5, column 'radius': '12.75 mm'"),
        ("no_header.csv", "header is missing"),
    ],
)
def test_faulty_files(name, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_table(TABLES / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("id,class,a\n", "no rows"),
        ("Title\n\n" + CLEAN.replace("402", "inf"), "row 5, column 'area'"),
        ("Title\n" + CLEAN.partition("\n")[2], "header is missing"),
        (CLEAN.replace("1,Positive,18.5,1040.5", "1,Positive,,"), "row 2, column 'radius'"),
        (CLEAN.replace("2,Negative", "2,"), "row 3, column 'diagnosis_result'"),
        (CLEAN.replace("11.25", "11,25"), "row 3 .* stray separator"),
        (CLEAN.replace("area", "radius"), "two columns 'radius'"),
        ("class,a,b\nx,1 mm,2\ny,3 mm,4\n", "row 2, column 'a'"),
        ("class,a,b\nx,,2\ny,,4\n", "row 2, column 'a'"),
        ("class,a\nx,10²\ny,4\n", "row 2, column 'a'"),
        ("class,a,b\nx,NA,NA\ny,3,4\ny,5,6\n", "row 2, column 'a'"),
        ('class,a\nx,"1,234"\ny,7\n', "row 2, column 'a'.* decimal="),
        ("class;a\nx;1.234\ny;7\n", "ambiguous"),
        ("a,b,c\n1,2,0\n3,4,1\n", r"label= one of \['a', 'b', 'c'\]"),
        ("sex,group,a\nm,u,1\nf,v,2\n", "label="),
        ("性别,年龄,患病\n男,50,1\n女,40,0\n", "label="),
        ('class,a,notes\nx,1,"open\ny,2,\n', "quote"),
        ("class,a\nx,20%\ny,0\ny,40\n", "row 4, column 'a': '40' has no %"),
        ("x,y,z\n1,2,0\n3,4,1\n", "label="),
    ],
)
def test_nothing_is_guessed(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_table(saved(text))


def test_options_settle_what_was_ambiguous(saved):
    assert read_table(saved("a,b,c\n1,2,0\n3,4,1\n"), label="C")[1].tolist() == [0, 1]
    assert list(read_table(saved("class,a,b\nx,1,A5\ny,2,7\n"), ignore=["b"])[0]) == ["a"]
    path = saved('class,a\nx,"1,234"\ny,7\n')
    assert [read_table(path, decimal=mark)[0].a.iloc[0] for mark in ".,"] == [1234, 1.234]


def slashed(text):
    return text.replace(" / ", "\n")


@pytest.mark.parametrize(
    "text",
    [
        "operation,age,bmi,outcome / knee partial,60,25.1,good / knee total,71,30.2,poor / "
        "hip partial,66,27.0,good / hip total,75,29.9,poor",
        "class,a,b / good,1,2.5 / good,2,3.5 / poor,3,4 / poor,2,2 / average,5,5",
        "class,a,notes / part,1,x / total,2.5, / part,3, / 小计,2, / total,9,",
    ],
)
def test_a_complete_row_is_data(saved, text):
    assert len(read_table(saved(slashed(text)))[0]) == text.count(" / ")


TREES = "tree_label,tree_name,girth / 1,oak,3.0 / 2,elm,3.2 / 1,oak,4.0 / 2,elm,4.2 / 1,oak,5.0"
COUNTED = "x1,x2,class / " + " / ".join(f"{n},{n / 7:.2f},{'ab'[n % 2]}" for n in range(1, 7))
ROWS = "id,class,a,b / 1,x,1.5,3 / 2,y,3,9 / 4,x,2.5,4"
GENES = "class,a / AA,1.5 / Aa,2.5 / aa,3.5 / Aa,0.5"


@pytest.mark.parametrize(
    ("text", "given", "asks", "answer", "features", "classes"),
    [
        (
            "pressure,history,age,chd / 160,Present,52,1 / 144,Absent,63,1 / 118,Present,46,0",
            *({}, r"label= one of \['history', 'chd'\]", dict(label="chd"), "pressure age", 2),
        ),
        (
            "q1,age,result,Class/ASD / 1,26,6,NO / 1,24,5,NO / 1,27,8,YES / 0,35,6,NO",
            *({}, "label=.*result.*Class/ASD", dict(label="Class/ASD"), "q1 age result", 2),
        ),
        (TREES, {}, "label=.*tree_label.*tree_name", dict(label="tree_label"), "girth", 2),
        (TREES, dict(label="tree_name"), "ignore=", dict(ignore="tree_label"), "girth", 2),
        (TREES, dict(label="tree_name"), "features=", dict(features="tree_label"), "tree_label", 2),
        (COUNTED, {}, "'x1' may be", dict(features=["x1", "x2"]), "x1 x2", 2),
        (COUNTED, {}, "'x1' may be", dict(ignore=["x1"]), "x2", 2),
        *(
            (
                f"{name},class,a / {first},x,1.5 / 20240311,y,2 / 20240105,x,4",
                {},
                "may be",
                dict(ignore=name),
                "a",
                2,
            )
            for name, first in [("卡", "00000031"), ("检查日期", "20240606"), ("Phone", "55512345")]
        ),
        (f"{ROWS} / 小计,x,4,7 / 7,y,9,1", {}, "row 5 is the sum", dict(features="a"), "a", 2),
        (f"{ROWS} / 平均值,y,2.33,5.33", {}, "row 5 is .* mean", dict(features="a"), "a", 2),
        (GENES, {}, "match_case=", dict(match_case=True), "a", 3),
        (GENES + " / unknown,4", {}, "match_case=", dict(match_case=False), "a", 2),
        ("class,a / x,1 / y,2 / x,4 / Total,7", {}, "sum of", dict(features=["a"]), "a", 3),
        ("class,a,b / x,1,2 / y,2,2 / average,,3", {}, "row 4", dict(ignore=["a"]), "b", 3),
    ],
)
def test_two_readings_are_a_question_that_an_argument_settles(
    saved, text, given, asks, answer, features, classes
):
    with pytest.raises(ValueError, match=asks):
        read_table(saved(slashed(text)), **given)
    found, labels = read_table(saved(slashed(text)), **given | answer)
    assert (list(found), labels.nunique()) == (features.split(), classes)


def test_rows_without_ids_are_numbered_as_in_the_spreadsheet(saved):
    assert read_table(saved("Title\n\nclass,a\nx,1.5\n\ny,2\n"))[0].index.tolist() == [4, 6]


def test_the_shipped_tables_read_as_any_other():
    for name in ("diagnosis_result", "wdbc"):
        assert_frame_equal(load(name)[0], read_table(shipped.DATA / f"{name}.csv")[0])


def test_a_workbook_named_as_text(tmp_path):
    (tmp_path / "a.csv").write_bytes((TABLES / "workbook.xlsx").read_bytes())
    assert_frame_equal(read_table(tmp_path / "a.csv")[0], read_table(TABLES / "clean.csv")[0])


def test_a_save_that_fails_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.xlsx").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_table(
            pd.DataFrame({"a": [pd.Timestamp(0, tz="UTC")]}), tmp_path / "a.xlsx", overwrite=True
        )
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a.xlsx", b"old")]


def test_dropped_rows_are_counted_and_described():
    with pytest.warns(UserWarning, match="1 of 6 rows"):
        features, labels = read_table(TABLES / "blank_cell.csv", missing="drop")
    assert features.index.tolist() == labels.index.tolist() == [1, 2, 4, 5, 6]
    told = describe_table(features, labels).iloc[:, 0]
    assert told["incomplete rows dropped"] == "1"
    assert told["classes"] == "Negative (3), Positive (2)"
    assert told["columns left out"] == "id"


def test_cases(saved):
    assert list(read_cases(saved("Age,Number,Start\n71,3,5\n128,4,5\n"))) == [
        "Age",
        "Number",
        "Start",
    ]
    assert list(read_cases(saved("b,unused,A\n1,,2\n3,4,5\n"), features=["a", "b"])) == ["A", "b"]
    cases = read_cases(saved("学号,area,diagnosis,radius\n007,402,,11.25\n"))
    assert cases.to_dict("index") == {"007": {"area": 402, "radius": 11.25}}


def test_sheets(tmp_path):
    path = tmp_path / "book.XLSX"
    book = openpyxl.Workbook()
    book.active.append(["Notes on the data"])
    for name in ("first", "second"):
        sheet = book.create_sheet(name)
        for line in CLEAN.splitlines():
            sheet.append(line.split(","))
        book.save(path)
        if name == "first":
            assert_clean(read_table(path))
    with pytest.raises(ValueError, match=r"sheet= one of \['first', 'second'\]"):
        read_table(path)
    assert_clean(read_table(path, sheet="second"))


def test_a_sheet_with_one_case_is_not_passed_over(tmp_path):
    book = openpyxl.Workbook()
    for sheet, cases in ((book.active, 1), (book.create_sheet("昨天"), 3)):
        sheet.append(["name", "a"])
        for number in range(cases):
            sheet.append(["赵六", number + 0.5])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="several sheets"):
        read_cases(tmp_path / "a.xlsx")


def test_a_workbooks_column_is_all_percentages_or_none(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a"], [0.25], [40.5]):
        book.active.append(row)
    book.active["A2"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match=r"row 3, .* has no %"):
        read_cases(tmp_path / "a.xlsx")
    book.active["A3"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    assert read_cases(tmp_path / "a.xlsx")["a"].tolist() == [0.25, 40.5]


def test_limits(tmp_path, monkeypatch):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="20 MB"):
        read_table(tmp_path / "big.csv")
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(10**6 + 1))
    with pytest.raises(ValueError, match="unpacks"):
        read_table(tmp_path / "packed.xlsx")
    (tmp_path / "text.xlsx").write_bytes(CLEAN.encode())
    with pytest.raises(ValueError, match=r"save it again as \.xlsx"):
        read_table(tmp_path / "text.xlsx")


def test_saved_text_stays_text(tmp_path):
    table = pd.DataFrame(
        {"=a": ["=1+1", "阳性\x07"], "n": [-1, 2]}, pd.Index(["007", "8"], name="id")
    )
    save_table(table, tmp_path / "t.csv")
    lines = (tmp_path / "t.csv").read_text(encoding="utf-8").splitlines()
    assert lines == ["\ufeffid,'=a,n", "007,'=1+1,-1", "8,阳性\ufffd,2"]
    save_table(table, tmp_path / "t.xlsx")
    row = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [
        ("007", "s"),
        ("=1+1", "s"),
        (-1, "n"),
    ]
    save_table(pd.Series(["+", "-"], [10**17 + 1, 2]), tmp_path / "ids.xlsx")
    assert [c.value for c in openpyxl.load_workbook(tmp_path / "ids.xlsx").active[2]] == [
        str(10**17 + 1),
        "+",
    ]
    with pytest.raises(FileExistsError):
        save_table(table, tmp_path / "t.csv")


def test_a_total_is_not_taken_for_a_case(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b\n1,7\n5,2\n3,4\n9,13\n")
    with pytest.raises(ValueError, match="sum of the others"):
        read_cases(path)
    assert len(read_cases(path, features=["a", "b"])) == 4
