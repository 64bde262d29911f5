"""Refuse forbidden acts from Python code. This stops accidents, but is no security boundary."""

import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from labcore.homework.attempt import is_student_frame
from labcore.language import N_

REFUSALS = {
    "read": N_("was refused when it tried to read {cause}"),
    "write": N_("was refused when it tried to write {cause}"),
    "change": N_("was refused when it tried to change {cause}"),
    "use the network": N_("was refused when it tried to use the network"),
    "start a program": N_("was refused when it tried to start a program"),
    "reach outside its process": N_("was refused when it tried to reach outside its process"),
}
_FORBIDDEN_EVENTS = {
    "use the network": ("socket.__new__", "socket.get", "socket.connect", "webbrowser."),
    "start a program": (
        *("subprocess.", "_posixsubprocess.", "_winapi.CreateProcess", "pty."),
        *("os.system", "os.exec", "os.fork", "os.spawn", "os.posix_spawn", "os.startfile"),
    ),
    "reach outside its process": (
        *("os.kill", "os.link", "os.symlink", "resource.", "_winapi."),
        *("winreg.Create", "winreg.Delete", "winreg.Set", "winreg.Save", "winreg.Load"),
    ),
}
_READS = {"os.listdir", "os.scandir"}
_WRITES = {  # with how many of their arguments are paths
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "os.truncate", "sqlite3.connect"), 1),
    **dict.fromkeys(("os.chmod", "os.chown", "os.chflags", "os.utime", "shutil.rmtree"), 1),
    **dict.fromkeys(("os.setxattr", "os.removexattr"), 1),
    "os.rename": 2,
}
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


def install(readable: list[str], scratch: str, refused: Callable[[tuple[str, str]], None]) -> None:
    """Install an audit hook that raises PermissionError for each forbidden act.

    `refused` is called for each refusal, since the student's code may catch the error.
    """

    def refuse(act: str, path: str = "") -> None:
        refused((REFUSALS[act], path))
        raise PermissionError(f"the grader does not let a notebook {act} {path}".strip())

    def check_path(path: Any, folders: list[str], act: str) -> None:
        if not isinstance(path, int) and (name := os.fsdecode(path or ".")) != os.devnull:
            real = Path(os.path.realpath(name))
            if not any(real.is_relative_to(folder) for folder in folders):
                refuse(act, name[-100:])

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & _WRITE_FLAGS:
            check_path(arguments[0], [scratch], "write")
        elif event == "open" or event in _READS:
            check_path(arguments[0], [scratch, *readable], "read")
        elif event in _WRITES:
            for path in arguments[: _WRITES[event]]:
                check_path(path, [scratch], "change")
        elif event in ("ctypes.dlopen", "ctypes.dlsym"):  # libraries need these; answers do not
            frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
            if is_student_frame(next(f for f in frames if "ctypes" not in f.f_code.co_filename)):
                refuse("reach outside its process")
        elif event.startswith(forbidden_prefixes):
            refuse(
                next(act for act, starts in _FORBIDDEN_EVENTS.items() if event.startswith(starts))
            )

    forbidden_prefixes = tuple(start for starts in _FORBIDDEN_EVENTS.values() for start in starts)
    sys.addaudithook(hook)
