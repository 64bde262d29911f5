"""The oldest packages that the lessons are tested on. A handout runs on whatever is installed."""

import functools
import re
from importlib import metadata

from labcore.language import tr

FLOORS = {"numpy": "1.24", "pandas": "2.1", "matplotlib": "3.8", "ipywidgets": "7.8.1"}
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"  # the same in ipywidgets 7 and 8


def advice(*packages: str) -> str:
    """One sentence about those that are missing or too old, or else nothing."""
    old = [name for name in packages if _numbers(_installed(name)) < _numbers(FLOORS[name])]
    if not old:
        return ""
    return tr(
        "This needs {needs}: run %pip install -U {names} in a cell, and start Jupyter again.",
        needs=", ".join(f"{name} {FLOORS[name]}+" for name in old),
        names=" ".join(old),
    )


@functools.cache
def _installed(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]
