"""Start a worker process, talk to it, watch it, and end it. The grader must not trust it."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil

from labcore import shipped
from labcore.homework.answers import StandIns
from labcore.homework.attempt import SECONDS, Attempt, to_plain
from labcore.homework.experiments import LONGER
from labcore.language import N_, tr
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.running.confinement import MAX_MEMORY, MAX_SCRATCH

LAYERS = ("system", "hook")
MAX_REPLY = 10**6
_WORKER_ERRORS = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RecursionError,
    psutil.Error,
)
MAX_PRINTED = 20_000  # characters of an experiment's results
PATIENCE = 5  # seconds that a worker may stay idle, beyond its limit of processor time
TICK = 0.05
stopping = threading.Event()  # set it to end every worker

# Bare packages, since their __init__ files would load the estimators and the exercises.
_START = """
import gc, sys, types
gc.disable()
for name in ("labcore", "labcore.homework"):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [sys.argv[1] + "/" + name.replace(".", "/")]
from labcore.teacher.grading.running.worker import serve
serve()
"""


class WorkerEnded(Exception):
    """The worker has ended. `did` says what the code did, and is not translated yet."""

    def __init__(self, did: str, cause: str = "") -> None:
        super().__init__(tr(did, cause=cause))
        self.did, self.cause = did, cause

    def as_attempt(self, error: str) -> Attempt:
        return Attempt(error=error, ending="stopped", obstacle=self.did, cause=self.cause)


@dataclass
class _Request:
    seconds: float  # the processor time that it may take
    began: float  # the worker's processor time at its start
    waited: float = 0


class Worker:
    def __init__(
        self,
        files: Mapping[str, bytes] | None = None,
        seconds: float = SECONDS,
        layers: Sequence[str] = LAYERS,
        own_sample: Callable[..., Any] | None = None,
    ) -> None:
        """Start a confined process in a scratch folder that holds these files.

        A worker that is given `own_sample` is meant to run a lab, and gets the table readers too.
        """
        self.used = 0.0  # processor time so far, without what Python took to start
        self._used_to_start = 0.0
        self._seconds, self._own_sample = seconds, own_sample
        self._why_ended: tuple[str, str] = N_("ended its own process"), ""
        self._request: _Request | None = None
        with contextlib.ExitStack() as stack:
            folder = tempfile.TemporaryDirectory(prefix="labcore-", ignore_cleanup_errors=True)
            self._scratch = Path(stack.enter_context(folder)).resolve()
            # The handout's files are listed last. Write them first, so no student's file wins.
            for name, content in reversed(list((files or {}).items())):
                with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                    (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
                    with (self._scratch / name).open("xb") as file:
                        file.write(content)
            self._start(stack, dict(layers=layers, for_a_lab=own_sample is not None))
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(
        self, source: str, exercises: Sequence[str] = (), cell: int = 0, line: int = 0
    ) -> Attempt:
        """Run a statement, and then note which of these exercises it has defined."""
        request = dict(act="run", source=source, exercises=exercises, cell=cell, line=line)
        return self._ask(request, {}, self._seconds)

    def run_experiment(
        self, source: str, number: str, exercises: Sequence[str] = (), as_defined: bool = False
    ) -> Attempt:
        """Run a statement of the experiment, with this student number and these answers."""
        request = dict(source=source, number=number, exercises=exercises, as_defined=as_defined)
        return self._ask(request | dict(act="experiment"), {}, LONGER * self._seconds)

    def call(
        self,
        name: str,
        arguments: list[Any],
        delegates: Sequence[str],
        stand_ins: StandIns,
        as_defined: bool,
    ) -> Attempt:
        """Call a student's function in the worker, and return the attempt."""
        request = dict(name=name, arguments=arguments, delegates=delegates, as_defined=as_defined)
        return self._ask(
            request | dict(act="call", stand_ins=list(stand_ins)), stand_ins, self._seconds
        )

    def _start(self, stack: contextlib.ExitStack, setup: dict[str, Any]) -> None:
        readable = _library_folders()
        path = [folder for folder in map(os.path.realpath, sys.path) if _inside(folder, readable)]
        homes = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")
        environment = {
            **{
                key: os.environ[key]
                for key in ("PATH", "SYSTEMROOT", "WINDIR")
                if key in os.environ
            },
            **dict.fromkeys(homes, str(self._scratch)),
            **dict.fromkeys(("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "PYTHONUTF8"), "1"),
            **dict(PYTHONPATH=os.pathsep.join(path), PYTHONHASHSEED="0", MPLBACKEND="agg"),
            shipped.OWN_DATA: str(self._scratch / "data"),
            "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the memory allowed
        }
        # On Windows, an environment's own python.exe only starts this one as a second process.
        python = getattr(sys, "_base_executable", sys.executable)
        command = [python, "-PS", "-c", _START, str(shipped.PACKAGE.parent)]
        self._process = process = psutil.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self._scratch,
            env=environment,
            start_new_session=True,  # Ctrl-C must not reach a student's code, and cost a mark
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        stack.enter_context(contextlib.suppress(OSError))  # a dead worker's pipe cannot be flushed
        stack.enter_context(process)
        stack.callback(self._kill)
        last_line = b"it said nothing"
        with contextlib.suppress(OSError):
            self._send(dict(readable=readable, seconds=self._seconds, **setup))
        for line in process.stdout:
            if line.strip() == b'"ready"':
                self._used_to_start = sum(process.cpu_times()[:2])
                threading.Thread(target=self._watch, daemon=True).start()
                return
            last_line = line.strip() or last_line
        raise CannotGrade(
            tr(
                "the process for notebooks cannot start: {why}",
                why=last_line.decode(errors="replace"),
            )
        )

    def _send(self, message: Any) -> None:
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()

    def _ask(self, request: Any, stand_ins: StandIns, seconds: float) -> Attempt:
        if self._own_sample:
            stand_ins = {**stand_ins, "own_sample": self._own_sample}
        try:
            self._request = _Request(seconds, self._processor_time())
            while True:
                self._send(request)
                reply = json.loads(self._process.stdout.readline(MAX_REPLY))
                if "stand_in" not in reply:
                    return _as_attempt(reply)
                request = _call_stand_in(stand_ins[reply["stand_in"]], reply)
        except _WORKER_ERRORS:
            self._kill()
            if stopping.is_set():
                raise KeyboardInterrupt from None
            raise WorkerEnded(*self._why_ended) from None
        finally:
            self._request = None

    def _watch(self) -> None:
        with contextlib.suppress(psutil.Error):
            written = self._bytes_written()
            while not stopping.wait(TICK):
                if why := self._exceeded_limit(written):
                    self._why_ended = why
                    break
        self._kill()

    def _exceeded_limit(self, written_at_first: int) -> tuple[str, str] | None:
        now, request = self._processor_time(), self._request
        if request:
            request.waited += TICK
            spent = now - request.began
            # The worker stops slow code itself, unless that code is stuck outside Python.
            if spent > request.seconds + 2:
                return N_("ran out of time"), ""
            if request.waited > self._seconds + PATIENCE + 50 * spent:
                return N_("waited for something that never came"), ""
        if self._process.memory_info().rss > MAX_MEMORY:
            return N_("used more than {cause} of memory"), f"{MAX_MEMORY / 2**30:g} GiB"
        if self._bytes_written() - written_at_first >= MAX_SCRATCH:
            return N_("wrote more than {cause}"), f"{MAX_SCRATCH / 1e6:g} MB"
        return None

    def _processor_time(self) -> float:
        self.used = sum(self._process.cpu_times()[:2]) - self._used_to_start
        return self.used

    def _bytes_written(self) -> int:
        """Return how many bytes the worker has written.

        This is the larger of the scratch folder's size and the system's count, which includes
        deleted files.
        """
        size, folders = 0, [str(self._scratch)]
        while folders:
            with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    size += max(entry.stat(follow_symlinks=False).st_size, 4096)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        counters = getattr(self._process, "io_counters", None)  # macOS has none
        return max(size, counters().write_bytes if counters else 0)

    def _kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process]:
                process.kill()


def _as_attempt(reply: dict[str, Any]) -> Attempt:
    """Convert whatever the worker has sent to an Attempt with plain values of limited size."""
    value = to_plain(reply.pop("value"))
    names = [str(name) for name in reply.pop("names")]
    printed = str(reply.pop("printed"))[:MAX_PRINTED]
    del reply["frame"]
    texts = {key: str(text)[:1000] for key, text in reply.items()}
    return Attempt(value, names=names, printed=printed, frame=None, **texts)


def _call_stand_in(function: Any, request: dict[str, Any]) -> dict[str, Any]:
    try:
        named = {key: to_plain(value) for key, value in request["named"].items()}
        return {"value": function(*map(to_plain, request["arguments"]), **named)}
    except Exception as error:  # the student's arguments can be anything
        return {"error": str(error)}


def _library_folders() -> list[str]:
    """Return the folders that hold Python's libraries.

    A whole prefix, or all of sys.path, is not used, because it might hold a user's files.
    """
    parts = ("lib", "lib64", "Lib", "DLLs", "Library", "share")
    folders = [Path(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in parts]
    folders += [
        Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))
    ]
    return sorted({str(folder.resolve()) for folder in folders if folder.is_dir()})


def _inside(path: str, folders: list[str]) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in folders)
