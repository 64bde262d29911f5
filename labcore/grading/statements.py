"""Cut a notebook's cells into statements, so that one that fails costs only itself."""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

MOST_CELL = 200_000  # characters
_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")


class Statement(NamedTuple):
    cell: int
    source: str  # after blank lines, so that it keeps the line numbers of its cell
    changes: frozenset[str]


def statements(cell: int, source: str) -> Iterator[Statement]:
    source = re.sub(r"\A\s*%%(time|capture)\b.*", "", source.replace("\r\n", "\n"))
    if len(source) > MOST_CELL:
        said = f"raise MemoryError('the cell has over {MOST_CELL:,} characters')"
        yield Statement(cell, said, _named_in(source))
        return
    if (tree := _parse(source)) is None:
        from IPython.core.inputtransformer2 import TransformerManager

        tree = _parse(source := TransformerManager().transform_cell(source))
    lines = source.split("\n")
    if tree:
        firsts = ([node, *getattr(node, "decorator_list", [])] for node in tree.body)
        starts = [min(n.lineno for n in nodes) - 1 for nodes in firsts if not nodes[0].col_offset]
    else:  # a syntax error spoils only the statement that it is in
        starts = [place for place, line in enumerate(lines) if _START.match(line)][:200]
    for start, end in pairwise([*starts, len(lines)]):
        text = "\n" * start + "\n".join(lines[start:end])
        part = _parse(text)
        yield Statement(cell, text, frozenset(_changes(part)) if part else _named_in(text))


def has_answer(statement: Statement, name: str) -> bool:
    """Whether this defines the function, with more in it than the blank has."""
    tree = _parse(statement.source) if name in statement.changes else None
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)] if tree else []
    return any(
        not isinstance(n, ast.Raise | ast.Pass | ast.Expr) for f in functions for n in f.body
    )


def _changes(node: ast.AST) -> Iterator[str]:
    """The notebook's names that a statement sets, or changes in place."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, other):
            yield other or name.partition(".")[0]
        case ast.Subscript(ast.Name(name), _, ast.Store()):
            yield name
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "update"))):
            yield name
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _changes(child)


def _named_in(text: str) -> frozenset[str]:
    """What code that cannot be parsed seems to define."""
    return frozenset(re.findall(r"(?m)^(?:def +|(?=\w+ *=))(\w+)", text))


def _parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
