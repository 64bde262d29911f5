"""The checks that a student runs, and what a teacher needs to declare an exercise."""

from labcore.homework.checking import check, progress
from labcore.homework.exercise import Exercise, table
from labcore.homework.experiments import experiment
from labcore.homework.samples import own_sample
from labcore.homework.steps import Steps

__all__ = ["Exercise", "Steps", "check", "experiment", "own_sample", "progress", "table"]
