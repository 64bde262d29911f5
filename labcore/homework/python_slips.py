"""Name slips of Python itself, in an answer that has already failed. They change no verdict."""

import ast
import numbers
import re
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from labcore.homework.attempt import Attempt, source_of
from labcore.language import N_, Translations, tr_all

POWER = N_("In Python, ^ is not a power. Write ** instead.")
_ERRORS = {  # the first pattern that is found in Python's message gives the explanation
    r"for \^|bitwise_xor": POWER,
    r"truth value of an (empty )?array": N_(
        "if, and, or and not need one True or False, and here they got a whole array. Use "
        "np.all(...) or np.any(...) to get one. To combine two arrays, write (a) & (b)."
    ),
    r"bitwise_(and|or)|for [&|]:": N_(
        "Put brackets around each side of & and |: (a < b) & (b < c)."
    ),
    r"ndarray' object has no attribute '(columns|i?loc|value|to_numpy|iterrows|drop)": N_(
        "That belongs to pandas, and this is a NumPy array. Its size is X.shape, a row is X[i], "
        "and a column is X[:, j]."
    ),
    r"ndarray' object has no attribute '(append|index|count|pop|remove)": N_(
        "That is a method of lists, and this is a NumPy array. Turn it into a list with list(...)."
    ),
    r"'(list|tuple)' object has no attribute|type\(s\) for .*'list'|can't multiply sequence"
    r"|can only concatenate|list indices must be integers or slices, not (tuple|list)"
    r"|only integer scalar arrays": N_(
        "One of these is a Python list, which does no arithmetic and takes one index at a time. "
        "Wrap it in np.array(...)."
    ),
    r"NoneType": N_(
        "One of these values is None. Methods such as .sort() and .append() change a list and "
        "return None, and so does a function with no return."
    ),
    r"module '.*' has no attribute": N_(
        "That module has nothing of this name. Check its spelling."
    ),
    r"(size-1|length-1|0-dimensional) arrays": N_(
        "One number is needed here, and it got an array. The functions of math take one number; "
        "those of NumPy, such as np.exp and np.sqrt, take arrays."
    ),
    r"element with a sequence": N_(
        "A whole array is being put where one number belongs, or rows of unequal lengths are "
        "being joined. Is a sum missing?"
    ),
    r"broadcast": N_(
        "The shapes of two arrays do not fit together. Compare the shapes of your variables: rows "
        "are samples, and axis=0 gives one value for each feature."
    ),
    r"not aligned|matmul|core dimension": N_(
        "In a matrix product, the columns of the left side must match the rows of the right side. "
        "Check the order, which one needs .T, and whether a whole table stands for one row."
    ),
    r"boolean index did not match": N_(
        "The array of True and False has another length than the array that it picks from."
    ),
    r"AxisError": N_("This array has no such axis. A flat array has only axis 0."),
    r"too many indices|invalid index to scalar|not subscriptable|tuple index out of": N_(
        "This has fewer dimensions than your indices ask for. Look at its shape."
    ),
    r"out of bounds|index out of range": N_(
        "An index is too large. The indices of n things run from 0 to n − 1. Check what you count "
        "up to, and whether the loop has made the array shorter."
    ),
    r"only integers|indices must be|interpreted as an integer": N_(
        "An index or a count must be a whole number. / always gives a float: use // or int(...). "
        "And `for x in X` gives the rows themselves, not their indices."
    ),
    r"not iterable|has no len|unsized object|iteration over a 0-d": N_(
        "This is one number, so it has no length and nothing to loop over. To count up to n, "
        "write range(n)."
    ),
    r"not callable": N_(
        "Brackets after a value call it as a function. Write 2 * (a + b) with its *, X[i] with "
        "square brackets, and X.shape with none. Has a variable taken a function's name?"
    ),
    r"'(method|function|builtin_function_or_method)'": N_(
        "A function is named here, but not called. Add its brackets, as in X.mean()."
    ),
    r"values to unpack|cannot unpack": N_(
        "The left of the = has another number of names than the right has values. A table's shape "
        "is (n, d), and a point's is (d,)."
    ),
    r"UnboundLocalError": N_(
        "This variable is used before it has been given a value. Set it before the loop or the if."
    ),
    r"NameError": N_(
        "Nothing has this name. Check its spelling and its capitals, and that you define it or "
        "import it before this line."
    ),
    r"positional argument|unexpected keyword argument": N_(
        "A function is called with other arguments than it takes. Compare the call with its def."
    ),
    r"LinAlgError": N_(
        "This needs a square matrix that has an inverse. Look at what you pass to it."
    ),
    r"ZeroDivisionError": N_("Something that you divide by is 0 for this input."),
    r"math domain error|expected a (positive|nonnegative)": N_(
        "The log or the square root was given a number that is negative, or 0."
    ),
    r"KeyError": N_(
        "The dictionary has no such key yet. Use votes.get(key, 0), or fill it in first."
    ),
    r"unhashable": N_("An array or a list cannot be a dictionary's key. Use one label."),
    r"invalid literal|convert string|dtype\('<U|Cannot cast array data|numpy\.str_": N_(
        "Labels may be text, and this treats them as numbers. np.unique(y) gives the labels."
    ),
    r"empty sequence|argument is empty|zero-size array": N_(
        "This takes the largest or the smallest of nothing: the list or the array is empty."
    ),
}


def explain_error(error: str) -> Translations:
    """Return what one of Python's usual error messages means, or nothing if it is not one."""
    for pattern, explanation in _ERRORS.items():
        if re.search(pattern, error):
            return tr_all(explanation)
    return {}


def slips_in(tried: Attempt) -> Iterator[Translations]:
    """Yield a remark on each slip in a call whose frame was kept."""
    frame = tried.frame
    if frame is None:
        return
    for name in tried.names:
        if _is_data(name, frame.f_globals.get(name)):
            yield tr_all(
                "Your code reads {name}, which is a variable of the notebook, and not an argument. "
                "It is the same for every input. Did you mean a value of your own?",
                name=name,
            )
    if any(isinstance(value, np.matrix) for value in frame.f_locals.values()):
        yield tr_all(
            "An np.matrix is always a table, and its * is a matrix product, so its shapes are easy "
            "to get wrong. Use plain arrays, with @ for a matrix product."
        )
    for node in ast.walk(source_of(frame.f_code)):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            yield tr_all(POWER)
        if isinstance(node, ast.For | ast.While):
            yield from _slips_in_a_loop(node, frame, has_returned=not tried.error)


def _slips_in_a_loop(
    loop: ast.For | ast.While, frame: FrameType, has_returned: bool
) -> Iterator[Translations]:
    arguments = frame.f_code.co_varnames[: frame.f_code.co_argcount]

    def is_where_it_returned(node: ast.stmt) -> bool:
        lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
        return has_returned and isinstance(node, ast.Return) and _line_in_source(frame) in lines

    for statement in loop.body:
        if is_where_it_returned(statement):
            yield tr_all(
                "Your return is inside the loop, so the loop ends on its first pass. Move it to "
                "the left, to where the for begins."
            )
        if isinstance(statement, ast.If) and any(map(is_where_it_returned, statement.orelse)):
            yield tr_all(
                "The return under else is inside the loop. It ends the whole function the first "
                "time that the if is false, and the rest is never looked at."
            )
        match statement:
            case ast.Assign(
                [ast.Name(name)], ast.Call(ast.Attribute(attr="delete"), [ast.Name(same), *_])
            ) if name == same and name in arguments:
                yield tr_all(
                    "{name} = np.delete({name}, ...) makes {name} one row shorter on every pass. "
                    "Give the result another name.",
                    name=name,
                )


def _is_data(name: str, value: Any) -> bool:
    """Return whether this is a number or a table. A constant such as PI is meant to be shared."""
    if isinstance(value, numbers.Real):
        return not (name.isupper() and len(name) > 1) and value not in (np.pi, np.e, np.inf)
    return not callable(value) and hasattr(value, "__len__")


def _line_in_source(frame: FrameType) -> int:
    return frame.f_lineno - frame.f_code.co_firstlineno + 1
