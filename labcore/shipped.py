"""Where the labs and their tables are: inside an installed package, or beside it in a clone."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "data").is_dir()
ROOT = PACKAGE if INSTALLED else PACKAGE.parent

DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
OWN_DATA = "LABCORE_DATA"  # an environment variable: the folder with a teacher's changed tables


def table(name: str) -> Path:
    """Return the path of a lesson's table. A teacher's changed copy is used if there is one."""
    changed = Path(os.environ.get(OWN_DATA) or DATA, f"{name}.csv")
    return changed if changed.is_file() else DATA / f"{name}.csv"
