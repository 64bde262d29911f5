"""Turn the values that an answer gives into a verdict. `check` and the grader both use this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any, Literal

import numpy as np

from labcore.homework.answers import CLASH, StandIns
from labcore.homework.attempt import Attempt, error_location, from_plain, to_plain
from labcore.homework.exercise import Case, Exercise, is_close
from labcore.homework.hints import Hint, hint_for
from labcore.homework.python_slips import slips_in
from labcore.homework.worked_example import variables, worked_example
from labcore.language import N_, Translations, in_current_language, in_each_language, tr, tr_all

Call = Callable[[str, list[Any], Sequence[str], StandIns, bool], Attempt]  # as Answers.call
Tries = list[tuple[Case, Attempt]]
Status = Literal["passed", "wrong", "error", "not attempted"]
STATUS_STYLES = {  # best first
    N_("passed"): ("✓", "#009E73"),
    N_("wrong"): ("✗", "#D55E00"),
    N_("error"): ("!", "#D55E00"),
    N_("not attempted"): ("○", "#999999"),
}


@dataclass(frozen=True, repr=False)
class Result:
    """The verdict on one exercise.

    `hint` is the one sentence that matters most. `details` has the input and the values.
    """

    name: str
    status: Status
    hints: Translations
    listings: Translations = field(default_factory=dict)
    at_fault: Sequence[str] = ()  # faulty exercises that it uses, replaced by correct ones
    changes_its_argument: bool = False  # its values are right, but it can break its callers
    example: Translations = field(default_factory=dict)  # the right value of each step
    variables: Translations = field(default_factory=dict)  # the student's own

    @property
    def is_sound(self) -> bool:
        """Whether other answers can rely on this one: it passes, and changes no argument."""
        return self.status == "passed" and not self.changes_its_argument

    @property
    def hint(self) -> str:
        return in_current_language(self.hints)

    @property
    def details(self) -> str:
        return "\n\n".join(self._blocks())

    @property
    def headline(self) -> str:
        headline = tr("{name}: {status}.", name=self.name, status=tr(self.status))
        return f"{STATUS_STYLES[self.status][0]} {headline}"

    @property
    def advice(self) -> str:
        if not self.at_fault:
            return self.hint
        remark = tr(
            "It calls {names}, which is still wrong, so it was checked with a correct version."
        )
        return f"{self.hint} {remark.format(names=', '.join(self.at_fault))}"

    @property
    def message(self) -> str:
        return f"{self.advice}\n{self.details}".strip()

    def __repr__(self) -> str:
        return f"{self.headline} {self.message}"

    def _repr_html_(self) -> str:
        _, colour = STATUS_STYLES[self.status]
        style = "margin: 6px 0 0; max-width: 38em; white-space: pre-wrap"
        blocks = "".join(f'<pre style="{style}">{escape(block)}</pre>' for block in self._blocks())
        return (
            f'<div style="border-left: 5px solid {colour}; padding: 4px 12px">'
            f"<b>{escape(self.headline)}</b> {escape(self.advice)}"
            f'<div style="display: flex; flex-wrap: wrap; gap: 0 2.5em">{blocks}</div></div>'
        )

    def _blocks(self) -> list[str]:
        blocks = map(in_current_language, (self.listings, self.example, self.variables))
        return [block for block in blocks if block]


class Judge:
    """Judges a lab's exercises, each one only once.

    With `look_back`, an answer passes if it was right just after its cell ran, whatever later cells
    did to its helpers.
    """

    def __init__(
        self, exercises: Sequence[Exercise], call: Call, look_back: bool, seed: int = 0
    ) -> None:
        self._exercises, self._call, self._seed = list(exercises), call, seed
        self._as_defined_choices = (True, False) if look_back else (False,)
        self._results: dict[str, Result] = {}
        self._in_progress: set[str] = set()
        self.attempts: dict[str, list[Attempt]] = {exercise.name: [] for exercise in exercises}

    def result(self, exercise: Exercise) -> Result:
        """Return the verdict on an exercise. It is computed once, and then remembered."""
        if exercise.name not in self._results:
            self._in_progress.add(exercise.name)
            self._results[exercise.name] = self._judge_with_stand_ins(exercise)
            self._in_progress.remove(exercise.name)
        return self._results[exercise.name]

    def _judge_with_stand_ins(self, exercise: Exercise) -> Result:
        """Judge an exercise, with a correct function in place of each faulty one that it uses.

        In this way, one mistake costs the student only one exercise.
        """
        alone = self._best_result(exercise, {})
        if alone.status == "passed":
            return alone
        faulty = [other for other in self._relied_on(exercise) if not self.result(other).is_sound]
        if not faulty:
            return alone
        called: set[str] = set()

        def stand_in(other: Exercise) -> Callable[..., Any]:
            def answer(*arguments: Any, **named: Any) -> Any:
                called.add(other.name)
                return to_plain(other.answer_to(arguments, named))

            return answer

        helped = self._best_result(exercise, {other.name: stand_in(other) for other in faulty})
        if not called:
            return alone
        for clash in sorted({tried.clash for tried in self.attempts[exercise.name]} - {""}):
            helped = replace(helped, hints=tr_all(CLASH, name=clash))
        return replace(helped, at_fault=sorted(called))

    def _relied_on(self, exercise: Exercise) -> list[Exercise]:
        """Return the other exercises that this answer uses, or may use once those are right."""
        attempts = self.attempts[exercise.name]
        names = {name for tried in attempts for name in tried.names}
        others = [other for other in self._exercises if other.name not in self._in_progress]
        used = [other for other in others if other.name in names]
        crashed = attempts[-1].ending == "stopped" and not names
        if not used and not crashed:
            return []
        earlier = self._exercises[: self._exercises.index(exercise)]
        return [other for other in others if other in earlier or other in used]

    def _best_result(self, exercise: Exercise, stand_ins: StandIns) -> Result:
        """Return the better of two verdicts: on the answer as it was defined, and as it is now."""
        results = []
        for as_defined in self._as_defined_choices:
            tries = self._run_cases(exercise, exercise.cases(self._seed), stand_ins, as_defined)
            if _is_seldom_wrong(tries):
                more = self._run_cases(exercise, exercise.more_cases, stand_ins, as_defined)
                answered = [(case, tried) for case, tried in more if not tried.error]
                tries = sorted(tries + answered, key=lambda pair: bool(pair[0].trap))
            results.append(result_of(exercise, tries))
            if results[-1].status == "passed" or tries[-1][1].ending == "stopped":
                break
        return min(results, key=lambda result: list(STATUS_STYLES).index(result.status))

    def _run_cases(
        self, exercise: Exercise, cases: list[Case], stand_ins: StandIns, as_defined: bool
    ) -> Tries:
        """Call the answer on each case, and return the pairs of case and attempt."""
        tries = []
        for case in cases:
            arguments = case.plain_arguments
            tried = self._call(exercise.name, arguments, exercise.delegates, stand_ins, as_defined)
            tries.append((case, tried))
            self.attempts[exercise.name].append(tried)
            if tried.ending or tried.delegate:
                break
        return tries


def _is_seldom_wrong(tries: Tries) -> bool:
    """Return whether the answer gives wrong values, but too few to show which mistake it has."""
    if any(tried.error or tried.delegate for _, tried in tries):
        return False
    wrong = [case for case, tried in tries if not is_close(tried.value, case.expected)]
    return bool(wrong) and sum(not case.trap for case in wrong) < 10


def result_of(exercise: Exercise, tries: Tries) -> Result:
    """Return the verdict on an answer, from what it did on each case."""
    name, last = exercise.name, tries[-1][1]
    if last.delegate:
        advice = tr_all(
            "This lets {it} compute the result. Write the formula yourself.", it=last.delegate
        )
        return Result(name, "wrong", advice)
    if last.ending == "undefined":
        return Result(name, "not attempted", tr_all(last.error))
    if last.ending == "blank" and len(tries) == 1:
        return Result(name, "not attempted", tr_all("Put your code in place of the raise line."))

    right = [not tried.error and is_close(tried.value, case.expected) for case, tried in tries]
    if all(right):
        return _passing_result(name, tries)
    case, tried = tries[right.index(False)]
    if tried.clash:
        hint = Hint([tr_all(CLASH, name=tried.clash)], is_complete=True)
    else:
        hint = hint_for(exercise, tries, right)
    sentences = [*slips_in(tried), *hint.sentences]
    if tried.error:
        is_a_sentence = tried.error.endswith((".", "?"))
        error = tried.error if is_a_sentence else f"{tried.error}."
        sentences.insert(0, tr_all(error))
    result = Result(
        name,
        "error" if tried.error else "wrong",
        hints=in_each_language(lambda: _joined(sentences)),
        listings=in_each_language(lambda: _listing(case, tried)),
    )
    if hint.is_complete:
        return result
    return replace(
        result,
        example=in_each_language(lambda: worked_example(exercise, case, tried)),
        variables=in_each_language(lambda: variables(case, tried)),
    )


def _joined(sentences: list[Translations]) -> str:
    different = dict.fromkeys(map(in_current_language, sentences))
    return " ".join(filter(None, different))


def _passing_result(name: str, tries: Tries) -> Result:
    """Return the verdict on an answer whose values are all right.

    It passes, with a warning if it changes one of its arguments.
    """
    for case, tried in tries:
        for place, argument in enumerate(case.arguments):
            if tried.changed == str(place):
                hint = tr_all(
                    "Its value is right, but it changes its argument {name}, which the caller "
                    "still needs. Make a new array: write {name} = {name} - a, not {name} -= a.",
                    name=argument,
                )
                return Result(name, "passed", hint, changes_its_argument=True)
    return Result(name, "passed", tr_all("Right on all {n} inputs.", n=len(tries)))


def _listing(case: Case, tried: Attempt) -> str:
    """Return text that shows a case's input, and what the student's function did with it."""
    values = dict(case.arguments)
    if not tried.error:
        values |= {tr("expected"): case.expected, tr("you gave"): from_plain(tried.value)}
    lines = [error_location(tried)]
    for name, value in values.items():
        with np.printoptions(precision=6, threshold=200):
            text = f"{value:.8g}" if isinstance(value, float) else str(value)[:1500]
        lines.append(f"{name} = {text}".replace("\n", "\n" + " " * (len(name) + 3)))
    if tried.printed:
        lines += [tr("It printed:"), tried.printed]
    return "\n".join(lines).strip()
