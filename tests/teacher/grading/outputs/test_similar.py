"""Answers and code that are nearly the same."""

import re
from itertools import zip_longest

from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.outputs.similar import find_similar
from tests.support.corpus import entries
from tests.support.notebooks import EXERCISES


def test_honest_code_is_never_called_alike_but_a_renamed_copy_is():
    def work(code):
        cells = {name: Cell(1, "code", source) for name, source in code.items()}
        return Submission("", 1, "en", "", code=cells)

    styles = [[(n, source) for n, _, source in entries("right") if n == e] for e in EXERCISES]
    honest = [work(dict(filter(None, each))) for each in zip_longest(*styles)]
    assert find_similar(honest) == []
    name, longest = max((pair for each in styles for pair in each), key=lambda pair: len(pair[1]))
    ((group, items),) = find_similar([*honest, work({name: re.sub(r"\bX\b", "rows", longest)})])
    assert (group[-1], items) == (len(honest), [name])
