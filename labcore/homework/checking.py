"""What a student calls: `check` for one function, and `progress` for a whole lab."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labcore.homework import course
from labcore.homework.answers import NOTEBOOK, Answers
from labcore.homework.exercise import Exercise
from labcore.homework.judge import Judge, Result
from labcore.language import bad_input, tr, tr_all

_checked: dict[str, Exercise] = {}  # the teacher's exercises that this notebook has checked


@dataclass(frozen=True, repr=False)
class Progress:
    results: list[Result]

    def __repr__(self) -> str:
        lines = []
        for result in self.results:
            has_advice = result.at_fault or result.changes_its_argument
            if result.status in ("wrong", "error") or has_advice:
                lines.append(f"{result.headline} {result.advice}")
            else:
                lines.append(result.headline)
        passed = sum(result.status == "passed" for result in self.results)
        if lines:
            lines += ["", tr("{passed} of {n} exercises pass.", passed=passed, n=len(lines)), ""]
        closing = tr(
            "NOT CHECKED: your name, your student number, your written answers and your results.\n"
            "Look at those yourself. Then save, and hand in this one .ipynb file."
        )
        return "\n".join([*lines, closing])


def check(function: Callable[..., Any]) -> Result:
    """Try an exercise's function on many inputs. The function's name says which exercise."""
    caller = sys._getframe(1).f_globals
    own_name = str(getattr(function, "__name__", function))
    # A lambda, or a decorated function, has its name only in the notebook.
    names = [own_name, *(name for name, value in caller.items() if value is function)]
    declared = course.exercises()
    if declared.keys().isdisjoint(names):
        declared = _all_exercises()
    name = next((name for name in names if name in declared), None)
    if name is None or not callable(function):
        hint = tr_all(
            "Give check the name of a function, with no brackets after it. It knows {all}.",
            all=", ".join(declared),
        )
        return Result(own_name[:60], "error", hint)

    if caller is NOTEBOOK.names and name not in course.exercises():
        _checked[name] = declared[name]
    if caller.get(name) is not function:
        caller = caller | {name: function}
    related = [exercise for exercise in (declared | _checked).values() if exercise.name in caller]
    for lab in course.labs().values():
        if declared[name] in lab.exercises:
            related = list(dict.fromkeys(lab.exercises + related))
    return Judge(related, _answers_in(caller).call_and_watch, look_back=False).result(
        declared[name]
    )


def progress(lab: int, *names: str) -> Progress:
    """Check the exercises named, and any others of this lab that the notebook defines."""
    caller = sys._getframe(1).f_globals
    of_the_lab = course.names_in(lab)
    defined = [name for name in [*of_the_lab, *_checked] if name in caller]
    exercises = _exercises_named(dict.fromkeys([*names, *defined]))
    judge = Judge(exercises, _answers_in(caller).call, look_back=True)
    return Progress([judge.result(exercise) for exercise in exercises])


def _answers_in(names: dict[str, Any]) -> Answers:
    return NOTEBOOK if names is NOTEBOOK.names else Answers(names)


def _exercises_named(names: Iterable[str]) -> list[Exercise]:
    """Return the exercises that have these names. Raise ValueError for an unknown name."""
    declared = course.exercises()
    found = []
    for name in names:
        if name not in declared:
            declared = _all_exercises()
        if name not in declared:
            raise bad_input(
                "{name} is not declared in an exercises.py beside this notebook", name=name
            )
        found.append(declared[name])
    return found


def _all_exercises() -> dict[str, Exercise]:
    """Return all the exercises, including those in the teacher's exercises.py.

    The file is read each time, so that a teacher's edit counts at once.
    """
    path = Path(course.OWN_FILE)
    if not path.is_file():
        return course.exercises()
    return course.exercises() | course.own_exercises(path.read_bytes())


def _after_each_cell(_result: object) -> None:
    NOTEBOOK.note_definitions([*course.exercises(), *_checked])


if NOTEBOOK.names:
    sys.modules["IPython"].get_ipython().events.register("post_run_cell", _after_each_cell)
