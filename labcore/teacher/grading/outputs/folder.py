"""Write the files that a teacher opens, but only those that are out of date.

A file that someone has edited is copied before it is replaced or removed.
"""

from collections.abc import Callable
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from labcore.tables.save import write_atomically
from labcore.teacher.editions.cells import digest
from labcore.teacher.grading.record.store import Store


class OutputFolder:
    def __init__(self, store: Store) -> None:
        self._store, self.path = store, store.folder
        self._published = store.published()
        self._release = version("labcore")
        self._wanted: set[str] = set()
        self._now = datetime.now().strftime("%Y-%m-%d-%H%M%S")
        self.locked: list[Path] = []  # another program, such as Excel, has these open
        self.kept: list[Path] = []  # the copies that have just been made of edited files

    def write_if_stale(self, name: str, facts: object, make: Callable[[], bytes]) -> str:
        """Write this file, unless it is already there, unedited and made from the same facts.

        Return a digest of the facts.
        """
        self._wanted.add(name)
        made_from = digest(self._release, repr(facts))
        path = self.path / name
        try:
            if not path.is_file() or self._made_from(name) != made_from:
                content = make()
                self._back_up_if_edited(name)
                self._store.add_published(name, digest(content), made_from)
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, content)
        except PermissionError:
            self.locked.append(path)
        return made_from

    def remove_unwanted(self) -> None:
        """Remove the files that we wrote earlier and that are no longer wanted."""
        # If the file system ignores letter case, an old name may be that of a wanted file.
        wanted = {name.casefold() for name in self._wanted}
        for name in {name for name, _ in self._published}:
            if name.casefold() not in wanted and (self.path / name).is_file():
                self._back_up_if_edited(name)
                try:
                    (self.path / name).unlink()
                except PermissionError:
                    self.locked.append(self.path / name)

    def edited_sheets(self) -> list[str]:
        """Return the paths of the backups of rebuilt sheets that someone had typed in."""
        copies = sorted(self.path.glob("kept/*/grade*"))
        return [copy.relative_to(self.path).as_posix() for copy in copies]

    def _made_from(self, name: str) -> str | None:
        """Return the digest of the facts that the file was made from, or None if it was changed."""
        return self._published.get((name, digest((self.path / name).read_bytes())))

    def _back_up_if_edited(self, name: str) -> None:
        if not (self.path / name).is_file() or self._made_from(name) is not None:
            return
        content = (self.path / name).read_bytes()
        copy = self.path / "kept" / self._now / name
        while copy.exists() and copy.read_bytes() != content:
            copy = copy.with_stem(f"{copy.stem}+")
        if content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(copy, content)
            if name != "marks.xlsx":  # that one is meant to be edited, and has been read
                self.kept.append(copy)
