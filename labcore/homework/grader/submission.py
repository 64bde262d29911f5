"""Read a handed-in notebook by what its cells visibly say, since metadata gets lost."""

import functools
import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import nbformat

from labcore import shipped
from labcore.homework.exercises import LABS

MOST_BYTES = 50 * 10**6
TITLES = {1: "maximum likelihood", 2: "nonparametric", 3: "knn diagnosis"}
PROMPT = re.compile(r"[*_]*\(?write your answer here\.?\)?[*_]*", re.IGNORECASE)
_NAME = r"(?:(?:your )?name|姓 ?名)(?: ?\([^()\n]{1,9}\))?"
_NUMBER = r"(?:student[ _](?:number|id|no\.?)|学 ?号)(?: ?\([^()\n]{1,16}\))?"
_MARKER = re.compile(
    r"^[#*_> \t]*(?:(question|answer) ?(\d+\.\d+)(?:[*_.:：]+|[ \t]*$)|hand in[*_ \t]*$)",
    re.IGNORECASE | re.MULTILINE,
)


class Unreadable(Exception):
    """The file cannot be graded. The message says why."""


class Cell(NamedTuple):
    kind: str
    source: str


@dataclass(frozen=True)
class Submission:
    cells: list[Cell]
    lab: int
    other_labs: list[int]
    name: str
    student_id: str
    answers: dict[str, str]

    def cell_defining(self, name: str) -> str:
        """The source of the last cell that defines a function."""
        sources = [cell.source for cell in self.cells if cell.kind == "code"]
        return next((source for source in reversed(sources) if defines(source, name)), "")


def defines(source: str, name: str) -> bool:
    return bool(re.search(rf"^[ \t]*(def +{name} *[(（]|{name} *= )", source, re.MULTILINE))


def read_submission(path: Path) -> Submission:
    cells = read_cells(path)
    lab, *other_labs = _labs(cells)
    name, student_id = _field(cells, _NAME), _field(cells, _NUMBER)
    return Submission(cells, lab, other_labs, name, student_id, _answers(cells, lab))


def read_cells(path: Path) -> list[Cell]:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise Unreadable("it is not an ordinary file")
        if size > MOST_BYTES:
            raise Unreadable(
                f"it has {size / 1e6:.1f} MB, over the limit of {MOST_BYTES / 1e6:g} MB"
            )
        if size == 0:
            raise Unreadable("the file is empty")
        notebook = json.loads(path.read_bytes())
        if "worksheets" in notebook:  # nbformat 3
            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        # Not validated: a missing id or a broken output has no bearing on the answers.
        return [Cell(c["cell_type"], "".join(c.get("source") or "")) for c in notebook["cells"]]
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        if path.suffix.lower() != ".ipynb":
            kind = f"a {path.suffix} file" if path.suffix else "a file"
            raise Unreadable(f"it is {kind}, not a notebook: ask for the .ipynb") from None
        cause = "truncated or damaged" if isinstance(error, ValueError) else "not a notebook"
        raise Unreadable(f"the file is {cause} ({str(error)[:80]})") from None


def _labs(cells: list[Cell]) -> list[int]:
    """The lab with the most evidence, then any other whose exercises are mostly here too."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    prose = "\n".join(cell.source for cell in cells if cell.kind == "markdown").casefold()
    found = {lab: sum(defines(code, each.name) for each in LABS[lab]) for lab in LABS}
    titled = {lab: f"lab {lab}: {title}" in prose for lab, title in TITLES.items()}
    best = max(LABS, key=lambda lab: found[lab] + 1.5 * titled[lab])
    # One sign alone could be chance: anyone's notebook might define `mahalanobis`.
    if found[best] + titled[best] + ("labcore" in code) < 2:
        raise Unreadable("the notebook is none of the three labs")
    return [best, *(lab for lab in LABS if lab != best and 2 * found[lab] > len(LABS[lab]))]


def _field(cells: list[Cell], label: str) -> str:
    """What follows `Name:`, on its line or the next, up to any other label."""
    next_label = rf"(?:{_NAME}|{_NUMBER}) ?:|(?<=[\s,;])[^\s:]{{1,12}} ?:"
    pattern = re.compile(
        rf"(?<![a-z])(?<![a-z] )(?:{label})(?: ?:|(?<=[名号]) )"
        rf"\s*(.{{0,200}}?)[ ,;]*(?={next_label}|$)",
        re.IGNORECASE | re.MULTILINE,
    )
    for cell in cells:
        text = unicodedata.normalize("NFKC", cell.source[:5000])
        text = re.sub(r"[*`\\]|__|type here|<br ?/?>", "", text)
        # Code says `name:` for its own reasons, unless it is the name cell, turned into code.
        if _MARKER.search(cell.source) or (
            cell.kind == "code" and not re.search("(?i)" + _NUMBER, text)
        ):
            continue
        if (match := pattern.search(text)) and match[1].strip("_ "):
            return match[1].strip("_ ")
    return ""


def _answers(cells: list[Cell], lab: int) -> dict[str, str]:
    """The written answers, with whatever was typed into a question's own cell."""
    found = written(cells)
    answers = found["answer"]
    for number, text in found["question"].items():
        asked = questions(lab).get(number)
        if asked and text.startswith(asked) and text != asked:
            answers[number] = f"{text.removeprefix(asked)}\n\n{answers.get(number, '')}".strip()
    return answers


@functools.cache
def questions(lab: int) -> dict[str, str]:
    return written(read_cells(shipped.NOTEBOOKS[lab]))["question"]


def written(cells: list[Cell]) -> dict[str, dict[str, str]]:
    """The text of each "question" and "answer", by its number.

    An answer runs from its marker, or from the cell after its question, to the next marker.
    """
    found: dict[str, dict[str, str]] = {"question": {}, "answer": {}}
    number = ""
    for cell in cells:
        if cell.kind == "code" and re.search(r"^\s*progress\(", cell.source, re.MULTILINE):
            number = ""
        kind = "answer"
        source = re.sub(r"!\[.*?\]\(attachment:.*?\)", "[a picture: see the notebook]", cell.source)
        if not number:  # answers gathered in a cell of the student's own: "1.1 ...", "1.2 ..."
            source = re.sub(r"(?m)^([1-3]\.[1-3])[.:：、]?[ \t]+", r"Answer \1: ", source)
        pieces = [source] if cell.kind == "code" else _MARKER.split(source)
        for place in range(0, len(pieces), 3):
            if place:
                kind, number = (pieces[place - 2] or "").lower(), pieces[place - 1]
            if number and (text := PROMPT.sub("", pieces[place]).strip()):
                found[kind][number] = f"{found[kind].get(number, '')}\n\n{text}".strip()
    return found
