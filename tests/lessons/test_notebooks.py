"""What nbval cannot see in the committed notebooks."""

import json
import re

import nbformat
import numpy as np
import pytest
from nbconvert import HTMLExporter

from labcore.explore.explorer import Picture
from labcore.homework import own_sample
from labcore.teacher.editions.handouts import releases
from labcore.teacher.handout.faults import faults_of
from labcore.teacher.handout.lessons import progress_call
from tests.support.notebooks import (
    LABS,
    NOTEBOOKS,
    blank,
    cell_with,
    insert,
    run_here,
    solved,
    without,
    without_the_lessons_figures,
)

FIGURE = re.compile(r"^explore\.(?!diagnose|use_)", re.MULTILINE)
KNOWN_RESULTS = {
    1: "class 2, x2 x3: mean [ 0.00372 -0.1126 ], covariance\n[[ 0.00727 -0.00518]",
    2: "3 | (-0.81, 0.61, -0.38) | ★ **0.01043** | 0.00603 |       0.00590 |        1 |",
    3: "31 of 33 right\nthe new case: Positive\nleave-one-out: 91%",
}
pytestmark = pytest.mark.parametrize("lab", LABS)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def only_the_experiment(notebook):
    """The notebook with just its imports, its answers, the student's number and the experiment."""
    notebook.cells = [
        cell for cell in notebook.cells if re.search("(?m)^(import|def|with|stud)", cell.source)
    ]
    return notebook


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
    assert NOTEBOOKS[lab].stat().st_size < 1.5e6
    assert "vnd.jupyter.widget" not in json.dumps(notebook)
    figures = [cell for cell in code_cells(notebook) if FIGURE.search(cell.source)]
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


def test_the_tasks_come_in_order_and_the_homework_can_be_found(lab):
    notebook = blank(lab)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    headings = re.findall(r"(?m)^#+ .*[Tt]asks? (\d)(?: and (\d))?", prose)
    tasks = list(dict.fromkeys("".join(map("".join, headings))))
    assert tasks == re.findall(r"(?m)^(\d)\. ", notebook.cells[0].source) == sorted(tasks)
    for edition in releases()[-1].editions:
        if edition.lab == lab:
            assert list(edition.questions) == re.findall(r"\*\*Question ([\d.]+)\.", prose)
            assert faults_of(edition, releases()[-1].exercises) == []
            assert edition.parts[-1].cell.source == progress_call(lab, edition.exercises)
    assert set(notebook.metadata.labcore.exercises) == {each.name for each in LABS[lab]}
    for exercise in LABS[lab]:
        place = notebook.cells.index(cell_with(notebook, f"def {exercise.name}("))
        assert notebook.cells[place].source.endswith("raise NotImplementedError")
        assert notebook.cells[place + 1].source == f"check({exercise.name})"
    # GitHub refuses these macros, and its Markdown eats the backslash of these spaces.
    assert not re.search(r"\\(operatorname|newcommand|def|label|[,;!{])", prose)


def test_a_students_own_names_cannot_break_the_lesson(lab):
    """After each cell, spoil every variable but the imports, the exercises and the lesson's own."""
    notebook = blank(lab)
    kept = {"student_number", "display", "displayed", *(each.name for each in LABS[lab])}
    kept |= set(re.findall(r"\w+", code_cells(notebook)[0].source))
    spoil = f"""for _name in set(globals()) - {kept}:
    if not _name.startswith(("lab_", "_")): del globals()[_name]"""
    notebook.cells = [
        each for cell in code_cells(notebook) for each in (cell, nbformat.v4.new_code_cell(spoil))
    ]
    assert run_here(notebook)[1]


@pytest.mark.parametrize(
    ("number", "shortened"),
    [("2023001", without_the_lessons_figures), ("007", only_the_experiment)],
)
def test_the_experiment_gives_the_courses_results_and_a_students_own(
    lab, number, shortened, capsys
):
    notebook = without(shortened(solved(lab)), "check(", "progress(")
    cell_with(notebook, "student_number = ").source = f"student_number = {number!r}"
    names, _ = run_here(notebook)
    shown = names["displayed"]
    printed = capsys.readouterr().out + "\n".join(map(repr, shown))
    assert KNOWN_RESULTS.get(lab, "") in printed
    assert f"student {number}: " in printed
    assert not re.search("stopped|Waiting", printed)
    calls = "".join(cell.source for cell in notebook.cells).count("display(explore.")
    assert sum(isinstance(item, Picture) for item in shown) == calls
    if chosen := re.search(r"chosen [hk] = ([\d.]+)", printed):  # the evidence agrees with it
        assert re.search(rf"\| +{chosen[1]}0? \|.*★", repr(shown[-2]))
    own, again, other = (own_sample(lab, each)[0] for each in (number, f" {int(number)}", "8"))
    assert np.array_equal(own, again)
    assert not np.array_equal(own, other)


def test_no_scratch_cell_can_change_the_experiments_data(lab, capsys):
    def results(scratch):
        notebook = only_the_experiment(solved(lab))
        shown = run_here(insert(notebook, "with experiment():\n", scratch))[0]["displayed"]
        return capsys.readouterr().out, [repr(item) for item in shown if "|" in repr(item)]

    undisturbed = results("")
    assert "stopped" not in undisturbed[0]
    assert results("X = y = table = labels = lab_X = lab_y = lab_classes = None") == undisturbed


def test_a_failing_function_stops_only_the_experiment(lab, capsys):
    run_here(solved(lab, **{each.name: f"def {each.name}(*_): 1 / 0" for each in LABS[lab]}))
    printed = capsys.readouterr().out
    assert "The experiment stopped.\nZeroDivisionError" in printed
    assert "Type your student_number" in printed


def test_a_solved_notebook_passes_its_own_checks(lab, execute):
    notebook = without_the_lessons_figures(solved(lab))
    name = LABS[lab][0].name
    for call in ("exit()", "input()"):
        insert(
            notebook,
            "import numpy",
            f"from labcore.homework import check\ndef {name}(*_): {call}\ncheck({name})",
        )
    execute(notebook)
    assert all("must not call" in str(cell.outputs) for cell in code_cells(notebook)[:2])
    assert f"{len(LABS[lab])} of {len(LABS[lab])} exercises pass" in str(notebook.cells[-1].outputs)
    assert "NOT CHECKED: your name" in str(notebook.cells[-1].outputs)
