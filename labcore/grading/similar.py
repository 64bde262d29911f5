"""Find students whose written answers, or longer code, are nearly the same."""

import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from labcore.grading.ledger import Work
from labcore.grading.roster import Student, fold

ALIKE = 0.75  # the share of two texts' short runs of words that both have
FEWEST_BYTES = 80  # about 16 English words, or 27 Chinese characters
FEWEST_TOKENS = 150  # honest short functions are alike by nature

_TOKEN = re.compile(r'''#.*|"""[\s\S]*?"""|\.?\w+|\S''')
Runs = set[tuple[str, ...]]


def alike(works: Sequence[Work]) -> dict[tuple[Student, ...], list[str]]:
    """For one lab: each group of students, with the questions and exercises that they share."""
    items: dict[str, dict[Student, Runs]] = {}
    for work in works:
        for number, answer in work.answers.items():
            prose = fold(re.sub(r"!\[[^\]\n]*\]\([^)]*\)|\$[^$]*\$", "", answer.text))
            runs = _runs(prose, 4) - _runs(fold(work.submission.written.questions[number]), 4)
            if len("".join(run[0] for run in runs).encode()) >= FEWEST_BYTES:
                items.setdefault(number, {})[work.student] = runs
        for name, source in work.submission.code.items():
            if len(tokens := list(_shape(source))) >= FEWEST_TOKENS:
                items.setdefault(name, {})[work.student] = _runs(tokens, 8)
    found: dict[tuple[Student, ...], list[str]] = {}
    for item, runs_of in items.items():
        for group in _groups(runs_of):
            found.setdefault(group, []).append(item)
    return found


def _shape(source: str) -> Iterator[str]:
    """The code without its comments, and with all its own names made the same."""
    for token in _TOKEN.findall(source[:20_000]):
        if not token.startswith(("#", '"""')):
            yield "name" if token.isidentifier() and not keyword.iskeyword(token) else token


def _runs(parts: Sequence[str], length: int) -> Runs:
    return set(zip(*(parts[start:20_000] for start in range(length)), strict=False))


def _groups(runs_of: dict[Student, Runs]) -> Iterable[tuple[Student, ...]]:
    groups = {student: {student} for student in runs_of}
    for (first, a), (second, b) in combinations(runs_of.items(), 2):
        if (both := len(a & b)) >= ALIKE * (len(a) + len(b) - both):
            merged = groups[first] | groups[second]
            groups.update(dict.fromkeys(merged, merged))
    return sorted({tuple(sorted(group)) for group in groups.values() if len(group) > 1})
