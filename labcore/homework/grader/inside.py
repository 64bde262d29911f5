"""The part of the grader that runs inside a submission's kernel."""

import contextlib
import dataclasses
import json
import math
import os
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np

from labcore.homework.checking import assess
from labcore.homework.exercises import EXERCISES

SEED = 1  # `check` uses 0
MOST_MEMORY = 2 * 2**30
MOST_FILE_SIZE = 100 * 10**6


def prepare(shell: Any) -> None:
    """Cap the kernel, discard its output, and supply what a deleted first cell would have."""
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_DATA, MOST_MEMORY),
            (resource.RLIMIT_FSIZE, MOST_FILE_SIZE),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError):  # macOS refuses some, and a lower cap may stand
                resource.setrlimit(limit, (most, most))
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    shell.ast_node_interactivity = "none"
    shell.display_pub.publish = lambda *_, **__: None
    # IPython's own exit() ends the kernel a moment later, and the next cell would get the blame.
    shell.user_ns.update(np=np, math=math, exit=sys.exit, quit=sys.exit)


def report(shell: Any, name: str, path: str) -> None:
    result = assess(
        EXERCISES[name], shell.user_ns, SEED, seconds=threading.TIMEOUT_MAX
    )  # see --timeout
    Path(path).write_text(json.dumps(dataclasses.asdict(result)), encoding="utf-8")
