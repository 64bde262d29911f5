"""Every exercise, by the name of the function that the student writes."""

from collections.abc import Collection

from labcore.homework.exercises import choices, lab1, lab2, lab3
from labcore.homework.exercises.exercise import Exercise

_LESSONS = {1: lab1.EXERCISES, 2: lab2.EXERCISES, 3: lab3.EXERCISES}
LABS = {lab: [*_LESSONS[lab], *choices.EXERCISES[lab]] for lab in _LESSONS}
EXERCISES = {
    each.name: each for part in (_LESSONS, choices.EXERCISES) for lab in part for each in part[lab]
}
FIRST_EDITION = {
    *("mle_mean", "mle_covariance", "separable_covariance", "gaussian_log_density"),
    *("histogram_density", "parzen_gaussian", "parzen_hypercube", "knn_density", "bayes_decide"),
    *("minmax_scale", "mahalanobis", "knn_predict", "leave_one_out_accuracy"),
}


def exercises_of(lab: int, named: Collection[str]) -> list[Exercise]:
    """Those of one notebook. An exercise added since the first edition counts if it is named."""
    return [each for each in LABS[lab] if each.name in FIRST_EDITION or each.name in named]
