"""A handout: the notebooks, with the data and the exercises that came beside them."""

import difflib
import functools
import io
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labcore import shipped
from labcore.homework import course
from labcore.homework.exercise import Exercise
from labcore.language import N_, tr_all
from labcore.teacher.editions.cells import Unreadable, digest, read_notebook
from labcore.teacher.editions.edition import Edition, edition_of, lab_of

RELEASED = Path(__file__).with_name("released")
MAX_UNPACKED = 200 * 10**6
# An edition's id is stored in results folders, and 0.2.0 kept its exercises in the package.
_EXERCISE_PATHS = (course.OWN_FILE, "labcore/homework/exercises/")
_UNDECLARED = N_(
    "the handout checks {name}, but does not declare it. Declare it in an exercises.py, add that "
    "file to the ZIP beside the notebooks, and pass the ZIP with --handout"
)


@dataclass(frozen=True, eq=False)
class Handout:
    files: dict[str, bytes]  # by their paths in the student's folder
    made: tuple[int, ...] = ()  # the date and the time of its ZIP

    @cached_property
    def data(self) -> dict[str, bytes]:
        return {
            path: content
            for path, content in sorted(self.files.items())
            if path.startswith("data/") and not path.endswith(".md")
        }

    @cached_property
    def companions(self) -> str:
        """A digest of the files, other than the notebooks, that affect the marks."""
        checks = [path for path in sorted(self.files) if path.startswith(_EXERCISE_PATHS)]
        return digest(*(digest(path, self.files[path]) for path in [*self.data, *checks]))

    @cached_property
    def editions(self) -> list[Edition]:
        found = []
        for path, content in sorted(self.files.items()):
            if path.endswith(".ipynb"):
                notebook = read_notebook(content)
                if lab := lab_of(notebook):
                    found.append(edition_of(notebook, lab, self.companions))
        return found

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """The built-in exercises and the teacher's own, by name.

        This runs the teacher's code, so it must never be used on a student's ZIP.
        """
        named = {name for edition in self.editions for name in edition.exercises}
        if named <= course.exercises().keys():
            return course.exercises()
        if course.OWN_FILE in self.files:
            return course.exercises() | course.own_exercises(self.files[course.OWN_FILE])
        return course.exercises()

    def check_exercises(self, declared: Collection[str]) -> None:
        """Raise Unreadable if a notebook checks an exercise that is not among those declared."""
        for edition in self.editions:
            for name in edition.exercises:
                if name not in declared:
                    raise Unreadable(tr_all(_UNDECLARED, name=name))


def read_handout(content: bytes) -> Handout:
    """Return the handout that these bytes of a ZIP hold, or raise Unreadable."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if sum(entry.file_size for entry in entries) > MAX_UNPACKED:
                raise Unreadable(tr_all("it unpacks to over {size:g} MB", size=MAX_UNPACKED / 1e6))
            below_the_top = {entry.filename.partition("/")[2]: entry for entry in entries}
            files = {path: archive.read(entry) for path, entry in below_the_top.items()}
            return Handout(files, max((entry.date_time for entry in entries), default=()))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise Unreadable(tr_all("the ZIP is damaged, or is not a ZIP")) from None


def shipped_data() -> dict[str, bytes]:
    """Return the data files that come with labcore, by their paths in a handout."""
    return {f"data/{path.name}": path.read_bytes() for path in shipped.DATA.glob("*.*")}


@functools.cache
def releases() -> list[Handout]:
    """Return the lessons of each release, oldest first, and then those that are installed."""
    paths = sorted(RELEASED.glob("*.zip"), key=_release_number)
    frozen = [read_handout(path.read_bytes()) for path in paths]
    notebooks = {
        name: lab.notebook(language).read_bytes()
        for lab in course.labs().values()
        for language, name in lab.notebooks.items()
    }
    return [*frozen, Handout(notebooks | shipped_data())]


def _release_number(path: Path) -> list[int]:
    return [int(part) for part in path.stem.split(".")]


def topic_of(wording: str) -> str:
    """Return an id for what a question asks, whatever its number.

    A built-in question has the same id in every language.
    """
    return _topic(_english_wordings().get(wording, wording))


@functools.cache
def earlier_topic(wording: str) -> str | None:
    """Return the topic of the built-in question that this one rewords, or None."""

    def likeness(other: str) -> float:
        return difflib.SequenceMatcher(None, wording, other, autojunk=False).ratio()

    nearest = max(_english_wordings(), key=likeness)
    if likeness(nearest) < 0.6 or topic_of(nearest) == topic_of(wording):
        return None
    return topic_of(nearest)


def _topic(wording: str) -> str:
    return "q" + digest(" ".join(wording.split()))[:8]


@functools.cache
def _english_wordings() -> dict[str, str]:
    originals: dict[str, str] = {}
    for release in releases():
        english = {edition.lab: edition for edition in release.editions if edition.language == "en"}
        for edition in release.editions:
            original = english.get(edition.lab, edition)
            for number in edition.questions.keys() & original.questions.keys():
                originals.setdefault(edition.wording(number), original.wording(number))
    return originals
