"""Find a teacher's lessons, refuse those that have faults, and run them in a new kernel."""

import json
import os
import re
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from labcore import requirements, shipped
from labcore.homework import course
from labcore.homework.exercise import Exercise
from labcore.language import LANGUAGES, current_language, tr
from labcore.tables.read import TABLES, lesson_table
from labcore.teacher.editions.cells import Notebook, Unreadable, digest, read_notebook
from labcore.teacher.editions.edition import Edition, edition_of, lab_of, language_of
from labcore.teacher.editions.handouts import Handout, shipped_data
from labcore.teacher.editions.statements import calls, names_passed_to_check, statements
from labcore.teacher.handout.faults import Fault, describe_cell, faults_of

WORK_FOLDER = Path("labs")  # where `labcore open` puts its copies
MAX_SECONDS = 600  # for one cell
_OVERWRITTEN = re.compile(r"(?m)^.*\r(?=.)")  # a progress bar prints its line again and again


class CannotPack(Exception):
    """The lessons cannot be handed out or published. The message says what to fix."""


@dataclass
class Lesson:
    path: Path
    notebook: Any  # as its file holds it
    edition: Edition


@dataclass
class Course:
    lessons: list[Lesson]
    beside: dict[str, bytes]  # the data, and the teacher's exercises.py


def read_course(folder: Path | None, labs: list[int]) -> Course:
    """Read and check the lessons of these labs, or all that the folder has if `labs` is empty."""
    if folder and not folder.is_dir():
        raise CannotPack(tr("there is no file or folder named {path}.", path=folder))
    folder = folder or _default_folder()
    beside = shipped_data() | _read_supporting_files(folder)
    _check_tables(folder)
    declared = course.exercises() | _own_exercises(folder / course.OWN_FILE)
    companions = Handout(beside).companions
    lessons, faults = [], []
    for lab, path in _find_notebooks(folder, labs).items():
        notebook = _tidied(json.loads(path.read_bytes()), lab)
        _drop_unused_pictures(notebook, path)
        lesson = Lesson(path, notebook, edition_of(as_cells(notebook), lab, companions))
        lessons.append(lesson)
        faults += _fault_messages(lesson, faults_of(lesson.edition, declared))
    _raise_if_faults(faults)
    return Course(lessons, beside)


def run_in_new_kernel(
    lesson: Lesson,
    files: dict[str, bytes],
    first: str = "",
    on_progress: Callable[[int, int], None] = lambda done, of: None,
) -> None:
    """Run a lesson in a folder that has just these files, and keep its new outputs.

    `first` is code for the kernel to run beforehand. `on_progress` is called with the number of
    cells that are done, and the total.
    """
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellTimeoutError
    from nbclient.output_widget import OutputWidget

    class SilentOutputWidget(OutputWidget):
        """Takes what `@interact` prints, and does not send it back to the kernel.

        If nbclient sends while it waits for a cell, it can miss the reply until its time is up.
        """

        def sync_state(self) -> None:
            pass

    notebook = nbformat.reads(json.dumps(lesson.notebook), as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(first))
    # With no folder of kernels to look in, Jupyter uses the Python that is running now.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, timeout=MAX_SECONDS, allow_errors=True)
    client.record_timing = False
    client.extra_arguments = ["--IPKernelApp.log_level=ERROR", "--HistoryManager.enabled=False"]
    client.widget_registry["@jupyter-widgets/output"]["OutputModel"] = SilentOutputWidget
    client.skip_cells_with_tag = ""
    client.shutdown_kernel = "immediate"  # it has nothing to save, and may take seconds to agree
    count = len(notebook.cells)
    started = []

    def on_cell_start(cell_index: int, **_: Any) -> None:
        started.append(cell_index)
        on_progress(cell_index, count)

    client.on_cell_start = on_cell_start
    # On Windows, pyzmq says that it starts a thread of its own. A teacher can do nothing about it.
    warnings.filterwarnings("ignore", "Proactor event loop")
    with tempfile.TemporaryDirectory(prefix="labcore-", ignore_cleanup_errors=True) as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        try:
            environment = os.environ | {shipped.OWN_DATA: str(Path(folder, "data"))}
            client.execute(cwd=folder, env=environment, cleanup_kc=True)
        except (CellTimeoutError, RuntimeError) as error:  # a kernel that died is a RuntimeError
            cell = lesson.edition.parts[max([1, *started]) - 1].cell
            why = tr("it did not finish: {error}", error=str(error).partition("\n")[0])
            _raise_if_faults(_fault_messages(lesson, [(cell, why)]))
    on_progress(count, count)
    del notebook.cells[0]
    join_printed_text(notebook)
    lesson.notebook = json.loads(nbformat.writes(notebook))
    strip_for_handout(lesson.notebook)
    _raise_if_faults(_fault_messages(lesson, list(_faults_in_outputs(lesson))))


def join_printed_text(notebook: Any) -> None:
    """Join the pieces in which a kernel has sent printed text, as Jupyter does, in place.

    nbclient's `coalesce_streams` would also move text above the tables and figures before it.
    """
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        pieces, cell.outputs = cell.outputs, []
        for piece in pieces:
            last = cell.outputs[-1] if cell.outputs else {}
            if piece.output_type == "stream" and last.get("name") == piece.name:
                last["text"] += piece.text
            else:
                cell.outputs.append(piece)
        for output in cell.outputs:
            if output.output_type == "stream":
                output.text = _OVERWRITTEN.sub("", output.text)


def strip_for_handout(notebook: Any) -> None:
    """Remove the widgets and the traces of the teacher's computer from a notebook, in place.

    Widgets stop working when their kernel ends.
    """
    notebook["metadata"] = {
        "kernelspec": dict(display_name="Python 3 (ipykernel)", language="python", name="python3"),
        "language_info": dict(name="python", file_extension=".py", pygments_lexer="ipython3"),
        "labcore": dict(exercises=_exercises(notebook)),
    }
    for cell in notebook["cells"]:
        cell["metadata"].pop("execution", None)
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if data.pop(requirements.WIDGET_VIEW, None) and data.get("text/plain"):
                data["text/plain"] = tr("Run this cell in the notebook to see its controls.")


def _default_folder() -> Path:
    originals = [lab.notebook(current_language()) for lab in course.labs().values()]
    shipped_folder = originals[0].parent
    if not any(WORK_FOLDER.glob("*.ipynb")):
        return shipped_folder
    if shipped.INSTALLED:
        return WORK_FOLDER
    # In a clone, either folder may be the one that was edited.
    for original in originals:
        copy = WORK_FOLDER / original.name
        if copy.exists() and _sources(copy) != _sources(original):
            raise _ambiguous_folder_error(copy, original)
    for name, content in _read_supporting_files(WORK_FOLDER).items():
        if shipped_data().get(name) != content:
            raise _ambiguous_folder_error(WORK_FOLDER / name, shipped.ROOT / name)
    names = {
        lab.notebook(language).name for lab in course.labs().values() for language in LANGUAGES
    }
    if any(lab_of(_read(path)) for path in WORK_FOLDER.glob("*.ipynb") if path.name not in names):
        return WORK_FOLDER  # it has a lab of the teacher's own
    return shipped_folder


def _ambiguous_folder_error(copy: Path, original: Path) -> CannotPack:
    question = tr("{copy} and {original} differ: pass --notebooks with the folder that you mean")
    return CannotPack(question.format(copy=copy, original=original))


def _read_supporting_files(folder: Path) -> dict[str, bytes]:
    found = {}
    for path in [folder / course.OWN_FILE, *folder.glob("data/**/*")]:
        name = path.relative_to(folder)
        if path.is_file() and not any(part.startswith((".", "~$")) for part in name.parts):
            found[name.as_posix()] = path.read_bytes()
    return found


def _check_tables(folder: Path) -> None:
    """Raise CannotPack if the teacher's copy of a lesson's table cannot be read."""
    for name in TABLES:
        path = folder / "data" / f"{name}.csv"
        try:
            if path.is_file():
                lesson_table(path)
        except ValueError as problem:
            raise CannotPack(f"{path.parent}{os.sep}{problem}") from None


def _own_exercises(path: Path) -> dict[str, Exercise]:
    if not path.is_file():
        return {}
    try:
        declared = course.own_exercises(path.read_bytes())
        for exercise in declared.values():
            exercise.cases(0)
    except Exception as error:  # it is the teacher's code, so it can raise anything
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == course.OWN_FILE]
        line = lines[-1] if lines else ""
        raise CannotPack(f"{path}{line}: {type(error).__name__}: {error}") from None
    return declared


def _find_notebooks(folder: Path, labs: list[int]) -> dict[int, Path]:
    found: dict[int, dict[Path, str]] = {}
    for path in sorted(folder.glob("*.ipynb")):
        notebook = _read(path)
        lab = lab_of(notebook)
        if lab:
            found.setdefault(lab, {})[path] = language_of(notebook)
        else:
            print(
                tr(
                    "Left out {path}, because it is not a lab. A lab ends with a cell such as "
                    "progress(4).",
                    path=path,
                )
            )
    if not found:
        raise CannotPack(tr("{path} holds no lab", path=folder))

    chosen = {}
    for lab in sorted(labs or found):
        if lab not in found:
            raise CannotPack(tr("{path} holds no lab {n}", path=folder, n=lab))
        in_our_language = [
            path for path, language in found[lab].items() if language == current_language()
        ]
        paths = in_our_language or list(found[lab])
        if len(paths) > 1:
            both = tr("{first} and {second} are both lab {n}: move one away")
            raise CannotPack(both.format(first=paths[0], second=paths[1], n=lab))
        chosen[lab] = paths[0]
    return chosen


def _tidied(notebook: Any, lab: int) -> Any:
    """Give each cell a unique id, and list the exercises in `progress`. Return the notebook."""
    notebook["nbformat_minor"] = 5
    ids = set()
    for place, cell in enumerate(notebook["cells"]):
        if not cell.get("id") or cell["id"] in ids:
            cell["id"] = digest(str(place), *cell["source"])[:8]
        ids.add(cell["id"])
        cell["source"] = source = "".join(cell["source"])
        if cell["cell_type"] == "code" and any(calls(source, "progress")):
            old = next(
                statement
                for statement in statements(source)
                if any(calls(statement.source, "progress"))
            )
            cell["source"] = source.replace(old.source, progress_call(lab, _exercises(notebook)))
    return notebook


def _drop_unused_pictures(notebook: Any, path: Path) -> None:
    """Remove each pasted picture that its cell no longer shows, since it may be an answer."""
    for number, cell in enumerate(notebook["cells"], start=1):
        for name in list(cell.get("attachments", {})):
            if f"attachment:{unquote(name)}" not in unquote(cell["source"]):
                del cell["attachments"][name]
                note = tr("Left out the picture {name}, which cell {n} of {path} does not show.")
                print(note.format(name=name, n=number, path=path.name))


def progress_call(lab: int, exercises: list[str]) -> str:
    """Return the source code of the `progress` call for this lab and these exercises."""
    arguments = [str(lab), *(f'"{name}"' for name in exercises)]
    return "progress(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def _exercises(notebook: Any) -> list[str]:
    code = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return list(dict.fromkeys(name for source in code for name in names_passed_to_check(source)))


def _faults_in_outputs(lesson: Lesson) -> Iterator[Fault]:
    for cell in as_cells(lesson.notebook).cells:
        errors = [output.value for output in cell.outputs if output.kind == "error"]
        if errors:
            advice = tr(
                "it was run as a student would run it, with only data/ beside the notebook, "
                "and it fails: {error}"
            )
            yield cell, advice.format(error=errors[0][:300])
            return  # the cells below may fail only because this one did
        passed = re.search(r"✓ (\w+)", cell.printed)
        if passed and passed[1] in lesson.edition.exercises:
            yield cell, tr("{name} passes, so the notebook holds an answer to it", name=passed[1])
            return  # the last cell would say so again


def _fault_messages(lesson: Lesson, faults: list[Fault]) -> list[str]:
    return [f"{lesson.path.name}, {describe_cell(cell)}: {what}" for cell, what in faults]


def _raise_if_faults(faults: list[str]) -> None:
    if faults:
        raise CannotPack("\n  ".join([tr("mend these cells, and run this again:"), *faults]))


def _read(path: Path) -> Notebook:
    try:
        return read_notebook(path.read_bytes())
    except Unreadable as reason:
        raise CannotPack(f"{path}: {reason}") from None


def _sources(path: Path) -> list[str]:
    return [cell.source for cell in _read(path).cells]


def as_cells(notebook: Any) -> Notebook:
    """Return the cells of a notebook that has been loaded as JSON."""
    return read_notebook(json.dumps(notebook).encode())
