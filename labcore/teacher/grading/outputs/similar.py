"""Find students whose written answers, longer code, or whole notebooks are nearly the same."""

import keyword
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from labcore.language import tr
from labcore.teacher.editions.cells import digest
from labcore.teacher.editions.submission import Submission, as_text
from labcore.teacher.grading.intake.roster import normalise
from labcore.teacher.grading.record.graded_lab import GradedLab
from labcore.teacher.grading.record.store import Store

ALIKE = 0.75  # the share of two texts' short runs of words that both have
FEWEST_BYTES = 80  # about 16 English words, or 27 Chinese characters
FEWEST_TOKENS = 150  # honest short functions are alike by nature
FEWEST_RUNS = 60  # in a whole notebook. Less is a line or two, which honest students share
WHOLE = ""  # the item that stands for a whole notebook
MAX_COMPARED = 20_000  # characters

_TOKEN = re.compile(r'''#.*|"""[\s\S]*?"""|\.?\w+|\S''')
_NOT_PROSE = re.compile(r"!\[[^\[\]\n]*\]\([^()]*\)|\$[^$]*\$")
Runs = frozenset[str]


class SimilarGroup(NamedTuple):
    labs: list[GradedLab]
    items: list[str]  # the questions and the exercises that they share

    @property
    def described(self) -> str:
        """The shared items, as they are listed in a sentence."""
        return tr("notebook") if WHOLE in self.items else ", ".join(self.items)


def cached_similar_groups(labs: Sequence[GradedLab], store: Store) -> list[SimilarGroup]:
    """Return the groups of similar labs, from the store if they were found before."""
    key = "alike notebooks " + digest(*(graded.file.whole for graded in labs))
    kind = list[tuple[list[int], list[str]]]
    found = store.memo(key, kind, lambda: find_similar([graded.submission for graded in labs]))
    return [SimilarGroup([labs[place] for place in places], items) for places, items in found]


def find_similar(submissions: Sequence[Submission]) -> list[tuple[list[int], list[str]]]:
    """Return each group of similar submissions: their indices, and the items that they share.

    An item is a question, an exercise, or WHOLE: all the answers and all the code together.
    """
    items: dict[str, dict[int, Runs]] = defaultdict(dict)
    for place, submission in enumerate(submissions):
        whole: set[str] = set()
        for number, written in submission.written.items():
            prose = normalise(_NOT_PROSE.sub("", as_text(written.answer))[:MAX_COMPARED])
            runs = _ngrams(prose, 4) - _ngrams(normalise(written.question.source), 4)
            whole |= runs
            if len("".join(run[0] for run in runs).encode()) >= FEWEST_BYTES:
                items[number][place] = runs
        for name, cell in submission.code.items():
            tokens = list(_normalised_tokens(cell.source))
            if len(tokens) >= FEWEST_TOKENS:
                items[name][place] = _ngrams(tokens, 8)
            if "NotImplementedError" not in cell.source:  # here the students' own names count too
                body = [token for token in _TOKEN.findall(cell.source) if token[:3] != '"""']
                whole |= _ngrams(body[:MAX_COMPARED], 8)
        if len(whole) >= FEWEST_RUNS:
            items[WHOLE][place] = frozenset(whole)
    shared: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for item, runs_of in items.items():
        for group in _similar_groups(runs_of):
            shared[group].append(item)
    return [(list(group), names) for group, names in shared.items()]


def _normalised_tokens(source: str) -> Iterator[str]:
    """Yield the code's tokens, without comments, and with all its own names made the same."""
    for token in _TOKEN.findall(source[:MAX_COMPARED]):
        if not token.startswith(("#", '"""')):
            yield "name" if token.isidentifier() and not keyword.iskeyword(token) else token


def _ngrams(parts: Sequence[str], length: int) -> Runs:
    """Return every run of `length` consecutive parts: the n-grams."""
    return frozenset(
        " ".join(parts[start : start + length]) for start in range(len(parts) - length + 1)
    )


def _similar_groups(runs_of: dict[int, Runs]) -> list[tuple[int, ...]]:
    """Return the groups of texts that are alike, as tuples of their indices.

    Two texts that are alike share one of their rarest runs, so only such pairs are compared.
    """
    count = Counter(run for runs in runs_of.values() for run in runs)
    group_of = {place: [place] for place in runs_of}
    holders: dict[str, list[int]] = defaultdict(list)
    for place, runs in runs_of.items():
        may_lack = len(runs) - math.ceil(ALIKE * len(runs))
        rarest = sorted(runs, key=lambda run: (count[run], run))[: may_lack + 1]
        for other in set().union(*(holders[run] for run in rarest)):
            if group_of[other] is not group_of[place] and _are_alike(runs, runs_of[other]):
                merged = group_of[other] + group_of[place]
                group_of.update(dict.fromkeys(merged, merged))
        for run in rarest:
            holders[run].append(place)
    groups = {id(group): group for group in group_of.values() if len(group) > 1}
    return sorted(tuple(sorted(group)) for group in groups.values())


def _are_alike(first: Runs, second: Runs) -> bool:
    both = len(first & second)
    return both >= ALIKE * (len(first) + len(second) - both)
