"""Write the files that a teacher opens. Only stale ones are made, and no edited one is lost."""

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
        self.locked: list[Path] = []  # Excel has these open

    def put(self, name: str, facts: object, make: Callable[[], bytes]) -> str:
        """Make this file, unless it is there as these facts made it. Give a digest of the facts."""
        self._wanted.add(name)
        made_from = digest(self._release, repr(facts))
        path = self.path / name
        try:
            if not path.is_file() or self._made_from(name) != made_from:
                content = make()
                self._keep_if_edited(name)
                self._store.add_published(name, digest(content), made_from)
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, content)
        except PermissionError:
            if path.suffix not in (".xlsx", ".csv"):
                raise
            self.locked.append(path)
        return made_from

    def sweep(self) -> None:
        """Remove the files of ours that are no longer wanted."""
        # Where letter case does not count, an old name may lead to a file that is wanted.
        wanted = {name.casefold() for name in self._wanted}
        for name in {name for name, _ in self._published}:
            if name.casefold() not in wanted and (self.path / name).is_file():
                self._keep_if_edited(name)
                (self.path / name).unlink()

    def edited_sheets(self) -> list[str]:
        """The kept copies of rebuilt sheets that someone had typed in."""
        copies = sorted(self.path.glob("kept/*/grade*"))
        return [copy.relative_to(self.path).as_posix() for copy in copies]

    def _made_from(self, name: str) -> str | None:
        """None, if the file is not as we wrote it."""
        return self._published.get((name, digest((self.path / name).read_bytes())))

    def _keep_if_edited(self, name: str) -> None:
        if not (self.path / name).is_file() or self._made_from(name) is not None:
            return
        content = (self.path / name).read_bytes()
        copy = self.path / "kept" / self._now / name
        while copy.exists() and copy.read_bytes() != content:
            copy = copy.with_stem(f"{copy.stem}+")
        if content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(copy, content)
