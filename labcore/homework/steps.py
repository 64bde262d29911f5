"""An answer written as the lesson's steps, so that a mistake can be one changed step."""

from collections.abc import Callable, Mapping
from typing import Any

Step = Callable[..., Any]
Changes = Mapping[str, Step]
Known = dict[tuple[str, tuple[Step, ...]], Any]


class Steps:
    """A function, as named steps in their order. The value of the last step is its result.

    A step's parameters name the arguments and the earlier steps that it needs. A worked example
    shows each step, except those whose name begins with an underscore.
    """

    def __init__(self, **steps: Step) -> None:
        self.steps = steps

    def __call__(self, **arguments: Any) -> Any:
        return self.result(arguments)

    def result(
        self,
        arguments: Mapping[str, Any],
        changes: Changes | None = None,
        known: Known | None = None,
    ) -> Any:
        """Return the value of the last step."""
        last = next(reversed(self.steps))
        return self.work_out(arguments, changes or {}, known)[last]

    def work_out(
        self, arguments: Mapping[str, Any], changes: Changes, known: Known | None = None
    ) -> dict[str, Any]:
        """Return the value of every argument and every step, with some of them changed.

        A changed step may take the right value as a parameter, as in `p=lambda p: 100 * p`.
        `known` keeps the values for later calls with the same arguments.
        """
        known = {} if known is None else known
        values = dict(arguments)
        used: tuple[Step, ...] = ()  # the changes so far, on which a value depends
        for name in arguments:
            if name in changes:
                values[name] = _call(changes[name], arguments)
                used += (changes[name],)
        for name, step in self.steps.items():
            change = changes.get(name)
            used += (change,) if change else ()
            if (name, used) not in known:
                if change is None or name in _parameters(change):
                    values[name] = _call(step, values)
                known[name, used] = _call(change, values) if change else values[name]
            values[name] = known[name, used]
        return values


def _call(step: Step, values: Mapping[str, Any]) -> Any:
    return step(*[values[name] for name in _parameters(step)])


def _parameters(step: Step) -> tuple[str, ...]:
    return step.__code__.co_varnames[: step.__code__.co_argcount]
