"""Find what is declared: the labs in `labcore.labs`, and a teacher's own exercises."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.random import Generator

from labcore import shipped
from labcore.homework.exercise import Exercise
from labcore.language import bad_input

OWN_FILE = "exercises.py"  # a teacher's, beside the notebooks
Load = Callable[[str], tuple[Any, Any]]  # as `labcore.load`


@dataclass(frozen=True)
class Lab:
    """All that the package knows of a lab. The rest is in its notebooks."""

    number: int
    notebooks: Mapping[str, str]  # by language
    in_the_lesson: Sequence[Exercise]
    in_the_experiment: Sequence[Exercise]
    sample: Callable[[Generator, Load], tuple[Any, Any]]  # what `own_sample` gives

    @property
    def exercises(self) -> list[Exercise]:
        return [*self.in_the_lesson, *self.in_the_experiment]

    def notebook(self, language: str = "en") -> Path:
        """Return the path of this lab's notebook in the given language."""
        return shipped.NOTEBOOKS / self.notebooks[language]


@functools.cache
def labs() -> dict[int, Lab]:
    """Return every lab, by its number."""
    package = importlib.import_module("labcore.labs")
    found = {}
    for entry in pkgutil.iter_modules(package.__path__, "labcore.labs."):
        module = importlib.import_module(entry.name)
        if hasattr(module, "LAB"):
            found[module.LAB.number] = module.LAB
    return dict(sorted(found.items()))


def lab_numbered(number: int) -> Lab:
    """Return the lab that has this number. Raise ValueError if there is none."""
    if number not in labs():
        raise bad_input("lab must be one of {all}; got {lab!r}", all=list(labs()), lab=number)
    return labs()[number]


def names_in(number: int) -> list[str]:
    """Return the names of a lab's built-in exercises. A teacher's own lab has none."""
    if number not in labs():
        return []
    return [exercise.name for exercise in labs()[number].exercises]


@functools.cache
def exercises() -> dict[str, Exercise]:
    """Return every lab's exercises by name, in the order of their columns in the grades."""
    of_lessons = [exercise for lab in labs().values() for exercise in lab.in_the_lesson]
    of_experiments = [exercise for lab in labs().values() for exercise in lab.in_the_experiment]
    return {exercise.name: exercise for exercise in of_lessons + of_experiments}


@functools.cache
def own_exercises(source: bytes) -> dict[str, Exercise]:
    """Run a teacher's exercises.py, and return the exercises in its list EXERCISES, by name."""
    names: dict[str, Any] = {"__name__": "exercises"}
    exec(compile(source, OWN_FILE, "exec"), names)
    declared = names.get("EXERCISES")
    if not isinstance(declared, list) or not all(isinstance(item, Exercise) for item in declared):
        raise bad_input("exercises.py needs a list: EXERCISES = [Exercise(...), ...]")
    found = {}
    for exercise in declared:
        if exercise.name in exercises() or exercise.name in found:
            raise bad_input("exercises.py: the name {name} is taken", name=exercise.name)
        found[exercise.name] = exercise
    return found
