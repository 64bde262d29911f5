"""Answers and code that are nearly the same."""

import re
from itertools import zip_longest

from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.submission import Submission, WrittenAnswer
from labcore.teacher.grading.outputs.similar import WHOLE, find_similar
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


def test_a_copied_notebook_is_listed_however_short_its_answers_are():
    def work(*answers):
        written = {
            str(number): WrittenAnswer(Cell(0, "markdown", "Why?"), "", [Cell(1, "markdown", text)])
            for number, text in enumerate(answers)
        }
        return Submission("", 1, "en", "", written=written)

    answers = [
        "均值乘以一百，方差乘以一万。",
        "方差变化最大，因为要平方。",
        "两类的相关系数一正一负。",
    ]
    answers += ["Full wins with all rows.", "Each uses only one column.", "Only the tilt differs."]
    other = work(answers[0], "The variance of x1 grows most.", "An X shape of two thin clouds.")
    assert find_similar([work(*answers), other, work(*answers)]) == [([0, 2], [WHOLE])]
