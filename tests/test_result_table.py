"""The table in which the lessons show their results."""

import numpy as np
import pytest
from markdown_it import MarkdownIt

from labcore import ResultTable


def test_one_column_is_compared_downwards_and_several_across():
    down, across = ResultTable("k", "a", "b"), ResultTable("k", "a", "b", decimals=1)
    for table in (down, across):
        table.add(1, 0.5, 2.0)
        table.add(np.array([2, 3]), 0.5, 0.25)
    down.mark_smallest("a")
    across.mark_largest("a", "b")
    assert repr(down).count("★ **0.50000**") == 2
    assert repr(across).splitlines()[2:] == [
        "|    1 |       0.5 | ★ **2.0** |",
        "| 2, 3 | ★ **0.5** |       0.2 |",
    ]


def test_text_stays_text():
    table = ResultTable("a|b", "_x_")
    table.add("<b>*x*\n[a](b)", "`$1`")
    html = MarkdownIt().enable("table").render(table._repr_markdown_())
    for text in (">a|b<", ">_x_<", ">&lt;b&gt;*x* [a](b)<", ">`$1`<"):
        assert text in html


def test_a_wrong_row_or_heading_is_named():
    with pytest.raises(ValueError, match="2 headings, but this row has 1"):
        ResultTable("a", "b").add(1)
    with pytest.raises(ValueError, match="'c' is not one of"):
        ResultTable("a", "b").mark_largest("c")
