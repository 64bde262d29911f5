"""Whose a file is. Only firm evidence credits it; with less, we offer the likely student."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from labcore.language import tr
from labcore.teacher.grading.intake.roster import Student, normalise

SHORTEST_NUMBER = 4  # in a path, where 01 or 2 is a lab or a copy
_LONGEST_NAME = 8  # in words, or in Chinese characters
_HAN = "\u3400-\u9fff"
# Moodle's participant id, and Canvas's user and attachment ids, are no student numbers.
_PLATFORM_IDS = re.compile(r"_\d+_(?=assignsubmission_)|(?<=[a-z\u3400-\u9fff])_(LATE_)?\d+_\d+_")


class Identity(NamedTuple):
    student: Student | None
    doubt: str = ""
    likely: frozenset[Student] = frozenset()


class StudentIndex:
    """The students of a roster or, without one, those whom the name cells and the teacher name."""

    def __init__(self, roster: list[Student], signed: Iterable[Student] = ()) -> None:
        self.has_roster = bool(roster)
        self.students = roster or _signed_up(set(signed))
        self._by_number: dict[str, set[Student]] = {}
        self._by_name: dict[str, set[Student]] = {}
        self._by_any_order: dict[str, set[Student]] = {}
        for student in self.students:
            if student.number:
                self._by_number.setdefault(student.key, set()).add(student)
            if normalise(student.name):
                self._by_name.setdefault(normalise(student.name), set()).add(student)
            for name in _orders(student.name):
                self._by_any_order.setdefault(name, set()).add(student)

    def identify(self, signed: Student, path: str) -> Identity:
        """`signed` is what the name cell says, and may be blank."""
        by_number = self._numbered(signed.number)
        by_name = self._named(signed.name)
        path_numbers, path_names = self.in_path(path)
        evidence = {
            tr("its student number says {who}"): by_number,
            tr("its name says {who}"): by_name,
            tr("the number in its path says {who}"): path_numbers,
            tr("the name in its path says {who}"): path_names,
        }
        found = [students for students in evidence.values() if students]
        likely = frozenset().union(*found, self.in_path(signed.name)[1])
        if signed.number and not by_number:
            return Identity(None, tr("{given} is not on the roster", given=signed.number), likely)
        if signed.name and not by_name:
            return Identity(None, tr("{given} is not on the roster", given=signed.name), likely)
        if not found:
            return Identity(None, tr("neither its name cell nor its path names a student"))

        in_the_cell = [students for students in (by_number, by_name) if students]
        agreed = set.intersection(*found)
        by_cell = set.intersection(*in_the_cell) if in_the_cell else set()
        for firm in (by_cell, path_numbers & path_names):
            if len(firm) == 1 and firm == agreed and self._is_one_person(*firm):
                return Identity(agreed.pop())
        reasons = [what.format(who=_listed(who)) for what, who in evidence.items() if who]
        doubt = tr("whose it is needs your word: {reasons}", reasons=tr(", and ").join(reasons))
        return Identity(None, doubt, frozenset(agreed) or likely)

    def in_path(self, path: str) -> tuple[set[Student], set[Student]]:
        """The students whose number is in the path, and those whose name is."""
        path = _PLATFORM_IDS.sub("_", unicodedata.normalize("NFKC", path))
        numbers: set[Student] = set()
        for word in {*re.findall(r"\d+", path), *re.findall(r"[A-Za-z\d]+", path)}:
            if len(word) >= SHORTEST_NUMBER:
                numbers |= {s for s in self._numbered(word) if len(s.number) >= SHORTEST_NUMBER}
        names: set[Student] = set()
        pieces = re.findall(rf"[{_HAN}]|[^\W\d_{_HAN}]+", path.casefold())
        for start in range(len(pieces)):
            name = ""
            for piece in pieces[start : start + _LONGEST_NAME]:
                name += piece
                if len(name.encode()) > 3:  # anything shorter turns up by chance
                    names |= self._by_any_order.get(name, set())
        return numbers, names

    def find(self, text: str) -> Student | None:
        """The one student whom a teacher's entry names. Without a roster it may be a new one."""
        first, _, rest = " ".join(text.split()).partition(" ")
        has_number = bool(re.search(r"\d", first))
        found = self._numbered(text) or self._named(text)
        if not found and has_number:
            found = {s for s in self._numbered(first) if s in self._named(rest)}
        if len(found) == 1:
            return next(iter(found))
        if found or self.has_roster or not has_number:
            return None
        return Student(first, rest)

    def current(self, student: Student) -> Student:
        """A student who was recorded earlier, as the class now has them."""
        found = self._numbered(student.number) if student.number else self._named(student.name)
        return next(iter(found)) if len(found) == 1 else student

    def _numbered(self, number: str) -> set[Student]:
        return self._by_number.get(Student(number, "").key, set())

    def _named(self, name: str) -> set[Student]:
        return self._by_name.get(normalise(name)) or self._by_any_order.get(normalise(name), set())

    def _is_one_person(self, student: Student) -> bool:
        """Without a roster, a number may come under two names. We cannot say which is true."""
        return len(self._numbered(student.number)) <= 1


def _orders(name: str) -> set[str]:
    """A name with each of its words first: platforms turn Ada Okafor into "Okafor, Ada"."""
    words = name.replace(",", " ").split()
    return {normalise("".join(words[start:] + words[:start])) for start in range(len(words))} - {""}


def _signed_up(signed: set[Student]) -> list[Student]:
    """A student for each number and name that is given. A number alone joins its name."""
    students: dict[tuple[str, str], Student] = {}
    for each in sorted(signed):
        if any(each):
            students.setdefault((each.key, normalise(each.name)), each)
    with_names = {key for key, name in students if name}
    return [each for (key, name), each in students.items() if name or key not in with_names]


def _listed(students: set[Student]) -> str:
    return " / ".join(map(str, sorted(students)))
