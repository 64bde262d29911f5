"""How long the notebooks take to run, and to grade."""

import contextlib
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks.timing import duration, heading, medians, ratio_row, row
from labcore import shipped
from tests.workbook import hand_in, rows_of, solved, zipped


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


def grade(source, out, *options):
    """Gives the peak of the resident memory of the command and its workers together."""
    command = [sys.executable, "-m", "labcore", "grade", source, "--out", out, *options]
    grader, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while grader.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [grader, *grader.children()]))
        time.sleep(0.05)
    assert all(row["score"] == row["max_score"] != "" for row in rows_of(out).values())
    return peak


def grading():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        files = {f"{n}.ipynb": solved(n % 3 + 1, "A student", str(n)) for n in range(20)}
        paths = sorted(hand_in(root / "twenty", files).iterdir())
        ours = partial(grade, root / "twenty", root / "out", "--force")
        times = medians(ours, partial(python, "-m", "jupyter", "execute", *paths), repeats=3)
        heading("Work", "Beside", "labcore", "Peer", "Ratio")
        ratio_row("Grading 20 solved notebooks", "`jupyter execute`, one after another", *times)

        files = {
            f"{2023000 + n}/{lab}.ipynb": solved(lab, f"Student {n}", str(2023000 + n))
            for n in range(120)
            for lab in shipped.NOTEBOOKS
        }
        (root / "class.zip").write_bytes(zipped(files))
        print()
        heading("120 students, 3 labs, in one ZIP", "Time", "Peak memory")
        for run in ("First run", "Again, with nothing new"):
            start, peak = time.perf_counter(), grade(root / "class.zip", root / "class")
            row(run, duration(time.perf_counter() - start), f"{peak / 1e6:.0f} MB")
