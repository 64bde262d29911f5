"""The shipped notebooks, and ways to fill them in as a student would."""

import csv
import functools
import inspect
import io
import itertools
import json
import re
import zipfile

import nbformat
import openpyxl

from labcore.homework import course
from labcore.homework.judge import Result
from labcore.language import LANGUAGES
from labcore.teacher import cli
from labcore.teacher.grading.record.facts import Verdict
from labcore.teacher.grading.running import jobs
from tests import solutions

EXERCISES = course.exercises()
LABS = {number: lab.exercises for number, lab in course.labs().items()}
EDITIONS = {
    language: {number: lab.notebook(language) for number, lab in course.labs().items()}
    for language in LANGUAGES
}
NOTEBOOKS = EDITIONS["en"]
PICTURE = "data:image/png;base64," + (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def blank(lab, language="en"):
    return nbformat.from_dict(json.loads(_lesson(lab, language)))


@functools.cache
def _lesson(lab, language):
    return json.dumps(nbformat.read(EDITIONS[language][lab], as_version=4))


def solved(lab, name="", number="", language="en", **answers):
    """The lab with model solutions, except where `answers` gives other source for an exercise."""
    notebook = blank(lab, language)
    for exercise in LABS[lab]:
        model = inspect.getsource(getattr(solutions, exercise.name))
        cell_with(notebook, f"def {exercise.name}(").source = answers.get(exercise.name, model)
    identity = cell_with(notebook, "学号")
    for value in filter(None, (name, number)):
        identity.source = re.sub(r"\*(type here|在此填写)\*", value, identity.source, count=1)
    return notebook


def cell_with(notebook, text):
    return next(cell for cell in notebook.cells if text in cell.source)


def insert(notebook, before, source):
    place = notebook.cells.index(cell_with(notebook, before))
    notebook.cells.insert(place, nbformat.v4.new_code_cell(source))
    return notebook


def run_here(notebook):
    """Run the cells in this process. Give their names, and the value of each `explore` call."""
    names, shown = {"__name__": "__main__", "displayed": []}, {}
    names["display"] = names["displayed"].append
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        call = re.search(r"^explore\.(?!use_)(\w+)\(", cell.source, re.MULTILINE)
        exec(cell.source[: call.start()] if call else cell.source, names)
        if call and (value := eval(cell.source[call.start() :], names)) is not None:
            shown[call[1]] = value
    return names, shown


def answered(notebook, **answers):
    """Type written answers: `q1="..."` is the lab's first."""
    cells = [cell for cell in notebook.cells if cell.source.startswith(("**Answer", "**答"))]
    for key, text in answers.items():
        cell = cells[int(key[1:]) - 1]
        cell.source = cell.source.replace("*write your answer here*", text).replace(
            "*在此作答*", text
        )
    return notebook


def hand_in(folder, files):
    """Write notebooks, text or bytes under their paths."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files, encoding="utf-8"):
    """A ZIP's bytes. With another encoding, its names are as Chinese Windows writes them."""

    class Entry(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits & ~0x800  # "this is UTF-8"

    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(Entry(name), as_bytes(content), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def rows_of(out, sheet="grades", key="file"):
    with (out / f"{sheet}.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def type_into(path, sheet, where, **entries):
    """Type into each row of a marks.xlsx that has the values of `where`, or into a new row."""
    path = path / "marks.xlsx" if path.is_dir() else path
    book = openpyxl.load_workbook(path)
    header, *rows = book[sheet].iter_rows()
    rows = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
    if where is None:
        book[sheet].append([entries.get(cell.value) for cell in header])
    else:
        found = [row for row in rows if all(row[k].value == value for k, value in where.items())]
        assert found
        for row, (key, value) in itertools.product(found, entries.items()):
            row[key].value = value
    book.save(path)


def sheet_rows(out, sheet, **where):
    header, *rows = openpyxl.load_workbook(out / "marks.xlsx")[sheet].values
    rows = [dict(zip(header, row, strict=True)) for row in rows if any(row)]
    return [row for row in rows if all(row[key] == value for key, value in where.items())]


def with_text(notebook, after, *texts):
    place = notebook.cells.index(cell_with(notebook, after)) + 1
    notebook.cells[place:place] = map(nbformat.v4.new_markdown_cell, texts)
    return notebook


def without(notebook, *texts):
    notebook.cells = [c for c in notebook.cells if not any(text in c.source for text in texts)]
    return notebook


def without_figures(notebook):
    """For speed. The first cell names `explore` too, and stays."""
    notebook.cells = [
        c for c in notebook.cells if "explore." not in c.source or "import" in c.source
    ]
    return notebook


def signed(notebook, name, number):
    cell_with(
        notebook, "学号"
    ).source = f"**Name (姓名):** {name}\n\n**Student number (学号):** {number}"
    return notebook


def grade(source, out, *options):
    """Run the command, and give the gradebook by student number."""
    cli.main(["grade", str(source), "--out", str(out), *map(str, options)])
    return rows_of(out, "gradebook", "student_id")


def page(out, name):
    return (out / f"{name}.html").read_text(encoding="utf-8")


def stand_in_for_the_worker(monkeypatch):
    """Grade at once: an exercise passes if its cell has a return, and is not marked WRONG."""

    def run_notebook(job):
        results = []
        for name in job.edition.exercises:
            cells = [cell.source for cell in job.cells if f"def {name}(" in cell.source]
            passes = cells and "\n    return " in cells[-1] and "WRONG" not in cells[-1]
            results.append(Result(name, "passed" if passes else "wrong", {}))
        return Verdict(results)

    monkeypatch.setattr(jobs, "run_notebook", run_notebook)
    monkeypatch.setattr(jobs, "check_confinement", lambda: "")
