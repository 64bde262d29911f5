"""Read each handed-in file against the handouts that the folder knows."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from importlib.metadata import version

from labcore.homework import course
from labcore.language import Translations, tr_all
from labcore.teacher.editions.cells import Unreadable, digest, read_notebook
from labcore.teacher.editions.handouts import read_handout, releases
from labcore.teacher.editions.recognise import Origin, origins, recognise
from labcore.teacher.editions.submission import Submission, read_submission
from labcore.teacher.grading.record.store import Store


@dataclass
class HandoutSummary:
    """What the grading rules need to know of the handouts, which are slow to unpack."""

    tables: set[str]  # the paths of their data
    items: dict[int, list[str]]  # each lab's exercises and questions, in its newest handout
    checks: dict[int, list[str]]  # the digests of the teacher's own exercises.py, for each lab


def read_files(store: Store, again: Collection[str] = ()) -> None:
    """Read the files that have not been read yet, and those whose version is in `again`."""
    unread = store.unread(again)
    if not unread:
        return
    known = known_editions(store)
    for file_version, name in sorted(unread.items()):
        submission, problems = _read(store.bytes_of(name), known)
        with store.transaction():
            store.add_reading(file_version, submission, problems)


def known_editions(store: Store) -> list[Origin]:
    """Return the editions in the teacher's handouts, the newest first, and then our own."""
    posted = [read_handout(store.bytes_of(name)) for name in store.handouts()]
    return origins(sorted(posted, key=lambda handout: handout.made, reverse=True))


def summary_of_handouts(store: Store) -> HandoutSummary:
    def summarise() -> HandoutSummary:
        summary = HandoutSummary(set(), {}, {})
        for edition, handout, is_posted in known_editions(store):
            summary.tables.update(handout.data)
            if is_posted or handout is releases()[-1]:
                summary.items.setdefault(edition.lab, [*edition.exercises, *edition.questions])
            if set(edition.exercises) - course.exercises().keys():
                own_exercises = handout.files.get(course.OWN_FILE, b"")
                summary.checks.setdefault(edition.lab, []).append(digest(own_exercises))
        return summary

    key = digest("handouts", version("labcore"), *store.handouts())
    return store.memo(key, HandoutSummary, summarise)


def _read(content: bytes, known: list[Origin]) -> tuple[Submission | None, list[Translations]]:
    try:
        if content and not re.match(rb"\W{0,99}\{", content):
            raise Unreadable(tr_all("it is not a notebook: ask for the .ipynb, alone or in a ZIP"))
        notebook = read_notebook(content)
        origin, problems = recognise(notebook, known)
        return read_submission(notebook, origin.edition), problems
    except Unreadable as error:
        return None, [error.reason]
