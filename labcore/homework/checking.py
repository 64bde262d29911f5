"""What a student calls: `check` for one function, and `progress` for a whole lab."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from labcore.homework.answers import Answers
from labcore.homework.exercises import EXERCISES, LABS
from labcore.homework.judge import LOOKS, Judge, Result


@dataclass(frozen=True, repr=False)
class Progress:
    results: list[Result]

    def __repr__(self) -> str:
        passed = sum(result.status == "passed" for result in self.results)
        lines = [
            f"{LOOKS[each.status][0]} {each.name}: {each.status}"
            + (f". {each.advice}" if each.status in ("wrong", "error") or each.at_fault else "")
            for each in self.results
        ]
        return "\n".join(
            [
                *lines,
                f"\n{passed} of {len(self.results)} exercises pass.",
                "To hand in: fill in your name, student number and written answers;",
                "restart the kernel and run all cells; save; and send this one .ipynb file.",
            ]
        )


def check(function: Callable[..., Any]) -> Result:
    """Try an exercise's function on many inputs. The function's name says which exercise."""
    caller = inspect.stack(0)[1].frame.f_globals
    own = str(getattr(function, "__name__", function))
    known = [name for name in (own, *EXERCISES) if name == own or caller.get(name) is function]
    for name in known:
        if name in EXERCISES and callable(function):
            lab = next(lab for lab in LABS.values() if EXERCISES[name] in lab)
            names = caller if caller.get(name) is function else caller | {name: function}
            return Judge(lab, Answers(names).call, look_back=False).result(EXERCISES[name])
    hint = f"Give check a function, without brackets, named one of: {', '.join(EXERCISES)}."
    return Result(own[:60], "error", hint)


def progress(lab: int) -> Progress:
    """Check all of a lab's exercises, as the grader will."""
    if lab not in LABS:
        raise ValueError(f"lab must be one of {list(LABS)}; got {lab!r}")
    caller = inspect.stack(0)[1].frame.f_globals
    answers = _NOTEBOOK if caller is _NOTEBOOK.names else Answers(caller)
    judge = Judge(LABS[lab], answers.call, look_back=True)
    return Progress([judge.result(exercise) for exercise in LABS[lab]])


def _follow_the_notebook() -> Answers:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    answers = Answers(shell.user_ns if shell else {})
    if shell:
        shell.events.register("post_run_cell", lambda _: answers.note_definitions(EXERCISES))
    return answers


_NOTEBOOK = _follow_the_notebook()
