"""Merge another copy of the results folder: an assistant's, or one that a sync client has left."""

import shutil
import tempfile
from pathlib import Path

from labcore.language import tr
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.record.store import DATABASE, Store, plain_errors
from labcore.teacher.grading.record.upgrade import open_results


def merge_record(database: Path, store: Store) -> None:
    """Add what another record has and ours lacks. The other one is left as it is."""
    if not database.is_file():
        raise CannotGrade(tr("{path} is not a results folder", path=database.parent.parent))
    with tempfile.TemporaryDirectory() as scratch:
        # A copy, since it may have to be upgraded first.
        copy = Path(scratch, DATABASE)
        copy.parent.mkdir()
        for suffix in ("", "-journal"):  # the journal undoes the half of a killed command's work
            if Path(f"{database}{suffix}").exists():
                shutil.copyfile(f"{database}{suffix}", f"{copy}{suffix}")
        with plain_errors(database), open_results(Path(scratch)) as other:
            if other.identity != store.identity:
                advice = tr("{path} is not a copy of this results folder, so it was not merged")
                raise CannotGrade(advice.format(path=database))
            store.merge(other)


def merge_stray_records(store: Store) -> None:
    """Merge each second record in state/. A sync client leaves one when two computers write."""
    for path in sorted(store.folder.glob("state/*.sqlite")):
        if path == store.folder / DATABASE:
            continue
        name = digest(path.name, str(path.stat().st_size), str(path.stat().st_mtime_ns))
        if not store.has_imported(name):
            merge_record(path, store)
            store.add_import(name)
            print(tr("Merged {path}. You can delete it.", path=path))
