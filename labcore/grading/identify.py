"""Whose a file is, from its name cell and its path. Never a guess between two students."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from labcore.grading.roster import Student, fold
from labcore.language import tr

SHORTEST_NUMBER = 4  # in a path, where 01 or 2 is a lab or a copy
_HAN = "\u3400-\u9fff"


class Claim(NamedTuple):
    path: str
    student_id: str
    name: str


class Identity(NamedTuple):
    student: Student | None
    problem: str = ""
    candidates: frozenset[Student] = frozenset()


class Class:
    """The students of a roster or, without one, those whom the files themselves name."""

    def __init__(self, roster: list[Student], claims: Iterable[Claim]) -> None:
        self.has_roster = bool(roster)
        self.students = roster or _named_by(list(claims))
        self._by_key = {student.key: student for student in self.students}
        self._patterns = {
            each: _name_pattern(each.name) for each in self.students if fold(each.name)
        }
        self._by_name: dict[str, set[Student]] = {}
        for student in self._patterns:
            self._by_name.setdefault(fold(student.name), set()).add(student)

    def identify(self, claim: Claim) -> Identity:
        numbers, names = self._in_path(claim.path)
        by_number = self._numbered(claim.student_id)
        by_name = self._by_name.get(fold(claim.name)) or self._in_path(claim.name)[1]
        evidence = {
            tr("its student number says {who}"): by_number,
            tr("its name says {who}"): by_name,
            tr("the number in its path says {who}"): numbers,
            tr("the name in its path says {who}"): names,
        }
        found = [students for students in evidence.values() if students]
        candidates, agreed = frozenset().union(*found), set.intersection(*found or [set()])
        unlisted = tr("{given} is not on the roster") * self.has_roster
        if claim.student_id and not by_number:
            said = unlisted or tr("the number {given} is given under two names")
            return Identity(None, said.format(given=claim.student_id), candidates)
        if claim.name and not by_name and not agreed & numbers:
            said = unlisted or tr("the name {given} is not that of its number")
            return Identity(None, said.format(given=claim.name), candidates)
        if len(agreed) == 1:
            return Identity(agreed.pop())
        if not found:
            return Identity(None, tr("neither its name cell nor its path names a student"))
        parts = (
            what.format(who=" / ".join(map(str, sorted(students))))
            for what, students in evidence.items()
            if students
        )
        return Identity(None, tr(", but ").join(parts), candidates)

    def find(self, text: str) -> Student | None:
        """The one student whom a teacher's entry names, by number or by name."""
        found = self._numbered(text) or self._by_name.get(fold(text)) or self._in_path(text)[0]
        return next(iter(found)) if len(found) == 1 else None

    def _numbered(self, number: str) -> set[Student]:
        student = self._by_key.get(Student(number, "").key)
        return {student} if student and student.number else set()

    def _in_path(self, path: str) -> tuple[set[Student], set[Student]]:
        path = unicodedata.normalize("NFKC", path)
        words = [*re.findall(r"\d+", path), *re.findall(r"[A-Za-z]*\d[A-Za-z\d]*", path)]
        numbered = (self._numbered(word) for word in words if len(word) >= SHORTEST_NUMBER)
        numbers = {s for found in numbered for s in found if len(s.number) >= SHORTEST_NUMBER}
        return numbers, {each for each, pattern in self._patterns.items() if pattern.search(path)}


def _name_pattern(name: str) -> re.Pattern[str]:
    """A whole name: 张三 is in 张三实验一, but not in 张三丰, nor Li Wei in Li Weimin."""
    letters = r"[\W_]*".join(map(re.escape, fold(name)))
    if re.search(f"[{_HAN}]", name):
        return re.compile(
            rf"(?<![^班\W\d_a-z]){letters}(?=[^{_HAN}]|$|实验|作业|报告|的|第|[迟补]交)", re.I
        )
    return re.compile(rf"(?<![a-z]){letters}(?![a-z])" if len(fold(name)) > 3 else "$^", re.I)


def _named_by(claims: list[Claim]) -> list[Student]:
    """Where two names claim one number, a path with that number decides, and then more files."""
    votes: dict[str, Counter[Student]] = {}
    for claim in claims:
        if claim.student_id:
            student = Student(claim.student_id, claim.name)
            weight = (1000 if claim.student_id in claim.path else 1) if claim.name else 0
            rivals = votes.setdefault(student.key, Counter())
            rivals[next((s for s in rivals if fold(s.name) == fold(claim.name)), student)] += weight
    ranked = (rivals.most_common(2) for rivals in votes.values())
    students = [top[0][0] for top in ranked if len(top) == 1 or top[0][1] > top[1][1]]
    names = {fold(student.name) for student in students}
    unnumbered = {fold(c.name): Student("", c.name) for c in claims if c.name and not c.student_id}
    return sorted(students + [each for name, each in unnumbered.items() if name not in names])
