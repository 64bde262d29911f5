"""Let *Your experiment* wait for the student's functions, without stopping the notebook."""

import contextlib
import io
import sys
import time
from collections.abc import Iterator
from typing import TextIO

from labcore.homework.answers import CLASH, NOTEBOOK
from labcore.homework.attempt import SECONDS, Attempt, error_location, record_error
from labcore.homework.time_limits import TooSlow, time_limit
from labcore.language import N_, tr

LONGER = 6  # an experiment gets this many times the limit for one call
MAX_PRINTED = 20_000  # characters
NO_NUMBER = N_("Type your student_number above, and run that cell and this one.")
WAITING = N_("Waiting for {name}. Write it, and run this cell again.")
STOPPED = N_("The experiment stopped.")


class NoNumber(ValueError):
    """The student has not typed a student number yet."""


@contextlib.contextmanager
def experiment() -> Iterator[None]:
    """Run an experiment in a `with` block, so that an error does not stop the rest of the lab.

    If a function is blank or fails, a short message is printed in place of the traceback.
    """
    try:
        with (
            contextlib.redirect_stdout(_LimitedOutput(sys.stdout)),
            time_limit(LONGER * SECONDS, time.process_time),
        ):
            yield
    except NoNumber as reason:
        print(reason)
    except (Exception, TooSlow) as error:
        tried = Attempt()
        record_error(error, tried)
        tried.clash = NOTEBOOK.clash_among(tried.names)
        print(why_it_stopped(tried))


def why_it_stopped(tried: Attempt) -> str:
    """Return the message that tells the student why the experiment stopped."""
    if tried.ending == "blank":
        return tr(WAITING, name=tried.function)
    lines = [tr(STOPPED), tr(tried.error), error_location(tried)]
    if tried.clash:
        lines.append(tr(CLASH, name=tried.clash))
    return "\n".join(lines)


class _LimitedOutput(io.TextIOBase):
    """An output stream that passes on only a limited amount of text.

    The cell and the functions it calls have separate limits, so that a function's prints cannot use
    up the room for the results.
    """

    def __init__(self, output: TextIO) -> None:
        self._output = output
        self._room = {"cell": MAX_PRINTED, "functions": MAX_PRINTED}

    def write(self, text: str) -> int:
        printer = "cell" if sys._getframe(1).f_code.co_name == "<module>" else "functions"
        room = self._room[printer]
        if room > 0:
            self._output.write(text[:room])
            self._room[printer] -= len(text)
            if self._room[printer] <= 0:
                self._output.write("\n" + tr("(The rest of what it prints is left out.)") + "\n")
        return len(text)

    def flush(self) -> None:
        """Flush the output. Jupyter does this before a figure, so earlier text stays above it."""
        self._output.flush()
