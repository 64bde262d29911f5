"""Find what was handed in: a file, a folder or a ZIP, and the ZIPs inside them."""

import hashlib
import io
import os
import re
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, cast

from labcore.language import Translations, in_current_language, tr_all
from labcore.tables.save import printable
from labcore.teacher.editions.cells import Unreadable, digest, short_digest
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.record.facts import Arrival
from labcore.teacher.grading.record.store import Store

MAX_FILE = 50 * 10**6
MAX_DEPTH = 4
_JUNK_FILES = re.compile(
    r"(^|/)(\.ipynb_checkpoints|__MACOSX|__pycache__|\.git|\.virtual_documents|\.?venv)/"
    r"|(^|/)(\.ds_store|thumbs\.db|desktop\.ini|(\._|~\$|\.~lock\.)[^/]*)$",
    re.IGNORECASE,
)
_IS_UTF_8, _HAS_PASSWORD, _UNICODE_PATH = 0x800, 0x1, 0x7075  # as the ZIP format numbers them
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class Amount(NamedTuple):
    size: int  # in bytes, unpacked
    files: int


MAX_IN_ALL = Amount(4 * 10**9, 100_000)
MAX_IN_ONE = Amount(10**9, 20_000)  # for each ZIP found, so that a huge one fails alone


class _Found(NamedTuple):
    path: str  # as the teacher sees it, with a ZIP as one more folder
    digest: str
    problem: Translations
    saved: str  # when, in a form that sorts


def collect_files(source: Path, store: Store, ours: Collection[Path]) -> list[Arrival]:
    """Put the bytes of every handed-in file in the store, and return a record of each file.

    `ours` are the teacher's own files and folders. They are skipped if they lie among the others.
    """
    collector = _Collector(store)
    if source.is_dir():
        files = [file for path in _walk(source, ours) for file in collector.on_disk(path, source)]
    elif _is_zip(source.name):
        try:
            with source.open("rb") as packed:
                files = collector.in_zip(packed, 1, MAX_IN_ALL)
        except Unreadable as reason:
            raise CannotGrade(f"{source}: {reason}") from None
    else:
        files = collector.on_disk(source, source.parent)

    paths = {file.path for file in files}
    files = [file for file in files if not _is_checkpoint(file.path, paths)]
    files.sort(key=lambda file: (file.path, file.digest))
    name = _name_on_disk(source.resolve().name)
    delivery = digest(name, *(f"{file.path} {file.digest}" for file in files))
    arrivals = []
    for path, stored_as, problem, saved in files:
        version = short_digest(stored_as) if stored_as else ""
        arrivals.append(Arrival(delivery, name, path, version, stored_as, problem, saved))
    return arrivals


def _walk(source: Path, ours: Collection[Path]) -> Iterator[Path]:
    def raise_error(error: OSError) -> None:
        raise error  # skipping a folder in silence would lose a student's work

    skip = {path.resolve() for path in ours}
    for folder, folders, names in os.walk(source, onerror=raise_error, followlinks=True):
        skip.add(Path(folder).resolve())
        folders[:] = [name for name in folders if _should_search(Path(folder, name), skip)]
        for name in names:
            if not _JUNK_FILES.search(name) and Path(folder, name).resolve() not in skip:
                yield Path(folder, name)


def _should_search(folder: Path, skip: set[Path]) -> bool:
    holds_results = (folder / "grades.csv").exists() and (folder / "summary.html").exists()
    return not (_JUNK_FILES.search(f"{folder.name}/") or folder.resolve() in skip or holds_results)


def _is_checkpoint(path: str, paths: set[str]) -> bool:
    original = path.removesuffix("-checkpoint.ipynb") + ".ipynb"
    return path.endswith("-checkpoint.ipynb") and original in paths


def _is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


class _Collector:
    """A reader of files and ZIPs, which puts their bytes in the store.

    Nothing is unpacked under its own name, so no name in a ZIP can lead out of a folder.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._unpacked = store, Amount(0, 0)

    def on_disk(self, location: Path, top: Path) -> list[_Found]:
        """Store a file from the disk and return it, or the files inside it if it is a ZIP."""
        below = location.relative_to(top)
        path = _name_on_disk(below.as_posix())
        if not location.is_file():
            return [_Found(path, "", tr_all("it is not an ordinary file"), "")]
        saved = datetime.fromtimestamp(location.stat().st_mtime).isoformat(timespec="seconds")
        is_linked = location.resolve() != top.resolve() / below
        if is_linked and not path.lower().endswith((".ipynb", ".zip")):
            return [_Found(path, "", tr_all("it is a link to another file"), saved)]
        try:
            with location.open("rb") as content:
                return self._store_file(content, location.stat().st_size, path, saved, depth=1)
        except PermissionError as error:
            return [
                _Found(path, "", tr_all("it cannot be opened ({why})", why=error.strerror), saved)
            ]

    def in_zip(self, packed: BinaryIO, depth: int, most: Amount) -> list[_Found]:
        """Store and return the files of a ZIP. A ZIP that was seen before is not unpacked again."""
        key = "zip " + hashlib.file_digest(cast(io.BufferedReader, packed), "sha256").hexdigest()
        return self._store.memo(key, list[_Found], lambda: self._unzip(packed, depth, most))

    def _store_file(
        self, content: BinaryIO, size: int, path: str, saved: str, depth: int
    ) -> list[_Found]:
        """Store a file and return it, or the files inside it if it is a ZIP."""
        if not _is_zip(path):
            if size > MAX_FILE:
                problem = tr_all("the file is over the limit of {size:g} MB", size=MAX_FILE / 1e6)
                return [_Found(path, "", problem, saved)]
            return [_Found(path, self._store.keep_bytes(content.read()), {}, saved)]
        with tempfile.SpooledTemporaryFile(MAX_FILE) as copy:
            shutil.copyfileobj(content, copy)
            copy.seek(0)
            try:
                inside = self.in_zip(cast(BinaryIO, copy), depth, MAX_IN_ONE)
            except Unreadable as error:
                copy.seek(0)
                kept = self._store.keep_bytes(copy.read()) if size <= MAX_FILE else ""
                return [
                    _Found(path, kept, tr_all("{why}: ask for the .ipynb", why=error.reason), saved)
                ]
        return [file._replace(path=f"{path}/{file.path}") for file in inside]

    def _unzip(self, packed: BinaryIO, depth: int, most: Amount) -> list[_Found]:
        if depth > MAX_DEPTH:
            raise Unreadable(tr_all("ZIPs are nested deeper than the limit of {n}", n=MAX_DEPTH))
        try:
            archive = zipfile.ZipFile(packed)
        except _DAMAGED:
            raise Unreadable(tr_all("the ZIP is damaged, or is not a ZIP")) from None
        with archive:
            entries = _named_entries(archive)
            if not entries:
                raise Unreadable(tr_all("the ZIP holds no files"))
            self._count_against_limits(
                Amount(sum(entry.file_size for _, entry in entries), len(entries)), most
            )
            return [file for entry in entries for file in self._store_entry(archive, *entry, depth)]

    def _count_against_limits(self, amount: Amount, most: Amount) -> None:
        if over := _exceeded_limit(amount, most):
            raise Unreadable(tr_all("the ZIP holds {over}", over=over))
        self._unpacked = Amount(
            self._unpacked.size + amount.size, self._unpacked.files + amount.files
        )
        if over := _exceeded_limit(self._unpacked, MAX_IN_ALL):
            advice = tr_all("the ZIPs together hold {over}: grade them in parts", over=over)
            raise CannotGrade(in_current_language(advice))

    def _store_entry(
        self, archive: zipfile.ZipFile, path: str, entry: zipfile.ZipInfo, depth: int
    ) -> list[_Found]:
        saved = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*entry.date_time)
        # Python unpacks the rarer methods with no bound on memory.
        is_usual = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if entry.flag_bits & _HAS_PASSWORD or not is_usual:
            problem = tr_all(
                "it has a password, or is compressed in an unusual way: ask for the .ipynb"
            )
            return [_Found(path, "", problem, saved)]
        try:
            with archive.open(entry) as content:
                return self._store_file(
                    cast(BinaryIO, content), entry.file_size, path, saved, depth + 1
                )
        except _DAMAGED:
            return [
                _Found(path, "", tr_all("it is damaged inside the ZIP: ask for it again"), saved)
            ]


def _named_entries(archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    entries = archive.infolist()
    unmarked = [entry.orig_filename for entry in entries if not entry.flag_bits & _IS_UTF_8]
    encoding = _encoding_of("/".join(unmarked).encode("cp437"))
    named = []
    for entry in entries:
        name = entry.orig_filename
        if not entry.flag_bits & _IS_UTF_8:
            name = _unicode_path(entry) or name.encode("cp437").decode(encoding, errors="replace")
        name = name.replace("\\", "/")
        if not name.endswith("/") and not _JUNK_FILES.search(name):
            named.append((str(printable(PurePosixPath(name.lstrip("/")).as_posix())), entry))
    return named


def _unicode_path(entry: zipfile.ZipInfo) -> str:
    """Return the Unicode name that WinRAR and others store beside the local one, or "".

    Python 3.11 does not read it.
    """
    fields = entry.extra
    while len(fields) >= 4:
        kind, length = struct.unpack("<HH", fields[:4])
        if kind == _UNICODE_PATH:
            return fields[9 : 4 + length].decode(errors="replace")  # after a version and a checksum
        fields = fields[4 + length :]
    return ""


def _encoding_of(names: bytes) -> str:
    """Guess the encoding of the file names in a ZIP.

    Chinese Windows names files in GBK where all else uses UTF-8, and does not say so. Short GBK,
    such as that of 郑伟, can be valid UTF-8 too, but then it holds no Chinese.
    """
    text = names.decode(errors="replace")
    is_odd = re.search("[\u0250-\u07ff]", text) and not re.search("[\u3400-\u9fff]", text)
    return "gb18030" if "\ufffd" in text or is_odd else "utf-8"


def _name_on_disk(name: str) -> str:
    if re.search("[\udc80-\udcff]", name):  # bytes that the system could not decode
        name = os.fsencode(name).decode("gb18030", errors="replace")
    return str(printable(name))


def _exceeded_limit(amount: Amount, most: Amount) -> Translations:
    if amount.size > most.size:
        return tr_all("more than the limit of {size:g} GB unpacked", size=most.size / 1e9)
    if amount.files > most.files:
        return tr_all("more than the limit of {n:,} files", n=most.files)
    return {}
