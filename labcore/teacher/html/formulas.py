"""Convert LaTeX to MathML with math-core. A formula that it would get wrong is shown as source."""

import functools
import re
from html import escape

from math_core import LatexError, LatexToMathML

from labcore.language import tr

MAX_LATEX = 5_000  # characters
# What JupyterLab's MathJax knows under another name, or sets without equation numbers.
_REPLACEMENTS = {
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
    r"\\(begin|end)\{split\}": r"\\\1{aligned}",
    r"\\(begin|end)\{(equation|align|gather)\}": r"\\\1{\2*}",
    r"\\[hm]box\b": r"\\text",
    r"\\newline\b": r"\\\\",
}
_STRUCTURE = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\.|[{}%]", re.DOTALL)
_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def formula(latex: str, display: bool) -> str:
    """Return the HTML for one formula. It includes the source, for paper and for old browsers."""
    source = escape(latex.strip())
    mathml = _mathml(latex, display)
    if not mathml:
        dollars = "$$" if display else "$"
        return f'<code class="latex">{dollars}{source}{dollars}</code>'
    kind = "display" if display else "inline"
    note = tr("Too wide, so here is its source:")
    return (
        f'<span class="formula {kind}"><span class="set">{mathml}</span>'
        f'<span class="spare"><code><i>{note} </i>{source}</code></span></span>'
    )


@functools.lru_cache(4096)
def _mathml(latex: str, display: bool) -> str:
    if len(latex) > MAX_LATEX:
        return ""
    for pattern, replacement in _REPLACEMENTS.items():
        latex = re.sub(pattern, replacement, latex)
    enclosing = _enclosing_groups(latex)
    # math-core would drop these in silence: the rest of a line after %, and a break inside braces.
    if enclosing["%"] or "{" in enclosing["\\\\"] or "equation" in enclosing["\\\\"]:
        return ""
    if "" in enclosing["\\\\"]:
        latex = rf"\begin{{gather*}}{latex}\end{{gather*}}"
    elif r"\tag" in latex and not re.search(r"\\begin\{(equation|align|gather)\*", latex):
        latex = rf"\begin{{equation*}}{latex}\end{{equation*}}"
    try:
        mathml = _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    except LatexError:
        return ""
    is_struck_out = re.search(r'<menclose notation="(?!box")', mathml)  # Chromium draws no stroke
    return "" if is_struck_out else mathml


def _enclosing_groups(latex: str) -> dict[str, set[str]]:
    """Return what directly encloses the line breaks and the % signs in a formula.

    That is "{" for braces, the name of an environment, or "" for nothing.
    """
    enclosing: dict[str, set[str]] = {"\\\\": set(), "%": set()}
    open_groups = [""]
    for token in _STRUCTURE.findall(latex):
        if token in enclosing:
            enclosing[token].add(open_groups[-1])
        elif token == "{":
            open_groups.append(token)
        elif token.startswith(r"\begin{"):
            open_groups.append(token.removeprefix(r"\begin{").rstrip("*}"))
        elif (token == "}" or token.startswith(r"\end{")) and len(open_groups) > 1:
            open_groups.pop()
    return enclosing
