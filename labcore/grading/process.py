"""The grader's side of a worker: start it, talk to it, watch it, and end it. Do not trust it."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import psutil

from labcore.grading.confinement import MOST_MEMORY, MOST_SCRATCH
from labcore.grading.errors import CannotGrade
from labcore.homework.answers import StandIns
from labcore.homework.attempt import SECONDS, Attempt, plain
from labcore.language import tr

LAYERS = ("system", "hook")
MOST_REPLY = 10**6
TICK = 0.05
stopping = threading.Event()  # set it to end every worker

# Bare packages, since their __init__ files would load the estimators and the exercises.
_START = """
import sys, types
for name in ("labcore", "labcore.homework"):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [sys.argv[1] + "/" + name.replace(".", "/")]
from labcore.grading.worker import serve
serve()
"""


class Lost(Exception):
    """The worker has ended. The message says what the code did."""


class Worker:
    def __init__(
        self,
        files: Mapping[str, Path] | None = None,
        seconds: float = SECONDS,
        layers: Sequence[str] = LAYERS,
        tables: bool = True,  # labcore's readers, which take half of a short run to import
    ) -> None:
        self.used = 0.0  # processor time so far
        self._seconds, self._cause = seconds, tr("ended its own process")
        self._request: list[float] | None = None  # processor time at its start, and time waited
        with contextlib.ExitStack() as stack:
            folder = tempfile.TemporaryDirectory(prefix="labcore-", ignore_cleanup_errors=True)
            self._scratch = Path(stack.enter_context(folder)).resolve()
            for name, original in (files or {}).items():
                (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self._scratch / name).write_bytes(original.read_bytes())
            self._start(stack, dict(layers=layers, tables=tables))
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, source: str, exercises: Sequence[str] = ()) -> Attempt:
        """Run a statement, and then note which of these exercises it has defined."""
        return self._ask(dict(source=source, exercises=exercises), {})

    def call(
        self,
        name: str,
        arguments: list[Any],
        delegates: Sequence[str],
        stand_ins: StandIns,
        as_defined: bool,
    ) -> Attempt:
        request = dict(name=name, arguments=arguments, delegates=delegates, as_defined=as_defined)
        return self._ask(request | dict(stand_ins=list(stand_ins)), stand_ins)

    def _start(self, stack: contextlib.ExitStack, setup: dict[str, Any]) -> None:
        readable = _installation()
        path = [each for each in map(os.path.realpath, sys.path) if _inside(each, readable)]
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
            "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the memory allowed
        }
        # On Windows, an environment's own python.exe only starts this one as a second process.
        python = getattr(sys, "_base_executable", sys.executable)
        command = [python, "-PS", "-c", _START, str(Path(__file__).resolve().parents[2])]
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
        said = b"it said nothing"
        with contextlib.suppress(OSError):
            self._send(dict(readable=readable, seconds=self._seconds, **setup))
        for line in process.stdout:
            if line.strip() == b'"ready"':
                threading.Thread(target=self._watch, daemon=True).start()
                return
            said = line.strip() or said
        raise CannotGrade(
            tr("the process for notebooks cannot start: {why}", why=said.decode(errors="replace"))
        )

    def _send(self, message: Any) -> None:
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()

    def _ask(self, request: Any, stand_ins: StandIns) -> Attempt:
        try:
            self._request = [self._processor_time(), 0]
            while True:
                self._send(request)
                reply = json.loads(self._process.stdout.readline(MOST_REPLY))
                if "stand_in" not in reply:
                    value, names = plain(reply.pop("value")), list(map(str, reply.pop("names")))
                    texts = {key: str(text)[:1000] for key, text in reply.items()}
                    return Attempt(value, names=names, **texts)
                request = _stand_in(stand_ins[reply["stand_in"]], reply)
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
            psutil.Error,
        ):
            self._kill()
            if stopping.is_set():
                raise KeyboardInterrupt from None
            raise Lost(self._cause) from None
        finally:
            self._request = None

    def _watch(self) -> None:
        with contextlib.suppress(psutil.Error):
            written = self._written()
            while not stopping.wait(TICK):
                now = self._processor_time()
                if request := self._request:
                    request[1] += TICK
                    # The worker stops slow code itself, unless that code is stuck outside Python.
                    if now - request[0] > self._seconds + 2:
                        self._cause = tr("ran out of time")
                        break
                    if request[1] > self._seconds + 5 + 50 * (now - request[0]):
                        self._cause = tr("waited for something that never came")
                        break
                if self._process.memory_info().rss > MOST_MEMORY:
                    self._cause = tr(
                        "used more than {size:g} GiB of memory", size=MOST_MEMORY / 2**30
                    )
                    break
                if self._written() - written >= MOST_SCRATCH:
                    self._cause = tr("wrote more than {size:g} MB", size=MOST_SCRATCH / 1e6)
                    break
        self._kill()

    def _processor_time(self) -> float:
        self.used = sum(self._process.cpu_times()[:2])
        return self.used

    def _written(self) -> int:
        """The scratch folder's size, or the system's count, which includes deleted files."""
        size, folders = 0, [str(self._scratch)]
        while folders:
            with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    size += max(entry.stat(follow_symlinks=False).st_size, 4096)
                    folders += [entry.path] * entry.is_dir(follow_symlinks=False)
        counters = getattr(self._process, "io_counters", None)  # macOS has none
        return max(size, counters().write_bytes if counters else 0)

    def _kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process]:
                process.kill()


def _stand_in(function: Any, request: dict[str, Any]) -> dict[str, Any]:
    try:
        named = {key: plain(value) for key, value in request["named"].items()}
        return {"value": function(*map(plain, request["arguments"]), **named)}
    except Exception as error:  # the student's arguments can be anything
        return {"error": str(error)}


def _installation() -> list[str]:
    """Python's libraries. A whole prefix, or all of sys.path, might hold a user's files."""
    parts = ("lib", "lib64", "Lib", "DLLs", "Library", "share")
    folders = [Path(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in parts]
    folders += [
        Path(each) for each in sys.path if each.endswith(("site-packages", "dist-packages"))
    ]
    return sorted({str(folder.resolve()) for folder in folders if folder.is_dir()})


def _inside(path: str, folders: list[str]) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in folders)
