"""Where the tables and the notebooks are: inside an installed package, or beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent

DATA = _ROOT / "data"
NOTEBOOKS = dict(enumerate(sorted((_ROOT / "notebooks").glob("0[1-3]_*.ipynb")), start=1))
