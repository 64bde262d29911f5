"""Choose what a page shows of a lesson that has been run, and turn each piece into HTML."""

import re
from dataclasses import dataclass, field
from typing import Any

import msgspec
from markupsafe import Markup

from labcore.language import tr
from labcore.teacher.editions.cells import Cell, read_output
from labcore.teacher.editions.edition import Edition, Part, Role
from labcore.teacher.editions.statements import calls, defines, names_passed_to_check
from labcore.teacher.html.clean import clean
from labcore.teacher.html.render import render, render_outputs
from labcore.teacher.site.code import as_a_task, highlighted
from labcore.teacher.site.frames import MEDIA_TYPE, FrameSet

_TABLE = re.compile(r"<table.*</table>", re.DOTALL)
_CLOSING_QUOTE = re.compile(r"(?m)(?:^>.*\n?)+\Z")


@dataclass
class Block:
    """A cell as the page shows it.

    An explorer's block also holds the question above it and the answer below it.
    """

    html: Markup
    outputs: list[Markup | FrameSet] = field(default_factory=list)
    note: str = ""  # says that this is done in the notebook
    question: Markup = field(default_factory=Markup)
    answer: Markup = field(default_factory=Markup)

    @property
    def films(self) -> list[FrameSet]:
        return [output for output in self.outputs if isinstance(output, FrameSet)]

    @property
    def is_an_explorer(self) -> bool:
        return any(film.dials for film in self.films)


def blocks_of(edition: Edition, notebook: Any) -> list[Block]:
    """Return the blocks that the page shows for a lesson that has been run."""
    blocks: list[Block] = []
    above: Cell | None = None  # the text that the last block shows
    for part in _parts_to_show(edition):
        cell = part.cell
        if cell.kind == "code":
            block = _code_block(part, edition, notebook["cells"][cell.number - 1]["outputs"])
            if block.is_an_explorer and above:
                blocks[-1].html, block.question = _split_off_question(above)
            blocks.append(block)
            above = None
        elif blocks and blocks[-1].is_an_explorer and cell.source.lstrip().startswith("<details"):
            blocks[-1].answer += _text(cell)
        else:
            blocks.append(Block(_text(cell), note=_note_below(part, edition)))
            above = cell
    return blocks


def _note_below(part: Part, edition: Edition) -> str:
    """Return the note for a text that asks for something which a page cannot do."""
    if part.role is Role.QUESTION and part.cell is edition.questions[part.question][-1]:
        return tr("Answer this in the notebook.")
    if "??`" in part.cell.source:
        return tr("To see the library's code with ??, you need the notebook.")
    return ""


def _parts_to_show(edition: Edition) -> list[Part]:
    """Return the parts that a page shows: all but those to fill in, to check and to hand in."""
    parts: list[Part] = []
    for part in edition.parts:
        cell = part.cell
        if (
            part.role in (Role.NAME, Role.NUMBER, Role.WORKING, Role.ANSWER)
            or not cell.source.strip()
        ):
            continue
        if cell.kind == "code" and any(calls(cell.source, "progress")):
            if parts and parts[-1].cell.kind == "markdown" and parts[-1].cell.source[0] == "#":
                parts.pop()  # its heading, and how to hand in
        elif cell.kind != "code" or not _only_checks(cell.source, edition):
            parts.append(part)
    return parts


def _only_checks(source: str, edition: Edition) -> bool:
    defines_an_exercise = any(defines(source, name) for name in edition.exercises)
    return bool(names_passed_to_check(source)) and not defines_an_exercise


def _code_block(part: Part, edition: Edition, outputs: list[Any]) -> Block:
    source = part.cell.source
    if any(defines(source, name) for name in edition.exercises):
        return Block(as_a_task(source), note=tr("Write this function in the notebook."))
    if part.role is Role.EXPERIMENT or any(calls(source, "explore.diagnose")):
        folded = Markup("<details><summary>{}</summary>{}</details>")
        html = folded.format(tr("The code"), highlighted(source))
        return Block(html, note=tr("This is done in the notebook."))
    return Block(highlighted(source), [_output(output) for output in outputs])


def _output(output: Any) -> Markup | FrameSet:
    table = _TABLE.search("".join(output.get("data", {}).get("text/html", "")))
    if table:  # from pandas. As plain text, a narrow page would wrap it
        return render(re.sub(r"\s*\n\s*", "", table[0]), is_lesson=True)
    if MEDIA_TYPE not in output.get("data", {}):
        return render_outputs([read_output(output)])
    film = msgspec.convert(output["data"][MEDIA_TYPE], FrameSet)
    for frame in film.frames.values():
        frame.readout = clean(frame.readout, lambda _: None, is_lesson=False)
    return film


def _split_off_question(cell: Cell) -> tuple[Markup, Markup]:
    text = cell.source.strip()
    quote = _CLOSING_QUOTE.search(text)
    if not quote:
        return _text(cell), Markup()
    before = render(text[: quote.start()], cell.attachments, is_lesson=True)
    return before, render(quote[0], is_lesson=True)


def _text(cell: Cell) -> Markup:
    return render(cell.source, cell.attachments, is_lesson=True)
