import argparse
import os
import platform
from importlib.metadata import version

from benchmarks import estimators, notebooks, sliders

PARTS = {
    "estimators": estimators.against_libraries,
    "growth": estimators.growth,
    "sliders": sliders.in_jupyterlab,
    "notebooks": notebooks.run_all_and_import,
    "grading": notebooks.grading,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
chosen = parser.parse_args().only
packages = ("numpy", "scipy", "scikit-learn", "matplotlib", "jupyterlab")
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, ", end="")
print(", ".join(f"{name} {version(name)}" for name in packages))
for part in chosen:
    print(f"\n## {part}\n")
    PARTS[part]()
