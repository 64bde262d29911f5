"""What nbval cannot see in the committed notebooks."""

import json
import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter

from labcore import shipped
from labcore.grading.cells import lesson
from labcore.grading.submission import read_submission
from labcore.homework.exercises import LABS
from tests.workbook import blank, cell_with, insert, solved

pytestmark = pytest.mark.parametrize("lab", LABS)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_every_cell_was_run_in_order_and_nbval_skips_none(lab):
    notebook = blank(lab)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not any(cell.metadata or "NBVAL" in cell.source for cell in cells)
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]


def test_it_shows_its_pictures_without_a_kernel(lab):
    notebook = blank(lab)
    assert shipped.NOTEBOOKS[lab].stat().st_size < 1.5e6
    assert "vnd.jupyter.widget" not in json.dumps(notebook)
    figures = [cell for cell in code_cells(notebook) if "explore." in cell.source]
    assert all(any("image/png" in o.get("data", {}) for o in cell.outputs) for cell in figures)
    assert HTMLExporter().from_notebook_node(notebook)[0].count('src="data:image/png') == len(
        figures
    )


def test_each_explorer_has_a_question_above_and_its_answer_below(lab):
    cells = blank(lab).cells
    for above, cell, below in zip(cells, cells[1:], cells[2:], strict=False):
        if "labcore-still" in str(cell.get("outputs")):
            assert "**Predict.**" in above.source
            assert below.source.startswith("<details>")


def test_the_sheets_tasks_and_the_homework_can_be_found(lab):
    notebook = blank(lab)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    tasks = set(re.findall(r"^#+ .*[Tt]ask (\d)", prose, re.MULTILINE))
    assert tasks == set("12345678"[: {1: 6, 2: 8, 3: 4}[lab]])
    assert len(read_submission(lesson(lab)).written.questions) == 3
    for exercise in LABS[lab]:
        place = notebook.cells.index(cell_with(notebook, f"def {exercise.name}("))
        assert notebook.cells[place].source.endswith("raise NotImplementedError")
        assert notebook.cells[place + 1].source == f"check({exercise.name})"
    # GitHub refuses these macros, and its Markdown eats the backslash of these spaces.
    assert not re.search(r"\\(operatorname|newcommand|def|label|[,;!{])", prose)


def test_a_solved_notebook_passes_its_own_checks(lab):
    notebook = solved(lab)
    name = LABS[lab][0].name
    for call in ("exit()", "input()"):
        insert(
            notebook,
            "import numpy",
            f"from labcore.homework import check\ndef {name}(*_): {call}\ncheck({name})",
        )
    NotebookClient(notebook).execute()
    assert all("must not call" in str(cell.outputs) for cell in code_cells(notebook)[:2])
    assert f"{len(LABS[lab])} of {len(LABS[lab])} exercises pass" in str(notebook.cells[-1].outputs)
