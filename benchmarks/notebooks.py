"""How long the notebooks take to run, and to grade."""

import csv
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import nbformat

from benchmarks.timing import duration, heading, medians, ratio_row, row
from labcore import shipped
from tests.workbook import solved


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def run_all_and_import():
    heading("In a new process", "Time")
    jobs = {f"`{code}`": ("-c", code) for code in ("import numpy, pandas", "import labcore")}
    for lab, path in shipped.NOTEBOOKS.items():
        jobs[f"Lab {lab}, all cells"] = ("-m", "jupyter", "execute", path)
    times = medians(*(partial(python, *arguments) for arguments in jobs.values()))
    for name, seconds in zip(jobs, times, strict=True):
        row(name, duration(seconds))


def grading():
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as out:
        paths = [Path(folder, f"{number}.ipynb") for number in range(20)]
        for number, path in enumerate(paths):
            nbformat.write(solved(number % 3 + 1, "A student", str(number)), path)
        grade = partial(python, "-m", "labcore", "grade", folder, "--out", out, "--force")
        grade()
        with Path(out, "grades.csv").open(encoding="utf-8-sig") as file:
            assert [r["score"] == r["max_score"] != "" for r in csv.DictReader(file)] == [True] * 20
        times = medians(grade, partial(python, "-m", "jupyter", "execute", *paths), repeats=1)
    heading("Work", "Beside", "labcore", "Peer", "Ratio")
    ratio_row("Grading 20 solved notebooks", "`jupyter execute`, one after another", *times)
