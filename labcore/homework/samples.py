"""A sample of the student's own, drawn from their student number."""

import unicodedata
import zlib
from typing import Any

import numpy as np

from labcore.homework.course import Load, lab_numbered
from labcore.homework.experiments import NO_NUMBER, NoNumber
from labcore.language import tr
from labcore.tables.read import load


def own_sample(lab: int, student_number: str | int) -> tuple[Any, Any]:
    """Return the student's own sample for a lab.

    The same student number always gives the same sample, and each student gets a different one.
    """
    return draw_sample(lab, student_number, load)


def draw_sample(lab: int, student_number: str | int, tables: Load) -> tuple[Any, Any]:
    """Return the same sample as `own_sample`, but load the tables with the function `tables`."""
    number = "".join(unicodedata.normalize("NFKC", str(student_number)).split())
    if not number:
        raise NoNumber(tr(NO_NUMBER))
    seed = zlib.crc32(number.upper().lstrip("0").encode())
    sample = lab_numbered(lab).sample
    return sample(np.random.default_rng([lab, seed]), tables)
