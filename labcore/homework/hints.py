"""Name the mistake behind an answer's values, where the values reveal it."""

from typing import NamedTuple

import numpy as np

from labcore.homework.attempt import Attempt
from labcore.homework.exercise import Case, Exercise, is_close
from labcore.homework.mistakes import Values, explain
from labcore.homework.python_slips import explain_error
from labcore.homework.steps import Steps
from labcore.language import Translations, tr_all

CLOSE = 5e-3  # a tolerance wide enough for a result computed with 3.14 for π


class Hint(NamedTuple):
    sentences: list[Translations]
    is_complete: bool = False  # it names all that is wrong, so no worked example is needed


def hint_for(exercise: Exercise, tries: list[tuple[Case, Attempt]], right: list[bool]) -> Hint:
    """Return the hint for the first input that went wrong."""
    case, tried = tries[right.index(False)]
    if tried.ending == "leftover":
        return Hint([tr_all("Remove the raise line, and end with a return.")], is_complete=True)
    if tried.ending:
        return Hint([], is_complete=True)
    sentences = [explain_error(tried.error)] if tried.error else []
    if case.trap:  # ordinary inputs come first, so all of those were right
        return Hint([tr_all(case.trap), *sentences])
    ordinary = [(case, tried) for case, tried in tries if not case.trap]
    sizes = _sizes_that_pass([case for case, _ in ordinary], right)
    if tried.error:
        return Hint([*sentences, sizes])

    values = [(case, tried.value) for case, tried in ordinary if not tried.error]
    if all(is_close(value, case.expected, CLOSE) for case, value in values):
        advice = tr_all("Very close. Use np.pi, do not round, and add no small number for safety.")
        return Hint([advice])
    # Only numbers can have been rounded, and a second search of labels would find nothing new.
    for tolerance in (1e-5, CLOSE) if len({str(value) for _, value in values}) > 9 else (1e-5,):
        mistakes, is_complete = explain(exercise, values, tolerance)
        if mistakes:
            return Hint([*_count(mistakes, is_complete), *map(tr_all, mistakes)], is_complete)
    unknown = _no_known_mistake(exercise)
    return Hint([_about_the_result(case, tried, values) or sizes or unknown])


def _count(mistakes: tuple[str, ...], is_complete: bool) -> list[Translations]:
    if not is_complete:
        return [tr_all("There is more than one mistake. This much is sure:")]
    return [tr_all("There are {n} mistakes.", n=len(mistakes))] if len(mistakes) > 1 else []


def _no_known_mistake(exercise: Exercise) -> Translations:
    if not isinstance(exercise.answer, Steps):
        return tr_all(
            "We could not tell which mistake this is. Work this input by hand, and "
            "compare each step."
        )
    return tr_all("Find the first step at which your numbers differ from the worked example.")


def _about_the_result(case: Case, tried: Attempt, values: Values) -> Translations:
    """Return a hint if the result is not even the right kind of thing."""
    if tried.value is None:
        return tr_all("Your function returned nothing. Does it end with a return?")
    if len(values) > 1 and all(is_close(value, tried.value) for _, value in values):
        return tr_all("Your function returns the same value for every input that we tried.")
    if isinstance(tried.value, str) and not isinstance(case.expected, str):
        return tr_all("Your result is neither a number nor an array of numbers.")
    shape, wanted = np.shape(tried.value), np.shape(case.expected)
    if [size for size in shape if size != 1] == [size for size in wanted if size != 1]:
        return {}
    if wanted:
        return tr_all(
            "Your result has shape {shape}. It should be {right}.", shape=shape, right=wanted
        )
    return tr_all("Your result has shape {shape}. It should be a single value.", shape=shape)


def _sizes_that_pass(cases: list[Case], right: list[bool]) -> Translations:
    """Return a hint if the answer is right only for some sizes of d, n or k."""
    for symbol in cases[0].sizes:
        sizes = [case.sizes[symbol] for case in cases]
        good = [size for size, ok in zip(sizes, right, strict=False) if ok]
        bad = [size for size, ok in zip(sizes, right, strict=False) if not ok]
        if len(good) < 2 or set(good) & set(bad):  # one right value may be luck
            continue
        low, high = min(good), max(good)
        rules = {f"= {low}": low == high, f"≤ {high}": high < min(bad), f"≥ {low}": low > max(bad)}
        for rule in filter(rules.get, rules):
            return tr_all(
                "Right for {d} {rule}, but not for other values of {d}.", d=symbol, rule=rule
            )
    return {}
