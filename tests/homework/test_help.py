"""The help that a wrong answer gets: its mistakes, or a worked example and its variables."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import mahalanobis

import labcore
from labcore.homework import Exercise, Steps, table
from labcore.homework.answers import Answers
from labcore.homework.exercise import is_close
from labcore.homework.judge import Judge
from labcore.homework.mistakes import explain
from labcore.language import using_language
from tests.support.corpus import defined, judged
from tests.support.notebooks import EXERCISES


def log_density(x, mean, covariance):
    model = labcore.Gaussian().fit([mean])
    model.covariance_ = covariance
    return model.log_density([x])


def parzen_classifier(h):
    return labcore.BayesClassifier(labcore.Parzen(h))


def best_h(X, y, widths):
    right = [np.sum(labcore.leave_one_out(parzen_classifier(h), X, y) == y) for h in widths]
    return max(zip(right, widths, strict=True))[1]


def rates(y_true, y_predicted, positive):
    is_right = (y_true == positive) == (y_predicted == positive)
    return [is_right[y_true == positive].mean(), is_right[y_true != positive].mean()]


def best_k(X, y, ks, positive):
    found = labcore.leave_one_out_by_k(labcore.KNNClassifier(), X, y, ks.tolist())
    rows = [[k, *rates(y, row, positive)] for k, row in zip(ks, found, strict=True)]
    return max(rows, key=lambda row: round(row[1] + row[2], 9))


ESTIMATORS = dict(
    mle_mean=lambda X: labcore.Gaussian().fit(X).mean_,
    mle_covariance=lambda X: labcore.Gaussian().fit(X).covariance_,
    separable_covariance=lambda X: labcore.Gaussian("diagonal").fit(X).covariance_,
    gaussian_log_density=log_density,
    compare_models=lambda X_train, X_test: [
        labcore.Gaussian(kind).fit(X_train).log_density(X_test).mean()
        for kind in ("full", "diagonal")
    ],
    histogram_density=lambda x, samples, edges: (
        labcore.Histogram(len(edges) - 1, edges[[0, -1]]).fit(samples).density(x)
    ),
    parzen_gaussian=lambda x, X, h: labcore.Parzen(h).fit(X).density([x]),
    parzen_hypercube=lambda x, X, h: labcore.Parzen(h, "hypercube").fit(X).density([x]),
    knn_density=lambda x, X, k: labcore.KNNDensity(k).fit(X).density([x]),
    bayes_decide=lambda densities, priors: labcore.BayesClassifier.posterior(
        np.log(densities[None] + 1e-300), priors
    ).argmax(),
    parzen_classify=lambda x, X, y, h: parzen_classifier(h).fit(X, y).predict([x]),
    best_h=best_h,
    minmax_scale=lambda X, X_train: labcore.MinMaxScaler().fit(X_train).transform(X),
    mahalanobis=lambda a, b, covariance: mahalanobis(a, b, np.linalg.inv(covariance)),
    knn_predict=lambda x, X, y, k: labcore.KNNClassifier(k, scale=False).fit(X, y).predict([x]),
    leave_one_out_accuracy=lambda X, y, k: np.mean(
        labcore.leave_one_out(labcore.KNNClassifier(k), X, y) == y
    ),
    sensitivity_specificity=rates,
    best_k=best_k,
)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_the_steps_give_what_the_estimators_give(name):
    for case in EXERCISES[name].cases(0):
        assert is_close(case.expected, ESTIMATORS[name](**case.arguments)), case


@pytest.mark.parametrize("name", EXERCISES)
def test_every_mistake_can_be_worked_out(name):
    exercise = EXERCISES[name]
    for hint in exercise.mistakes:
        assert any(exercise.result_with([hint], case) is not None for case in exercise.cases(0)), (
            hint
        )


@pytest.mark.parametrize("name", ["knn_predict", "parzen_classify", "bayes_decide"])
def test_labels_that_are_wrong_at_random_fit_no_mistake(name):
    exercise, random = EXERCISES[name], np.random.default_rng(0)
    cases = [case for case in exercise.cases(0) if not case.trap] + exercise.more_cases
    labels = sorted({case.expected for case in cases})
    for share in itertools.islice(itertools.cycle([0.1, 0.3, 1]), 6):
        values = [
            (case, random.choice(labels) if random.random() < share else case.expected)
            for case in cases
        ]
        assert explain(exercise, values, 1e-5).hints == ()


KNN = """def knn_density(x, X, k):
    {sizes} = X.shape
    r = sorted(np.linalg.norm(X - x, axis=1))[{place}]
    return {p}"""
BALL = "(np.pi ** (d / 2) / math.gamma(d / 2 + 1) * r**d)"


@pytest.mark.parametrize(
    ("slips", "hints"),
    [
        (dict(place="k", p="k / (n * np.pi * r**2)"), ["2 mistakes", "k + 1", "two dimensions"]),
        (
            dict(sizes="d, n", place="k", p=f"k / n * {BALL}"),
            ["3 mistakes", "swapped", "k + 1", "multiplied by the volume"],
        ),
    ],
)
def test_several_slips_are_all_named(slips, hints):
    result = judged("knn_density", KNN.format(**dict(sizes="n, d") | slips))
    assert [hint for hint in hints if hint not in result.hint] == []
    assert "right steps" not in result.details


def test_an_unknown_mistake_gets_a_worked_example_beside_the_students_variables():
    result = judged(
        "knn_density", KNN.format(sizes="n, d", place="k - 1", p=f"k / (n * {BALL}) + r")
    )
    _, example, variables = result.details.split("\n\n")
    assert [line.split(" = ")[0] for line in variables.split("\n")[1:]] == ["n", "d", "r"]
    assert [line[0] for line in example.split("\n") if "✓" in line] == ["n", "d", "r"]
    assert "\nV = " in example
    assert "lambda" not in result.details
    assert len(result.message.split("\n")) < 30


def test_the_grader_keeps_no_variables():
    call = Answers(defined("def mle_mean(X):\n    total = X.sum(axis=0)\n    return total**2")).call
    assert (
        "total"
        not in Judge([EXERCISES["mle_mean"]], call, True).result(EXERCISES["mle_mean"]).details
    )


@pytest.mark.parametrize(
    ("body", "english", "chinese"),
    [
        ("return X.mean(axis=0) + mu", "reads mu, which is a variable of the notebook", "笔记本"),
        ("for row in X:\n        return row", "ends on its first pass", "第一遍"),
        (
            "for x in X:\n        if x[0] > 99: pass\n        else: return 0",
            "under else",
            "else",
        ),
        ("return X ^ 2", "not a power", "乘方"),
        ("return len(X) ^ 2", "not a power", "乘方"),
        ("return X > 0 and X < 1", "whole array", "整个数组"),
        ("return X.columns", "belongs to pandas", "pandas"),
        (
            "for i in range(len(X)):\n        X = np.delete(X, i, axis=0)",
            "one row shorter",
            "少一行",
        ),
        ("return math.exp(X)", "One number is needed", "一个数"),
        ("M = np.matrix(X)\n    return M - M.T[:, 0].T + 1", "np.matrix", "np.matrix"),
        ("return [1, 2] / len(X)", "Python list", "列表"),
        ("return X.shape()", "call it as a function", "函数"),
    ],
)
def test_slips_of_python_are_named_in_both_languages(body, english, chinese):
    result = judged("mle_mean", f"mu = 0.5\ndef mle_mean(X):\n    {body}")
    assert english in result.hint
    with using_language("zh"):
        assert chinese in result.hint
        assert english not in result.hint or english == chinese


def test_a_slip_that_does_no_harm_changes_no_verdict():
    source = "mu = 0\ndef mle_mean(X):\n    for _ in X:\n        return X.mean(axis=0) + mu"
    assert judged("mle_mean", source).hint.startswith("Right on all")


def ranges(answer, mistakes):
    return Exercise("ranges", lambda random, n, d: dict(X=table(random, n, d)), answer, mistakes)


def test_a_teachers_plain_exercise_gets_the_variables_and_the_slips():
    exercise = ranges(lambda X: np.ptp(X, axis=0), {"The max.": lambda X: X.max(axis=0)})
    names = defined("low = 1.5\ndef ranges(X):\n    high = X.max(axis=0)\n    return high - low")
    result = Judge([exercise], Answers(names).call_and_watch, False).result(exercise)
    assert ("reads low" in result.hint, "high = [" in result.details) == (True, True)


def test_a_mistake_that_changes_no_step_is_refused():
    exercise = ranges(Steps(width=lambda X: np.ptp(X, axis=0)), {"Oops.": dict(widht=lambda: 1)})
    with pytest.raises(ValueError, match="widht"):
        exercise.cases(0)


NUMBERS = st.sampled_from([0, 1e-9, -1, 3, 4e12, np.inf, -np.inf, np.nan])
ERRORS = st.sampled_from([0, 5e-9, 2e-8, 9e-6, 2e-5])


@settings(max_examples=200)
@given(st.lists(st.tuples(NUMBERS, st.none() | NUMBERS, ERRORS), min_size=1, max_size=3))
def test_values_are_close_when_numpy_says_so(items):
    expected = np.array([right for right, _, _ in items], float)
    values = [right + error if other is None else other for right, other, error in items]
    size = np.abs(expected[np.isfinite(expected)]).max(initial=0) or 1e-3
    verdict = np.allclose(values, expected, 1e-5, 1e-8 * size, equal_nan=True)
    assert is_close(values, expected) == verdict
    assert is_close(float(values[0]), expected[0]) == is_close(values[:1], expected[:1])
    assert not is_close(values, [None] * len(values))
