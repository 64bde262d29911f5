"""Tell from a file's path whose place on Moodle, Canvas or Blackboard it came from."""

import re

_LAYOUTS = (
    # Moodle: "Ada Okafor_4711_assignsubmission_file/", as a folder or at the start of a name
    r"(?P<person>[^/]*_\d+)_assignsubmission_[a-z]+_?",
    # Blackboard: "Lab 1_aokafor_attempt_2024-03-01-10-00-00_lab1.ipynb"
    r"[^/]*?_(?P<person>[^_/]+)_attempt_\d{4}(?:-\d\d){5}",
    # Canvas: "okaforada_LATE_51201_90210_lab1.ipynb"
    r"[^\W\d_]+_(?:LATE_)?(?P<person>\d+)_\d+_",
)


def place_of(path: str) -> str:
    """Return a name for the person's place that this path is in, or "" if it is in none."""
    for part in path.split("/"):
        for layout in _LAYOUTS:
            if match := re.match(layout, part):
                return match["person"]
    return ""
