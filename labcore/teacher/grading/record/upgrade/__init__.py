"""Open a results folder, and first convert one that an earlier release wrote.

Nothing outside this package knows of earlier formats. A conversion is one transaction, so a run
that is stopped leaves the old folder as it was.
"""

import io
import json
import secrets
import zipfile
from pathlib import Path

from labcore.language import tr
from labcore.tables.save import write_atomically
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.record.store import FORMAT, Store
from labcore.teacher.grading.record.upgrade import early_releases, release_0_3
from labcore.teacher.grading.record.upgrade.convert import convert

INDEX = "state/index.json"  # every release since 0.2.0 looks here for the format
COPY = "kept/before-the-upgrade.zip"
_FIRST_WITH_A_DATABASE = 2


def check_has_results(folder: Path) -> None:
    """Stop the command if nothing has been graded into this folder."""
    if not (folder / "state").is_dir() and not (folder / "grades.csv").exists():
        raise CannotGrade(tr("{path} holds no results: run labcore grade first", path=folder))


def open_results(folder: Path) -> Store:
    """Return the folder's store, in today's format. An empty folder gets a new one."""
    index = early_releases.json_at(folder / INDEX) if (folder / INDEX).exists() else {}
    too_new = CannotGrade(
        tr("{path} was written by a later labcore: upgrade this one", path=folder)
    )
    if index.get("format", 0) > FORMAT:
        raise too_new
    store = Store(folder)
    try:
        if store.format > FORMAT:
            raise too_new
        if store.format != FORMAT or index.get("format") != FORMAT:
            with store.lock():
                _upgrade(store, index)
    except BaseException:
        store.close()
        raise
    return store


def _upgrade(store: Store, index: dict[str, object]) -> None:
    folder = store.folder
    if store.format == _FIRST_WITH_A_DATABASE:
        with store.transaction():
            convert(release_0_3.read_folder(store), store)
    elif store.format != FORMAT:
        if index.get("format") in range(_FIRST_WITH_A_DATABASE, FORMAT + 1):
            advice = tr("{path} has lost its record: put state/ back from a copy", path=folder)
            raise CannotGrade(advice)
        has_results = index or (folder / "grades.csv").exists()
        if has_results:
            _keep_a_copy(folder)
        with store.transaction():
            if has_results:
                convert(early_releases.read_folder(folder, index), store)
            else:
                store.create(secrets.token_hex(16))
    write_atomically(folder / INDEX, json.dumps(dict(format=FORMAT)).encode())
    for path in folder.glob("state/files/*.json"):
        path.unlink()


def _keep_a_copy(folder: Path) -> None:
    patterns = ["marks.xlsx", "grade*.csv", "grade*.xlsx", "summary.html", "feedback/*.html"]
    patterns += [INDEX, "state/marks.xlsx", "state/files/*.json"]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for pattern in patterns:
            for path in folder.glob(pattern):
                archive.write(path, path.relative_to(folder))
    (folder / COPY).parent.mkdir(exist_ok=True)
    write_atomically(folder / COPY, packed.getvalue())
