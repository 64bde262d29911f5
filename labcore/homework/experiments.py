"""What *Your experiment* needs: a sample of the student's own, and a way to wait for answers."""

import contextlib
import time
import unicodedata
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from labcore.homework.attempt import SECONDS, Attempt, TooSlow, describe, time_limit
from labcore.homework.judge import where
from labcore.language import bad_input, tr
from labcore.tables.read import load


class _NoNumber(ValueError):
    pass


@contextlib.contextmanager
def experiment() -> Iterator[None]:
    """If a function is blank or fails, say so in a line, and let the rest of the lab run."""
    try:
        with time_limit(6 * SECONDS, time.process_time):
            yield
    except _NoNumber as reason:
        print(reason)
    except (Exception, TooSlow) as error:
        describe(error, tried := Attempt())
        if tried.ending == "blank":
            print(tr("Waiting for {name}. Write it, and run this cell again.", name=tried.function))
        else:
            print(tr("The experiment stopped."), tr(tried.error), where(tried), sep="\n")


def own_sample(lab: int, student_number: str | int) -> tuple[Any, Any]:
    """The same sample for the same number, and a different one for each student.

    Lab 1: X_train and X_test, from one Gaussian of three features.
    Lab 2: X and y, of three classes and two features. Lab 3: X and y, for 120 rows of `wdbc`.
    """
    number = "".join(unicodedata.normalize("NFKC", str(student_number)).split())
    if not number:
        raise _NoNumber(tr("Type your student_number above, and run that cell and this one."))
    random = np.random.default_rng([lab, zlib.crc32(number.upper().lstrip("0").encode())])
    if lab == 1:
        n, shared = random.integers(12, 31), random.uniform(0.4, 1.4) * random.choice([-1, 1], 3)
        X = random.normal(size=(n + 200, 3)) + random.normal(size=(n + 200, 1)) * shared
        X = (random.uniform(-3, 3, 3) + random.uniform(0.5, 2, 3) * X).round(2)
        return X[:n], X[n:]
    if lab == 2:  # two clumps for each class
        clump = np.repeat(np.arange(6), random.integers(6, 11, 6))
        centres = random.uniform(-2, 2, (6, 2))
        X = random.normal(centres[clump], random.uniform(0.4, 0.7)) * random.uniform(0.5, 2)
        return X.round(2), clump % 3 + 1
    if lab == 3:
        table, labels = load("wdbc")
        rows = random.permutation(len(table))[:120]
        features = [f"mean_{name}" for name in load("diagnosis_result")[0]]
        return table[features].to_numpy()[rows], labels.to_numpy(str)[rows]
    raise bad_input("lab must be one of {all}; got {lab!r}", all=[1, 2, 3], lab=lab)
