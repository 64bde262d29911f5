"""The Chinese edition holds together with the English one."""

import ast
import re

import pytest

from scripts.refresh_notebooks import version_of
from tests.support.notebooks import NOTEBOOKS, blank

FORMULA = re.compile(r"\$\$.*?\$\$|\$[^$\n]+\$", re.DOTALL)


def without_words(code):
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = sorted(set(numbers(node.value)))
        elif isinstance(node, ast.JoinedStr):  # a sentence may put its values in another order
            values = (each for each in node.values if isinstance(each, ast.FormattedValue))
            node.values = sorted(values, key=ast.dump)
    return ast.dump(tree)


def numbers(text):
    return re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text))


def formulas(text):
    return sorted(re.sub(r"\\text\{.*?\}|\s", "", each) for each in FORMULA.findall(text))


@pytest.mark.parametrize("lab", NOTEBOOKS)
def test_the_editions_have_the_same_cells_code_formulas_and_numbers(lab):
    english, chinese = blank(lab), blank(lab, "zh")
    assert [(c.id, c.cell_type) for c in chinese.cells] == [
        (c.id, c.cell_type) for c in english.cells
    ]
    assert chinese.metadata == english.metadata
    faults = []
    for source, cell in zip(english.cells, chinese.cells, strict=True):
        ways = (
            [without_words] if cell.cell_type == "code" else [formulas, lambda t: set(numbers(t))]
        )
        faults += [
            (cell.id, a, b) for way in ways if (a := way(source.source)) != (b := way(cell.source))
        ]
    assert faults == []


@pytest.mark.parametrize("lab", NOTEBOOKS)
def test_no_english_cell_has_changed_since_it_was_translated(lab):
    pairs = zip(blank(lab).cells, blank(lab, "zh").cells, strict=True)
    stale = [cell.id for source, cell in pairs if cell.metadata["translates"] != version_of(source)]
    assert not stale, "translate these, and run scripts/refresh_notebooks.py --translated ID ..."


@pytest.mark.parametrize("lab", NOTEBOOKS)
def test_the_chinese_edition_holds_no_english_sentence(lab):
    for cell in blank(lab, "zh").cells:
        shown = [o.get("text") or o.data.get("text/plain", "") for o in cell.get("outputs", [])]
        text = re.sub(r"（[\w ]+）", "", "\n".join([cell.source, *shown]))  # a key term's English
        assert not re.search(r"\b(the|of|your|is a)\b", text, re.IGNORECASE), cell.id
