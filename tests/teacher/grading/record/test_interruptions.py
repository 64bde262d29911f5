"""A full disk, a stopped run, and two runs at once."""

import contextlib
import errno
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.support.grading import GRADE, hand_in, rows_of, type_into
from tests.support.notebooks import LABS, insert, solved
from tests.support.term import FULL, contents, run


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EACCES)])
def test_a_file_that_cannot_be_written_stays_whole_and_no_mark_is_lost(
    term, monkeypatch, call, code
):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    before = contents(term)
    with monkeypatch.context() as patch:
        patch.setattr(*((os, call) if call == "fsync" else (Path, call)), fail)
        with pytest.raises(SystemExit, match=os.strerror(code)):
            run(term)
    assert contents(term) == before
    (term / "out/marks.xlsx").unlink()
    assert run(term)["0001"]["lab1"] == str(FULL + 5)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX limit on the size of files")
def test_a_disk_that_fills_loses_nothing(term):
    import resource

    type_into(term / "out", "written", dict(student_id="0001"), mark=1)
    run(hand_in(term, {"b.ipynb": solved(2, "赵六")}))
    room = (term / "out/state/record.sqlite").stat().st_size + 10_000
    done = subprocess.run(
        [*GRADE, term / "b.ipynb", "--out", term / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
    )
    assert re.fullmatch(rb"labcore: .*record\.sqlite cannot be used: .*\n", done.stderr)
    book = run(term, source="b.ipynb")
    assert (book["0001"]["lab1"], book["0004"]["lab2"]) == (str(FULL + 5), str(len(LABS[2])))


def verdicts_in(out):
    try:
        with contextlib.closing(
            sqlite3.connect(f"file:{out}/state/record.sqlite?mode=ro", uri=True)
        ) as record:
            return record.execute("SELECT count(*) FROM verdicts").fetchone()[0]
    except sqlite3.Error:
        return 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_run_that_is_stopped_is_finished_by_the_next(tmp_path, ending, quick, capsys):
    endless = insert(solved(1, "李四", "2"), "def mle_mean", "while True: pass")
    hand_in(
        tmp_path, {"in/a.ipynb": solved(1, "张三", "1"), "in/b.ipynb": endless, "temp/.keep": ""}
    )
    grader = psutil.Popen(
        [*GRADE, "in", "--out", "out", "--timeout", "99"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "temp")},
        stderr=subprocess.PIPE,
    )
    while not (verdicts_in(tmp_path / "out") and (workers := grader.children())):
        assert grader.poll() is None
        time.sleep(0.1)
    grader.send_signal(getattr(signal, ending))
    last_words = grader.communicate(timeout=60)[1]
    if ending != "SIGKILL":
        assert last_words == b"labcore: stopped.\n"
        assert not any(worker.is_running() for worker in workers)
        assert [path.name for path in (tmp_path / "temp").iterdir()] == [".keep"]
    book = run(hand_in(tmp_path, {"c.ipynb": solved(1, "王五", "3")}), source="c.ipynb")
    assert [row["total"] for row in book.values()] == [str(FULL)] * 3
    assert "a.ipynb" not in capsys.readouterr().out


def test_two_runs_at_once_keep_both_files(tmp_path):
    hand_in(tmp_path, {f"{n}.ipynb": solved(1, f"Student {n}", n) for n in "12"})
    runs = [subprocess.Popen([*GRADE, f"{n}.ipynb", "--out", "out"], cwd=tmp_path) for n in "12"]
    assert [each.wait() for each in runs] == [0, 0]
    book = rows_of(tmp_path / "out", "gradebook", "student_id")
    assert [row["total"] for row in book.values()] == [str(FULL)] * 2
