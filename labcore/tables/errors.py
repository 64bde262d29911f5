"""Errors about a user's own file. A notebook shows their advice alone, with no traceback."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from labcore.language import tr


class _Alone:
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of the traceback."""
        return [str(self)]


class TableError(_Alone, ValueError):
    pass


class NoSuchFile(_Alone, FileNotFoundError):
    pass


@contextlib.contextmanager
def name_file_in_errors(path: str | Path) -> Iterator[None]:
    """Whatever is wrong with this file, say so under its name."""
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
