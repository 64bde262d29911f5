"""The labs and their tables: inside an installed package, or beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

DATA = _ROOT / "data"
NOTEBOOKS = {
    1: _ROOT / "notebooks/01_maximum_likelihood.ipynb",
    2: _ROOT / "notebooks/02_nonparametric_density.ipynb",
    3: _ROOT / "notebooks/03_knn_diagnosis.ipynb",
}
