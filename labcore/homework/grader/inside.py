"""The part of the grader that runs inside a submission's kernel."""

import builtins
import contextlib
import dataclasses
import inspect
import json
import math
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from labcore.homework.checking import assess
from labcore.homework.exercises import EXERCISES

SEED = 1  # `check` uses 0
MOST_MEMORY = 2 * 2**30
MOST_FILE_SIZE = 100 * 10**6

_names_at_definition: dict[str, dict[str, Any]] = {}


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
    shell.events.register("post_run_cell", lambda _: _note_definitions(shell.user_ns))


def report(shell: Any, name: str, path: str) -> None:
    names = shell.user_ns
    result = assess(EXERCISES[name], names, SEED, seconds=None)
    if result.status != "passed" and name in _names_at_definition:
        # A later cell may have reused a helper's name, as in `for vote in ...` or `sum = 0`.
        now = dict(names)
        redefined = {key: value for key, value in now.items() if inspect.isfunction(value)}
        unshadowed = {key: vars(builtins)[key] for key in now.keys() & vars(builtins).keys()}
        names.update(unshadowed | _names_at_definition[name] | redefined)
        earlier = assess(EXERCISES[name], names, SEED, seconds=None)
        result = earlier if earlier.status == "passed" else result
        names.update(now)
    Path(path).write_text(json.dumps(dataclasses.asdict(result)), encoding="utf-8")


def _note_definitions(names: dict[str, Any]) -> None:
    for name in EXERCISES:
        function = names.get(name)
        if callable(function) and function is not _names_at_definition.get(name, {}).get(name):
            _names_at_definition[name] = dict(names)
