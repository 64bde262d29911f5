"""The exercises, the checks that a student runs on them, and the teacher's grader."""

from labcore.homework.checking import check, progress

__all__ = ["check", "progress"]
