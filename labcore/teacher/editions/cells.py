"""A notebook file as plain cells, with their outputs and their pasted pictures."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from labcore.language import Translations, in_current_language, tr_all

MAX_CELLS = 5_000
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_STYLE_SHEET = re.compile(r"\A<style[^<]*</style>\s*")  # pandas puts one before a table
_DEFAULT_REPR = re.compile(r"<[\w.]+( object)?( at 0x\w+)?>")  # a default repr, with no content
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")


class Unreadable(Exception):
    """A file cannot be used. `reason` says why, in words for the teacher."""

    def __init__(self, reason: Translations) -> None:
        super().__init__(in_current_language(reason))
        self.reason = reason


@dataclass(frozen=True)
class Output:
    kind: Literal["text", "markdown", "error", "picture"]
    value: str  # a picture is a data: address


@dataclass(frozen=True)
class Cell:
    number: int  # its place in the notebook, from 1
    kind: str
    source: str
    id: str = ""
    outputs: list[Output] = field(default_factory=list)
    attachments: dict[str, str] = field(default_factory=dict)

    @property
    def printed(self) -> str:
        return "\n".join(output.value for output in self.outputs if output.kind != "picture")


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    stamp: dict[str, Any]  # what labcore wrote into its metadata, if that has survived


def read_notebook(content: bytes) -> Notebook:
    """Return the notebook that these bytes hold, or raise Unreadable.

    The notebook is not validated: a missing id or a broken output does not affect the answers.
    """
    if not content:
        raise Unreadable(tr_all("the file is empty"))
    try:
        notebook = json.loads(content)
        if "worksheets" in notebook:
            import nbformat  # slow to import, and needed only for the format of 2014

            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        if len(notebook["cells"]) > MAX_CELLS:
            raise Unreadable(tr_all("it has more cells than the limit of {n:,}", n=MAX_CELLS))
        cells = [_cell(number, cell) for number, cell in enumerate(notebook["cells"], start=1)]
        metadata = _mapping(notebook.get("metadata"))
    except ValueError as error:
        reason = tr_all("the file is truncated or damaged ({why})", why=str(error)[:80])
        raise Unreadable(reason) from None
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable(tr_all("it is not a notebook ({why})", why=str(error)[:80])) from None
    return Notebook(cells, _mapping(metadata.get("labcore")))


def digest(*contents: bytes | str) -> str:
    """Return a SHA-256 hash that identifies these contents."""
    parts = [part.encode(errors="replace") if isinstance(part, str) else part for part in contents]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def short_digest(long_digest: str) -> str:
    """Return a short form of a digest, for people to see.

    It starts with a letter, so that no spreadsheet takes it for a number.
    """
    return f"v{long_digest[:12]}"


def _cell(number: int, cell: Any) -> Cell:
    saved = cell.get("outputs")
    outputs = [read_output(_mapping(output)) for output in saved] if isinstance(saved, list) else []
    pasted = _mapping(cell.get("attachments"))
    return Cell(
        number,
        kind=_text(cell["cell_type"]),
        source=_text(cell.get("source")).replace("\r\n", "\n"),
        id=_text(cell.get("id")),
        outputs=[output for output in outputs if output.value],
        attachments={_text(name): _picture(_mapping(data)) for name, data in pasted.items()},
    )


def read_output(output: dict[str, Any]) -> Output:
    """Convert one saved output of a cell to a picture, an error, Markdown or plain text."""
    data = _mapping(output.get("data"))
    if picture := _picture(data):
        return Output("picture", picture)
    if "ename" in output:
        return Output("error", _text(f"{output['ename']}: {output.get('evalue')}"))
    if typeset := data.get("text/markdown") or data.get("text/latex"):
        return Output("markdown", _text(typeset))
    text = _text(output.get("text") or data.get("text/plain") or data.get("text/html"))
    if "text/html" in data and _DEFAULT_REPR.fullmatch(text):
        return Output("markdown", _STYLE_SHEET.sub("", _text(data["text/html"])))
    return Output("text", _COLOUR_CODE.sub("", text))


def _picture(data: dict[str, Any]) -> str:
    for kind in _IMAGE_TYPES:
        if kind in data:
            encoded = _text(data[kind])
            if "<svg" in encoded:  # an output holds an SVG as text, and an attachment as base 64
                encoded = base64.b64encode(encoded.encode()).decode()
            return f"data:{kind};base64,{''.join(encoded.split())}"
    return ""


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text.encode(errors="replace").decode()  # a lone surrogate could not be saved
