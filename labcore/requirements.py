"""The oldest package versions that the lessons are tested on.

A handout runs on whatever versions are installed.
"""

import functools
import re
from importlib import metadata

from labcore.language import tr

FLOORS = {"numpy": "1.24", "pandas": "2.1", "matplotlib": "3.8", "ipywidgets": "7.8.1"}
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"  # the same in ipywidgets 7 and 8


def advice(*packages: str) -> str:
    """Return a sentence on how to install the packages that are missing or too old, or else ""."""
    old = [
        name
        for name in packages
        if _version_parts(_installed_version(name)) < _version_parts(FLOORS[name])
    ]
    if not old:
        return ""
    return tr(
        "This needs {needs}: run %pip install -U {names} in a cell, and start Jupyter again.",
        needs=", ".join(f"{name} {FLOORS[name]}+" for name in old),
        names=" ".join(old),
    )


@functools.cache
def _installed_version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def _version_parts(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]
