"""Which other files a student handed in with a notebook. A classmate's never count."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

from labcore.grading.collect import MOST_FILE, File
from labcore.grading.roster import Student

MOST_HELPERS = 200
_SAFE_NAME = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)[^<>:\"|?*\\\x00-\x1f]{0,80}[^<>:\"|?*\\. ]", re.I
)


class Notebook(NamedTuple):
    file: File
    owner: Student | None
    imports: set[str]


def imports(code: str) -> set[str]:
    lines = re.findall(r"(?m)^[ \t]*(?:from|import|%run(?: -\w)*) +([\w, ]+)", code)
    return {word for line in lines for word in re.findall(r"\w+", line.split(" import ")[0])}


def helpers_of(
    notebook: Notebook,
    notebooks: list[Notebook],
    files: list[File],
    owner_of: Callable[[File], Student | None],
) -> dict[str, File]:
    """The files, by the names that they have beside the notebook.

    In a folder of the student's own, that is all of them. In one that students share, it is those
    whose path names the student, and a module that no classmate's notebook imports.
    """
    folder = notebook.file.path.parent
    classmates = [
        other
        for other in notebooks
        if other is not notebook
        and folder in other.file.path.parents
        and (other.owner != notebook.owner or not other.owner)
    ]
    theirs = {module for other in classmates for module in other.imports}
    found, room = dict[str, File](), MOST_FILE
    for file in files:
        if not file.location or file.location.is_symlink() or folder not in file.path.parents:
            continue
        name, owner = file.path.relative_to(folder), owner_of(file)
        module = name.parts[0].removesuffix(".py") if name.suffix == ".py" else ""
        if notebook.owner and owner == notebook.owner:
            # A platform may put the student's name in front of each file's own.
            original = (f"{each}.py" for each in notebook.imports if module.endswith(f"_{each}"))
            name = PurePosixPath(max(original, key=len, default=name.as_posix()))
        elif owner or (classmates and module not in notebook.imports - theirs):
            continue
        size = file.location.stat().st_size
        if (
            size <= room
            and len(found) < MOST_HELPERS
            and all(map(_SAFE_NAME.fullmatch, name.parts))
        ):
            found[str(name)], room = file, room - size
    return found
