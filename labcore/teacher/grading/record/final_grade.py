"""The final grade: the weighted mean of a student's labs, out of 100."""

import math

from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.record.ledger import Ledger


def final_grade(student: Student, ledger: Ledger) -> int | None:
    """Return the grade, rounded half up and kept from 0 to 100, or None if no lab counts yet.

    A lab counts once anyone has handed it in. It counts as the student's share of the points of
    their own handout.
    """
    weighted_sum = all_weights = 0.0
    for lab in ledger.handed_in:
        maximum = ledger.maximum(student, lab)
        if maximum > 0:
            share = (ledger.total(student, lab) or 0) / maximum
            weighted_sum += ledger.decisions.weight(lab) * share
            all_weights += ledger.decisions.weight(lab)
    if all_weights == 0:
        return None
    out_of_100 = round(100 * weighted_sum / all_weights, 6)  # or 84.5 could be 84.49999
    return min(max(math.floor(out_of_100 + 0.5), 0), 100)
