"""Confine a process with macOS's Seatbelt. In its profile, a later rule overrides earlier ones."""

import ctypes
import json

_SYSTEM = ("/System/Library", "/System/Volumes/Preboot", "/usr/lib", "/usr/share", "/dev/urandom")
_HOMEBREW = ("/opt/homebrew/Cellar", "/usr/local/Cellar")  # its Python's libraries are here


def confine(readable: list[str], scratch: str) -> None:
    """Limit the files that this process may use, and forbid the network and new processes."""

    def under(*paths: str) -> str:
        return " ".join(f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in paths)

    profile = f"""
        (version 1)
        (allow default)
        (deny network* process-fork process-exec signal mach-lookup appleevent-send ipc-posix*)
        (deny file-read-data file-write* file-link)
        (allow file-read-data {under(*readable, *_SYSTEM, *_HOMEBREW)})
        (allow file-read-data file-write* {under(scratch)} (literal "/dev/null"))
    """
    problem = ctypes.c_char_p()
    ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(problem))
