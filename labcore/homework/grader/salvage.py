"""Which parts of a student's cell are worth running."""

import ast
import re
import warnings

from nbconvert.filters.strings import ipython2python

_DEFINING = (
    *(ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef),
    *(ast.Assign, ast.AnnAssign, ast.Try, ast.If),
)
_ONLY_SHOWS = re.compile(r"(check|progress|explore\.\w+)\(")
_STATEMENT_START = re.compile(r"^(?=[^\s#)\]}]|\Z)(?!(?:else|elif|except|finally)\b)", re.MULTILINE)


def without_displays(source: str) -> str:
    """Drop the notebook's own checks and figures: they take time, and count for nothing."""
    statements = [ast.unparse(statement) for statement in _parse(source)]
    kept = [text for text in statements if not _ONLY_SHOWS.match(text)]
    return source if len(kept) == len(statements) else "\n".join(kept)


def definitions(source: str) -> list[str]:
    """The statements that an answer may need from a cell that failed."""
    return [ast.unparse(each) for each in _valid_parts(source) if isinstance(each, _DEFINING)]


def has_answer(source: str, name: str) -> bool:
    """Whether a cell defines a function with more in it than the blank has."""
    return any(
        not isinstance(line, ast.Raise | ast.Pass | ast.Expr)
        for each in _valid_parts(source)
        if isinstance(each, ast.FunctionDef) and each.name == name
        for line in each.body
    )


def _valid_parts(source: str) -> list[ast.stmt]:
    """A syntax error spoils only the statement that it is in."""
    source = re.sub(r"\A\s*%%(time|capture)\b.*", "", source)
    parts = _STATEMENT_START.split(source)[:200]
    return _parse(source) or [statement for part in parts for statement in _parse(part)]


def _parse(source: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(str(ipython2python(source))).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
