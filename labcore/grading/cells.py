"""A notebook's cells, and which of their lines the lessons had before a student came."""

import functools
import json
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labcore import shipped
from labcore.grading.errors import Unreadable
from labcore.language import tr

MOST_CELLS = 5_000
MOST_OUTPUT = 4_000  # characters of each cell's printed text that a report shows
RELEASED_LINES = Path(__file__).with_name("released_lines.txt")  # those of every release's lessons
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass
class Cell:
    kind: str
    source: str
    id: str = ""
    outputs: list[str] = field(default_factory=list)  # text, or a picture as a data: address
    attachments: dict[str, str] = field(default_factory=dict)

    @property
    def own_text(self) -> str:
        """The lines that no lesson has."""
        lines = self.source.split("\n")
        own = [
            line for line in lines if not line.strip() or fingerprint(line) not in lesson_lines()
        ]
        return "\n".join(own).strip()


def read_notebook(content: bytes) -> tuple[list[Cell], set[str]]:
    """The cells, and the exercises that the metadata says it came with.

    Not validated: a missing id or a broken output has no bearing on the answers.
    """
    if not content:
        raise Unreadable(tr("the file is empty"))
    try:
        notebook = json.loads(content)
        if "worksheets" in notebook:  # nbformat 3
            import nbformat

            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        if len(notebook["cells"]) > MOST_CELLS:
            raise Unreadable(tr("it has more cells than the limit of {n:,}", n=MOST_CELLS))
        metadata = notebook.get("metadata")
        stamp = metadata.get("labcore") if isinstance(metadata, dict) else ""
        return list(map(_cell, notebook["cells"])), set(re.findall(r"\w+", str(stamp)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        damaged = isinstance(error, ValueError)
        said = tr("the file is truncated or damaged") if damaged else tr("it is not a notebook")
        raise Unreadable(f"{said} ({str(error)[:80]})") from None


def code_to_run(cells: list[Cell]) -> dict[int, str]:
    """By cell number. The lesson's cells about its `lab_` names matter only if those are used."""
    code = {number: cell for number, cell in enumerate(cells, start=1) if cell.kind == "code"}
    used = any("lab_" in cell.source and cell.own_text for cell in code.values())
    return {
        number: cell.source for number, cell in code.items() if used or "lab_" not in cell.source
    }


@functools.cache
def lesson(lab: int, language: str = "en") -> list[Cell]:
    return read_notebook(shipped.EDITIONS[language][lab].read_bytes())[0]


def fingerprint(line: str) -> str:
    return f"{zlib.crc32(line.strip().encode(errors='replace')):08x}"


@functools.cache
def lesson_lines() -> set[str]:
    lessons = (lesson(lab, name) for name, labs in shipped.EDITIONS.items() for lab in labs)
    lines = (line for cells in lessons for cell in cells for line in cell.source.split("\n"))
    return {*map(fingerprint, lines), *RELEASED_LINES.read_text(encoding="ascii").split()}


def _cell(cell: Any) -> Cell:
    outputs, room = [], MOST_OUTPUT
    for output in _each(cell.get("outputs")):
        data = output["data"] if isinstance(output.get("data"), dict) else {}
        error = f"{output['ename']}: {output.get('evalue')}" if "ename" in output else ""
        if picture := _picture(data):
            outputs.append(picture)
        elif room > 0 and (text := error or _text(output.get("text") or data.get("text/plain"))):
            text = re.sub(r"\x1b\[[\d;]*m", "", text)
            outputs.append(text if len(text) <= room else f"{text[:room]} …")
            room -= len(text)
    pasted = cell["attachments"] if isinstance(cell.get("attachments"), dict) else {}
    attachments = {name: _picture(data) for name, data in pasted.items() if isinstance(data, dict)}
    source = _text(cell.get("source")).replace("\r\n", "\n")
    return Cell(cell["cell_type"], source, str(cell.get("id", "")), outputs, attachments)


def _picture(data: dict[str, Any]) -> str:
    found = (f"data:{kind};base64,{_text(data[kind])}" for kind in _PICTURES if kind in data)
    return "".join(next(found, "").split())


def _each(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(value: Any) -> str:
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text.encode(errors="replace").decode()  # half a character could be saved nowhere
