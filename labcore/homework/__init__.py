"""The exercises, and the checks that a student runs on them."""

from labcore.homework.checking import check, progress

__all__ = ["check", "progress"]
