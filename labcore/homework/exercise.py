"""What an exercise declares, and the inputs that follow from it."""

import math
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from labcore.estimators.inputs import FloatArray
from labcore.homework.attempt import from_plain, to_plain
from labcore.homework.steps import Changes, Known, Steps
from labcore.language import N_, bad_input

Arguments = dict[str, Any]
Draw = Callable[[Generator, int, int], Arguments]

_DRAW_LOCK = threading.Lock()
SIZES = ((3, 2), (4, 1), (5, 3), (6, 2), (9, 4), (14, 3), (20, 5))  # (n, d), smallest first
NAMES = ([0, 1], [7, -2, 5], ["良性", "恶性"], ["B", "C", "A"])


@dataclass(frozen=True, eq=False)
class Case:
    """One input for an exercise, with its right result. `trap` is the hint for a special input."""

    arguments: Arguments
    expected: Any
    trap: str = ""
    known: Known = field(default_factory=dict, repr=False)  # the steps worked out for it so far

    @cached_property
    def plain_arguments(self) -> list[Any]:
        """The arguments in their order, as `to_plain` gives them."""
        return [to_plain(value) for value in self.arguments.values()]

    @property
    def sizes(self) -> dict[str, int]:
        """The sizes d, n and k of this input, as far as it has them."""
        sizes = {}
        for value in self.arguments.values():
            if np.ndim(value) == 2:  # of several tables, the last
                sizes = dict(d=value.shape[1], n=len(value))
        if "k" in self.arguments:
            sizes["k"] = self.arguments["k"]
        return sizes


@dataclass(frozen=True, eq=False)
class Exercise:
    """One function for the student to write.

    `draw(random, n, d)` makes arguments, and `answer(**arguments)` gives their right result.
    `mistakes` maps a hint to the function that a student with that mistake would have written.
    If the answer is written as `Steps`, a mistake can be a dict of only the steps that it changes.
    `traps` maps a hint to a draw of special arguments, for an answer that fails only on those.
    `delegates` are the packages that would do the exercise for the student.
    """

    name: str
    draw: Draw
    answer: Callable[..., Any]
    mistakes: Mapping[str, Callable[..., Any] | Changes] = field(default_factory=dict)
    traps: Mapping[str, Draw] = field(default_factory=dict)
    delegates: tuple[str, ...] = ("labcore.estimators", "sklearn", "scipy.stats")
    _drawn: dict[int, list[Case]] = field(default_factory=dict, init=False, repr=False)

    def result_with(self, hints: Sequence[str], case: Case) -> Any:
        """Return what a student with these mistakes would get, or None for an error."""
        changes: dict[str, Any] = {}
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                for hint in hints:
                    mistake = self.mistakes[hint]
                    if callable(mistake):
                        return mistake(**case.arguments)
                    changes |= mistake
                assert isinstance(self.answer, Steps)
                return self.answer.result(case.arguments, changes, case.known)
        except (ArithmeticError, IndexError, TypeError, ValueError, np.linalg.LinAlgError):
            return None

    def cases(self, seed: int) -> list[Case]:
        """Return inputs of several sizes, on which the answer and all known mistakes differ."""
        if seed not in self._drawn:
            with _DRAW_LOCK:  # or each of the grader's threads would draw the same ones
                self._drawn[seed] = self._drawn.get(seed) or self._draw_cases(seed)
        return self._drawn[seed]

    @cached_property
    def more_cases(self) -> list[Case]:
        """More ordinary inputs, to tell a real mistake from one that fits by chance."""
        random = np.random.default_rng(2)
        drawn = [self.draw(random, *size) for size in SIZES[:5] * 12]
        return [Case(arguments, self.answer(**arguments)) for arguments in drawn]

    def answer_to(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> Any:
        """Return the right result for a call made by a student's code.

        That call may use the student's own parameter names.
        """
        keys = self.cases(0)[0].arguments
        in_order = [*arguments, *(value for key, value in named.items() if key not in keys)]
        ours = {}
        for key in keys:
            value = named[key] if key in named else in_order.pop(0)
            ours[key] = from_plain(value)
        return self.answer(**ours)

    def _draw_cases(self, seed: int) -> list[Case]:
        random = np.random.default_rng(seed)
        if seed:  # the grader's fresh inputs look for memorised values: one of each kind will do
            traps = [self._case(random, SIZES[2], hint) for hint in self.traps]
            return [self._case(random, size) for size in SIZES[1:5]] + traps
        cases = [self._case(random, size) for size in SIZES[:4] * 2]  # small, to show a student
        cases = self._add_distinguishing_cases(cases, random)
        cases += [self._case(random, size) for size in SIZES[4:] * 2]
        for hint in self.traps:
            # Restart the generator, so that a trap differs from an ordinary input in one way only.
            random = np.random.default_rng(seed)
            cases += [self._case(random, size, hint) for size in SIZES[:4]]
        return cases

    def _case(self, random: Generator, size: tuple[int, int], trap: str = "") -> Case:
        draw = self.traps[trap] if trap else self.draw
        arguments = draw(random, *size)
        return Case(arguments, self.answer(**arguments), trap)

    def _add_distinguishing_cases(self, cases: list[Case], random: Generator) -> list[Case]:
        """Add inputs until no two of the answer and the mistakes agree on them all."""
        self._check_changed_steps(cases[0])

        def result(hint: str, case: Case) -> Any:
            return self.result_with([hint], case) if hint else case.expected

        values = {hint: [result(hint, case) for case in cases] for hint in ["", *self.mistakes]}
        for first, second in combinations(values, 2):
            if not all(map(is_close, values[first], values[second])):
                continue
            for size in SIZES[:4] * 200 + SIZES * 200:
                case = self._case(random, size)
                if not is_close(result(first, case), result(second, case)):
                    break
            else:
                first = first or "the right answer"
                raise ValueError(f"no input of {self.name} tells {first!r} from {second!r}")
            cases = [*cases, case]
            for hint in values:
                values[hint].append(result(hint, case))
        return cases

    def _check_changed_steps(self, case: Case) -> None:
        steps = [*case.arguments, *self.answer.steps] if isinstance(self.answer, Steps) else []
        for mistake in self.mistakes.values():
            for name in [] if callable(mistake) else mistake:
                if name not in steps:
                    advice = N_("a mistake of {exercise} changes {name}, which is not a step")
                    raise bad_input(advice, exercise=self.name, name=name)


def is_close(given: Any, expected: Any, tolerance: float = 1e-5) -> bool:
    """Return whether two values are equal to about five digits.

    The type of container does not matter, and neither do axes of length 1.
    """
    if isinstance(given, float) and isinstance(expected, float) and 0 < abs(expected) < math.inf:
        return abs(given - expected) <= 1.001 * tolerance * abs(expected)  # the same, but sooner
    try:
        given, expected = np.asarray(given).squeeze(), np.asarray(expected).squeeze()
        if given.shape != expected.shape:
            return False
        if expected.dtype.kind == "U":
            return bool(given.tolist() == expected.tolist())
        if given.dtype.kind in "USc" or given.tolist() is None:
            return False
        # On so few numbers, plain Python is several times faster than np.allclose.
        values = given.astype(float).ravel().tolist()
        return _are_close(values, expected.ravel().tolist(), tolerance)
    except (TypeError, ValueError, OverflowError):
        return False


def _are_close(given: list[float], expected: list[float], tolerance: float) -> bool:
    """Return whether each number is within the tolerance. Near 0, the largest sets the scale."""
    size = max(filter(math.isfinite, map(abs, expected)), default=0) or 1e-3
    for value, wanted in zip(given, expected, strict=True):
        if math.isfinite(wanted):
            is_equal = abs(value - wanted) <= tolerance * (abs(wanted) + size / 1e3)
        else:
            is_equal = value == wanted or (math.isnan(value) and math.isnan(wanted))
        if not is_equal:
            return False
    return True


def table(random: Generator, n: int, d: int) -> FloatArray:
    """Return a random (n, d) table of short numbers, which are easy to work with by hand.

    The numbers are centred away from 0, and no column is constant.
    """
    while True:
        X = random.normal(random.uniform(1, 3, d), random.uniform(0.7, 2, d), (n, d)).round(1)
        if np.ptp(X, axis=0).all():
            return X


def edge_cases(draw: Draw, places: Sequence[str], **powers: int) -> dict[str, Draw]:
    """Return the traps that most exercises share: negative, tiny and large values.

    `places` are the arguments that hold positions. `powers` says how each other argument grows with
    the unit: for example, a covariance grows with its square.
    """

    def in_units(unit: float, origin: float = 0) -> Draw:
        def changed(random: Generator, n: int, d: int) -> Arguments:
            arguments = draw(random, n, d)
            moved = {key: (arguments[key] - origin) * unit for key in places}
            return (
                arguments
                | moved
                | {key: arguments[key] * unit**power for key, power in powers.items()}
            )

        return changed

    return {
        N_("Values can be negative."): in_units(1, origin=8),
        N_("Values can be tiny. Do not round, and do not add a small number for safety."): in_units(
            2**-14  # a power of 2, so that a value on an edge stays exactly there
        ),
        N_(
            "Values can be large. To search for a minimum, start from np.inf, and not "
            "from a fixed number."
        ): in_units(2**14),
    }


def table_shapes(draw: Draw, fewest: int = 2) -> dict[str, Draw]:
    """Return the traps for a table X that has few rows, or has repeated rows."""

    def repeated(random: Generator, n: int, d: int) -> Arguments:
        arguments = draw(random, n, d)
        return arguments | {
            "X": np.vstack([arguments["X"], arguments["X"][:2], arguments["X"][:1]])
        }

    return {
        N_("There may be few samples and many features. Rows are always the samples."): (
            lambda random, n, d: draw(random, fewest + n // 5, (2, 3, 12)[d - 1])
        ),
        N_("Two samples can be the same, or equally far away. Each of them counts."): repeated,
    }


def covariance_matrix(random: Generator, d: int) -> FloatArray:
    """Return a random (d, d) covariance matrix of short numbers. It is never singular."""
    factor = random.choice([-1.0, -0.5, 0.5, 1.0, 1.5], (d, d))
    covariance: FloatArray = factor @ factor.T + np.diag(random.choice([0.5, 1.5, 2.0], d))
    return covariance
