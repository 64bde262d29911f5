"""Name the mistake behind an answer's values, where the values reveal it."""

import numpy as np

from labcore.homework.attempt import Attempt
from labcore.homework.exercise import Case, Exercise, call_on_case, is_close
from labcore.language import Translations, tr_all

CLOSE = 5e-3  # a tolerance wide enough for a result computed with 3.14 for π


def hint_for(
    exercise: Exercise, tries: list[tuple[Case, Attempt]], right: list[bool]
) -> Translations:
    """Return the hint for the first input that went wrong.

    An error that explains itself gets no hint.
    """
    case, tried = tries[right.index(False)]
    if tried.ending == "leftover":
        return tr_all("Remove the raise line, and end with a return.")
    if case.trap:  # ordinary inputs come first, so all of those were right
        return tr_all(case.trap)
    ordinary = [(case, tried) for case, tried in tries if not case.trap]
    sizes = _sizes_that_pass([case for case, _ in ordinary], right)
    if tried.error:
        return {} if tried.ending else sizes
    values = [(case, tried.value) for case, tried in ordinary if not tried.error]
    for tolerance in (1e-5, CLOSE):
        if tolerance == CLOSE and all(is_close(v, case.expected, CLOSE) for case, v in values):
            return tr_all(
                "Very close. Use np.pi, do not round, and add no small number for safety."
            )
        for hint, mistake in exercise.mistakes.items():
            if all(
                is_close(value, call_on_case(mistake, case), tolerance) for case, value in values
            ):
                return tr_all(hint)
    if sizes:
        return sizes
    if tried.value is None:
        return tr_all("Your function returned nothing. Does it end with a return?")
    if len(values) > 1 and all(is_close(value, tried.value) for _, value in values):
        return tr_all("You return the same value for every input. Compute it from the arguments.")
    if isinstance(tried.value, str) and not isinstance(case.expected, str):
        return tr_all("Your result is neither a number nor an array of numbers.")
    shape, wanted = np.shape(tried.value), np.shape(case.expected)
    if [size for size in shape if size != 1] == [size for size in wanted if size != 1]:
        return tr_all("Not a mistake that we know. Work this input by hand, and compare each step.")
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
                "Right for {d} {rule}, but it must work for any {d}.", d=symbol, rule=rule
            )
    return {}
