"""Right answers in many styles, plausible wrong ones, and mechanical mutants of the model ones."""

import ast
import copy
import inspect
import linecache
import re

from labcore.homework.answers import Answers
from labcore.homework.judge import Judge
from tests.support import SAMPLES, solutions
from tests.support.notebooks import EXERCISES

MODEL = compile(inspect.getsource(solutions), "<string>", "exec")
SWAPS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.USub: [ast.UAdd],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
}
WORDS = dict(sum="mean", mean="sum", all="any", min="max", argmax="argmin", var="std", right="left")
WORDS |= dict(abs="positive", sqrt="abs", log="log2", sort="unique", ptp="max", inv="transpose")


def entries(kind):
    """(exercise, description, source) for each entry of corpus/right.txt or corpus/wrong.txt."""
    text = (SAMPLES / f"corpus/{kind}.txt").read_text(encoding="utf-8")
    return re.findall(r"(?ms)^### (\w+): (.*?)\n(.*?)(?=^### |\Z)", text)


def defined(source):
    """The names after the model solutions, and then this source, have run."""
    names = {"__name__": "__main__"}
    exec(MODEL, names)
    file = f"<answer {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), names)
    return names


def judged(name, source, seed=0, seconds=10):
    exercise = EXERCISES[name]
    call = Answers(defined(source), seconds).call_and_watch
    return Judge([exercise], call, False, seed).result(exercise)


def mutants(name):
    """(the changed line, source) for each single change of an operator, a number or a word."""
    tree = ast.parse(inspect.getsource(getattr(solutions, name)))
    original = set(ast.unparse(tree).splitlines())
    for place, node in enumerate(ast.walk(tree)):
        for field, value in changes(node):
            setattr(list(ast.walk(mutant := copy.deepcopy(tree)))[place], field, value)
            source = ast.unparse(mutant)
            yield (set(source.splitlines()) - original).pop().strip(), source


def changes(node):
    if isinstance(node, ast.Compare):
        for place, op in enumerate(node.ops):
            for other in SWAPS.get(type(op), []):
                yield "ops", [*node.ops[:place], other(), *node.ops[place + 1 :]]
    elif hasattr(node, "op"):
        yield from (("op", other()) for other in SWAPS.get(type(node.op), []))
    elif isinstance(node, ast.Attribute) and node.attr in WORDS:
        yield "attr", WORDS[node.attr]
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield from (("value", node.value + step) for step in (-1, 1))
    elif isinstance(node, ast.Constant) and node.value in WORDS:
        yield "value", WORDS[node.value]
