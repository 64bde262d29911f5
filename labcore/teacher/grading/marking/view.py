"""Where a tab of the marking page is."""

from dataclasses import dataclass
from typing import Any, Literal

STEPS = {"next": 1, "previous": -1}


@dataclass
class View:
    """Where a tab is, and where it wants to go."""

    screen: Literal["answers", "files", "alike", "conflicts", "class", "student"] = "answers"
    question: str = ""
    at: str = ""  # the answer, the file, the pair or the student
    lab: int = 0  # on a student's screen
    find: str = ""  # a name or a number to look for in the class
    names: bool = False
    move: Literal["", "next", "previous", "unmarked", "next question", "previous question"] = ""


Screen = tuple[View, dict[str, Any]]  # where a move leads, and the values for that template
