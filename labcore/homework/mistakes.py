"""Find the fewest known mistakes that give exactly a student's values."""

import functools
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from labcore.homework.exercise import Case, Exercise, is_close

MAX_AT_ONCE = 3
# Labels and counts have few values, so several mistakes may fit them by chance. Each of those
# must then make a difference on this many inputs.
ENOUGH_EVIDENCE = 4

Values = list[tuple[Case, Any]]  # what the student's function gave for each input


class Explanation(NamedTuple):
    hints: tuple[str, ...] = ()
    is_complete: bool = False  # these mistakes account for every value


def explain(exercise: Exercise, values: Values, tolerance: float) -> Explanation:
    """Return the simplest explanation that fits every input. Of several, only what all share."""
    # The wrong values come first, since they rule out the most.
    values = sorted(values, key=lambda pair: is_close(pair[1], pair[0].expected))
    for size in range(1, MAX_AT_ONCE + 1):
        fitting = _combinations(exercise, size)
        for case, value in values:
            fitting = [hints for hints in fitting if _fits(exercise, hints, case, value, tolerance)]
        if not fitting:
            continue
        shared = tuple(hint for hint in fitting[0] if all(hint in hints for hints in fitting))
        if size > 1 and _are_discrete(values) and not _each_matters(exercise, fitting[0], values):
            return Explanation()
        return Explanation(shared, is_complete=len(fitting) == 1)
    return Explanation()


@functools.lru_cache(128)
def _combinations(exercise: Exercise, size: int) -> list[tuple[str, ...]]:
    """Return each set of so many mistakes that change different steps."""
    if size == 1:
        return list(combinations(exercise.mistakes, 1))
    steps = {hint: set(m) for hint, m in exercise.mistakes.items() if not callable(m)}
    found = []
    for hints in combinations(steps, size):
        if all(steps[first].isdisjoint(steps[second]) for first, second in combinations(hints, 2)):
            found.append(hints)
    return found


@functools.lru_cache(2**15)  # every attempt, and every student, gets the same inputs
def _result_with(exercise: Exercise, hints: tuple[str, ...], case: Case) -> Any:
    return exercise.result_with(hints, case)


def _fits(
    exercise: Exercise, hints: tuple[str, ...], case: Case, value: Any, tolerance: float
) -> bool:
    """Return whether these mistakes give the student's value on this input."""
    mistaken = _result_with(exercise, hints, case)
    return mistaken is not None and is_close(value, mistaken, tolerance)


def _are_discrete(values: Values) -> bool:
    """Return whether the right results are labels or simple fractions, which often repeat."""
    results = [str(np.asarray(case.expected).tolist()) for case, _ in values]
    return len(set(results)) < 0.8 * len(results)


def _each_matters(exercise: Exercise, hints: tuple[str, ...], values: Values) -> bool:
    for left_out in hints:
        others = tuple(hint for hint in hints if hint != left_out)
        fits = [_fits(exercise, others, case, value, 1e-5) for case, value in values]
        if fits.count(False) < ENOUGH_EVIDENCE:
            return False
    return True
