"""A notebook's functions, as they stand now and as they stood once their cells had run."""

import builtins
import copy
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from labcore.homework.attempt import SECONDS, Attempt, attempt, plain, revived
from labcore.language import N_

StandIns = Mapping[str, Callable[..., Any]]


class Answers:
    def __init__(self, names: dict[str, Any], seconds: float = SECONDS) -> None:
        self.names, self.seconds = names, seconds
        self._at_definition: dict[str, dict[str, Any]] = {}

    def note_definitions(self, exercises: Iterable[str]) -> None:
        """Call this after each cell. A later cell may reuse the name of an answer's helper."""
        for name in exercises:
            function = self.names.get(name)
            if callable(function) and function is not self._at_definition.get(name, {}).get(name):
                self._at_definition[name] = {key: _kept(each) for key, each in self.names.items()}

    def call(
        self,
        name: str,
        arguments: list[Any],
        delegates: Sequence[str],
        stand_ins: StandIns,
        as_defined: bool,
    ) -> Attempt:
        """Call one answer on plain arguments, with `stand_ins` in place of some other answers."""
        now = dict(self.names)
        then = self._at_definition.get(name, now) if as_defined else now
        if name not in then:
            return Attempt(error=N_("No function of this name is defined."), ending="undefined")
        if not callable(then[name]):
            return Attempt(error=N_("It is not a function: a later line reused its name."))
        unshadowed = {key: vars(builtins)[key] for key in now.keys() & vars(builtins).keys()}
        changed = unshadowed | then | {key: _unwatched(each) for key, each in stand_ins.items()}
        self.names.update(changed)
        try:
            return attempt(lambda: then[name](*map(revived, arguments)), delegates, self.seconds)
        finally:
            for key, value in changed.items():
                if key not in now:
                    self.names.pop(key, None)
                elif value is not now[key]:
                    self.names[key] = now[key]


def _kept(value: Any) -> Any:
    """A copy of a small table, since a later cell may change the original in place."""
    is_table = type(value) in (list, dict, set, np.ndarray)
    return copy.copy(value) if is_table and sys.getsizeof(value) < 10**5 else value


def _unwatched(stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """A stand-in uses labcore, and that must not count against the answer that calls it."""

    def call(*arguments: Any, **named: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            value = stand_in(*map(plain, arguments), **{k: plain(v) for k, v in named.items()})
            return np.array(value)[()]
        finally:
            sys.settrace(tracer)

    return call
