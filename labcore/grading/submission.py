"""What a handed-in notebook says: its lab, its author, its answers and its student's own cells."""

import functools
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from labcore.grading.cells import Cell, lesson
from labcore.grading.errors import Unreadable
from labcore.grading.written import Written, find_written
from labcore.homework.exercises import FIRST_EDITION, LABS, exercises_of
from labcore.language import LANGUAGES, current, tr

NAME = r"(?:(?:your )?name|姓 ?名)(?: ?\([^()\n]{1,9}\))?"
NUMBER = r"(?:student[ _](?:number|id|no\.?)|学 ?号)(?: ?\([^()\n]{1,16}\))?"
_SAMPLE = re.compile(r"""^student_number *= *["']? *(\w+)""", re.MULTILINE)
_EXPERIMENT = re.compile(r"^(with experiment\(|student_number *=)", re.MULTILINE)
FIRST_QUESTIONS = 3  # of each lab, in the first edition


@dataclass
class Submission:
    lab: int
    name: str = ""
    student_id: str = ""
    written: Written = field(default_factory=Written)
    code: dict[str, str] = field(default_factory=dict)  # by exercise: the last cell that defines it
    own_cells: list[Cell] = field(default_factory=list)  # other code that they wrote or changed
    pictures: dict[str, str] = field(default_factory=dict)  # those pasted into text cells
    experiment: list[Cell] = field(default_factory=list)
    exercises: list[str] = field(default_factory=list)  # those of its edition
    language: str = "en"

    @property
    def sample_number(self) -> str:
        """The student number from which the experiment's sample was drawn."""
        found = (_SAMPLE.search(cell.source) for cell in self.experiment)
        return next((match[1] for match in found if match), "")


def read_submission(cells: list[Cell], stamped: Collection[str] = ()) -> Submission:
    """`stamped` are the exercises in the notebook's metadata, which outlast any deleted cell."""
    lab, pictures = labs_in(cells)[0], dict[str, str]()
    cells = [_with_unique_pictures(cell, pictures) for cell in cells]
    name, student_id, name_cells = _identity(cells)
    code_cells = [cell for cell in cells if cell.kind == "code" and cell not in name_cells]
    all_code = "\n".join(cell.source for cell in code_cells)
    calls = re.findall(r"(?m)^(?:check|progress)\(([^)]*)", all_code)
    names = [e.name for e in exercises_of(lab, {*stamped, *re.findall(r"\w+", " ".join(calls))})]
    says_chinese = re.search(r"""set_language\(["']zh""", all_code)
    language = "zh" if says_chinese or any(title(lab, "zh") in c.source for c in cells) else "en"

    questions = list(lesson_questions(lab, language).items())
    handout = dict(questions[:FIRST_QUESTIONS] if FIRST_EDITION.issuperset(names) else questions)
    written = find_written([cell for cell in cells if cell not in name_cells], lab, handout)
    written.unplaced += filter(None, map(_beside_the_name, name_cells))
    code = {each: cell for each in names for cell in code_cells if defines(cell.source, each)}
    experiment = [cell for cell in code_cells if _EXPERIMENT.search(cell.source)]
    own = [c for c in code_cells if c.own_text and (c.outputs or c not in code.values())]
    own = [cell for cell in own if cell not in experiment]
    sources = {exercise: cell.source for exercise, cell in code.items()}
    return Submission(
        lab, name, student_id, written, sources, own, pictures, experiment, names, language
    )


def defines(source: str, name: str) -> bool:
    return bool(re.search(rf"^[ \t]*(def +{name} *[(（]|{name} *= )", source, re.MULTILINE))


def labs_in(cells: list[Cell]) -> list[int]:
    """The lab with the most evidence, then any other whose exercises are mostly here too."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    prose = "\n".join(cell.source for cell in cells if cell.kind == "markdown").casefold()
    found = {lab: sum(defines(code, each.name) for each in LABS[lab]) for lab in LABS}
    titled = {lab: any(title(lab, each).casefold() in prose for each in LANGUAGES) for lab in LABS}
    best = max(LABS, key=lambda lab: found[lab] + 1.5 * titled[lab])
    # One sign alone could be chance: anyone's notebook might define `mahalanobis`.
    if found[best] + titled[best] + ("labcore" in code) < 2:
        raise Unreadable(tr("the notebook is none of the three labs"))
    return [best, *(lab for lab in LABS if lab != best and found[lab] > 2)]


def title(lab: int, language: str = "") -> str:
    return lesson(lab, language or current())[0].source.partition("\n")[0].strip("# ")


def shown_as_passed(cells: list[Cell]) -> set[str]:
    outputs = (text for cell in cells for text in cell.outputs if not text.startswith("data:"))
    return {name for text in outputs for name in re.findall(r"(?<=✓ )\w+|\w+(?=: passed)", text)}


@functools.cache
def lesson_questions(lab: int, language: str) -> dict[str, str]:
    return find_written(lesson(lab, language), lab, {}).questions


def _with_unique_pictures(cell: Cell, pictures: dict[str, str]) -> Cell:
    """Jupyter calls every pasted picture image.png, so number them through the notebook."""

    def numbered(match: re.Match[str]) -> str:
        pictures[name := f"attachment:{len(pictures) + 1}"] = cell.attachments.get(
            unquote(match[1]), ""
        )
        return name

    if not cell.attachments:
        return cell
    source = re.sub(r"""attachment:([^)"'\n]{1,200})""", numbered, cell.source)
    return replace(cell, source=source, attachments={})


def _identity(cells: list[Cell]) -> tuple[str, str, list[Cell]]:
    """The name, the student number, and the cells that are there to hold them."""
    fields, holders = {NAME: "", NUMBER: ""}, []
    for cell in cells:
        text = _undecorated(cell.source[:5000])
        # Code says `name:` for its own reasons, unless it is the name cell, turned into code.
        if cell.kind == "code" and not re.search(NUMBER, text, re.IGNORECASE):
            continue
        for label in fields:
            if not fields[label] and (match := _field(label).search(text)):
                fields[label] = match[1].strip("_ ")
                holders += [cell] * (cell not in holders and not re.search(r"\d\.\d", text))
    numbers = re.findall(r"[A-Za-z]*\d[A-Za-z\d-]*", fields[NUMBER])  # a class may follow it
    return fields[NAME], max(numbers, key=len, default=""), holders


def _beside_the_name(cell: Cell) -> str:
    lines = (line for line in cell.own_text.split("\n") if len(line) > 40)
    return "\n".join(line for line in lines if not _field(NUMBER).search(_undecorated(line)))


def _undecorated(text: str) -> str:
    return re.sub(r"[*`\\]|__|type here|在此填写|<br ?/?>", "", unicodedata.normalize("NFKC", text))


def _field(label: str) -> re.Pattern[str]:
    """What follows `Name:`, on its line or the next, up to any other label."""
    next_label = rf"(?:{NAME}|{NUMBER}) ?:|(?<=[\s,;])[^\s:]{{1,12}} ?:"
    return re.compile(
        rf"(?<![a-z])(?<![a-z] )(?:{label})(?: ?:|(?<=[名号]) )"
        rf"\s*(.{{0,200}}?)[ ,;]*(?={next_label}|$)",
        re.IGNORECASE | re.MULTILINE,
    )
