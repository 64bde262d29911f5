"""Show the right value of each step for one input, and the student's own variables beside it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from labcore.homework.attempt import Attempt, from_plain, to_plain
from labcore.homework.exercise import Case, Exercise, is_close
from labcore.homework.steps import Steps
from labcore.language import tr

MAX_VARIABLES = 14
MAX_WIDTH = 150  # characters of a value


def worked_example(exercise: Exercise, case: Case, tried: Attempt) -> str:
    """Return a line for each step. A tick says which of the student's variables has that value."""
    if not isinstance(exercise.answer, Steps):
        return ""
    values, own = exercise.answer.work_out(case.arguments, {}), _own_variables(case, tried)
    lines = [tr("The right steps for this input:")]
    for name in exercise.answer.steps:
        if name.startswith("_"):
            continue
        same = [mine for mine, value in own.items() if _is_the_same(value, values[name])]
        # Small whole numbers are often equal by chance, so there the name must agree too.
        if name in same or isinstance(values[name], int | np.integer | str):
            same = [name] if name in same else []
        tick = "   " + tr("✓ your {name}", name=same[0]) if same else ""
        lines.append(f"{name} = {_in_one_line(values[name])}{tick}")
    return "\n".join(lines)


def variables(case: Case, tried: Attempt) -> str:
    """Return a line for each variable, as it was when the function returned or raised an error."""
    own = _own_variables(case, tried)
    if not own:
        return ""
    lines = [tr("Your variables, when the function ended:")]
    lines += [f"{name} = {_in_one_line(value)}" for name, value in own.items()]
    return "\n".join(lines[: MAX_VARIABLES + 1] + ["…"] * (len(own) > MAX_VARIABLES))


def _own_variables(case: Case, tried: Attempt) -> dict[str, Any]:
    """Return the function's variables, without the arguments that still are as they were given."""
    if tried.frame is None:
        return {}
    code = tried.frame.f_code
    given = dict(zip(code.co_varnames[: code.co_argcount], case.arguments.values(), strict=False))
    own = {}
    for name, value in tried.frame.f_locals.items():
        is_as_given = name in given and to_plain(value) == to_plain(given[name])
        if not (is_as_given or callable(value) or type(value) is type(np)):
            own[name] = value
    return own


def _is_the_same(mine: Any, right: Any) -> bool:
    if isinstance(right, Mapping):
        is_alike = isinstance(mine, Mapping) and mine.keys() == right.keys()
        return is_alike and all(is_close(mine[key], right[key]) for key in right)
    return is_close(from_plain(to_plain(mine)), right)


def _in_one_line(value: Any) -> str:
    text = _text(value)
    if len(text) > MAX_WIDTH:
        text = f"{text[:MAX_WIDTH]}…"
    if isinstance(value, np.ndarray) and (value.ndim > 1 or text.endswith("…")):
        text += "   " + tr("shape {shape}", shape=value.shape)
    return text


def _text(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim > 0:
        value = value[:MAX_WIDTH]
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_text(key)}: {_text(value[key])}" for key in value) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_text, value[:MAX_WIDTH]))
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    if isinstance(value, float):
        return f"{value:.5g}"
    return " ".join(repr(value).split())
