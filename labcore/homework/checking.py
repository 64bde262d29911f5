"""Judge a student's function, and say what is wrong with it."""

import inspect
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import numpy as np

from labcore.homework.attempt import Attempt, attempt
from labcore.homework.exercises import EXERCISES, LABS
from labcore.homework.exercises.exercise import Case, Exercise, same, value_of

Status = Literal["passed", "wrong", "error", "not attempted"]
LOOKS = {
    "passed": ("✓", "#009E73"),
    "wrong": ("✗", "#D55E00"),
    "error": ("!", "#D55E00"),
    "not attempted": ("○", "#999999"),
}


@dataclass(frozen=True, repr=False)
class Result:
    """`hint` is the one sentence that matters; `details` has the input and the values."""

    name: str
    status: Status
    hint: str
    details: str = ""

    @property
    def message(self) -> str:
        return f"{self.hint}\n{self.details}".strip()

    def __repr__(self) -> str:
        return f"{self.name}: {self.status}. {self.message}"

    def _repr_html_(self) -> str:
        mark, colour = LOOKS[self.status]
        details = f'<pre style="margin: 6px 0 0">{escape(self.details)}</pre>'
        return (
            f'<div style="border-left: 5px solid {colour}; padding: 4px 12px; margin: 4px 0">'
            f"<b>{mark} {escape(self.name)}: {self.status}.</b> {escape(self.hint)}"
            f"{details if self.details else ''}</div>"
        )


@dataclass(frozen=True, repr=False)
class Progress:
    results: list[Result]

    def __repr__(self) -> str:
        passed = sum(result.status == "passed" for result in self.results)
        lines = [
            f"{LOOKS[each.status][0]} {each.name}: {each.status}"
            + (f". {each.hint}" if each.status in ("wrong", "error") else "")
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
    """Try an exercise's function on several inputs. The function's name says which exercise."""
    caller = inspect.stack(0)[1].frame.f_globals
    own = str(getattr(function, "__name__", function))
    names = [own, *(name for name in EXERCISES if caller.get(name) is function)]
    for name in names:
        if name in EXERCISES and callable(function):
            return assess(EXERCISES[name], {name: function})
    hint = f"Give check a function, without brackets, named one of: {', '.join(EXERCISES)}."
    return Result(own[:60], "error", hint)


def progress(lab: int) -> Progress:
    """Check all of a lab's exercises, as the notebook defines them now."""
    if lab not in LABS:
        raise ValueError(f"lab must be one of {list(LABS)}; got {lab!r}")
    caller = inspect.stack(0)[1].frame.f_globals
    return Progress([assess(exercise, caller) for exercise in LABS[lab]])


def assess(
    exercise: Exercise, namespace: Mapping[str, Any], seed: int = 0, seconds: float | None = 10
) -> Result:
    name = exercise.name
    if name not in namespace:
        return Result(name, "not attempted", "No function of this name is defined.")
    if not callable(function := namespace[name]):
        return Result(name, "error", f"{name} is not a function: a later line reused its name.")
    cases, attempts = exercise.cases(seed), []
    for case in cases:
        attempts.append(tried := attempt(function, case.arguments, exercise.delegates, seconds))
        if tried.delegate:
            hint = f"This hands the job to {tried.delegate}. Write the formula yourself, in NumPy."
            return Result(name, "wrong", hint)
        if tried.error is not None:
            break
    tries = list(zip(cases, attempts, strict=False))
    failures = [(c, a) for c, a in tries if a.error is not None or not same(a.value, c.expected)]
    if not failures:
        return Result(name, "passed", f"Right on all {len(cases)} inputs.")
    case, tried = failures[0]
    if tried.error is not None:
        return _error(name, function, case, tried)
    hint = _hint(exercise, [(c, a.value) for c, a in tries if a.error is None], case, tried.value)
    values = {**case.arguments, "expected": case.expected, "you gave": tried.value}
    return Result(name, "wrong", hint, _listing(values, tried.printed))


def _error(name: str, function: object, case: Case, tried: Attempt) -> Result:
    where, line = tried.failing_line()
    if isinstance(tried.error, NotImplementedError):
        if where in EXERCISES and where != getattr(function, "__name__", name):
            return Result(name, "error", f"It calls {where}, which you have not written yet.")
        return Result(name, "not attempted", "Put your code in place of the raise line.")
    said = traceback.format_exception_only(tried.error)[-1].strip()[:300]
    said = said.replace("labcore.homework.attempt.", "")
    details = f"In {where}, {line}\n" if where else ""
    hint = f"{said.rstrip('.')}. {case.trap}" if case.trap else said
    return Result(name, "error", hint, details + _listing(case.arguments, tried.printed))


def _hint(exercise: Exercise, tries: list[tuple[Case, Any]], case: Case, value: Any) -> str:
    """Name the mistake behind `value`, which is wrong for `case`, if the values reveal it."""
    if case.trap:  # ordinary inputs come first, so all of those were right
        return case.trap
    if value is None:
        return "Your function returned nothing. Does it end with a return?"
    ordinary = [(each, given) for each, given in tries if not each.trap]
    for hint, mistake in exercise.mistakes.items():
        if all(same(given, value_of(mistake, each)) for each, given in ordinary):
            return hint
    if len(ordinary) > 1 and all(same(given, value) for _, given in ordinary):
        return "You return the same value for every input. Compute it from the arguments."
    try:
        shape, wanted = np.shape(value), np.shape(case.expected)
    except ValueError:
        return "Your result's rows have different lengths."
    if [size for size in shape if size != 1] != [size for size in wanted if size != 1]:
        return f"Your result has shape {shape}. It should be {wanted or 'a single value'}."
    if same(value, case.expected, tolerance=5e-3):
        return "Very close. Do not round the result, and do not add a small number for safety."
    return "Not a mistake that we recognise. Work this input by hand, and compare each step."


def _listing(values: Mapping[str, Any], printed: str) -> str:
    lines = []
    with np.printoptions(precision=6, suppress=True, threshold=200):
        for name, value in values.items():
            text = f"{value:.8g}" if isinstance(value, float) else str(value)[:1500]
            lines.append(f"{name} = {text}".replace("\n", "\n" + " " * (len(name) + 3)))
    return "\n".join(lines) + (f"\nIt printed:\n{printed}" if printed else "")
