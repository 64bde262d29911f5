"""Find the edition that a notebook came from, and report when that is uncertain."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from labcore.language import Translations, tr_all
from labcore.teacher.editions.align import align
from labcore.teacher.editions.cells import Notebook, Unreadable
from labcore.teacher.editions.edition import Edition, Role, lines_of, role_of
from labcore.teacher.editions.handouts import Handout, releases
from labcore.teacher.editions.statements import defines, names_passed_to_check


class Origin(NamedTuple):
    edition: Edition
    handout: Handout
    posted: bool  # the teacher has given us that handout


def origins(posted: Sequence[Handout]) -> list[Origin]:
    """Return every known edition: the teacher's first, and then those of our releases."""
    return [
        Origin(edition, handout, handout in posted)
        for handout in [*posted, *releases()]
        for edition in handout.editions
    ]


def recognise(notebook: Notebook, known: list[Origin]) -> tuple[Origin, list[Translations]]:
    """Return the notebook's edition, or else the nearest one, and any reason to doubt it."""
    stamp = notebook.stamp
    for origin in known:
        if origin.posted and "edition" in stamp and origin.edition.stamp == stamp:
            return origin, []

    stamped = [origin for origin in known if origin.edition.id == stamp.get("edition")]
    origin = stamped[0] if stamped else _nearest(notebook, known)
    lab = origin.edition.lab
    if any(candidate.posted and candidate.edition.lab == lab for candidate in known):
        if not origin.posted or (stamp and stamp != origin.edition.stamp):
            return origin, [
                _with_handout_advice(tr_all("it is not from your handout of lab {n}", n=lab), stamp)
            ]
        return origin, []
    if stamped:
        return origin, []
    if "edition" in stamp:
        return origin, [
            _with_handout_advice(tr_all("it is from a handout that was changed"), stamp)
        ]
    difference = next(_signs_of_another_edition(notebook, origin.edition), None)
    return origin, [_with_handout_advice(difference, stamp)] if difference else []


def _nearest(notebook: Notebook, known: list[Origin]) -> Origin:
    """Return the edition that shares the most lines with the notebook."""
    lines = lines_of(notebook.cells)

    def closeness(origin: Origin) -> tuple[int, bool, int]:
        return len(lines & origin.edition.lines), origin.posted, -len(origin.edition.lines)

    nearest = max(known, key=closeness)
    text = "\n".join(cell.source for cell in notebook.cells)
    has_an_exercise = any(defines(text, name) for name in nearest.edition.exercises)
    if not has_an_exercise and nearest.edition.title not in text:
        reason = tr_all("this notebook is not one of the labs")
        if "handout" in notebook.stamp:  # it may be a lab of the teacher's own
            reason = _with_handout_advice(reason, notebook.stamp)
        raise Unreadable(reason)
    return nearest


def _signs_of_another_edition(notebook: Notebook, edition: Edition) -> Iterator[Translations]:
    """Yield differences that a teacher may have made, and that would change what is marked."""
    stamped = notebook.stamp.get("exercises")
    if isinstance(stamped, list) and set(map(str, stamped)) != set(edition.exercises):
        yield tr_all("it came with other exercises")
    for cell in notebook.cells:
        role, number = role_of(cell)
        if role is Role.QUESTION and number not in edition.questions:
            yield tr_all("it has a question {n}, which the lesson lacks", n=number)
        if cell.kind == "code":
            for name in names_passed_to_check(cell.source):
                if name not in edition.exercises:
                    yield tr_all("it checks {name}, which the lesson lacks", name=name)

    aligned = zip(align(notebook.cells, edition), notebook.cells, strict=True)
    present = {part: cell for part, cell in aligned if part and part.question}
    for number in edition.questions.keys() - {part.question for part in present}:
        yield tr_all("it lacks question {n}", n=number)
    for part, cell in present.items():
        if part.role is Role.QUESTION and part.cell.source.strip() not in cell.source:
            yield tr_all("its question {n} is reworded", n=part.question)


def _with_handout_advice(why: Translations, stamp: dict[str, object]) -> Translations:
    if "handout" in stamp:
        return tr_all(
            "{why}: if you posted the ZIP that holds {folder}, pass it with --handout",
            why=why,
            folder=str(stamp["handout"])[:80],
        )
    return tr_all(
        "{why}: if it is from another handout of yours, pass that ZIP with --handout."
        " Or accept it as it is",
        why=why,
    )
