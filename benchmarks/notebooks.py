"""How long the notebooks take to run, and to grade."""

import contextlib
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path
from random import Random

import psutil

from benchmarks import marking
from benchmarks.timing import duration, heading, medians, ratio_row, row
from tests.support.grading import as_bytes, hand_in, rows_of, type_into, zipped
from tests.support.notebooks import LABS, NOTEBOOKS, answered, cell_with, signed, solved

COMMON = "的一是在不了有和人这中大为上个我以要他时来用们生到作地于出就"
COMMON += "分对成会可主发年动同工也能下过样本均值方差密度估计窗宽近邻类别概率"


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def run_all_and_import():
    heading("In a new process", "Time")
    jobs = {f"`{code}`": ("-c", code) for code in ("import numpy, pandas", "import labcore")}
    for lab, path in NOTEBOOKS.items():
        jobs[f"Lab {lab}, all cells"] = ("-m", "jupyter", "execute", path)
    times = medians(*(partial(python, *arguments) for arguments in jobs.values()), repeats=3)
    for name, seconds in zip(jobs, times, strict=True):
        row(name, duration(seconds))


def grade(source, out, *options):
    """Gives the peak of the resident memory of the command and its workers together."""
    command = [sys.executable, "-m", "labcore.teacher", "grade", source, "--out", out, *options]
    grader, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while grader.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [grader, *grader.children()]))
        time.sleep(0.1)
    assert grader.returncode == 0
    assert all(int(row["max_score"]) - int(row["score"]) < 2 for row in rows_of(out).values())
    return peak


def made_up_class(size):
    """A roster, and a download with absentees, late files, resubmissions and both editions."""
    names = [
        "".join(each)
        for each in product(
            "赵钱孙李周吴郑王冯陈", "伟芳娜敏静丽强磊军洋勇艳", "文武杰涛明超平刚华玲"
        )
    ]
    students = {f"0{2023001 + place}": name for place, name in enumerate(names[:: 1200 // size])}
    random, files = Random(0), {}
    for (place, (number, name)), lab in product(enumerate(students.items()), LABS):
        turn, language = place + 7 * lab, "zh" if place % 4 else "en"
        first = LABS[lab][0].name
        slip = {first: f"def {first}(*arguments): return arguments[0]"} if turn % 10 == 1 else {}
        notebook = solved(lab, name, number, language, **slip)
        essays = {f"q{n}": "".join(random.choices(COMMON, k=90)) for n in (2, 3, 4)}
        answered(notebook, q1=rf"$\hat\sigma^2 = {place}$", **essays)
        stem = f"实验{lab}/{number}-{name}"
        if slip:
            files[f"{stem}-补交.ipynb"] = as_bytes(solved(lab, name, number, language))
        if turn % 15:
            files[f"{stem}.zip"] = zipped({"作业.ipynb": notebook}, "gbk")
    roster = "点名册\n学号,姓名\n" + "".join(f"{n},{name}\n" for n, name in students.items())
    return {"class.zip": zipped(files, "gbk"), "class.csv": roster}


def grading():
    with tempfile.TemporaryDirectory() as folder:
        root, files = Path(folder), {}
        for n in range(1, 21):
            files[f"{n}.ipynb"] = notebook = solved(n % 3 + 1, f"Student {n}", str(n))
            cell_with(notebook, "student_number = ").source = f'student_number = "{n}"'
        paths = sorted(hand_in(root / "twenty", files).iterdir())
        ours = partial(grade, root / "twenty", root / "out")
        times = medians(ours, partial(python, "-m", "jupyter", "execute", *paths), repeats=1)
        heading("Work", "Beside", "labcore", "Peer", "Ratio")
        ratio_row("Grading 20 solved notebooks", "`jupyter execute`, one after another", *times)


def term(size=120):
    with tempfile.TemporaryDirectory() as folder:
        root = hand_in(Path(folder), made_up_class(size))
        out, roster, times = root / "out", ("--roster", root / "class.csv"), []

        def timed(run, source="class.zip"):
            start, peak = time.perf_counter(), grade(root / source, out, *roster)
            times.append(time.perf_counter() - start)
            row(run, duration(times[-1]), f"1/{times[0] / times[-1]:.0f}", f"{peak / 1e6:.0f} MB")

        heading(f"{size:,} students, 3 labs, in one ZIP", "Time", "Of the first", "Peak memory")
        timed("First run")
        timed("Again, with nothing new")
        type_into(out, "written", dict(student_id="02023002"), mark=1)
        timed("With a few typed marks")
        hand_in(root, {"late.ipynb": answered(signed(solved(1), "", "02023009"), q1="Late.")})
        timed("With one late file", "late.ipynb")
        if size == 120:
            print()
            marking.next_answer(out)
