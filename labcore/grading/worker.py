"""The confined process that runs a student's code. It is told code and arguments, and gives values.

Only labcore's table readers work in here. Answers may not use the rest, so no mark can depend on
it; the lesson's own cells end at once; and there is no right answer in the process to be found.
"""

import builtins
import codeop
import functools
import importlib.machinery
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
from labcore.grading.confinement import hook, system
from labcore.homework.answers import Answers
from labcore.homework.attempt import NO_KEYBOARD, Attempt, Stopped, attempt
from labcore.language import N_

ABSENT = N_("This uses labcore, which does not run in the grader.")
_readers: dict[str, Any] = {}


class _Absent(ModuleType):
    """Any part of labcore. It can be imported, but not called."""

    def __getattr__(self, name: str) -> Any:
        if name in _readers:
            return _readers[name]
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise Stopped(ABSENT)


class _Importer:
    def find_spec(self, name: str, *_: Any) -> Any:
        ours = name.partition(".")[0] == "labcore"
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if ours else None  # type: ignore[arg-type]

    def create_module(self, spec: Any) -> ModuleType:
        return _Absent(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__all__"] = list(_readers)


def serve() -> None:
    """Answer the grader's requests, a line of JSON each, until it closes the pipe."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")

    def ask(reply: Any) -> Any:
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()
        return json.loads(requests.readline() or os._exit(0))

    def stand_in(name: str, *arguments: Any, **named: Any) -> Any:
        answer = ask({"stand_in": name, "arguments": arguments, "named": named})
        if "error" in answer:
            raise ValueError(answer["error"])
        return answer["value"]

    setup = json.loads(requests.readline())
    if setup["tables"]:
        from labcore.tables.read import load, read_cases, read_table

        _readers.update(load=load, read_cases=read_cases, read_table=read_table)
    refusals: list[tuple[str, str]] = []
    answers = Answers(_like_a_notebook(), setup["seconds"])
    _confine(setup["layers"], [*setup["readable"], str(shipped.DATA)], refusals.append)
    compiler, request = codeop.Compile(), ask("ready")
    for number in range(sys.maxsize):
        refusals.clear()
        if "source" in request:
            file, source = f"<statement {number}>", request["source"] + "\n"
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            job = lambda: exec(compiler(source, file, "exec"), answers.names)  # noqa: B023, E731
            tried = attempt(job, (), answers.seconds)
            answers.note_definitions(request["exercises"])
        else:
            request["stand_ins"] = {n: functools.partial(stand_in, n) for n in request["stand_ins"]}
            tried = answers.call(**request)
        request = ask(vars(_explained(tried, refusals)))


def _explained(tried: Attempt, refusals: list[tuple[str, str]]) -> Attempt:
    if tried.error == ABSENT:
        tried.delegate = "labcore"
    elif refusals:
        tried.obstacle, tried.cause = refusals[-1]
    return tried


def _like_a_notebook() -> dict[str, Any]:
    """The names that a notebook starts with, and those that a deleted first cell would give."""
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
    with Path(os.devnull).open("r+b") as nothing:
        if "system" in layers:
            system.confine(readable, scratch)
        for descriptor in (0, 1, 2):  # until now, the grader would have shown a failure's cause
            os.dup2(nothing.fileno(), descriptor)
    if "hook" in layers:
        hook.install(readable, scratch, refused)
