"""Write a ZIP of each lab's finished reports, laid out as the platform's download was (rule 7)."""

import io
import re
import zipfile
from collections import defaultdict

from labcore.language import tr
from labcore.teacher.grading.intake.platforms import person_at, place_of
from labcore.teacher.grading.outputs.folder import OutputFolder
from labcore.teacher.grading.record.facts import File
from labcore.teacher.grading.record.graded_lab import GradedLab
from labcore.teacher.grading.record.ledger import Ledger


def write_return_zip(
    folder: OutputFolder,
    ledger: Ledger,
    lab: int,
    pages: dict[File, str],
    made_from: dict[str, str],
) -> str:
    """Write the lab's ZIP, and return a line about it. `pages` names each notebook's report."""
    labs, layout = ledger.graded_in(lab), _Layout(ledger)
    finished = [graded for graded in labs if not graded.outstanding]
    reports: dict[str, str] = {}  # each page, by its path in the ZIP
    for graded in finished:
        path = _safe(layout.path_for(graded))
        if path in reports:
            path = f"{path.removesuffix('.html')}_{len(reports)}.html"
        reports[path] = pages[graded.file]

    def make() -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:  # most of a report is packed already
            for path, page in reports.items():
                archive.write(folder.path / page, path)
        return packed.getvalue()

    name = f"return/lab{lab}.zip"
    if reports:
        inputs = [(path, made_from[page]) for path, page in reports.items()]
        folder.write_if_stale(name, inputs, make)
    if not labs:
        return ""
    line = tr("Lab {lab}: finished reports: {n}. Not finished yet: {held}.")
    line = line.format(lab=lab, n=len(finished), held=len(labs) - len(finished))
    if reports:
        line += " " + tr("The finished ones are in {name}.", name=name)
    if any(place and place.platform == "Canvas" for place in map(place_of, reports)):
        line += " " + tr(
            "Canvas gives each report the name of the student's own file, so tell them to change "
            "its ending to .html."
        )
    return line


class _Layout:
    def __init__(self, ledger: Ledger) -> None:
        self._index = ledger.index
        self._senders = defaultdict(set)  # whose notebooks each ZIP and each place holds
        for file in ledger.files:
            if file.submission and not file.is_set_aside:
                for container in [*_zips_in(file.path), person_at(file.path)]:
                    self._senders[container].add(file.student)

    def path_for(self, graded: GradedLab) -> str:
        """Return where the report goes: where its notebook was, if that is the student's alone."""
        own_name = f"lab{graded.lab}_report.html"
        path = self._path_to_answer(graded)
        if not self._is_theirs_alone(path, graded):
            return f"{graded.student} {own_name}"
        place = place_of(path)
        if place and place.platform == "Moodle":
            is_a_folder = f"{place.prefix}/" in path
            return place.prefix + ("/" if is_a_folder else "") + own_name
        download = ""
        for container in _zips_in(path):
            if len(self._senders[container]) == 1:
                path = container.removesuffix("/")
                break
            download = container
        return re.sub(r"\.\w+$", "", path.removeprefix(download)) + ".html"

    def _path_to_answer(self, graded: GradedLab) -> str:
        """Return the notebook's path. For one that came by email, take a place in their name."""
        if not place_of(graded.file.path):
            for rival in graded.rivals:
                place = place_of(rival.path)
                if place and graded.student in set().union(*self._index.mentioned_in(place.name)):
                    return rival.path
        return graded.file.path

    def _is_theirs_alone(self, path: str, graded: GradedLab) -> bool:
        if person_at(path) and self._senders[person_at(path)] != {graded.file.student}:
            return False
        return not self._index.names_someone_else(path, graded.student)


def _zips_in(path: str) -> list[str]:
    return [path[: match.end()] for match in re.finditer(r"\.zip/", path, re.IGNORECASE)]


def _safe(path: str) -> str:
    parts = [re.sub(r'[<>:"|?*\x00-\x1f]', "_", part) for part in path.split("/")]
    return "/".join(part for part in parts if part.strip(". "))
