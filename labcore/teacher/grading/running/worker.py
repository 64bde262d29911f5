"""The confined process that runs a student's code.

It receives code and arguments from the grader, and sends back values.

Of labcore, only the table readers, `ResultTable` and the student's sample work in here. Answers
may not use the rest, so no mark can depend on it, and the process holds no right answer.
"""

import ast
import builtins
import codeop
import contextlib
import functools
import gc
import importlib.machinery
import io
import json
import linecache
import math
import mimetypes
import os
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from labcore import shipped
from labcore.homework.answers import Answers
from labcore.homework.attempt import NO_KEYBOARD, Attempt, attempt
from labcore.homework.experiments import LONGER
from labcore.homework.time_limits import Stopped
from labcore.language import N_
from labcore.teacher.grading.running.confinement import hook, system

ABSENT = N_("This uses labcore, which does not run in the grader.")
_working_names: dict[str, Any] = {}  # the names of labcore that do work


class _Absent(ModuleType):
    """A stub for any part of labcore. It can be imported, but not called."""

    def __getattr__(self, name: str) -> Any:
        if name in _working_names:
            return _working_names[name]
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise Stopped(ABSENT)


class _NoPictures:
    """A stub for `explore`, whose functions do nothing: the grader draws no figures."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: None


class _Importer:
    def find_spec(self, name: str, *_: Any) -> Any:
        if name.partition(".")[0] != "labcore":
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: Any) -> ModuleType:
        return _Absent(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__all__"] = list(_working_names)


class _Grader:
    """The connection to the grader, at the other end of the pipe. Each message is a JSON line."""

    def __init__(self) -> None:
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")

    def receive(self) -> Any:
        return json.loads(self._requests.readline() or os._exit(0))

    def send(self, reply: Any) -> None:
        self._replies.write(json.dumps(reply).encode() + b"\n")
        self._replies.flush()

    def call(self, name: str, /, *arguments: Any, **named: Any) -> Any:
        """Ask the grader to call one of its own functions, and return the result."""
        self.send({"stand_in": name, "arguments": arguments, "named": named})
        answer = self.receive()
        if "error" in answer:
            raise ValueError(answer["error"])
        return answer["value"]


class _Notebook:
    """The student's running notebook. Each method is a request that the grader can make."""

    def __init__(self, grader: _Grader, seconds: float) -> None:
        self._grader, self._answers = grader, Answers(_set_up_notebook_globals(), seconds)
        self._compile: Callable[..., Any] = codeop.Compile()  # it remembers `from __future__`
        self._lines: dict[str, list[str]] = {}
        self._experiment_names: dict[str, Any] = dict(__name__="__main__", np=np)

    def run(self, source: str, exercises: list[str], cell: int, line: int) -> Attempt:
        """Run a statement, and then record which of these exercises it has defined."""
        file = f"<cell {cell}>"
        lines = self._lines.setdefault(file, [])
        lines[line:] = ["\n"] * (line - len(lines)) + f"{source}\n".splitlines(keepends=True)
        linecache.cache[file] = (0, None, lines, file)

        def job() -> None:
            tree = ast.increment_lineno(ast.parse(source, file), line)
            exec(self._compile(tree, file, "exec"), self._answers.names)

        tried = attempt(job, (), self._answers.seconds)
        self._answers.note_definitions(exercises)
        return tried

    def experiment(
        self, source: str, number: str, exercises: list[str], as_defined: bool
    ) -> Attempt:
        """Run a statement of the experiment, and return the attempt with what it printed.

        It has variables of its own, and takes only the exercises from the student's notebook.
        What those functions print is left out.
        """
        names, results = self._experiment_names, io.StringIO()

        def show(*things: Any) -> None:
            for thing in things:
                if thing is not None:
                    print(repr(thing), file=results)

        def job() -> None:
            names["student_number"] = number
            for name in self._answers.names.keys() & exercises:
                names[name] = self._answers.names[name]
            names.update(_our_print=functools.partial(print, file=results), _our_display=show)
            tree = ast.parse(source)
            for node in ast.walk(tree):
                if isinstance(node, ast.Name) and node.id in ("print", "display"):
                    node.id = f"_our_{node.id}"
            exec(compile(tree, file, "exec"), names)

        file = "<experiment>"
        linecache.cache[file] = (0, None, source.splitlines(keepends=True), file)
        with self._answers.as_last_defined() if as_defined else contextlib.nullcontext():
            tried = attempt(job, (), LONGER * self._answers.seconds, traced=False)
        tried.clash = self._answers.clash_among(tried.names)
        tried.printed = results.getvalue()[:100_000]
        return tried

    def call(self, stand_ins: list[str], **request: Any) -> Attempt:
        """Call a student's function. The functions named in `stand_ins` run in the grader."""
        functions = {name: functools.partial(self._grader.call, name) for name in stand_ins}
        return self._answers.call(stand_ins=functions, **request)


def serve() -> None:
    """Answer the grader's requests until it closes the pipe."""
    grader = _Grader()
    setup = grader.receive()
    if setup["for_a_lab"]:
        _import_table_readers(grader)
    refusals: list[tuple[str, str]] = []
    notebook = _Notebook(grader, setup["seconds"])
    _confine(setup["layers"], [*setup["readable"], str(shipped.DATA)], refusals.append)
    gc.freeze()  # the collector was off for the imports, which saves a fifth of their time
    gc.enable()
    grader.send("ready")
    while True:
        request = grader.receive()
        refusals.clear()
        tried = getattr(notebook, request.pop("act"))(**request)
        if tried.error == ABSENT:
            tried.delegate = "labcore"
        elif refusals:
            tried.obstacle, tried.cause = refusals[-1]
        grader.send(vars(tried))


def _import_table_readers(grader: _Grader) -> None:
    import pandas as pd

    from labcore.result_table import ResultTable
    from labcore.tables.read import load, read_cases, read_table

    pd.set_option("display.max_columns", 20)  # as in a notebook; elsewhere it fits the terminal

    def own_sample(lab: int, student_number: str | int) -> tuple[Any, ...]:
        return tuple(map(np.array, grader.call("own_sample", int(lab), str(student_number))))

    _working_names.update(
        load=load, read_cases=read_cases, read_table=read_table, own_sample=own_sample
    )
    _working_names.update(experiment=contextlib.nullcontext, explore=_NoPictures())
    _working_names.update(ResultTable=ResultTable)


def _set_up_notebook_globals() -> dict[str, Any]:
    """Make this process behave like a notebook's kernel, and return its global names.

    They include the names that the first cell gives, in case the student has deleted that cell.
    """
    sys.modules["__main__"] = main = ModuleType("__main__")
    names = vars(main)

    def no_keyboard(*_: Any) -> NoReturn:
        raise Stopped(NO_KEYBOARD)

    names.update(np=np, math=math, exit=sys.exit, quit=sys.exit)
    get_ipython = functools.cache(lambda: _shell(main))  # slow, and only a magic needs it
    vars(builtins).update(get_ipython=get_ipython, display=print, input=no_keyboard)
    vars(time)["sleep"] = lambda _: None  # waiting would use no processor time, and so never end
    mimetypes.knownfiles = []  # or importing openpyxl would read /etc, and be refused
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    for name in [name for name in sys.modules if name.partition(".")[0] == "labcore"]:
        del sys.modules[name]
    sys.meta_path.insert(0, _Importer())
    return names


def _shell(main: ModuleType) -> Any:
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.core.profiledir import ProfileDir
    from traitlets.config import Config

    shell: Any = InteractiveShell.instance(
        user_module=main,
        profile_dir=ProfileDir(),  # making a real one would change permissions, which is refused
        config=Config(HistoryManager={"enabled": False}),
    )
    shell.system = shell.getoutput = os.system  # so that !pip is refused like any other program
    shell.enable_matplotlib = lambda *_: (None, "agg")
    return shell


def _confine(
    layers: list[str], readable: list[str], refused: Callable[[tuple[str, str]], None]
) -> None:
    scratch = os.path.realpath(Path.cwd())
    sys.path.insert(0, scratch)
    sys.dont_write_bytecode = True
    with Path(os.devnull).open("r+b") as devnull:
        if "system" in layers:
            system.confine(readable, scratch)
        for descriptor in (0, 1, 2):  # done last, so that the grader can show a start-up error
            os.dup2(devnull.fileno(), descriptor)
    if "hook" in layers:
        hook.install(readable, scratch, refused)
