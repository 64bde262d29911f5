"""Call a notebook's functions, as they are now or as they were just after their cells ran."""

import builtins
import contextlib
import copy
import functools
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
    """The student's functions in one notebook. `names` holds the notebook's global variables."""

    def __init__(self, names: Names, seconds: float = SECONDS) -> None:
        self.names, self.seconds = names, seconds
        # For each exercise: all the variables just after its cell ran, and the names that it uses.
        self._at_definition: dict[str, Names] = {}
        self._helpers: dict[str, set[str]] = {}
        self._last_defined = ""

    def note_definitions(self, exercises: Iterable[str]) -> None:
        """Save the notebook's variables for each exercise that has just been defined.

        Call this after each cell, because a later cell may reuse the name of an answer's helper.
        """
        for name in exercises:
            function = self.names.get(name)
            is_new = function is not self._at_definition.get(name, {}).get(name)
            if callable(function) and is_new:
                self._last_defined = name
                self._at_definition[name] = {
                    key: _snapshot(value) for key, value in self.names.items()
                }
                self._helpers[name] = _names_used_by(function, self.names)

    def call(
        self,
        name: str,
        arguments: list[Any],
        delegates: Sequence[str],
        stand_ins: StandIns,
        as_defined: bool,
        keep_frame: bool = False,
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
        overrides = {key: vars(builtins)[key] for key in shadowed}
        overrides.update(names)
        overrides.update({key: _untraced(stand_in) for key, stand_in in stand_ins.items()})
        given = [from_plain(argument) for argument in arguments]
        with self._temporary_names(overrides):
            tried = attempt(
                lambda: function(*given), delegates, self.seconds, keep_frame=keep_frame
            )
            tried.clash = self.clash_among(tried.names)
        for place, (before, after) in enumerate(zip(arguments, given, strict=True)):
            if isinstance(before, list) and after.tolist() != before:
                tried.changed = str(place)
        return tried

    def call_and_watch(self, *request: Any) -> Attempt:
        """Do as `call` does, and keep the function's variables, to show them to the student."""
        return functools.partial(self.call, keep_frame=True)(*request)

    def as_last_defined(self) -> contextlib.AbstractContextManager[None]:
        """Inside a `with` block, give the notebook the variables that its last answer saw."""
        return self._temporary_names(self._as_defined(self._last_defined))

    def clash_among(self, used: Iterable[str]) -> str:
        """Return one of these names that was an answer's helper and now has another type, or ""."""
        clashes = self._overwritten_helpers(self.names).keys() & used
        return min(clashes, default="")

    def _as_defined(self, exercise: str) -> Names:
        """Return the notebook's variables as they were just after this exercise's cell.

        An overwritten helper of another answer gets back the value it had after that answer's cell.
        """
        names = self._at_definition.get(exercise, self.names)
        return names | self._overwritten_helpers(names)

    def _overwritten_helpers(self, names: Names) -> Names:
        """Return the original values of the helpers that have another type in `names`."""
        found = {}
        for exercise, at_definition in self._at_definition.items():
            if names.get(exercise) is not at_definition[exercise]:
                continue  # it has been defined again since
            for helper in self._helpers[exercise] & names.keys():
                if type(names[helper]) is not type(at_definition[helper]):
                    found[helper] = at_definition[helper]
        return found

    @contextlib.contextmanager
    def _temporary_names(self, names: Names) -> Iterator[None]:
        """Set these variables in the notebook inside a `with` block, and then restore them."""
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


def _names_used_by(function: Any, names: Names) -> set[str]:
    """Return the notebook's names that a function uses, itself or through other functions."""
    found: set[str] = set()
    waiting = [function]
    while waiting:
        value = waiting.pop()
        if isinstance(value, FunctionType) and value.__globals__ is names:
            new = (names_in(value.__code__) & names.keys()) - found
            found |= new
            waiting += [names[name] for name in new]
    return found


def _notebook_answers() -> Answers:
    shell = None
    if "IPython" in sys.modules:  # outside a notebook, there is no need to load it
        shell = sys.modules["IPython"].get_ipython()
    return Answers(shell.user_ns if shell else {})


def _snapshot(value: Any) -> Any:
    """Return a copy of a small list, dict, set or array, and any other value as it is.

    A later cell may change the original in place.
    """
    is_container = type(value) in (list, dict, set, np.ndarray)
    if is_container and sys.getsizeof(value) < 10**5:
        return copy.copy(value)
    return value


def _untraced(stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a stand-in so that it runs without tracing.

    A stand-in uses labcore, and that must not count against the answer that calls it.
    """

    def call(*arguments: Any, **named: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            plain_named = {key: to_plain(argument) for key, argument in named.items()}
            value = stand_in(*map(to_plain, arguments), **plain_named)
            return np.array(value)[()]  # an array, or a number if it has no axes
        finally:
            sys.settrace(tracer)

    return call


NOTEBOOK = _notebook_answers()  # of the notebook that imported labcore, if there is one
