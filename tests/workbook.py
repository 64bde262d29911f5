"""The shipped notebooks, and ways to fill them in as a student would."""

import inspect
import re

import nbformat

from labcore import shipped
from labcore.homework.exercises import LABS
from tests import solutions


def blank(lab):
    return nbformat.read(shipped.NOTEBOOKS[lab], as_version=4)


def solved(lab, name="", number="", **answers):
    """The lab with model solutions, except where `answers` gives other source for an exercise."""
    notebook = blank(lab)
    for exercise in LABS[lab]:
        model = inspect.getsource(getattr(solutions, exercise.name))
        cell_with(notebook, f"def {exercise.name}(").source = answers.get(exercise.name, model)
    identity = cell_with(notebook, "**Name")
    for value in filter(None, (name, number)):
        identity.source = identity.source.replace("*type here*", value, 1)
    return notebook


def cell_with(notebook, text):
    return next(cell for cell in notebook.cells if text in cell.source)


def insert(notebook, before, source):
    place = notebook.cells.index(cell_with(notebook, before))
    notebook.cells.insert(place, nbformat.v4.new_code_cell(source))
    return notebook


def run_here(notebook):
    """Run the cells in this process. Give their names, and the value of each `explore` call."""
    names, shown = {"__name__": "__main__"}, {}
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        call = re.search(r"^explore\.(\w+)\(", cell.source, re.MULTILINE)
        exec(cell.source[: call.start()] if call else cell.source, names)
        if call:
            shown[call[1]] = eval(cell.source[call.start() :], names)
    return names, shown
