"""A ZIP of each lab's finished reports, laid out as the platform's download was."""

import io
import re
import zipfile
from collections import defaultdict

from labcore.language import tr
from labcore.teacher.grading.outputs.folder import OutputFolder
from labcore.teacher.grading.record.handins import HandIn
from labcore.teacher.grading.record.ledger import Ledger, Work

# Moodle finds the student by this much of a folder's or a file's name.
_MOODLE = re.compile(r"[^_/]*_\d+_assignsubmission_[a-z]+_?")


def write_return_zip(
    folder: OutputFolder,
    ledger: Ledger,
    lab: int,
    pages: dict[HandIn, str],
    made_from: dict[str, str],
) -> str:
    """Write the lab's ZIP, and give a line about it."""
    works = ledger.works_of(lab)
    layout = _Layout(ledger, lab)
    reports: dict[str, str] = {}  # each page, by its place in the ZIP
    finished = [work for work in works if not work.outstanding]
    for work in finished:
        for place in layout.places_of(work):
            if place in reports:
                place = f"{place.removesuffix('.html')}_{len(reports)}.html"
            reports[place] = pages[work.hand_in]

    def make() -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:  # most of a report is packed already
            for place, name in reports.items():
                archive.write(folder.path / name, place)
        return packed.getvalue()

    name = f"return/lab{lab}.zip"
    if reports:
        folder.write_if_stale(
            name, [(place, made_from[page]) for place, page in reports.items()], make
        )
    if not works:
        return ""
    line = tr("Lab {lab}: finished reports in {name}: {n}. Held back: {held}.")
    return line.format(lab=lab, name=name, n=len(finished), held=len(works) - len(finished))


class _Layout:
    def __init__(self, ledger: Ledger, lab: int) -> None:
        self._group = ledger.group
        self._paths = defaultdict(list)  # of each student's files for this lab
        self._owners = defaultdict(set)  # of the notebooks in each ZIP, and in each Moodle folder
        for hand_in in ledger.hand_ins:
            if hand_in.student and hand_in.lab == lab and hand_in.use is not False:
                self._paths[hand_in.student.key].append(hand_in.path)
                for container in [*_zips_in(hand_in.path), *_MOODLE.findall(hand_in.path)]:
                    self._owners[container].add(hand_in.student.key)

    def places_of(self, work: Work) -> list[str]:
        """Where the notebook was. A path that names someone else would send them this report."""
        own_name = f"lab{work.lab}_report.html"
        paths = [work.hand_in.path, *self._paths[work.student.key]]
        paths = [path for path in paths if self._is_theirs(path, work)]
        # A file that came by email goes back through Moodle, if another did.
        for path in paths:
            if match := _MOODLE.search(path):
                is_a_folder = path[match.end() :].startswith("/")
                return [_safe(match[0] + ("/" if is_a_folder else "") + own_name)]
        if not paths:
            return [_safe(f"{work.student} {own_name}")]
        path, shared = paths[0], ""
        for container in _zips_in(path):
            if len(self._owners[container]) == 1:
                path = container.removesuffix("/")
                break
            shared = container
        return [_safe(re.sub(r"\.\w+$", "", path.removeprefix(shared)) + ".html")]

    def _is_theirs(self, path: str, work: Work) -> bool:
        if any(len(self._owners[folder]) > 1 for folder in _MOODLE.findall(path)):
            return False
        return all(not named or work.student in named for named in self._group.in_path(path))


def _zips_in(path: str) -> list[str]:
    return [path[: match.end()] for match in re.finditer(r"\.zip/", path, re.IGNORECASE)]


def _safe(path: str) -> str:
    parts = [re.sub(r'[<>:"|?*\x00-\x1f]', "_", part) for part in path.split("/")]
    return "/".join(part for part in parts if part.strip(". "))
