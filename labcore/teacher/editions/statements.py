"""Cut a cell into statements, and find which of the notebook's names each one sets and uses."""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

MAX_CELL = 200_000  # characters
MAX_MAGICS = 20  # in a cell: IPython reads all of it again for each one
_STATEMENT_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_CANNOT_PARSE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Statement(NamedTuple):
    line: int  # how many lines of its cell come before it
    source: str
    meaning: str  # the same whatever its comments and its spaces
    sets: frozenset[str]
    uses: frozenset[str] = frozenset()
    acts_on: str = ""  # the `np` of `np.random.seed(0)`
    has_a_body: bool = False  # it is a function, and not just an exercise's empty stub
    cell_is_broken: bool = False  # Jupyter would run none of its cell


@functools.lru_cache(2_000)  # a lesson's cells come once for each student
def statements(source: str) -> list[Statement]:
    """Split a cell into its statements. A syntax error affects only the statement that has it."""
    if len(source) > MAX_CELL:
        failure = f"raise MemoryError('the cell has over {MAX_CELL:,} characters')"
        return [Statement(0, failure, failure, _guess_names_set(source))]
    source = re.sub(r"\A\s*%%(time|capture)\b.*", "", source.replace("\r", "\n"))
    source = re.sub(r"(?m)^([ \t]*)%time +", r"\1", source)
    tree = parse(source)
    if tree is None:
        source = _without_magics(source)
        tree = parse(source)
    lines = source.split("\n")
    if tree is None:
        starts = [place for place, line in enumerate(lines) if _STATEMENT_START.match(line)][:200]
    else:
        starts = [_first_line(node) for node in tree.body if node.col_offset == 0]
    return [
        _statement(start, "\n".join(lines[start:end]), cell_is_broken=tree is None)
        for start, end in pairwise([*starts, len(lines)])
    ]


def parse(source: str) -> ast.Module | None:
    """Return the syntax tree of the source, or None if it cannot be parsed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except _CANNOT_PARSE:
        return None


def defines(source: str, name: str) -> bool:
    """Return whether the text has a definition of this name, even one that cannot run."""
    pattern = rf"^[ \t]*(def +{name} *[(（]|{name} *= )"
    return name in source and bool(re.search(pattern, source, re.MULTILINE))


def calls(source: str, function: str) -> Iterator[ast.Call]:
    """Yield the cell's calls of this function that are outside any block."""
    if function not in source:
        return
    for statement in statements(source):
        match parse(statement.source):
            case ast.Module([ast.Expr() | ast.Assign() as line, *_]):
                for node in ast.walk(line):
                    if isinstance(node, ast.Call) and ast.unparse(node.func) == function:
                        yield node


def names_passed_to_check(source: str) -> list[str]:
    """Return the names that the cell passes to `check`."""
    arguments = [argument for call in calls(source, "check") for argument in call.args]
    return [argument.id for argument in arguments if isinstance(argument, ast.Name)]


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    signs = re.findall(r"(?m)^[ \t]*(?:\w+ *= *)?[%!?,;/]|\?$|= *[%!]", source)
    is_indented = source.lstrip("\n").startswith((" ", "\t"))
    if len(signs) > MAX_MAGICS or not (signs or is_indented):
        return source
    try:
        return str(TransformerManager().transform_cell(source))
    except (*_CANNOT_PARSE, RuntimeError):
        return source


def _first_line(node: ast.stmt) -> int:
    decorators = getattr(node, "decorator_list", [])
    return int(min(part.lineno for part in [node, *decorators])) - 1


def _statement(line: int, source: str, cell_is_broken: bool) -> Statement:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            scope = symtable.symtable(source, "<cell>", "exec")
        return Statement(
            line,
            source,
            meaning=ast.dump(tree),
            sets=frozenset(_names_set(tree)),
            uses=frozenset(_names_used(scope)),
            acts_on=_acts_on(tree),
            has_a_body=_has_a_body(tree),
            cell_is_broken=cell_is_broken,
        )
    except _CANNOT_PARSE:
        return Statement(
            line, source, source, _guess_names_set(source), cell_is_broken=cell_is_broken
        )


def _names_set(node: ast.AST) -> Iterator[str]:
    """Yield the global names that a statement sets, or changes in place."""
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
            if isinstance(node, ast.ExceptHandler) and node.name:
                yield node.name
            for child in ast.iter_child_nodes(node):
                yield from _names_set(child)


def _names_used(scope: symtable.SymbolTable) -> Iterator[str]:
    """Yield the global names that a scope reads. A function's own variables are left out."""
    for symbol in scope.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for inner in scope.get_children():
        yield from _names_used(inner)


def _acts_on(tree: ast.Module) -> str:
    match tree.body:
        case [
            ast.Expr(ast.Call(ast.Attribute() as target)) | ast.Assign([ast.Attribute() as target])
        ]:
            return ast.unparse(target).partition(".")[0]
    return ""


def _has_a_body(tree: ast.Module) -> bool:
    match tree.body:
        case [ast.FunctionDef(body=body)]:
            return not all(isinstance(node, ast.Raise | ast.Pass | ast.Expr) for node in body)
    return False


def _guess_names_set(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?m)^(?:def +|(?=\w+ *=))(\w+)", source))
