"""Hand files in, run `labcore grade`, and read or type into what it writes."""

import csv
import io
import itertools
import json
import os
import sys
import zipfile

import openpyxl

from labcore.homework.judge import Result
from labcore.teacher import cli
from labcore.teacher.grading.record.facts import Verdict
from labcore.teacher.grading.running import jobs

GRADE = [sys.executable, "-m", "labcore.teacher", "grade"]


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
    path = out / "marks.xlsx" if out.is_dir() else out
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True)
    header, *rows = book[sheet].values
    rows = [dict(zip(header, row, strict=True)) for row in rows if any(row)]
    return [row for row in rows if all(row[key] == value for key, value in where.items())]


def grade(source, out, *options):
    """Run the command, and give the gradebook by student number."""
    cli.main(["grade", *([str(source)] if source else []), "--out", str(out), *map(str, options)])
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


def give(root, days, files, *options):
    """Grade a folder whose files were all saved so many days into the term, into root/out."""
    folder = hand_in(root / f"day{days}", files)
    for name in files:
        os.utime(folder / name, (1.7e9 + 86_400 * days,) * 2)
    return grade(folder, root / "out", *options)


def roster(root, *students):
    """Write a roster of students such as "0001 张三", and give the options that name it."""
    rows = ["学号,姓名", *(student.replace(" ", ",", 1) for student in students)]
    return "--roster", hand_in(root, {"roster.csv": "\n".join(rows)}) / "roster.csv"


def returned(root):
    """The reports in lab 1's return ZIP, by their paths."""
    if not (root / "out/return/lab1.zip").exists():
        return {}
    with zipfile.ZipFile(root / "out/return/lab1.zip") as archive:
        return {name: archive.read(name).decode() for name in sorted(archive.namelist())}
