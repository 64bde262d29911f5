"""The shipped notebooks, and ways to fill them in as a student would."""

import functools
import inspect
import json
import re

import nbformat

from labcore.homework import course
from labcore.language import LANGUAGES
from labcore.teacher.editions.markers import is_name_cell
from tests.support import solutions

EXERCISES = course.exercises()
LABS = {number: lab.exercises for number, lab in course.labs().items()}
EDITIONS = {
    language: {number: lab.notebook(language) for number, lab in course.labs().items()}
    for language in LANGUAGES
}
NOTEBOOKS = EDITIONS["en"]
PICTURE = "data:image/png;base64," + (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def blank(lab, language="en"):
    return nbformat.from_dict(json.loads(_lesson(lab, language)))


@functools.cache
def _lesson(lab, language):
    return json.dumps(nbformat.read(EDITIONS[language][lab], as_version=4))


def explorers_of(lab):
    """The names of the explorers that a lesson calls, in its order."""
    cells = [cell for cell in blank(lab).cells if "labcore-still" in str(cell.get("outputs"))]
    return [re.search(r"(?m)^explore\.(\w+)\(", cell.source)[1] for cell in cells]


def solved(lab, name="", number="", language="en", **answers):
    """The lab with model solutions, except where `answers` gives other source for an exercise."""
    notebook = blank(lab, language)
    for exercise in LABS[lab]:
        model = inspect.getsource(getattr(solutions, exercise.name))
        cell_with(notebook, f"def {exercise.name}(").source = answers.get(exercise.name, model)
    identity = cell_with(notebook, "学号")
    for value in filter(None, (name, number)):
        identity.source = re.sub(r"\*(type here|在此填写)\*", value, identity.source, count=1)
    return notebook


def cell_with(notebook, text):
    return next(cell for cell in notebook.cells if text in cell.source)


def insert(notebook, before, source):
    place = notebook.cells.index(cell_with(notebook, before))
    notebook.cells.insert(place, nbformat.v4.new_code_cell(source))
    return notebook


def run_here(notebook):
    """Run the cells in this process. Give their names, and the value of each `explore` call."""
    names, shown = {"__name__": "__main__", "displayed": []}, {}
    names["display"] = names["displayed"].append
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        call = re.search(r"^explore\.(?!use_)(\w+)\(", cell.source, re.MULTILINE)
        exec(cell.source[: call.start()] if call else cell.source, names)
        if call and (value := eval(cell.source[call.start() :], names)) is not None:
            shown[call[1]] = value
    return names, shown


def answered(notebook, **answers):
    """Type written answers: `q1="..."` is the lab's first."""
    cells = [cell for cell in notebook.cells if cell.source.startswith(("**Answer", "**答"))]
    for key, text in answers.items():
        cell = cells[int(key[1:]) - 1]
        cell.source = cell.source.replace("*write your answer here*", text).replace(
            "*在此作答*", text
        )
    return notebook


def with_text(notebook, after, *texts):
    place = notebook.cells.index(cell_with(notebook, after)) + 1
    notebook.cells[place:place] = map(nbformat.v4.new_markdown_cell, texts)
    return notebook


def without(notebook, *texts):
    notebook.cells = [c for c in notebook.cells if not any(text in c.source for text in texts)]
    return notebook


def without_figures(notebook):
    """For speed, drop the figures, and the import of the package that draws them."""
    first = cell_with(notebook, "import numpy")
    first.source = re.sub(r"explore,\s*|explore\.use_chinese_font.*", "", first.source)
    return without(notebook, "explore.")


def without_the_lessons_figures(notebook):
    """For speed. The experiment keeps its figures, and test_explorers.py draws the others."""
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith("explore.")]
    return notebook


def signed(notebook, name, number):
    cell = next(cell for cell in notebook.cells if is_name_cell(cell.source))
    cell.source = f"**Name (姓名):** {name}\n\n**Student number (学号):** {number}"
    return notebook


MISCHIEF = [
    "<script>alert(1)</script> <img src=x onerror=alert(1)> <svg onload=alert(1)>",
    r"$\text{<script>alert(1)</script>}$ $\href{javascript:alert(1)}{x}$",
    "[a](javascript:alert(1)) ![b](https://example.com/b.png) <iframe src=//example.com>",
    '![a](data:image/png;base64,"><script>) <img src="data:text/html;base64,AAAA">',
    r"$\def\a{\a\a}\a$ $\newcommand{\b}{\b\b}\b$",
    '<style>body{display:none}</style><link rel=stylesheet href=a><base href="//example.com">',
    '<div style="position:fixed;background:url(//example.com)" id="mark" class="mark">9</div>',
    '</div></section><form><button data-action="finish">x</button>',
    "<meta http-equiv=refresh content=0>",
    '<p title="$x$ <img src=x onerror=alert(1)>',
]


def finished(name, number, **answers):
    """Lab 1, solved, with all five questions answered. `q1=""` leaves the first one blank."""
    answers = dict(q1="One.", q2="Two.", q3="Three.", q4="Four.", q5="Five.") | answers
    slips = {key: answers.pop(key) for key in list(answers) if key in EXERCISES}
    return answered(solved(1, name, number, **slips), **answers)
