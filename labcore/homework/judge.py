"""Turn the values that an answer gives into a verdict. `check` and the grader both use this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any, Literal

import numpy as np

from labcore.homework.answers import StandIns
from labcore.homework.attempt import Attempt, plain, revived, where
from labcore.homework.exercise import Case, Exercise, same
from labcore.homework.hints import hint_for
from labcore.language import N_, Text, in_each_language, say, shown, tr

Call = Callable[[str, list[Any], Sequence[str], StandIns, bool], Attempt]  # as Answers.call
Status = Literal["passed", "wrong", "error", "not attempted"]
LOOKS = {  # best first
    N_("passed"): ("✓", "#009E73"),
    N_("wrong"): ("✗", "#D55E00"),
    N_("error"): ("!", "#D55E00"),
    N_("not attempted"): ("○", "#999999"),
}


@dataclass(frozen=True, repr=False)
class Result:
    """`hint` is the one sentence that matters; `details` has the input and the values."""

    name: str
    status: Status
    hints: Text
    listings: Text = field(default_factory=dict)
    at_fault: Sequence[str] = ()  # the other exercises for which right ones stood in

    @property
    def hint(self) -> str:
        return shown(self.hints)

    @property
    def details(self) -> str:
        return shown(self.listings)

    @property
    def headline(self) -> str:
        said = tr("{name}: {status}.", name=self.name, status=tr(self.status))
        return f"{LOOKS[self.status][0]} {said}"

    @property
    def advice(self) -> str:
        if not self.at_fault:
            return self.hint
        said = tr("It relies on {names}, which does not pass yet, so ours stood in.")
        return f"{self.hint} {said.format(names=', '.join(self.at_fault))}"

    @property
    def message(self) -> str:
        return f"{self.advice}\n{self.details}".strip()

    def __repr__(self) -> str:
        return f"{self.headline} {self.message}"

    def _repr_html_(self) -> str:
        details = f'<pre style="margin: 6px 0 0">{escape(self.details)}</pre>'
        return (
            f'<div style="border-left: 5px solid {LOOKS[self.status][1]}; padding: 4px 12px">'
            f"<b>{escape(self.headline)}</b> {escape(self.advice)}"
            f"{details if self.details else ''}</div>"
        )


class Judge:
    """Judges a lab's exercises, each once. With `look_back`, an answer that was right once its
    cell had run passes, whatever later cells did to its helpers."""

    def __init__(
        self, exercises: Sequence[Exercise], call: Call, look_back: bool, seed: int = 0
    ) -> None:
        self._exercises, self._call, self._seed = list(exercises), call, seed
        self._moments = (True, False) if look_back else (False,)
        self._results: dict[str, Result] = {}
        self._under_way: set[str] = set()
        self.attempts: dict[str, list[Attempt]] = {each.name: [] for each in exercises}

    def result(self, exercise: Exercise) -> Result:
        if exercise.name not in self._results:
            self._under_way.add(exercise.name)
            self._results[exercise.name] = self._with_the_others_right(exercise)
            self._under_way.remove(exercise.name)
        return self._results[exercise.name]

    def _with_the_others_right(self, exercise: Exercise) -> Result:
        """One mistake costs one exercise: a right function stands in for each faulty one."""
        alone = self._best(exercise, {})
        if alone.status == "passed":
            return alone
        faulty = [
            each for each in self._relied_on(exercise) if self.result(each).status != "passed"
        ]
        if not faulty:
            return alone
        called: set[str] = set()

        def stand_in(other: Exercise) -> Callable[..., Any]:
            def answer(*arguments: Any, **named: Any) -> Any:
                called.add(other.name)
                return plain(other.answer_to(arguments, named))

            return answer

        helped = self._best(exercise, {each.name: stand_in(each) for each in faulty})
        return replace(helped, at_fault=sorted(called)) if called else alone

    def _relied_on(self, exercise: Exercise) -> list[Exercise]:
        """The other exercises that this answer uses, or may use once those are right."""
        attempts = self.attempts[exercise.name]
        names = {name for tried in attempts for name in tried.names}
        others = [each for each in self._exercises if each.name not in self._under_way]
        used = [each for each in others if each.name in names]
        crashed = attempts[-1].ending == "stopped" and not names
        if not used and not crashed:
            return []
        earlier = self._exercises[: self._exercises.index(exercise)]
        return [each for each in others if each in earlier or each in used]

    def _best(self, exercise: Exercise, stand_ins: StandIns) -> Result:
        results = []
        for as_defined in self._moments:
            tries = []
            for case in exercise.cases(self._seed):
                arguments = list(map(plain, case.arguments.values()))
                tried = self._call(
                    exercise.name, arguments, exercise.delegates, stand_ins, as_defined
                )
                tries.append((case, tried))
                if tried.ending or tried.delegate:
                    break
            self.attempts[exercise.name] += [tried for _, tried in tries]
            results.append(verdict(exercise, tries))
            if results[-1].status == "passed" or tried.ending == "stopped":
                break
        return min(results, key=lambda result: list(LOOKS).index(result.status))


def verdict(exercise: Exercise, tries: list[tuple[Case, Attempt]]) -> Result:
    name, last = exercise.name, tries[-1][1]
    if last.delegate:
        hint = say("This hands the job to {it}. Write the formula yourself.", it=last.delegate)
        return Result(name, "wrong", hint)
    if last.ending == "undefined":
        return Result(name, "not attempted", say(last.error))
    if last.ending == "blank" and len(tries) == 1:
        return Result(name, "not attempted", say("Put your code in place of the raise line."))
    right = [not tried.error and same(tried.value, case.expected) for case, tried in tries]
    if all(right):
        return Result(name, "passed", say("Right on all {n} inputs.", n=len(tries)))
    case, tried = tries[right.index(False)]
    hint = hint_for(exercise, tries, right)
    if tried.error:
        errors = say(tried.error)
        both = {key: f"{errors[key].rstrip('.。')}. {hint[key]}" for key in hint}
        return Result(
            name, "error", both or errors, in_each_language(lambda: _listing(case, tried))
        )
    return Result(name, "wrong", hint, in_each_language(lambda: _listing(case, tried)))


def _listing(case: Case, tried: Attempt) -> str:
    outcome = {tr("expected"): case.expected, tr("you gave"): revived(tried.value)}
    lines, values = [where(tried)], case.arguments | ({} if tried.error else outcome)
    for name, value in values.items():
        with np.printoptions(precision=6, threshold=200):
            text = f"{value:.8g}" if isinstance(value, float) else str(value)[:1500]
        lines.append(f"{name} = {text}".replace("\n", "\n" + " " * (len(name) + 3)))
    return "\n".join(lines + [tr("It printed:"), tried.printed] * bool(tried.printed)).strip()
