"""Stop a student's code that runs for too long."""

import contextlib
import ctypes
import functools
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from labcore.language import N_


class Stopped(BaseException):
    """Not an Exception, so that a student's `except Exception` does not catch it."""


class TooSlow(Stopped):
    def __str__(self) -> str:
        return N_("It was still running when its time was up. Does a loop never end?")


class _Limit(NamedTuple):
    thread: int
    clock: Callable[[], float]
    end: float


_limits: list[_Limit] = []  # of the `with` blocks that are running now


@contextlib.contextmanager
def time_limit(seconds: float, clock: Callable[[], float]) -> Iterator[None]:
    """Raise TooSlow inside the `with` block once `seconds` have passed on `clock`.

    A second thread raises it in this one, because signals would not work on Windows.
    """
    _start_watching()
    limit = _Limit(threading.get_ident(), clock, clock() + seconds)
    try:
        _limits.append(limit)
        yield
    finally:
        _limits.remove(limit)


@functools.cache  # one thread serves all calls: to start one takes longer than most answers do
def _start_watching() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    never = threading.Event()  # the grader's worker has a time.sleep that does not wait
    while not never.wait(0.1):
        for limit in _limits.copy():
            if limit.clock() > limit.end:  # again and again, in case a bare `except` catches it
                thread = ctypes.c_ulong(limit.thread)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(TooSlow))
