"""Find what was handed in: a file, a folder or a ZIP, and the ZIPs inside them."""

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from labcore.grading.errors import CannotGrade, Unreadable
from labcore.language import tr

MOST_FILE = 50 * 10**6
MOST_IN_ALL = (4 * 10**9, 100_000)  # bytes unpacked, and files
MOST_IN_ONE = (10**9, 20_000)  # the same for each ZIP that is found, so that it costs only itself
MOST_DEPTH = 4
_LITTER = re.compile(
    r"(^|/)(\.ipynb_checkpoints|__MACOSX|__pycache__|\.git|\.virtual_documents|\.?venv)/"
    r"|(^|/)(\.ds_store|thumbs\.db|desktop\.ini|(\._|~\$|\.~lock\.)[^/]*)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # as the teacher sees it, with a ZIP as one more folder
    saved: str = ""  # when, in a form that sorts
    location: Path | None = None  # where its bytes are,
    problem: str = ""  # or why there are none


def collect(source: Path, unpack_to: Path, ours: Collection[Path]) -> list[File]:
    """`ours` are the results and the roster, which may lie among the files."""
    unpacker = _Unpacker(unpack_to)
    if source.is_dir():
        files = [each for file in _walk(source, ours) for each in unpacker.opened(file, depth=1)]
    elif source.suffix.lower() == ".zip":
        try:
            files = unpacker.entries(source, PurePosixPath(), 1, MOST_IN_ALL)
        except Unreadable as reason:
            raise CannotGrade(f"{source}: {reason}") from None
    else:
        files = unpacker.opened(_on_disk(source, source.name), depth=1)
    paths = {str(file.path) for file in files}

    def is_checkpoint(path: str) -> bool:
        return "-checkpoint.ipynb" in path and path.replace("-checkpoint.ipynb", ".ipynb") in paths

    return sorted((f for f in files if not is_checkpoint(str(f.path))), key=lambda f: f.path)


def _walk(source: Path, ours: Collection[Path]) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise error  # skipping a folder in silence would lose a student's work

    skip = {path.resolve() for path in ours}
    for folder, folders, names in os.walk(source, onerror=refuse, followlinks=True):
        skip.add(Path(folder).resolve())
        folders[:] = [
            name
            for name in folders
            if not _LITTER.search(f"{name}/")
            and Path(folder, name).resolve() not in skip
            and not all(Path(folder, name, own).exists() for own in ("grades.csv", "summary.html"))
        ]
        for path in (Path(folder, name) for name in names):
            if not _LITTER.search(path.name) and path.resolve() not in skip:
                yield _on_disk(path, path.relative_to(source).as_posix())


def _on_disk(location: Path, name: str) -> File:
    path = PurePosixPath(decoded(os.fsencode(name)) if re.search("[\udc80-\udcff]", name) else name)
    if not location.is_file():
        return File(path, problem=tr("it is not an ordinary file"))
    saved = datetime.fromtimestamp(location.stat().st_mtime).isoformat(timespec="seconds")
    problem = _too_large(path, location.stat().st_size)
    return File(path, saved, None if problem else location, problem)


def decoded(text: bytes) -> str:
    """Chinese Windows writes GBK where all else writes UTF-8, and does not say so.

    Short GBK, such as that of 郑伟, can be valid UTF-8 too, but then it holds no Chinese.
    """
    as_utf8, as_gbk = (text.decode(name, errors="replace") for name in ("utf-8", "gb18030"))
    is_utf8 = "\ufffd" not in as_utf8 and not re.search("[\u0250-\u07ff]", as_utf8)
    return as_utf8 if is_utf8 else as_gbk


def _too_large(path: PurePosixPath, size: int) -> str:
    if size <= MOST_FILE or path.suffix.lower() == ".zip":
        return ""
    return tr("the file is over the limit of {size:g} MB", size=MOST_FILE / 1e6)


class _Unpacker:
    """Entries are written under numbers, so no name in a ZIP can lead out of the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._bytes, self._files = folder, 0, 0

    def opened(self, file: File, depth: int) -> list[File]:
        """The file itself, or what it holds if it is a ZIP."""
        if file.path.suffix.lower() != ".zip" or not file.location:
            return [file]
        try:
            return self.entries(file.location, file.path, depth, MOST_IN_ONE)
        except Unreadable as reason:
            return [
                File(file.path, file.saved, problem=tr("{why}: ask for the .ipynb", why=reason))
            ]

    def entries(
        self, zip_: Path, path: PurePosixPath, depth: int, most: tuple[int, int]
    ) -> list[File]:
        if depth > MOST_DEPTH:
            raise Unreadable(tr("ZIPs are nested deeper than the limit of {n}", n=MOST_DEPTH))
        try:
            archive = zipfile.ZipFile(zip_)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise Unreadable(tr("the ZIP is damaged, or is not a ZIP")) from None
        with archive:
            named = [(_name(entry), entry) for entry in archive.infolist()]
            named = [(n, e) for n, e in named if not n.endswith("/") and not _LITTER.search(n)]
            size = sum(entry.file_size for _, entry in named)
            if not named:
                raise Unreadable(tr("the ZIP holds no files"))
            if over := _over(size, len(named), most):
                raise Unreadable(tr("the ZIP holds {over}", over=over))
            self._bytes, self._files = self._bytes + size, self._files + len(named)
            if over := _over(self._bytes, self._files, MOST_IN_ALL):
                raise CannotGrade(
                    tr("the ZIPs together hold {over}: grade them in parts", over=over)
                )
            files = [
                self._unpacked(archive, entry, path / name, f"{self._files - place}")
                for place, (name, entry) in enumerate(named)
            ]
        return [each for file in files for each in self.opened(file, depth + 1)]

    def _unpacked(
        self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: PurePosixPath, number: str
    ) -> File:
        saved = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*entry.date_time)
        if problem := _too_large(path, entry.file_size):
            return File(path, saved, problem=problem)
        # Python unpacks the rarer methods with no bound on memory.
        if entry.flag_bits & 1 or entry.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            return File(
                path, saved, problem=tr("it has a password, or a rare packing: ask for the .ipynb")
            )
        try:
            with archive.open(entry) as packed, (self._folder / number).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
            return File(path, saved, problem=tr("it is damaged inside the ZIP: ask for it again"))
        return File(path, saved, self._folder / number)


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.orig_filename
    name = name if entry.flag_bits & 0x800 else decoded(name.encode("cp437"))
    return name.replace("\\", "/").lstrip("/")


def _over(size: int, count: int, most: tuple[int, int]) -> str:
    if size > most[0]:
        return tr("more than the limit of {size:g} GB unpacked", size=most[0] / 1e9)
    return tr("more than the limit of {n:,} files", n=most[1]) if count > most[1] else ""
