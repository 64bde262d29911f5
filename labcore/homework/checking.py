"""What a student calls: `check` for one function, and `progress` for a whole lab."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from labcore.homework.answers import Answers
from labcore.homework.exercises import EXERCISES, LABS, exercises_of
from labcore.homework.hints import say
from labcore.homework.judge import Judge, Result
from labcore.language import bad_input, tr

_checked: set[str] = set()


@dataclass(frozen=True, repr=False)
class Progress:
    results: list[Result]

    def __repr__(self) -> str:
        lines = [
            each.headline
            + f" {each.advice}" * bool(each.status in ("wrong", "error") or each.at_fault)
            for each in self.results
        ]
        passed = sum(result.status == "passed" for result in self.results)
        closing = tr(
            "{passed} of {n} exercises pass.\n\n"
            "NOT CHECKED: your name, your student number, your written answers and your results.\n"
            "Look at those yourself. Then save, and hand in this one .ipynb file."
        )
        return "\n".join([*lines, "", closing.format(passed=passed, n=len(lines))])


def check(function: Callable[..., Any]) -> Result:
    """Try an exercise's function on many inputs. The function's name says which exercise."""
    caller = inspect.stack(0)[1].frame.f_globals
    own = str(getattr(function, "__name__", function))
    known = [name for name in (own, *EXERCISES) if name == own or caller.get(name) is function]
    for name in known:
        if name in EXERCISES and callable(function):
            if caller is _NOTEBOOK.names:
                _checked.add(name)
            lab = next(lab for lab in LABS.values() if EXERCISES[name] in lab)
            names = caller if caller.get(name) is function else caller | {name: function}
            return Judge(lab, Answers(names).call, look_back=False).result(EXERCISES[name])
    hint = say("Give check a function, with no brackets: one of {all}.", all=", ".join(EXERCISES))
    return Result(own[:60], "error", hint)


def progress(lab: int, *added: str) -> Progress:
    """Check a lab's exercises, as the grader will. `added` are those since the first edition."""
    if lab not in LABS:
        raise bad_input("lab must be one of {all}; got {lab!r}", all=list(LABS), lab=lab)
    caller = inspect.stack(0)[1].frame.f_globals
    answers = _NOTEBOOK if caller is _NOTEBOOK.names else Answers(caller)
    exercises = exercises_of(lab, {*added, *_checked})
    return Progress(list(map(Judge(exercises, answers.call, look_back=True).result, exercises)))


def _follow_the_notebook() -> Answers:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    answers = Answers(shell.user_ns if shell else {})
    if shell:
        shell.events.register("post_run_cell", lambda _: answers.note_definitions(EXERCISES))
    return answers


_NOTEBOOK = _follow_the_notebook()
