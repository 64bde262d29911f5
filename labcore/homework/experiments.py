"""Let *Your experiment* wait for the student's functions, without stopping the notebook."""

import contextlib
import time
from collections.abc import Iterator

from labcore.homework.attempt import SECONDS, Attempt, TooSlow, describe, time_limit, where
from labcore.language import N_, tr

LONGER = 6  # an experiment gets this many times the limit for one call
NO_NUMBER = N_("Type your student_number above, and run that cell and this one.")
WAITING = N_("Waiting for {name}. Write it, and run this cell again.")
STOPPED = N_("The experiment stopped.")


class NoNumber(ValueError):
    pass


@contextlib.contextmanager
def experiment() -> Iterator[None]:
    """If a function is blank or fails, say so in a line, and let the rest of the lab run."""
    try:
        with time_limit(LONGER * SECONDS, time.process_time):
            yield
    except NoNumber as reason:
        print(reason)
    except (Exception, TooSlow) as error:
        tried = Attempt()
        describe(error, tried)
        print(why_it_stopped(tried))


def why_it_stopped(tried: Attempt) -> str:
    if tried.ending == "blank":
        return tr(WAITING, name=tried.function)
    return "\n".join([tr(STOPPED), tr(tried.error), where(tried)])
