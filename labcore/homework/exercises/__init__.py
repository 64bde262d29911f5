"""Every exercise, by the name of the function that the student writes."""

from labcore.homework.exercises import lab1, lab2, lab3

LABS = {1: lab1.EXERCISES, 2: lab2.EXERCISES, 3: lab3.EXERCISES}
EXERCISES = {exercise.name: exercise for exercises in LABS.values() for exercise in exercises}
