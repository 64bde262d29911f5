"""Give each notebook the other files that are its student's (rule 7)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.intake.platforms import person_at, without_platform_ids
from labcore.teacher.grading.record.facts import File

MAX_HELPERS = 200
_SAFE_NAME = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)[^<>:\"|?*\\\x00-\x1f]{0,80}[^<>:\"|?*\\. ]", re.I
)
_OF_THE_HANDOUT = re.compile(
    r"(labcore|starter)/.*|start-[\w.-]+|README\.txt|exercises\.py|data/README(\.zh)?\.md"
)
_MAY_HOLD_WORK = (".ipynb", ".zip", ".rar", ".7z", ".tar", ".gz", ".tgz")

Folder = tuple[str, str]  # a delivery, and a folder, a ZIP or a platform's place in it


def with_attachments(files: list[File], index: StudentIndex, tables: set[str]) -> list[File]:
    """Return the notebooks with their attachments, and the other files that need a row.

    `tables` are the paths that the data has in a handout.
    """
    files = _without_the_handouts_own(files, tables)
    inside: dict[Folder, list[File]] = defaultdict(list)
    by_student: dict[str, list[File]] = defaultdict(list)
    for file in files:
        for folder in _folders_around(file):
            inside[folder].append(file)
        if not file.content and len(file.owners) == 1:
            by_student[_who(file)].append(file)
    private = {folder for folder in inside if _holds_one_students_work(inside[folder])}

    notebooks, need_no_row = {}, set()
    for notebook in files:
        if not notebook.submission:
            continue
        theirs = list(by_student[notebook.student.key]) if notebook.student else []
        for folder in private.intersection(_own_folders(notebook, index)):
            theirs += [file for file in inside[folder] if not file.submission]
        attachments = []
        for file in sorted(set(theirs), key=lambda file: file.name):
            if file.content:  # an untouched lab, as it came in the handout
                need_no_row.add(file)
            elif not file.path.lower().endswith(_MAY_HOLD_WORK) and not file.is_set_aside:
                attachments.append(file)
                if file.deliveries & notebook.deliveries:  # one that came alone is asked about
                    need_no_row.add(file)
        helpers = _helpers(notebook, attachments)
        notebooks[notebook] = replace(notebook, attachments=attachments, helpers=helpers)
    return [notebooks.get(file, file) for file in files if file not in need_no_row]


def short_name(attachment: File, notebook: File) -> str:
    """Return an attachment's path as it is seen from its notebook's folder."""
    return attachment.name.removeprefix(_folder_of(notebook))


def _who(file: File) -> str:
    """Return a name for the file's student, even if that is not settled."""
    keys = sorted(student.key for student in file.owners)
    return " ".join(keys) or str(file.signed) or file.name


def _holds_one_students_work(files: list[File]) -> bool:
    notebooks = [file for file in files if file.submission]
    if len({_who(file) for file in notebooks}) != 1:
        return False
    if {person_at(file.path) for file in files} - {""} - {person_at(notebooks[0].path)}:
        return False
    return all(not file.owners or file.owners & notebooks[0].owners for file in files)


def _folders_around(file: File) -> Iterator[Folder]:
    """Yield each folder that the file lies in. The top of what was given counts only for a ZIP."""
    for arrival in file.arrivals:
        for path in _parents(file.path):
            if path or arrival.source.lower().endswith(".zip"):
                yield arrival.delivery, path
        if person := person_at(file.path):
            yield arrival.delivery, person


def _own_folders(notebook: File, index: StudentIndex) -> Iterator[Folder]:
    """Yield the notebook's folder, its place on the platform, and each folder named after them."""
    paths = [_folder_of(notebook), person_at(notebook.path) or _folder_of(notebook)]
    for path in _parents(notebook.path):
        if notebook.student in set().union(*index.mentioned_in(without_platform_ids(path))):
            paths.append(path)
    for delivery in notebook.deliveries:
        for path in paths:
            yield delivery, path


def _helpers(notebook: File, attachments: list[File]) -> dict[str, str]:
    """Return the digests of the files in or below the notebook's folder, by their names there."""

    def preference(file: File) -> tuple[bool, str, str]:
        return bool(file.deliveries & notebook.deliveries), file.saved, file.digest

    helpers = {}
    folder = _folder_of(notebook)
    for file in sorted(attachments, key=preference):  # of two versions, the later one here wins
        name = file.path.removeprefix(folder)
        is_safe = all(map(_SAFE_NAME.fullmatch, name.split("/")))
        if file.path.startswith(folder) and file.digest and is_safe:
            helpers[name] = file.digest
    nearest_first = sorted(helpers, key=lambda name: (name.count("/"), name))
    return {name: helpers[name] for name in nearest_first[:MAX_HELPERS]}


def _without_the_handouts_own(files: list[File], tables: set[str]) -> list[File]:
    """Leave out the package and the data, where a student has sent a whole handout back."""
    package = "labcore/__init__.py"
    tops = {file.path.removesuffix(package) for file in files if file.path.endswith(package)}

    def is_the_handouts(file: File) -> bool:
        names = [file.path.removeprefix(top) for top in tops.intersection(_parents(file.path))]
        return any(name in tables or _OF_THE_HANDOUT.fullmatch(name) for name in names)

    return [file for file in files if file.submission or not is_the_handouts(file)]


def _folder_of(file: File) -> str:
    return file.path[: file.path.rfind("/") + 1]


def _parents(path: str) -> Iterator[str]:
    """Yield each folder above a path, with its closing slash, from the top down."""
    yield ""
    for slash in re.finditer("/", path):
        yield path[: slash.end()]
