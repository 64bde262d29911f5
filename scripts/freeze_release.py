"""Keep this release's notebooks for the tests, and its lessons' lines for the grader."""

import json
import textwrap
from importlib.metadata import version
from pathlib import Path

from labcore import shipped
from labcore.grading.cells import RELEASED_LINES, lesson_lines
from tests.workbook import answered, cell_with, solved

RELEASED = Path(__file__).parent.parent / "tests/released"

for language, labs in shipped.EDITIONS.items():
    for lab in labs:
        number = language + version("labcore").replace(".", "")
        notebook = answered(solved(lab, f"Model {number}", number, language), q1="One.", q4="Four.")
        cell_with(notebook, "student_number = ").source = f'student_number = "{number}"'
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        path = RELEASED / f"lab{lab}-{version('labcore')}-{language}.json"
        with path.open("x", encoding="utf-8", newline="\n") as file:  # never replace a frozen one
            json.dump(notebook, file, ensure_ascii=False, indent=1)
lines = textwrap.fill(" ".join(sorted(lesson_lines())), 98)
RELEASED_LINES.write_text(lines + "\n", encoding="ascii")
