import argparse
import os
import platform
from importlib.metadata import version

from benchmarks import estimators, notebooks, pages, sliders, tables

PARTS = {
    "estimators": estimators.against_libraries,
    "growth": estimators.growth,
    "tables": tables.against_pandas,
    "sliders": sliders.in_jupyterlab,
    "pages": pages.built_and_dragged,
    "notebooks": notebooks.run_all_and_import,
    "grading": notebooks.grading,
    "term": notebooks.term,
    "large-term": lambda: notebooks.term(1200),
}
USUAL = [part for part in PARTS if part != "large-term"]  # that one alone takes most of an hour

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("--only", nargs="+", choices=PARTS, default=USUAL)
chosen = parser.parse_args().only
packages = ("numpy", "scipy", "scikit-learn", "matplotlib", "jupyterlab")
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, ", end="")
print(", ".join(f"{name} {version(name)}" for name in packages))
for part in chosen:
    print(f"\n## {part}\n")
    PARTS[part]()
