"""Run a student's code once, watch what it does, and describe that in plain values."""

import ast
import contextlib
import dis
import functools
import inspect
import io
import linecache
import numbers
import sys
import textwrap
import time
import tokenize
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

import numpy as np

from labcore.homework.time_limits import Stopped, TooSlow, time_limit
from labcore.language import N_, tr

SECONDS = 10  # of processor time for one call, so that a busy computer changes no mark
MAX_VALUES = 10_000
# In a notebook these would end the kernel, or wait for the keyboard. Each is under its module.
_REFUSED = {
    "IPython.core.autocall": "ZMQExitAutocall.__call__",
    "ipykernel.kernelbase": "Kernel.raw_input",
}
NO_KEYBOARD = N_("An answer must not call input() or exit().")


@dataclass
class Attempt:
    """What happened in one call of a student's code.

    Its texts are not translated yet, since it may come from the grader's confined process.
    """

    value: Any = None
    error: str = ""
    function: str = ""  # the student's function in which the error was raised
    line: str = ""  # the number and the text of the line that raised it
    caller: str = ""  # the student's line that led there, if it is in another call
    ending: str = ""  # "", "undefined", "blank", "leftover" (a raise line) or "stopped"
    obstacle: str = ""  # how the computer, and not the code, may be at fault
    cause: str = ""  # the value for {cause} in the text of `obstacle`
    delegate: str = ""  # the package that it called in place of writing the formula
    changed: str = ""  # the index of an argument that it changed
    clash: str = ""  # a helper's name that it used, and that a later cell has reused
    printed: str = ""
    names: list[str] = field(default_factory=list)  # the notebook's names that it relies on
    frame: FrameType | None = None  # of the student's function, with its variables, if it was kept


def attempt(
    job: Callable[[], Any],
    delegates: Sequence[str],
    seconds: float,
    clock: Callable[[], float] = time.process_time,
    traced: bool = True,
    keep_frame: bool = False,
) -> Attempt:
    """Run the job under a time limit, and return what happened.

    The names and packages that it uses are recorded only if `traced` is true.
    """
    result = Attempt()
    log = _ShortLog()
    tracer = sys.gettrace()
    prefixes = tuple(f"{name}." for name in delegates)
    entered: set[CodeType] = set()  # the student's functions that were called
    harmless: set[str] = set()  # the names of modules whose calls are of no interest

    def on_call(frame: FrameType, _event: str, _arg: Any) -> None:
        # This runs at every call, so it must be quick. In the grader, even reading `f_code` is
        # slow, because Python reports that to the audit hook.
        module = frame.f_globals.get("__name__", "")
        if module in harmless:
            return
        code = frame.f_code
        if code in entered:
            return
        if module in _REFUSED:
            if code.co_qualname == _REFUSED[module]:
                raise Stopped(NO_KEYBOARD)
        elif f"{module}.".startswith(prefixes) and not result.delegate:
            callers = (_module_name(caller) for caller, _ in traceback.walk_stack(frame))
            if not any(caller.startswith("importlib") for caller in callers):
                result.delegate = module.partition(".")[0]
        elif is_student_frame(frame):
            if keep_frame and not entered:
                result.frame = frame
            entered.add(code)
        else:
            harmless.add(module)

    with contextlib.redirect_stdout(log), warnings.catch_warnings(action="ignore"):
        try:
            with time_limit(seconds, clock):
                sys.settrace(on_call if traced else tracer)
                try:
                    result.value = to_plain(job())
                finally:
                    sys.settrace(tracer)
        except BaseException as error:  # an interrupt and sys.exit() are results too
            record_error(error, result)
    result.printed = log.getvalue()
    result.names = sorted({name for code in entered for name in {code.co_name, *names_in(code)}})
    return result


def to_plain(value: Any) -> Any:
    """Convert a value to numbers and text in nested lists.

    None stays None. Any other value that cannot be converted becomes its `repr`.
    """

    def single(item: Any) -> Any:
        item = item.item() if isinstance(item, np.ndarray | np.generic) else item
        if isinstance(item, str):
            return str(item)[:200]
        whole = isinstance(item, numbers.Integral) and abs(int(item)) < 2**53
        return int(item) if whole else float(item)

    if isinstance(value, np.ndarray) and value.dtype == float and value.size <= MAX_VALUES:
        return np.asarray(value).tolist()  # the usual case needs no look at each item
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        array = np.asarray(value, dtype=object)
        if array.size <= MAX_VALUES:
            items = [single(item) for item in array.ravel()]
            return np.array(items, object).reshape(array.shape).tolist()
    return None if value is None else f"{value!r:.200}"


def from_plain(value: Any) -> Any:
    """Undo `to_plain`: return a list as a new array, and any other value as it is."""
    return np.array(value) if isinstance(value, list) else value


def is_student_frame(frame: FrameType) -> bool:
    """Return whether the frame runs the student's code, and not Python's or a package's."""
    package, file = _module_name(frame).partition(".")[0], frame.f_code.co_filename
    return not (package in sys.stdlib_module_names or package == "labcore" or "-packages" in file)


def record_error(error: BaseException, result: Attempt) -> None:
    """Write into `result` what the error was, and where in the student's code it arose."""
    last_line = traceback.format_exception_only(error)[-1].strip()
    result.error = (str(error) if isinstance(error, Stopped) else last_line)[:300]
    if isinstance(error, Stopped | KeyboardInterrupt):
        result.ending = "stopped"
    if isinstance(error, TooSlow):
        result.obstacle = N_("ran out of time")
    elif isinstance(error, ImportError | OSError | MemoryError):
        result.obstacle, result.cause = N_("met {cause}"), result.error
    student_frames = []  # the student's code that it passed through, with the line in each
    for frame, line_number in traceback.walk_tb(error.__traceback__):
        if is_student_frame(frame):
            student_frames.append((frame.f_code, line_number))
    if not student_frames:
        return
    code, number = student_frames[-1]
    result.names = sorted(
        {name for student_code, _ in student_frames for name in names_in(student_code)}
    )
    result.function = code.co_name
    result.line = f"{number}: {_line_of(code, number)}"
    if len(student_frames) > 1:
        result.caller = _line_of(*student_frames[0])
    if isinstance(error, NotImplementedError):
        result.ending = "leftover" if _has_more_than_a_raise(code) else "blank"


def _line_of(code: CodeType, number: int | None) -> str:
    return linecache.getline(code.co_filename, number or 0).strip()[:200]


def error_location(tried: Attempt) -> str:
    """Return text that shows the line of the student's code at which the error happened."""
    lines = []
    if tried.line:
        number, _, code = tried.line.partition(": ")
        lines.append(tr("In {name}, line {n}: {code}", name=tried.function, n=number, code=code))
    if tried.caller:
        lines.append(tr("Called from: {line}", line=tried.caller))
    return "\n".join(lines)


def source_of(code: CodeType) -> ast.Module:
    """Return the parsed source of a function. It is empty if the source cannot be found."""
    # inspect.getsource would first search every loaded module, which takes longer than a check.
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    try:
        return ast.parse(textwrap.dedent("".join(inspect.getblock(lines))))
    except (SyntaxError, tokenize.TokenError):
        return ast.Module([], [])


def _has_more_than_a_raise(code: CodeType) -> bool:
    nodes = ast.walk(source_of(code))
    return any(isinstance(node, ast.Assign | ast.Return | ast.For | ast.If) for node in nodes)


@functools.lru_cache(1000)
def names_in(code: CodeType) -> frozenset[str]:
    """Return the global names that some code reads, in its own lines or in a comprehension."""
    steps = dis.get_instructions(code)
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= names_in(constant)
    return frozenset(names)


def _module_name(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


class _ShortLog(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(600 - self.tell(), 0)])
        return len(text)
