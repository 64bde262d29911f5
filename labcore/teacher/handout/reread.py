"""List what a teacher should read again before a handout is posted. None of it is refused."""

import re

from labcore.homework import course
from labcore.language import tr
from labcore.teacher.editions.cells import Cell, read_notebook
from labcore.teacher.editions.edition import Role
from labcore.teacher.editions.handouts import shipped_data
from labcore.teacher.editions.statements import calls, statements
from labcore.teacher.handout.faults import describe_cell
from labcore.teacher.handout.lessons import Lesson, as_cells

_DECIMAL = re.compile(r"(?<![\w.])-?\d+\.\d+(?!\.?\d)")


def print_what_to_reread(lesson: Lesson, files: dict[str, bytes]) -> None:
    """Print the cells that may be out of date, or may give an answer away."""
    changed_tables = {path: ours for path, ours in shipped_data().items() if files[path] != ours}
    lists = {
        tr("In {name}, these outputs have changed. Check the text about them:"): (
            _changed_outputs(lesson, own_data=bool(changed_tables))
        ),
        tr(
            "In {name}, these cells quote a number that is no longer in your data. Check them, "
            "and the model answer of any question among them:"
        ): _quoting_old_numbers(lesson, changed_tables, files),
        tr("In {name}, these cells are for a student's answer. Check that they do not give it:"): [
            part.cell
            for part in lesson.edition.with_role(Role.WORKING)
            if statements(part.cell.source)
        ],
    }
    for heading, cells in lists.items():
        if cells:
            print(heading.format(name=lesson.path.name))
            print(*(f"  {describe_cell(cell)}" for cell in cells), sep="\n")


def _changed_outputs(lesson: Lesson, own_data: bool) -> list[Cell]:
    """Return the cells whose outputs have changed since the text about them was written."""
    ours = {}
    if lab := course.labs().get(lesson.edition.lab):
        original = read_notebook(lab.notebook(lesson.edition.language).read_bytes())
        ours = {(cell.id, cell.source): cell for cell in original.cells}

    def output_values(cell: Cell) -> list[str]:
        # Another Matplotlib draws other pixels, so pictures count only where the data have changed.
        return [output.value for output in cell.outputs if own_data or output.kind != "picture"]

    changed = []
    for part, cell in zip(lesson.edition.parts, as_cells(lesson.notebook).cells, strict=True):
        before = ours.get((cell.id, cell.source), part.cell)
        is_progress = any(calls(cell.source, "progress"))
        if before.outputs and output_values(before) != output_values(cell) and not is_progress:
            changed.append(cell)
    return changed


def _quoting_old_numbers(
    lesson: Lesson, originals: dict[str, bytes], files: dict[str, bytes]
) -> list[Cell]:
    """Return the cells that hold a number which the teacher has taken out of one of its tables."""
    cells = [part.cell for part in lesson.edition.parts]
    gone = set()
    for path, original in originals.items():
        name = path.removeprefix("data/").removesuffix(".csv")
        if any(name in cell.source for cell in cells):
            ours, theirs = original.decode(), files[path].decode(errors="replace")
            gone |= _decimals(ours) - _decimals(theirs)
    return [cell for cell in cells if gone & _decimals(cell.source)]


def _decimals(text: str) -> set[float]:
    return set(map(float, _DECIMAL.findall(text.replace("−", "-"))))
