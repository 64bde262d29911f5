"""How long the notebooks take to run, and to grade."""

import contextlib
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

import psutil

from benchmarks.timing import duration, heading, medians, ratio_row, row
from labcore import shipped
from labcore.homework.exercises import LABS
from tests.workbook import answered, hand_in, rows_of, solved, zipped


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def run_all_and_import():
    heading("In a new process", "Time")
    jobs = {f"`{code}`": ("-c", code) for code in ("import numpy, pandas", "import labcore")}
    for lab, path in shipped.NOTEBOOKS.items():
        jobs[f"Lab {lab}, all cells"] = ("-m", "jupyter", "execute", path)
    times = medians(*(partial(python, *arguments) for arguments in jobs.values()), repeats=3)
    for name, seconds in zip(jobs, times, strict=True):
        row(name, duration(seconds))


def grade(source, out, *options):
    """Gives the peak of the resident memory of the command and its workers together."""
    command = [sys.executable, "-m", "labcore", "grade", source, "--out", out, *options]
    grader, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while grader.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [grader, *grader.children()]))
        time.sleep(0.1)
    assert grader.returncode == 0
    assert all(int(row["max_score"]) - int(row["score"]) < 2 for row in rows_of(out).values())
    return peak


def made_up_class():
    """A roster, and a download with absentees, late files, resubmissions and both editions."""
    names = [
        f"{family}{given}"
        for family in "赵钱孙李周吴郑王冯陈"
        for given in "伟芳娜敏静丽强磊军洋勇艳"
    ]
    students = {f"0{2023001 + place}": name for place, name in enumerate(names)}
    files = {}
    for (place, (number, name)), lab in product(enumerate(students.items()), LABS):
        turn, language = place + 7 * lab, "zh" if place % 4 else "en"
        slip = {LABS[lab][0].name: f"def {LABS[lab][0].name}(*arguments): return arguments[0]"}
        notebook = solved(lab, name, number, language, **slip if turn % 10 == 1 else {})
        answered(notebook, q1=rf"$\hat\sigma^2 = {place}$", q2=f"第 {turn} 种说法。")
        stem = f"实验{lab}/{number}-{name}"
        if turn % 10 == 1:
            files[f"{stem}-补交.ipynb"] = solved(lab, name, number, language)
        if turn % 15:
            files[f"{stem}.zip"] = zipped({"作业.ipynb": notebook}, "gbk")
    roster = "点名册\n学号,姓名\n" + "".join(f"{n},{name}\n" for n, name in students.items())
    return {"class.zip": zipped(files, "gbk"), "class.csv": roster}


def grading():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        files = {f"{n}.ipynb": solved(n % 3 + 1, "A student", str(n)) for n in range(20)}
        paths = sorted(hand_in(root / "twenty", files).iterdir())
        ours = partial(grade, root / "twenty", root / "out", "--force")
        times = medians(ours, partial(python, "-m", "jupyter", "execute", *paths), repeats=1)
        heading("Work", "Beside", "labcore", "Peer", "Ratio")
        ratio_row("Grading 20 solved notebooks", "`jupyter execute`, one after another", *times)

        hand_in(root, made_up_class())
        print()
        heading("120 students, 3 labs, in one ZIP", "Time", "Peak memory")
        roster = ("--roster", root / "class.csv")
        for run in ("First run", "Again, with nothing new"):
            start, peak = time.perf_counter(), grade(root / "class.zip", root / "class", *roster)
            row(run, duration(time.perf_counter() - start), f"{peak / 1e6:.0f} MB")
