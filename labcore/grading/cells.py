"""A notebook's cells, and which of their lines the lessons had before a student came."""

import functools
import json
import re
import zlib
from dataclasses import dataclass, field
from typing import Any

from labcore import shipped
from labcore.grading.errors import Unreadable

MOST_CELLS = 5_000
MOST_OUTPUT = 4_000  # characters of each cell's printed text that a report shows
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
            line for line in lines if not line.strip() or fingerprint(line) not in _lesson_lines()
        ]
        return "\n".join(own).strip()


def read_cells(content: bytes) -> list[Cell]:
    """Not validated: a missing id or a broken output has no bearing on the answers."""
    if not content:
        raise Unreadable("the file is empty")
    try:
        notebook = json.loads(content)
        if "worksheets" in notebook:  # nbformat 3
            import nbformat

            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        if len(notebook["cells"]) > MOST_CELLS:
            raise Unreadable(f"it has more cells than the limit of {MOST_CELLS:,}")
        return list(map(_cell, notebook["cells"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = "truncated or damaged" if isinstance(error, ValueError) else "not a notebook"
        raise Unreadable(f"the file is {cause} ({str(error)[:80]})") from None


@functools.cache
def lesson(lab: int) -> list[Cell]:
    return read_cells(shipped.NOTEBOOKS[lab].read_bytes())


def fingerprint(line: str) -> int:
    return zlib.crc32(line.strip().encode(errors="replace"))


@functools.cache
def _lesson_lines() -> set[int]:
    cells = (cell for lab in shipped.NOTEBOOKS for cell in lesson(lab))
    return {fingerprint(line) for cell in cells for line in cell.source.split("\n")}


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
