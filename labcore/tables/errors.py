"""Errors about a user's own file. A notebook shows their advice alone, with no traceback."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from labcore.language import tr


class _NoTraceback:
    """A base class for errors that a notebook shows as a message only."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython shows in place of the traceback."""
        return [str(self)]


class TableError(_NoTraceback, ValueError):
    """A problem with a user's table, or with the options given for it."""


class NoSuchFile(_NoTraceback, FileNotFoundError):
    """The file that the user named does not exist."""


@contextlib.contextmanager
def name_file_in_errors(path: str | Path) -> Iterator[None]:
    """Add the file's name to any ValueError or FileNotFoundError raised inside this block."""
    try:
        yield
    except FileNotFoundError:
        folder = Path(path).expanduser().resolve().parent
        advice = tr(
            "{name} is not in {folder}. Check its name.", name=Path(path).name, folder=folder
        )
        raise NoSuchFile(advice) from None
    except ValueError as problem:
        raise TableError(f"{Path(path).name}: {problem}") from None
