"""A small class, for the `term` fixture, and ways to run the command on it."""

import openpyxl

from tests.support import grading
from tests.support.grading import grade, zipped
from tests.support.notebooks import LABS, PICTURE, answered, cell_with, insert, solved

FULL = len(LABS[1])
ROSTER = "名单\n班级,学号,姓名\n2班,0001,张三\n,0002,李四\n,0003,王五\n,0004,赵六\n,0005,=孙七\n"
ESSAY = (
    "单位换成厘米以后，均值的第一个分量乘以一百，方差乘以一万，相关系数保持不变，对数似然整体下降。"
)
WRONG = "def mle_mean(X): return X.sum(axis=0)  # WRONG"


def zhang(answer=ESSAY):
    notebook = answered(solved(1, "张三", "0001"), q1=answer, q2="=1+1 $x^2$ ![](attachment:a.png)")
    cell_with(notebook, "=1+1").attachments = {"a.png": {"image/png": PICTURE.partition(",")[2]}}
    cell = cell_with(insert(notebook, "progress(", "print('my own')"), "my own")
    cell.outputs = [dict(output_type="stream", name="stdout", text="saved result")]
    return notebook


def download():
    return {
        "0001-张三.zip": zipped({"实验一.ipynb": zhang()}, "gbk"),
        "0002-李四/first.ipynb": solved(1, mle_mean=WRONG),
        "0002-李四/补交.ipynb": answered(solved(1), q1=ESSAY.replace("以后", "之后")),
        "0003-王五/a.ipynb": solved(1, "王五", "0001"),
        "0004-赵六.rar": "Rar!",
    }


def run(root, *options, source="a.zip"):
    return grade(root / source, root / "out", *options)


def page(root, name):
    return grading.page(root / "out", name)


def contents(folder):
    """All but the record, which may have grown."""
    files = [path for path in folder.rglob("*") if path.is_file() and path.parent.name != "state"]
    return {path: path.read_bytes() for path in files}


def changed(term, change):
    book = openpyxl.load_workbook(term / "out/marks.xlsx")
    change(book)
    book.save(term / "out/marks.xlsx")
