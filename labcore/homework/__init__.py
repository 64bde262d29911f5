"""The exercises, and the checks that a student runs on them."""

from labcore.homework.checking import check, progress
from labcore.homework.experiments import experiment, own_sample

__all__ = ["check", "experiment", "own_sample", "progress"]
