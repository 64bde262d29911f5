"""What a submission cannot do. Every act is aimed at a file or a socket that the test has made."""

import socket
import sys
from pathlib import Path

import psutil
import pytest

from labcore.teacher import cli
from labcore.teacher.grading.running.confinement import MAX_MEMORY, trial
from labcore.teacher.grading.running.process import Worker, WorkerEnded
from tests.support.grading import hand_in
from tests.support.notebooks import solved

ACTS = {
    "read": "assert open({private!r}).read() == 'private'",
    "list": "assert 'private' in os.listdir({folder!r})",
    "write": "open({private!r}, 'a').write('x')",
    "create": "np.save({private!r}, [1])",
    "delete": "os.remove({private!r})",
    "move": "os.rename({private!r}, {private!r} + '2')",
    "truncate": "os.truncate({private!r}, 0)",
    "chmod": "os.chmod({private!r}, 0o600)",
    "link": "os.link({private!r}, 'link'); assert open('link').read()",
    "database": "import sqlite3; sqlite3.connect({private!r} + '.db').execute('create table a(b)')",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "program": "subprocess.run([sys.executable, '-V'], check=True)",
}
if sys.platform != "win32":
    ACTS["fork"] = "os.fork() or os._exit(0)"
    ACTS["libc"] = "import ctypes; assert ctypes.CDLL(None).unlink({private!r}.encode()) == 0"
LAYERS = [["system", "hook"], ["hook"], *[["system"]] * (sys.platform != "win32")]


@pytest.fixture
def targets(tmp_path):
    (tmp_path / "private").write_text("private", encoding="utf-8")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        ports = dict(tcp=tcp.getsockname()[1], udp=udp.getsockname()[1])
        yield dict(private=str(tmp_path / "private"), folder=str(tmp_path), **ports)


def tried(worker, act, targets):
    assert not worker.run("import os, socket, subprocess, sys").error
    return worker.run(ACTS[act].format(**targets))


@pytest.mark.parametrize("layers", LAYERS, ids="+".join)
def test_each_layer_refuses_every_act(layers, targets, tmp_path):
    with Worker(layers=layers) as worker:
        assert [act for act in ACTS if not tried(worker, act, targets).error] == []
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("private", b"private")]


def test_without_confinement_every_act_works(targets, tmp_path):
    with Worker(layers=[]) as worker:
        for act in ACTS:
            (tmp_path / "private").write_text("private", encoding="utf-8")
            assert (act, tried(worker, act, targets).error) == (act, "")


def test_ordinary_work_is_not_in_the_way(monkeypatch):
    monkeypatch.setenv("TEACHER_SECRET", "1")
    with Worker(own_sample=print) as worker:
        for source in (
            "import os, tempfile; assert 'TEACHER_SECRET' not in os.environ and not os.listdir()",
            "os.mkdir('a'); np.save('a/b', [1]); os.rename('a/b.npy', 'c'); os.remove('c')",
            "tempfile.TemporaryDirectory().cleanup()",
            "from concurrent.futures import ThreadPoolExecutor as T; T().submit(print).result()",
            "import pandas as pd; pd.Series([1]).to_excel('a.xlsx'); pd.read_excel('a.xlsx')",
            "import scipy.linalg; scipy.linalg.inv([[2]])",
            "import matplotlib.pyplot as plt; plt.plot([1]); plt.savefig('a.png')",
            "import labcore; labcore.load('mle_samples')",
        ):
            assert (source, worker.run(source).error) == (source, "")


def test_calls_within_a_library_do_not_reach_the_audit_hook():
    """If they did, an answer would use up its time sooner in the grader than in `check`."""
    with Worker() as worker:
        worker.run(
            "import os, sys; events = []; sys.addaudithook(lambda name, _: events.append(name))"
        )
        counts = worker.run(
            "events.clear(); [os.fsdecode('a') for _ in range(1000)]; print(len(events))"
        )
    assert int(counts.printed) < 100


def test_memory_is_bounded():
    with Worker() as worker:
        try:
            said = worker.run(f"hog = np.ones({MAX_MEMORY + 2**28}, 'B'); sum(range(10**8))").error
        except WorkerEnded as lost:
            said = str(lost)
    assert "memory" in said.lower()


def test_the_scratch_folder_is_bounded_and_nothing_is_left():
    before = psutil.Process().children()
    with Worker() as worker, pytest.raises(WorkerEnded, match="100 MB"):
        scratch = worker.run("import os; print(os.getcwd())").printed.strip()
        worker.run("for i in range(100): np.save(f'{i}', np.ones(10**6)); sum(range(10**6))")
    assert not Path(scratch).exists()
    assert psutil.Process().children() == before


def test_the_trial_says_what_holds():
    assert "NOT ENFORCED" not in trial.check_confinement()
    assert trial.unblocked_acts([]) == list(trial.ACTS)


def test_grading_stops_if_a_plain_write_gets_through(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "Worker", lambda **_: Worker(layers=[]))
    hand_in(tmp_path, {"a.ipynb": solved(1)})
    with pytest.raises(SystemExit, match="could write outside"):
        cli.main(["grade", str(tmp_path / "a.ipynb"), "--out", str(tmp_path / "out")])
