"""Call a student's function once, and watch what it does."""

import contextlib
import copy
import ctypes
import io
import linecache
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any

from labcore.homework.exercises.exercise import Arguments

_LIBRARIES = sys.stdlib_module_names | {
    *("numpy", "pandas", "scipy", "sklearn", "labcore", "IPython", "ipykernel")
}
# In a notebook these would end the kernel, or wait for the keyboard.
_REFUSED = {"ZMQExitAutocall.__call__": "exit()", "Kernel.raw_input": "input()"}


class Stopped(BaseException):
    """Not an Exception, so that a student's `except Exception` does not catch it."""


class TooSlow(Stopped):
    def __str__(self) -> str:
        return "it was still running when its time was up. Does a loop never end?"


@dataclass
class Attempt:
    value: Any = None
    error: BaseException | None = None
    delegate: str = ""  # the package that it handed the job to, if any
    printed: str = ""

    def failing_line(self) -> tuple[str, str]:
        """The function and the text of the student's own line that raised `error`."""
        frames = traceback.walk_tb(self.error.__traceback__ if self.error else None)
        own = [(frame.f_code, line) for frame, line in frames if _is_students(frame)]
        if not own:
            return "", ""
        code, line = own[-1]
        return code.co_name, f"line {line}: {linecache.getline(code.co_filename, line).strip()}"


class _ShortLog(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(600 - self.tell(), 0)])
        return len(text)


def attempt(
    function: Callable[..., Any],
    arguments: Arguments,
    delegates: tuple[str, ...],
    seconds: float | None,
) -> Attempt:
    result, log = Attempt(), _ShortLog()
    prefixes = tuple(f"{name}." for name in delegates)

    def on_call(frame: FrameType, _event: str, _arg: Any) -> None:
        module, name = _module(frame), frame.f_code.co_qualname
        if name in _REFUSED:
            raise Stopped(f"an answer must not call {_REFUSED[name]}")
        if f"{module}.".startswith(prefixes) and module != __name__ and not result.delegate:
            callers = (_module(caller) for caller, _ in traceback.walk_stack(frame))
            if not any(caller.startswith("importlib") for caller in callers):
                result.delegate = module.partition(".")[0]

    # This raises in the student's thread. Signals would not work on Windows.
    target = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(TooSlow)
    alarm = threading.Timer(seconds or 0, ctypes.pythonapi.PyThreadState_SetAsyncExc, target)
    values, tracer = copy.deepcopy(list(arguments.values())), sys.gettrace()
    with contextlib.redirect_stdout(log), warnings.catch_warnings(action="ignore"):
        try:
            if seconds:
                alarm.start()
            sys.settrace(on_call)
            try:
                result.value = function(*values)
            finally:
                sys.settrace(tracer)
                alarm.cancel()
        except BaseException as error:  # an interrupt and sys.exit() are results too
            result.error = error
    result.printed = log.getvalue()
    return result


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _is_students(frame: FrameType) -> bool:
    return _module(frame).partition(".")[0] not in _LIBRARIES
