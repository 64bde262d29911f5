"""Tell from a file's path whose place on a teaching platform it came from."""

import functools
import re
from typing import NamedTuple

# How a folder's or a file's name begins. `id` tells one person from another.
_LAYOUTS = {
    # Ada Okafor_4711_assignsubmission_file
    "Moodle": r"(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_[a-z]+_?",
    # Lab 1_aokafor_attempt_2024-03-01-10-00-00_lab1.ipynb. The id is often the student number.
    "Blackboard": r"[^/]*?_(?P<name>(?P<id>[^_/]+))_attempt_\d{4}(?:-\d\d){5}",
    # okaforada_LATE_51201_90210_lab1.ipynb
    "Canvas": r"(?P<name>[^\W\d_]+)_(?:LATE_)?(?P<id>\d+)_\d+_",
    # 51201-90210 - Ada Okafor - Mar 1, 2024 1000 AM
    "Brightspace": r"(?P<id>\d+)-\d+ - (?P<name>[^/]*?) - [^/]*",
    # submission_51201
    "Gradescope": r"submission_(?P<name>)(?P<id>\d+)$",
}
_OWN_FILES = {"submission_metadata.yml": "Gradescope", "index.html": "Brightspace"}


class Place(NamedTuple):
    """Where one person's files lie in a download, and where a file for them can be put."""

    platform: str
    id: str
    name: str
    prefix: str  # how the folder's or the file's name begins


@functools.lru_cache(20_000)
def place_of(path: str) -> Place | None:
    """Return the place that this path is in, or None if it is in none."""
    for part in path.split("/"):
        for platform, layout in _LAYOUTS.items():
            if match := re.match(layout, part):
                return Place(platform, match["id"], match["name"], match[0])
    return None


def person_at(path: str) -> str:
    """Return a name for the person whose place this path is in, or "" if it is in none."""
    place = place_of(path)
    return f"{place.platform} {place.name} {place.id}" if place else ""


def without_platform_ids(path: str) -> str:
    """Return the path without the platform's own numbers, which are no student numbers."""
    place = place_of(path)
    return path.replace(place.prefix, f"{place.name}/", 1) if place else path


def is_the_platforms_own(path: str, platforms: set[str]) -> bool:
    """Return whether this is the index that one of these platforms adds to a download."""
    return _OWN_FILES.get(path.rpartition("/")[2]) in platforms and not place_of(path)


def says_late(path: str) -> bool:
    """Return whether a name in the path says late. "Including late" and the like do not."""
    qualified = r"(?:(?<![a-z])(?:incl\w*|with|and|plus|not?n?)|[含括及和与非未无+&])[\W_]*"
    late = r"(?:(?<![a-z])late(?![a-z])|[迟补]交)"
    return bool(re.search(late, re.sub(qualified + late, "", path.casefold())))
