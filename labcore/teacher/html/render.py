"""Render Markdown as JupyterLab does. Text that might come out wrong is shown as its source."""

import functools
import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from labcore.language import current_language, tr
from labcore.teacher.editions.cells import Cell, Output
from labcore.teacher.html.clean import HTML_TAGS, clean
from labcore.teacher.html.formulas import formula

STYLE = Path(__file__).with_name("typed.css")
MAX_MARKDOWN, MAX_LINES, MAX_DOLLARS = 20_000, 1_000, 1_000  # more is shown as it was typed
MAX_OUTPUT = 20_000  # characters that are shown of each cell's printed text
_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_FORMULA = re.compile(r"(\$\$[^$]+\$\$|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d))")  # but not "$5 or $6"
_LOOSE_LATEX = re.compile(r"\$|\\begin\{|\\[(\[]")
_LOOSE_TABLE = re.compile(r"\| ?:?-+:? ?\|")  # a table broken by a formula's | in its header
_MARKUP = re.compile(  # markup whose words are not meant to be seen
    rf"</?(?:{'|'.join(HTML_TAGS)})(?:\s+[\w-]+\s*=\s*(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s<>]+))*+\s*/?>"
    r"|!\[[^\n]{0,200}?\]\(<?(?:attachment|data):(?:[^()\n]|\([^()\n]*\))*+\)"
    r"|<img\b[^<>]*src=[\"']?(?:attachment|data):[^<>]*>"
    r"|&#?\w{1,30};|^ {0,9}```(?:python|text|latex)?$",
    re.IGNORECASE | re.MULTILINE,
)


class _ShowAsSource(Exception):
    """The text must be shown as its source: JupyterLab may see a formula where we see none."""


def render(
    text: str,
    pictures: Mapping[str, str] | None = None,
    is_lesson: bool = False,
    keep_lines: bool = False,
) -> Markup:
    """Return the HTML for a text cell, with its pasted `pictures`.

    `keep_lines` keeps the line breaks, as is wanted in a model answer.
    """
    by_name = {unquote(name): address for name, address in (pictures or {}).items()}
    shown = set()
    notes = []

    def picture_at(address: str) -> str | None:
        if address.startswith("attachment:"):
            name = unquote(address.removeprefix("attachment:"))
            shown.add(name)
            address = by_name.get(name, "")
        if _PICTURE.fullmatch(address):
            return address
        notes.append(_remark(tr("[a picture that is not in the notebook]")))
        return None

    try:
        html = clean(_as_html(text, keep_lines, current_language()), picture_at, is_lesson)
        if not is_lesson and _hides_a_word(text, html):
            notes.append(_remark(tr("As it was typed:")) + as_source(text))
    except _ShowAsSource:
        html = as_source(text)
    notes += [picture(address) for name, address in by_name.items() if name not in shown]
    return Markup(f'<div class="typed">{html}{"".join(notes)}</div>')


def plain_text(text: str) -> Markup:
    """Return the HTML for a teacher's comment: the text as it was typed, with its $formulas$."""
    parts = []
    for place, part in enumerate(_FORMULA.split(text)):
        is_a_formula = place % 2 == 1
        if is_a_formula:
            parts.append(formula(part.strip("$"), display=part.startswith("$$")))
        else:
            parts.append(escape(part))
    return Markup(f'<span class="plain">{"".join(parts)}</span>')


def render_printed(text: str) -> Markup:
    """Return the HTML for what the grader's run printed. A `ResultTable` is shown as a table."""
    outputs = []
    for is_a_table, lines in groupby(text.splitlines(), lambda line: line.startswith("| ")):
        outputs.append(Output("markdown" if is_a_table else "text", "\n".join(lines)))
    return render_outputs(outputs)


def as_source(text: str) -> Markup:
    """Return HTML that shows the text exactly as it was typed, followed by its inline pictures."""
    pictures = Markup("").join(map(picture, _PICTURE.findall(text)))
    return Markup("<pre>{}</pre>").format(_PICTURE.sub("data:…", text).strip("\n")) + pictures


def picture(address: str, description: str = "") -> Markup:
    """Return an `<img>` for a data: address, or a note if it is not a picture that we can show."""
    if _PICTURE.fullmatch(address):
        return Markup('<img alt="{}" src="{}">').format(description, address)
    return _remark(tr("[a picture that cannot be shown]"))


def render_cell(cell: Cell) -> Markup:
    """Return the HTML for a cell of any kind, with its outputs."""
    if cell.kind == "markdown":
        return render(cell.source, cell.attachments) + render_outputs(cell.outputs)
    return as_source(cell.source) + render_outputs(cell.outputs)


def render_outputs(outputs: Sequence[Output]) -> Markup:
    """Return the HTML for a cell's outputs. Text beyond MAX_OUTPUT characters is cut off."""
    parts, chars_left = [], MAX_OUTPUT
    for output in outputs:
        if output.kind == "picture":
            parts.append(picture(output.value))
            continue
        if output.kind == "markdown" and len(output.value) <= chars_left:
            parts.append(render(output.value))
        elif chars_left > 0:
            parts.append(
                Markup('<pre class="output">{}</pre>').format(output.value[:chars_left].rstrip())
            )
        chars_left -= len(output.value)
    if chars_left < 0:
        note = tr("[{n:,} more characters of output are in the notebook]", n=-chars_left)
        parts.append(_remark(note))
    return Markup("").join(parts)


def _remark(text: str) -> Markup:
    return Markup('<p class="quiet">{}</p>').format(text)


@functools.lru_cache(256)  # each question comes once for each student
def _as_html(text: str, keep_lines: bool, _language: str) -> str:
    too_long = len(_PICTURE.sub("", text)) > MAX_MARKDOWN
    if too_long or text.count("\n") > MAX_LINES or text.count("$") > MAX_DOLLARS:
        raise _ShowAsSource
    return str(_MARKDOWN.render(text, dict(keep_lines=keep_lines)))


def _hides_a_word(text: str, html: str) -> bool:
    """Return whether any typed word is missing from the HTML.

    That happens to a link's address, to a comment, and to `a<b and c>d`.
    """
    typed = _MARKUP.sub(" ", _PICTURE.sub("data:", text))
    seen = unescape(re.sub(r"<[^>]*>", " ", html))
    words = re.compile(r"[^\W_]+")
    return any(not word.isdigit() for word in set(words.findall(typed)) - set(words.findall(seen)))


def _render_text(_renderer: Any, tokens: Sequence[Token], place: int, *_: Any) -> str:
    if _LOOSE_LATEX.search(tokens[place].content) or _LOOSE_TABLE.search(tokens[place].content):
        raise _ShowAsSource
    return escape(tokens[place].content, quote=False)


def _render_escaped(_renderer: Any, tokens: Sequence[Token], place: int, *_: Any) -> str:
    r"""Render a character that was escaped, or raise _ShowAsSource if it may start a formula.

    JupyterLab takes \\( and \\[ for the start of a formula.
    """
    following = tokens[place + 1].content if place + 1 < len(tokens) else ""
    if (tokens[place].content + following).startswith(("\\(", "\\[", "\\begin{")):
        raise _ShowAsSource
    return escape(tokens[place].content)


def _render_formula(_renderer: Any, tokens: Sequence[Token], place: int, *_: Any) -> str:
    token = tokens[place]
    if re.search(r"(?<!\\)\$\$", token.content):  # two formulas have been taken for one
        raise _ShowAsSource
    html = formula(token.content, display=token.type != "math_inline")
    return f"<div>{html}</div>" if token.block else html


def _render_line_break(
    _renderer: Any, _tokens: Any, _place: int, _options: Any, settings: Any
) -> str:
    return "<br>\n" if settings.get("keep_lines") else "\n"


def _render_html_block(_renderer: Any, tokens: Sequence[Token], place: int, *_: Any) -> str:
    """Render a block of HTML. Formulas in it are rendered, but Markdown is not."""
    return str(_IN_HTML.renderInline(tokens[place].content))


def _configure_parser(parser: MarkdownIt) -> MarkdownIt:
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    parser.disable("text_join")  # or an escaped dollar would look like a loose one
    vars(parser)["validateLink"] = lambda _: True  # `clean` decides
    parser.add_render_rule("text", _render_text)
    parser.add_render_rule("text_special", _render_escaped)
    parser.add_render_rule("html_block", _render_html_block)
    parser.add_render_rule("softbreak", _render_line_break)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _render_formula)
    return parser


_MARKDOWN = _configure_parser(MarkdownIt("commonmark").enable(["table", "strikethrough"]))
_IN_HTML = _configure_parser(MarkdownIt("zero", {"html": True}).enable(["html_inline", "entity"]))
