"""Find the student whom a name cell and a path point to (rule 1)."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from labcore.language import tr
from labcore.teacher.grading.intake.platforms import place_of, without_platform_ids
from labcore.teacher.grading.intake.roster import Student, normalise

SHORTEST_NUMBER = 4  # in a path, where 01 or 2 is a lab or a copy
_LONGEST_NAME = 8  # in words, or in Chinese characters
_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]|[^\W\d_{_HAN}]+")
_STROKES = str.maketrans("øłđı", "oldi")  # Unicode does not take these apart as it does é


class Identity(NamedTuple):
    student: Student | None
    doubt: str = ""  # why there is no student
    likely: frozenset[Student] = frozenset()


class StudentIndex:
    """The students of a roster. Without one, those whom the name cells and the teacher name."""

    def __init__(self, roster: list[Student], signed: Iterable[Student] = ()) -> None:
        self.has_roster = bool(roster)
        self.students = roster or _without_repeats(set(signed))
        self._by_number: dict[str, set[Student]] = {}
        self._by_name: dict[str, set[Student]] = {}
        self._by_any_order: dict[str, set[Student]] = {}
        for student in self.students:
            if student.number:
                self._by_number.setdefault(student.key, set()).add(student)
            if normalise(student.name):
                self._by_name.setdefault(normalise(student.name), set()).add(student)
            for name in _word_orders(student.name):
                self._by_any_order.setdefault(name, set()).add(student)

    def identify(self, signed: Student, path: str, whole_cell: str = "") -> Identity:
        """Return whose a file is. `signed` is the name and the number that its name cell gives."""
        by_number = self.numbered(signed.number)
        by_name = self.named(signed.name)
        if signed.name:
            by_name = by_name | {one for one in by_number if name_fits(signed.name, one.name)}
        path_numbers, path_names = self.mentioned_in(without_platform_ids(path))
        in_cell = set().union(*self.mentioned_in(whole_cell or signed.name))
        mentioned = by_number | by_name | path_numbers | path_names | in_cell
        sender = self._sender_at(path)
        is_signed_so = sender in by_number | by_name | in_cell or not any(signed)
        if sender and is_signed_so and self._is_only(sender, mentioned, by_number | path_numbers):
            return Identity(sender)
        for given, found in ((signed.number, by_number), (signed.name, by_name)):
            if given and not found:
                doubt = tr("{given} is not on the roster", given=given)
                return Identity(None, doubt, frozenset(mentioned))
        if not mentioned:
            return Identity(None, tr("neither its name cell nor its path names a student"))

        if by_number and by_name:
            candidates = by_number & by_name
        else:
            candidates = by_number or by_name or (path_numbers & path_names)
        if len(candidates) == 1:
            (student,) = candidates
            is_alone = self._is_only(student, mentioned, by_number | path_numbers)
            if is_alone and _fits_the_place(student, path):
                return Identity(student)

        place = place_of(path)
        evidence = {
            tr("its student number says {who}"): _listed(by_number),
            tr("its name says {who}"): _listed(by_name),
            tr("its name cell also says {who}"): _listed(in_cell - by_number - by_name),
            tr("the number in its path says {who}"): _listed(path_numbers),
            tr("the name in its path says {who}"): _listed(path_names) or (place and place.name),
        }
        reasons = [what.format(who=who) for what, who in evidence.items() if who]
        doubt = tr("please say whose it is: {reasons}", reasons=tr(", and ").join(reasons))
        kinds = [found for found in (by_number, by_name, path_numbers, path_names) if found]
        agreed = set.intersection(*kinds) if kinds else set()
        return Identity(None, doubt, frozenset(agreed or mentioned))

    def mentioned_in(self, text: str) -> tuple[set[Student], set[Student]]:
        """Return the students whose number is in the text, and those whose name is."""
        text = unicodedata.normalize("NFKC", text)
        numbers: set[Student] = set()
        for word in {*re.findall(r"\d+", text), *re.findall(r"[A-Za-z\d]+", text)}:
            if len(word) >= SHORTEST_NUMBER:
                numbers |= {s for s in self.numbered(word) if len(s.number) >= SHORTEST_NUMBER}
        names: set[Student] = set()
        for part in re.split(r"[/\n]", text.casefold()):
            words = _WORD.findall(part)
            for start in range(len(words)):
                name = ""
                for word in words[start : start + _LONGEST_NAME]:
                    name += word
                    if len(name.encode()) > 3:  # anything shorter turns up by chance
                        names.update(self._by_any_order.get(name, ()))
        return numbers, names

    def names_someone_else(self, path: str, student: Student) -> bool:
        """Return whether the path has the name or the number of anyone but this student."""
        numbers, names = self.mentioned_in(without_platform_ids(path))
        is_alone = self._is_only(student, numbers | names, numbers)
        return not (is_alone and _fits_the_place(student, path))

    def find(self, text: str) -> Student | None:
        """Return the one student whom a teacher's entry names. Without a roster it may be new."""
        first, _, rest = " ".join(text.split()).partition(" ")
        has_number = bool(re.search(r"\d", first))
        found = self.numbered(text) or self.named(text)
        if not found and has_number:
            found = self.numbered(first) & self.named(rest)
        if len(found) == 1:
            return next(iter(found))
        if found or self.has_roster or not has_number:
            return None
        return Student(first, rest)

    def current(self, student: Student) -> Student:
        """Return a student who was recorded earlier, as the class has them now."""
        found = self.numbered(student.number) if student.number else self.named(student.name)
        return next(iter(found)) if len(found) == 1 else student

    def numbered(self, number: str) -> set[Student]:
        return self._by_number.get(Student(number, "").key, set())

    def named(self, name: str) -> set[Student]:
        return self._by_name.get(normalise(name)) or self._by_any_order.get(normalise(name), set())

    def _sender_at(self, path: str) -> Student | None:
        """Return the one student on the roster whom the platform names as the file's sender."""
        place = place_of(path)
        found = self.named(place.name) | self.numbered(place.name) if place else set()
        return next(iter(found)) if self.has_roster and len(found) == 1 else None

    def _is_only(self, student: Student, mentioned: set[Student], by_number: set[Student]) -> bool:
        """Return whether nobody else is mentioned, except by the student's own name.

        A name also mentions its namesakes, and 张三丰 mentions 张三.
        """
        by_own_name = self.mentioned_in(student.name)[1] | self.named(student.name)
        return by_number <= {student} and mentioned <= {student} | by_own_name


def name_fits(typed: str, name: str) -> bool:
    """Return whether `typed` is this name, perhaps with extra words or without its accents."""
    if re.search(f"[{_HAN}]", name):
        return normalise(name) in normalise(typed)
    words, wanted = _plain_words(typed), _plain_words(name)
    return set(wanted) <= set(words) or "".join(wanted) == "".join(words)


def _fits_the_place(student: Student, path: str) -> bool:
    """Return False if the platform's name for the sender is plainly another's.

    Only Chinese names are compared: a platform may spell any name in pinyin, or give a login.
    """
    place = place_of(path)
    if place and all(re.fullmatch(f"[{_HAN} ]+", name) for name in (place.name, student.name)):
        return sorted(normalise(place.name)) == sorted(normalise(student.name))
    return True


def _plain_words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_STROKES)
    return _WORD.findall("".join(char for char in letters if not unicodedata.combining(char)))


@functools.lru_cache(10_000)
def _word_orders(name: str) -> set[str]:
    """Return the name with each of its words first: platforms write "Okafor, Ada"."""
    words = name.replace(",", " ").split()
    orders = {normalise("".join(words[start:] + words[:start])) for start in range(len(words))}
    return orders - {""}


def _without_repeats(signed: set[Student]) -> list[Student]:
    """Return the students whom these name cells give. One student may sign in several ways."""
    by_key: dict[str, list[Student]] = {}
    # The shortest name comes first, and a number with no name last.
    for student in sorted(signed, key=lambda one: (not one.name, len(one.name), one)):
        known = by_key.setdefault(student.key, [])
        is_known = any(not student.name or name_fits(student.name, one.name) for one in known)
        if any(student) and not is_known:
            known.append(student)
    return sorted(student for known in by_key.values() for student in known)


def _listed(students: set[Student]) -> str:
    return " / ".join(map(str, sorted(students)))
