"""Which other files came with a notebook. Only those that are surely its own student's count."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from labcore import shipped
from labcore.teacher.grading.intake.identify import StudentIndex
from labcore.teacher.grading.record.handins import HandIn

MAX_HELPERS = 200
_SAFE_NAME = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)[^<>:\"|?*\\\x00-\x1f]{0,80}[^<>:\"|?*\\. ]", re.I
)
_OF_THE_HANDOUT = re.compile(r"(labcore|starter)/.*|start-[\w.-]+|README\.txt|exercises\.py")
_RECEIPT = re.compile(r".*_\d{4}(-\d\d){5}(?=\.txt$|_)")  # Blackboard's, for one attempt
_MAY_HOLD_WORK = (".ipynb", ".zip", ".rar", ".7z", ".tar", ".gz", ".tgz")

Whose = frozenset[str]


@dataclass
class _Folder:
    """A folder or a ZIP, as one delivery had it."""

    files: list[HandIn] = field(default_factory=list)
    authors: set[Whose] = field(default_factory=set)  # of its notebooks
    named: set[Whose] = field(default_factory=set)  # by the paths of its other files

    def is_only(self, whose: Whose) -> bool:
        return self.authors <= {whose} and all(each & whose for each in self.named)


def attach_helper_files(
    hand_ins: list[HandIn], group: StudentIndex, tables: set[str]
) -> list[HandIn]:
    """Give each notebook the files that came with it. Return the hand-ins that need a row.

    `tables` are the paths of the data in the teacher's handouts.
    """
    folders = _folders(hand_ins)
    of_handouts = _handouts_own(hand_ins, tables)
    receipts = {_attempt(each): each for each in hand_ins if each.path == f"{_attempt(each)}.txt"}
    accounted = set(of_handouts)
    for notebook in hand_ins:
        if not notebook.submission:
            continue
        company = [file for file in _company(notebook, folders, group) if file not in of_handouts]
        notebook.helpers = _helpers(notebook, company)
        if _attempt(notebook) in receipts:
            company.append(receipts[_attempt(notebook)])
        for file in company:
            if file.reading.submission:  # an untouched lab, as it came in the handout
                accounted.add(file)
            elif not may_hold_work(file):
                accounted.add(file)
                notebook.came_with.append(file.path.removeprefix(_folder_of(notebook)))
        notebook.came_with = sorted(set(notebook.came_with))
    return [each for each in hand_ins if each not in accounted]


def may_hold_work(file: HandIn) -> bool:
    return file.path.lower().endswith(_MAY_HOLD_WORK)


def _folders(hand_ins: list[HandIn]) -> dict[str, dict[str, _Folder]]:
    """By path, and then by delivery. The top of what was given, "", counts only for a ZIP."""
    folders: dict[str, dict[str, _Folder]] = defaultdict(lambda: defaultdict(_Folder))
    for file in hand_ins:
        whose = _whose(file)
        for arrival in file.arrivals:
            for path in _above(file.path):
                if not path and not arrival.source.lower().endswith(".zip"):
                    continue
                folder = folders[path][arrival.delivery]
                if file.submission:
                    folder.authors.add(whose)
                    continue
                folder.files.append(file)
                if whose:
                    folder.named.add(whose)
    return folders


def _whose(file: HandIn) -> Whose:
    students = [file.student] if file.student else file.likely
    if not students and file.submission:
        return frozenset([f"{file.signed}" or file.file])
    return frozenset(student.key for student in students)


def _company(
    notebook: HandIn, folders: dict[str, dict[str, _Folder]], group: StudentIndex
) -> list[HandIn]:
    """The other files of each folder above the notebook that holds nobody else's work."""
    whose = _whose(notebook)
    deliveries = {arrival.delivery for arrival in notebook.arrivals}
    found = []
    for path in _above(notebook.path):
        for delivery, folder in folders.get(path, {}).items():
            if not folder.files or not folder.is_only(whose):
                continue
            # A file that is sent later belongs with it if the folder bears the student's name.
            if delivery in deliveries or notebook.student in set().union(*group.in_path(path)):
                found += folder.files
    return list(dict.fromkeys(found))


def _helpers(notebook: HandIn, company: list[HandIn]) -> dict[str, str]:
    """Those in or below its own folder, by the names that they have there."""
    deliveries = {arrival.delivery for arrival in notebook.arrivals}

    def preference(file: HandIn) -> tuple[bool, str, str]:
        came_together = any(arrival.delivery in deliveries for arrival in file.arrivals)
        return came_together, file.saved, file.digest

    helpers = {}
    folder = _folder_of(notebook)
    for file in sorted(company, key=preference):  # of two versions, the later one here wins
        name = file.path.removeprefix(folder)
        is_safe = all(map(_SAFE_NAME.fullmatch, name.split("/")))
        if file.path.startswith(folder) and file.digest and is_safe and not may_hold_work(file):
            helpers[name] = file.digest
    nearest_first = sorted(helpers, key=lambda name: (name.count("/"), name))
    return {name: helpers[name] for name in nearest_first[:MAX_HELPERS]}


def _handouts_own(hand_ins: list[HandIn], tables: set[str]) -> set[HandIn]:
    """The files of the handout's own, where a student has sent its whole folder back."""
    package = "labcore/__init__.py"
    tops = {each.path.removesuffix(package) for each in hand_ins if each.path.endswith(package)}
    tables = tables | {f"data/{path.name}" for path in shipped.DATA.iterdir()}
    own = set()
    for file in hand_ins:
        for top in tops.intersection(_above(file.path)):
            name = file.path.removeprefix(top)
            if not file.submission and (name in tables or _OF_THE_HANDOUT.fullmatch(name)):
                own.add(file)
    return own


def _attempt(file: HandIn) -> str:
    match = _RECEIPT.match(file.path)
    return match[0] if match else ""


def _folder_of(file: HandIn) -> str:
    return file.path[: file.path.rfind("/") + 1]


def _above(path: str) -> Iterator[str]:
    """Each folder above a path, with its closing slash, from the top down."""
    yield ""
    for slash in re.finditer("/", path):
        yield path[: slash.end()]
