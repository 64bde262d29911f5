"""What `check` says to a student."""

import inspect
import textwrap

import numpy as np
import pytest

from labcore.homework import check
from labcore.homework.checking import assess
from labcore.homework.exercises import EXERCISES
from labcore.homework.exercises.exercise import same, value_of
from labcore.homework.grader.inside import SEED
from tests import solutions


def edited(name, *changes):
    """A model solution with a slip in it."""
    source = inspect.getsource(solutions)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return written(source)[name]


def written(source):
    names = {"np": np, "__name__": "__main__"}
    exec(textwrap.dedent(source), names)
    return names


@pytest.mark.parametrize("name", EXERCISES)
def test_model_solutions_pass_on_any_inputs(name):
    assert {assess(EXERCISES[name], vars(solutions), seed).status for seed in range(4)} == {
        "passed"
    }


@pytest.mark.parametrize("seed", [0, SEED])
@pytest.mark.parametrize("name", EXERCISES)
def test_each_declared_mistake_gets_its_own_hint(name, seed):
    exercise = EXERCISES[name]
    cases = exercise.cases(seed)
    for hint, mistake in exercise.mistakes.items():
        replay = iter([value_of(mistake, case) for case in cases])
        result = assess(exercise, {name: lambda *_, replay=replay: next(replay)}, seed)
        assert (result.status, result.hint) == ("wrong", hint)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_grader_uses_other_inputs(name):
    ours, theirs = (EXERCISES[name].cases(seed) for seed in (0, SEED))
    assert not all(same(a.expected, b.expected) for a, b in zip(ours, theirs, strict=False))


@pytest.mark.parametrize("seed", [0, SEED])
@pytest.mark.parametrize(
    ("name", "old", "new", "hint"),
    [
        ("mle_covariance", "deviations / len(X)", "deviations / (len(X) - 1)", "n − 1"),
        (
            "mle_covariance",
            "deviations / len(X)",
            "deviations / len(X) + 5 * np.eye(len(X.T))",
            "ridge",
        ),
        ("separable_covariance", "X.var(axis=0)", "X.var(axis=0, ddof=1)", "n − 1"),
        ("gaussian_log_density", "len(x) * np.log(2 * np.pi) + ", "", "(2π)^(d/2)"),
        ("histogram_density", "<= x <= edges", "<= x < edges", "last bin is closed"),
        ("histogram_density", 'side="right"', 'side="left"', "bin on its right"),
        ("histogram_density", "        return 0.0", "        pass", "Outside"),
        (
            "histogram_density",
            "count = ",
            "count = np.isin(samples, edges[edges > x][:-1][:1]).sum() + ",
            "that bin only",
        ),
        ("knn_predict", "near.sum() == 0", "near[0] == 0", "not when one is"),
        ("parzen_gaussian", " * (2 * np.pi) ** (d / 2) * h**d", "", "window's constant"),
        ("parzen_hypercube", "count = (", "count = 1 + (", "query point"),
        ("parzen_hypercube", "(n * h**d)", "(n * (h / 2) ** d)", "r^d"),
        ("parzen_hypercube", "<= h / 2", "< h / 2", "face"),
        ("knn_density", "axis=1))[k - 1]", "axis=1))[k - 2]", "k − 1 neighbours"),
        ("knn_density", "axis=1))[k - 1]", "axis=1))[k]", "k + 1"),
        ("knn_density", "k / (n * volume)", "k / (n * r**d)", "r^d"),
        ("bayes_decide", "densities * priors", "densities", "priors"),
        ("minmax_scale", "np.where(width > 0, width, np.inf)", "width", "constant feature"),
        (
            "minmax_scale",
            "    low, width",
            "    X_train = np.r_[X, X_train]\n    low, width",
            "before splitting",
        ),
        ("mahalanobis", "np.sqrt((a - b)", "((a - b)", "squared"),
        ("knn_predict", "k == 1 or ", "", "k = 1"),
        ("knn_predict", " or near.sum() == 0", "", "0 / 0"),
        ("knn_predict", "1 - near / near.sum()", "np.ones(k)", "only counted"),
        ("leave_one_out_accuracy", "(X, X[others])", "(X, X)", "before splitting"),
        ("leave_one_out_accuracy", "!= row", "!= -1", "voted for itself"),
        ("leave_one_out_accuracy", "k == 1 or ", "", "k = 1"),
    ],
)
def test_the_usual_mistakes_as_students_write_them(name, old, new, hint, seed):
    result = assess(EXERCISES[name], {name: edited(name, old, new)}, seed)
    assert result.status == "wrong"
    assert hint in result.hint
    assert "expected = " in result.message
    assert "you gave = " in result.message


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("mle_mean", "def mle_mean(X): return [sum(column) / len(column) for column in zip(*X)]"),
        ("mle_mean", "def mle_mean(X): return np.matrix(X).mean(axis=0)"),
        ("mle_mean", "def mle_mean(rows):\n rows /= len(rows)\n return rows.sum(axis=0)"),
        ("mle_mean", "mle_mean = lambda X: X.mean(axis=0, dtype='float32')"),
        ("mle_mean", "def mle_mean(X):\n import scipy.stats\n return X.mean(axis=0)"),
        ("mle_covariance", "def mle_covariance(X): return np.cov(X.T, bias=True)"),
        (
            "mahalanobis",
            "from scipy.linalg import inv\n"
            "def mahalanobis(a, b, S): return ((a - b) @ inv(S) @ (a - b)) ** 0.5",
        ),
    ],
)
def test_any_right_answer_passes(name, source):
    names = written(f"from labcore.homework import check\n{source}\nresult = check({name})")
    assert names["result"].status == "passed"


@pytest.mark.parametrize(
    ("name", "source", "package"),
    [
        ("mle_mean", "import labcore\ndef f(X): return labcore.Gaussian().fit(X).mean_", "labcore"),
        (
            "gaussian_log_density",
            "from scipy.stats import multivariate_normal\nf = multivariate_normal.logpdf",
            "scipy",
        ),
        (
            "mahalanobis",
            "from scipy.spatial.distance import mahalanobis as m\n"
            "def f(a, b, S): return m(a, b, np.linalg.inv(S))",
            "scipy",
        ),
        (
            "minmax_scale",
            "def f(X, T):\n from sklearn.preprocessing import MinMaxScaler\n"
            " return MinMaxScaler().fit(T).transform(X)",
            "sklearn",
        ),
    ],
)
def test_handing_the_job_over_is_wrong(name, source, package):
    result = assess(EXERCISES[name], {name: written(source)["f"]})
    assert result.status == "wrong"
    assert f"hands the job to {package}" in result.message


def test_an_error_shows_the_students_line():
    def mle_mean(X):
        print("<script>")
        return np.mean(X, axis=7)

    result = check(mle_mean)
    assert result.status == "error"
    assert "return np.mean(X, axis=7)" in result.message
    assert "&lt;script&gt;" in result._repr_html_()


@pytest.mark.parametrize(
    ("body", "status", "hint"),
    [
        ("raise NotImplementedError", "not attempted", "Put your code"),
        ("return mle_covariance(X)", "error", "mle_covariance, which you have not written"),
        ("pass", "wrong", "returned nothing"),
        ("return [1.0, 2.0]", "wrong", "same value"),
        ("return X", "wrong", "shape"),
        ("return 'text'", "wrong", "same value"),
        ("raise SystemExit", "error", "SystemExit"),
        ("while True: pass", "error", "still running"),
    ],
)
def test_nothing_stops_the_notebook(body, status, hint):
    names = written(f"def mle_covariance(X): raise NotImplementedError\ndef mle_mean(X):\n {body}")
    result = assess(EXERCISES["mle_mean"], names, seconds=0.5 if "while" in body else 60)
    assert result.status == status
    assert hint in result.hint


def test_an_unknown_function():
    assert check(len).status == "error"
