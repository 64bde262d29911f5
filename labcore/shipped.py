"""The labs and their tables: inside an installed package, or beside it in a clone."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "data").is_dir()
_ROOT = PACKAGE if INSTALLED else PACKAGE.parent

DATA = _ROOT / "data"
NOTEBOOKS = {
    1: _ROOT / "notebooks/01_maximum_likelihood.ipynb",
    2: _ROOT / "notebooks/02_nonparametric_density.ipynb",
    3: _ROOT / "notebooks/03_knn_diagnosis.ipynb",
}
EDITIONS = {
    "en": NOTEBOOKS,
    "zh": {
        1: _ROOT / "notebooks/zh/01_最大似然估计.ipynb",
        2: _ROOT / "notebooks/zh/02_非参数密度估计.ipynb",
        3: _ROOT / "notebooks/zh/03_k近邻诊断.ipynb",
    },
}
