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
    """The same sample for the same number, and a different one for each student."""
    return draw_sample(lab, student_number, load)


def draw_sample(lab: int, student_number: str | int, tables: Load) -> tuple[Any, Any]:
    number = "".join(unicodedata.normalize("NFKC", str(student_number)).split())
    if not number:
        raise NoNumber(tr(NO_NUMBER))
    seed = zlib.crc32(number.upper().lstrip("0").encode())
    sample = lab_numbered(lab).sample
    return sample(np.random.default_rng([lab, seed]), tables)
