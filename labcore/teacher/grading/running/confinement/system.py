"""Apply this system's own confinement to the running process. It cannot be undone."""

import contextlib
import sys

from labcore.teacher.grading.running.confinement import MAX_MEMORY, MAX_SCRATCH

if sys.platform == "win32":
    from labcore.teacher.grading.running.confinement.windows import confine as _confine
elif sys.platform == "darwin":
    from labcore.teacher.grading.running.confinement.macos import confine as _confine
else:
    from labcore.teacher.grading.running.confinement.linux import confine as _confine


def confine(readable: list[str], scratch: str) -> None:
    """Limit this process's resources, and then apply the confinement that this system has."""
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_AS, MAX_MEMORY),
            (resource.RLIMIT_FSIZE, MAX_SCRATCH),
            (resource.RLIMIT_NOFILE, 64),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError):  # macOS refuses some, and a lower cap may stand
                resource.setrlimit(limit, (most, most))
    _confine(readable, scratch)
