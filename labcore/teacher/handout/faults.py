"""Check a teacher's notebook strictly before it is handed out, while it can still be fixed."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from labcore.homework import course
from labcore.homework.exercise import Exercise
from labcore.language import current_language, tr
from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.edition import Edition, Role
from labcore.teacher.editions.markers import PROMPTS, Marker, marker_of, read_name_and_number
from labcore.teacher.editions.statements import defines, names_passed_to_check, parse, statements

Fault = tuple[Cell, str]
_PICTURE_IN_A_FILE = re.compile(
    r"(!\[[^]\n]*\]\(<?+|<img[^>]*src=.)(?!attachment:|data[:/]|https?:)"
)
_LIKE_A_LABEL = re.compile(
    r"[#*_> \t]*(question|q|answer|问题|思考题|题目?|[回解]?答案?) ?\d", re.IGNORECASE
)
_LIKE_A_SOLUTION = re.compile(
    r"(<\w+>|[#*_> \t])*"
    r"((model|sample|suggested|correct) (answer|solution)|solutions?\W*$|solution[^\n]{0,8}:"
    r"|(参考|标准)(答案|解答)|(答案|解答|解)[*_]*[:：])",
    re.IGNORECASE | re.MULTILINE,
)
_RETURN_IN_A_COMMENT = re.compile(r"(?m)^\s*#\s*(return .*)")


def faults_of(edition: Edition, declared: Mapping[str, Exercise]) -> list[Fault]:
    """Return each cell that would cause trouble for a class, with advice on how to fix it."""
    found = [
        *_name_faults(edition),
        *_question_faults(edition),
        *_picture_faults(edition),
        *_exercise_faults(edition, declared),
        *_leftover_faults(edition),
        *_dropped_exercise_faults(edition),
    ]
    return sorted(found, key=lambda fault: fault[0].number)


def describe_cell(cell: Cell) -> str:
    """Return a cell's number and first words, so that a teacher can find it.

    JupyterLab's status bar shows the number.
    """
    start = " ".join(cell.source.split())
    if len(start) > 40:
        start = f"{start[:40]}…"
    return tr("cell {n} ({start})", n=cell.number, start=start)


def _name_faults(edition: Edition) -> Iterator[Fault]:
    name_cells = edition.with_role(Role.NAME)
    if not name_cells:
        yield edition.parts[0].cell, tr("below it, add a text cell with Name: and Student number:")
    for part in name_cells:
        if any(read_name_and_number(part.cell.source)):
            yield part.cell, tr("it holds a name or a number. Clear it")
    for part in edition.with_role(Role.NUMBER):
        if not re.search(r"""(?m)^student_number *= *(""|'')""", part.cell.source):
            yield part.cell, tr("it holds a name or a number. Clear it")


def _picture_faults(edition: Edition) -> Iterator[Fault]:
    for part in edition.parts:
        if part.cell.kind == "markdown" and _PICTURE_IN_A_FILE.search(part.cell.source):
            yield part.cell, tr("its picture is a file, which is not handed out. Paste it in")


def _question_faults(edition: Edition) -> Iterator[Fault]:
    blank = PROMPTS[current_language() == "zh"]
    cells = [part.cell for part in edition.parts if part.role in (Role.QUESTION, Role.ANSWER)]
    marked = [(cell, marker_of(cell.source)) for cell in cells]
    markers: list[tuple[Cell, Marker]] = []
    for cell, marker in marked:
        # A heading with the question's number may stand in a cell above the question.
        if marker and markers and markers[-1][1] == marker._replace(rest=""):
            markers.pop()
        if marker:
            markers.append((cell, marker))
    order = [(marker.kind, marker.number) for _, marker in markers]
    for place, (cell, marker) in enumerate(markers):
        number = marker.number
        if marker.kind == "question":
            if ("question", number) in order[:place]:
                yield cell, tr("an earlier question has this number")
            if order[place + 1 : place + 2] != [("answer", number)]:
                yield (
                    cell,
                    tr(
                        "it has no answer cell. Add one: **Answer {n}:** {blank}",
                        n=number,
                        blank=blank,
                    ),
                )
        elif place == 0 or order[place - 1] != ("question", number):
            yield cell, tr("no cell above it begins with **Question {n}.**", n=number)
        elif marker.rest not in ("", *PROMPTS):
            yield cell, tr("it holds an answer. After the label, leave only {blank}", blank=blank)

    for part in edition.parts:
        if part.cell.kind == "code":
            continue
        text, marker = part.cell.source.strip(), marker_of(part.cell.source)
        later_lines = (marker.rest if marker else text).split("\n")[1:]
        asks = any(prompt in text for prompt in PROMPTS) and part.role is not Role.ANSWER
        if any(map(marker_of, later_lines)):
            yield part.cell, tr("a question or an answer begins inside it. Split the cell there")
        elif asks or (not marker and _LIKE_A_LABEL.match(text)):
            advice = tr(
                "it looks like a question or an answer, but nobody would mark it. Begin a question "
                "exactly like **Question 1.6.** or **Question 1.6a.**, and its answer cell like "
                "**Answer 1.6:**"
            )
            yield part.cell, advice


def _leftover_faults(edition: Edition) -> Iterator[Fault]:
    """Yield the cells that look like an answer which the teacher has left in."""
    advice = tr("it looks like a model answer. Take it out of the notebook")
    for above, part in pairwise(edition.parts):
        text = part.cell.source.strip()
        is_folded_below_an_answer = above.role is Role.ANSWER and text.startswith("<details")
        is_among_questions = bool(above.question)
        if is_folded_below_an_answer or (is_among_questions and _LIKE_A_SOLUTION.match(text)):
            yield part.cell, advice
        is_an_exercise = any(defines(text, name) for name in edition.exercises)
        if is_an_exercise and any(map(_is_a_solution, _RETURN_IN_A_COMMENT.findall(text))):
            yield part.cell, tr("it holds a solution in a comment. Delete the comment")


def _is_a_solution(line: str) -> bool:
    """Return whether a `return` line is code that computes something, and not a hint in words."""
    tree = parse(line)
    return tree is not None and any(
        isinstance(node, ast.Call | ast.BinOp | ast.Name) for node in ast.walk(tree)
    )


def _exercise_faults(edition: Edition, declared: Mapping[str, Exercise]) -> Iterator[Fault]:
    definitions: Counter[str] = Counter()
    for cell in _code_cells(edition):
        for function in _functions(cell):
            name = function.name
            definitions[name] += 1
            if name in edition.exercises and (definitions[name] > 1 or not _is_blank(function)):
                yield (
                    cell,
                    tr(
                        "it holds an answer to {name}. Put raise NotImplementedError in its place",
                        name=name,
                    ),
                )
            elif name not in edition.exercises and _is_blank(function):
                yield (
                    cell,
                    tr("it has no check({name}). Add that below it, or delete it", name=name),
                )
        for name in names_passed_to_check(cell.source):
            if name == "weight":
                yield (
                    cell,
                    tr(
                        "the name weight is kept for the lab's weight in the grade. Rename this "
                        "exercise"
                    ),
                )
            elif name not in declared:
                yield (
                    cell,
                    tr("{name} is not declared in an exercises.py beside this notebook", name=name),
                )


def _dropped_exercise_faults(edition: Edition) -> Iterator[Fault]:
    """Yield the cells that still use or mention an exercise which the teacher has dropped."""
    code = {cell.number: statements(cell.source) for cell in _code_cells(edition)}
    defined = {name for cell in code.values() for statement in cell for name in statement.sets}
    dropped = set(course.names_in(edition.lab)) - defined
    for part in edition.parts:
        cell = part.cell
        # A function's name is known by backticks in prose, and by an underscore in a docstring.
        undefined = dropped.intersection(re.findall(r"(?<=`)\w+(?=[`(])", cell.source))
        for function in _functions(cell):
            words = re.findall(r"[a-z]+_[a-z_]+", ast.get_docstring(function) or "")
            undefined |= dropped.intersection(words)
        used = {name for statement in code.get(cell.number, []) for name in statement.uses}
        undefined |= used & dropped
        for name in sorted(undefined):
            yield cell, tr("it uses {name}, which this notebook does not define", name=name)


def _code_cells(edition: Edition) -> list[Cell]:
    return [part.cell for part in edition.parts if part.cell.kind == "code"]


def _functions(cell: Cell) -> Iterator[ast.FunctionDef]:
    if cell.kind == "code":
        for statement in statements(cell.source):
            match parse(statement.source):
                case ast.Module([ast.FunctionDef() as function]):
                    yield function


def _is_blank(function: ast.FunctionDef) -> bool:
    """Return whether the function is an exercise's unanswered stub.

    A stub may give the first steps, but it ends in `raise NotImplementedError` and has no `return`.
    """
    ends_in_the_raise = ast.unparse(function.body[-1]).startswith("raise NotImplementedError")
    return ends_in_the_raise and not any(
        isinstance(node, ast.Return) for node in ast.walk(function)
    )
