"""Show code on a narrow page: long lines wrap, and an exercise's task is set as prose."""

import ast
import re

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from labcore.teacher.editions.statements import parse

COLOURS = HtmlFormatter(style="xcode", nowrap=True)
_MAY_BREAK_BEFORE = re.compile(r'<span class="o">\.</span>')  # the dot of a method
_BLANK = re.compile(r"(?m)^ +raise NotImplementedError.*\n?")


def highlighted(source: str) -> Markup:
    """Return the HTML for code. Where a line wraps, its rest is indented."""
    source = source.strip("\n")
    coloured = highlight(source, PythonLexer(), COLOURS).split("\n")
    lines = []
    for plain, html in zip(source.split("\n"), coloured, strict=False):
        html = _MAY_BREAK_BEFORE.sub(r"<wbr>\g<0>", html)
        indent = len(plain) - len(plain.lstrip())
        lines.append(f'<span class="line" style="--indent: {indent}">{html}</span>')
    return Markup(f'<div class="highlight"><pre>{"".join(lines)}</pre></div>')


def as_a_task(source: str) -> Markup:
    """Return the HTML for an exercise: its code without the blank, and its docstring as prose."""
    lines, task = source.split("\n"), ""
    match parse(source):
        case ast.Module([*_, ast.FunctionDef(body=[first, *_]) as function]):
            task = ast.get_docstring(function) or ""
            if task:
                del lines[first.lineno - 1 : first.end_lineno]
    html = highlighted(_BLANK.sub("", "\n".join(lines)))
    for paragraph in filter(None, task.split("\n\n")):
        html += Markup('<p class="task">{}</p>').format(paragraph)
    return html
