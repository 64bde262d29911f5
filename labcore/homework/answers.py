"""A notebook's functions, as they stand now and as they stood once their cells had run."""

import builtins
import contextlib
import copy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from labcore.homework.attempt import SECONDS, Attempt, attempt, from_plain, names_in, to_plain
from labcore.language import N_

StandIns = Mapping[str, Callable[..., Any]]
Names = dict[str, Any]
CLASH = N_(
    "A later cell has reused the name {name}, which your code needs. Rename yours, and run its "
    "cell again."
)


class Answers:
    def __init__(self, names: Names, seconds: float = SECONDS) -> None:
        self.names, self.seconds = names, seconds
        # By exercise: all the names just after its cell, and those of them that it uses.
        self._at_definition: dict[str, Names] = {}
        self._helpers: dict[str, set[str]] = {}

    def note_definitions(self, exercises: Iterable[str]) -> None:
        """Call this after each cell. A later cell may reuse the name of an answer's helper."""
        for name in exercises:
            function = self.names.get(name)
            is_new = function is not self._at_definition.get(name, {}).get(name)
            if callable(function) and is_new:
                self._at_definition[name] = {key: _kept(each) for key, each in self.names.items()}
                self._helpers[name] = _used_by(function, self.names)

    def call(
        self,
        name: str,
        arguments: list[Any],
        delegates: Sequence[str],
        stand_ins: StandIns,
        as_defined: bool,
    ) -> Attempt:
        """Call one answer on plain arguments, with `stand_ins` in place of some other answers."""
        names = self._as_defined(name) if as_defined else self.names
        if name not in names:
            return Attempt(error=N_("No function of this name is defined."), ending="undefined")
        function = names[name]
        if not callable(function):
            return Attempt(error=N_("It is not a function: a later line reused its name."))

        # A later `len = 3` must not break an answer that came before it.
        shadowed = self.names.keys() & vars(builtins).keys()
        for_now = {key: vars(builtins)[key] for key in shadowed}
        for_now.update(names)
        for_now.update({key: _unwatched(each) for key, each in stand_ins.items()})
        given = [from_plain(each) for each in arguments]
        with self._having(for_now):
            tried = attempt(lambda: function(*given), delegates, self.seconds)
            tried.clash = self.clash_among(tried.names)
        for place, (before, after) in enumerate(zip(arguments, given, strict=True)):
            if isinstance(before, list) and after.tolist() != before:
                tried.changed = str(place)
        return tried

    def clash_among(self, used: Iterable[str]) -> str:
        """One of these names that was an answer's helper, and is now another kind of thing."""
        clashes = self._displaced(self.names).keys() & used
        return min(clashes, default="")

    def _as_defined(self, exercise: str) -> Names:
        """The names after its cell, with the helpers that the other answers had after theirs."""
        names = self._at_definition.get(exercise, self.names)
        return names | self._displaced(names)

    def _displaced(self, names: Names) -> Names:
        """The answers' helpers whose names stand for another kind of thing in `names`."""
        found = {}
        for exercise, then in self._at_definition.items():
            if names.get(exercise) is not then[exercise]:
                continue  # it has been defined again since
            for helper in self._helpers[exercise] & names.keys():
                if type(names[helper]) is not type(then[helper]):
                    found[helper] = then[helper]
        return found

    @contextlib.contextmanager
    def _having(self, names: Names) -> Iterator[None]:
        """Give the notebook these names for a while."""
        before = dict(self.names)
        self.names.update(names)
        try:
            yield
        finally:
            for key, value in names.items():
                if key not in before:
                    self.names.pop(key, None)
                elif value is not before[key]:
                    self.names[key] = before[key]


def _used_by(function: Any, names: Names) -> set[str]:
    """The notebook's names that a function uses, itself or through its other functions."""
    found: set[str] = set()
    waiting = [function]
    while waiting:
        each = waiting.pop()
        if isinstance(each, FunctionType) and each.__globals__ is names:
            new = (names_in(each.__code__) & names.keys()) - found
            found |= new
            waiting += [names[name] for name in new]
    return found


def _of_the_notebook() -> Answers:
    shell = None
    if "IPython" in sys.modules:  # outside a notebook, there is no need to load it
        shell = sys.modules["IPython"].get_ipython()
    return Answers(shell.user_ns if shell else {})


def _kept(value: Any) -> Any:
    """A copy of a small table, since a later cell may change the original in place."""
    is_table = type(value) in (list, dict, set, np.ndarray)
    if is_table and sys.getsizeof(value) < 10**5:
        return copy.copy(value)
    return value


def _unwatched(stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """A stand-in uses labcore, and that must not count against the answer that calls it."""

    def call(*arguments: Any, **named: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            plain_named = {key: to_plain(each) for key, each in named.items()}
            value = stand_in(*map(to_plain, arguments), **plain_named)
            return np.array(value)[()]  # an array, or a number if it has no axes
        finally:
            sys.settrace(tracer)

    return call


NOTEBOOK = _of_the_notebook()  # the one that has imported us, if any has
