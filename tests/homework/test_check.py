"""What `check` says to a student."""

import inspect

import nbformat
import numpy as np
import pytest

from labcore.homework import check
from labcore.teacher.grading.running.run import FRESH_SEED as SEED
from tests.support import solutions
from tests.support.corpus import defined, entries, judged, mutants
from tests.support.notebooks import EXERCISES

# Mutants that compute the same labels. With 2 for 1, the count still comes before the distances.
EQUIVALENT = ("k <= 1", "near.sum() <= 0", "near.mean() == 0", "else 2 - near")
# And those that move every class's prior, or every width's score, alike.
EQUIVALENT += ("priors = np.array([np.sum(", "right = -1", "right = 1")
TOLERATED = {
    "right to five digits, whatever its axes of length 1": (
        "np.cov gives a scalar for one feature",
        "single precision",
        "squeezes the result",
    ),
    "a guard that acts only where values differ by under one part in 100,000": (
        "takes the log of a floored density",
        "a fixed tolerance at the faces",
        "drops rows very close to x",
        "a tiny range counts as constant",
        "a small range on a large offset counts as constant",
        "nearby points count as equal",
        "pinv cuts off a narrow direction",
        "tiny distances count as zero",
    ),
    "no lesson asks for the covariance of one sample": (
        "rescales np.cov, which is NaN for one row",
    ),
    "it keeps the same neighbours, and can change only a tied count": (
        "own scaling only shifts a constant column",
    ),
}


def edited(name, *changes):
    """The source of the model solutions, with a slip in it."""
    source = inspect.getsource(solutions)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


@pytest.mark.parametrize("name", EXERCISES)
def test_right_answers_in_many_styles_pass(name):
    styles = {"model": "", **{d: source for n, d, source in entries("right") if n == name}}
    assert len(styles) > 3
    for seed in (0, SEED):
        assert [d for d, s in styles.items() if judged(name, s, seed).status != "passed"] == []


@pytest.mark.parametrize("name", EXERCISES)
def test_wrong_answers_fail_in_check_already(name):
    wrong = {d: source for n, d, source in entries("wrong") if n == name}
    assert len(wrong) > 3
    survivors = {d for d, source in wrong.items() if judged(name, source).status == "passed"}
    assert survivors <= {each for kind in TOLERATED.values() for each in kind}


@pytest.mark.parametrize("name", EXERCISES)
def test_mutants_of_the_model_solution_fail(name):
    verdicts = [(line, judged(name, source).status) for line, source in mutants(name)]
    assert verdicts
    survivors = [line for line, status in verdicts if status == "passed"]
    assert [line for line in survivors if not any(each in line for each in EQUIVALENT)] == []
    assert name == "best_h" or not [line for line in survivors if line.startswith("right =")]


@pytest.mark.parametrize("name", EXERCISES)
def test_the_grader_uses_other_inputs(name):
    ours, theirs = (EXERCISES[name].cases(seed) for seed in (0, SEED))
    shown = {repr(case.arguments) for case in ours + EXERCISES[name].more_cases}
    ordinary = [repr(case.arguments) for case in theirs if not case.trap]
    assert ordinary
    assert shown.isdisjoint(ordinary)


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
        ("mle_mean", "X.sum(axis=0) / len(X)", "X.mean(axis=np.argmax(X.shape))", "few samples"),
        (
            "gaussian_log_density",
            "    return -(len(x)",
            "    volume = np.sqrt(np.linalg.det(2 * np.pi * covariance))\n"
            "    return np.log(np.exp(-squared / 2) / volume + 1e-12)  # ",
            "add no small number",
        ),
        ("histogram_density", "edges[0] <= x", "edges[0] < x", "first bin"),
        (
            "histogram_density",
            "edges[0] <= x <= edges[-1]",
            "min(samples) <= x <= max(samples)",
            "bin",
        ),
        (
            "histogram_density",
            "count = ",
            "count = -sum(samples == edges[-1]) * (edges[-2] <= x < edges[-1]) + ",
            "last bin",
        ),
        (
            "knn_density",
            "np.sort(np.linalg.norm(X - x, axis=1))[k - 1]",
            "(sorted(set(np.linalg.norm(X - x, axis=1))) * k)[k - 1]",
            "equally far",
        ),
        ("knn_density", "k / (n * volume)", "k / (10 * volume)", "You divided by 10"),
        (
            "knn_density",
            "np.pi ** (d / 2) * r**d / math.gamma(d / 2 + 1)",
            "[2 * r, np.pi * r**2, 4 / 3 * np.pi * r**3][min(d, 3) - 1]",
            "Right for d ≤ 3",
        ),
        ("knn_density", "[k - 1]\n    volume = np.pi", "[k]\n    volume = 3.14", "k + 1"),
        (
            "minmax_scale",
            "np.where(width > 0,",
            "np.where(np.cumprod(width > 0),",
            "constant feature",
        ),
        ("knn_predict", "1 - near / near.sum()", "1 / (1 + near)", "1 / (1 + r)"),
        (
            "knn_predict",
            "    labels = ",
            "    weights = weights + 9 * (near == 0)\n    labels = ",
            "does not win by itself",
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
        ("compare_models", "for x in X_test", "for x in X_train", "scored the training rows"),
        ("compare_models", "scores.append(np.mean(", "scores.append(np.sum(", "sums"),
        ("compare_models", "mle_mean(X_train), []", "mle_mean(X_test), []", "mean of X_test"),
        ("parzen_classify", "np.mean(y == label)", "1", "left out, or they all come out equal"),
        (
            "parzen_classify",
            "labels[bayes_decide(densities, priors)]",
            "bayes_decide(densities, priors)",
            "label itself",
        ),
        ("best_h", "max(scores)[1]", "max(scores, key=lambda s: s[0])[1]", "smallest"),
        ("best_h", "!= row", "!= -1", "voted for itself"),
        ("sensitivity_specificity", "[~ill] != positive", "[~ill] == y_true[~ill]", "any answer"),
        ("sensitivity_specificity", "[~ill] != positive", "[~ill] == positive", "false alarms"),
        ("best_k", "result[1] + result[2]", "result[1]", "sensitivity alone"),
        ("best_k", "(X, X[others])", "(X, X)", "before splitting"),
    ],
)
def test_the_usual_mistakes_as_students_write_them(name, old, new, hint):
    result = judged(name, edited(name, old, new))
    assert result.status == "wrong"
    assert hint in result.hint
    assert "expected = " in result.message
    assert "you gave = " in result.message


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("mle_mean", "def mle_mean(X): return [sum(column) / len(column) for column in zip(*X)]"),
        ("mle_mean", "def mle_mean(X): return np.matrix(X).mean(axis=0)"),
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
    names = defined(f"from labcore.homework import check\n{source}\nresult = check({name})")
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
    result = judged(name, f"{source}\n{name} = f")
    assert result.status == "wrong"
    assert f"This lets {package}" in result.message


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
        ("m = X.mean(axis=0)\n raise NotImplementedError", "error", "Remove the raise line"),
        ("pass", "wrong", "returned nothing"),
        ("return [1.0, 2.0]", "wrong", "same value"),
        ("return X", "wrong", "shape"),
        ("return 'text'", "wrong", "same value"),
        ("raise SystemExit", "error", "SystemExit"),
        ("while True: pass", "error", "still running"),
    ],
)
def test_nothing_stops_the_notebook(body, status, hint):
    result = judged(
        "mle_mean", f"def mle_mean(X):\n {body}", seconds=0.5 if "while" in body else 60
    )
    assert result.status == status
    assert hint in result.hint


def test_an_unknown_function():
    assert check(len).status == "error"


def test_labels_written_into_the_vote():
    source = edited(
        "",
        "labels = np.unique(y)",
        "labels = [dict(Negative=0, Positive=0)[each] or each for each in y]",
    )
    result = judged("knn_predict", source)
    assert result.status == "error"
    assert "KeyError" in result.hint
    assert "Labels come from y" in result.hint


@pytest.mark.parametrize(
    "mean", ["def mle_mean(X): return X.sum(axis=0)", "def mle_mean(X): 1 / 0", "del mle_mean"]
)
@pytest.mark.parametrize(
    ("covariance", "status", "hint"),
    [("len(X)", "passed", "Right on all"), ("(len(X) - 1)", "wrong", "n − 1")],
)
def test_one_mistake_costs_one_exercise(mean, covariance, status, hint):
    names = defined(
        f"from labcore.homework import check\n{mean}\n"
        f"def mle_covariance(X):\n D = X - mle_mean(rows=X)\n return D.T @ D / {covariance}\n"
        "before = globals().get('mle_mean')\nresult = check(mle_covariance)"
    )
    assert names["result"].status == status
    assert hint in names["result"].message
    assert "It calls mle_mean" in names["result"].message
    assert names.get("mle_mean") is names["before"]


def test_the_budget_is_processor_time():
    waits = "import time\nonce = [1.0]\ndef mle_mean(X):\n once and time.sleep(once.pop())\n"
    assert judged("mle_mean", waits + " return X.mean(axis=0)", seconds=0.5).status == "passed"


def test_an_answer_that_changes_its_argument_is_told_and_the_others_keep_their_points():
    source = edited(
        "",
        "    return (X - low) / np.where(width > 0, width, np.inf)",
        "    X -= low\n    X /= np.where(width > 0, width, np.inf)\n    return X",
    )
    result = judged("minmax_scale", source)
    assert (result.status, "changes its argument X" in result.hint) == ("passed", True)
    names = defined(f"{source}\nfrom labcore.homework import progress\nreport = progress(3)")
    assert "changes its argument X" in repr(names["report"])
    assert {each.status for each in names["report"].results} == {"passed"}


CLASSIFY = """def parzen_classify(x, X, y, h):
    total, scores = 0, []
    for label in np.unique(y):
        {reset}
        total += np.exp(-((X[y == label] - x) ** 2).sum(axis=1) / (2 * ({width}) ** 2)).sum()
        scores.append(total)
    return np.unique(y)[np.argmax(scores)]"""


@pytest.mark.parametrize(
    ("name", "source", "hint"),
    [
        ("parzen_classify", CLASSIFY.format(reset="", width="h"), "The last class always wins"),
        (
            "parzen_classify",
            CLASSIFY.format(reset="total = 0", width="h / 2**0.5"),
            "left out the 2",
        ),
        (
            "parzen_classify",
            CLASSIFY.format(reset="total = 0", width="h / len(X)**0.5"),
            "h / √n",
        ),
        (
            "parzen_classify",
            CLASSIFY.format(reset="total = 0", width="h / np.sum(y == label)**0.5"),
            "differ from the worked example",
        ),
        (
            "gaussian_log_density",
            "def gaussian_log_density(x, m, S):\n"
            " return -((x - m) @ np.linalg.inv(S) @ (x - m) + np.log(np.linalg.det(S)))",
            "twice the discriminant",
        ),
        (
            "sensitivity_specificity",
            "def sensitivity_specificity(t, p, positive):\n"
            " n = np.zeros((2, 2), np.uint8)\n"
            " np.add.at(n, (1 * (t == positive), 1 * (p == positive)), 1)\n"
            " return n[1, 1] / n[1].sum(), n[0, 0] / n[0].sum()",
            "hundreds of rows",
        ),
        (
            "sensitivity_specificity",
            "def sensitivity_specificity(t, p, positive):\n"
            " t, p = t == positive, p == positive\n"
            " return t[p].mean(), 1 - p[~t].mean()",
            "the precision",
        ),
        (
            "parzen_gaussian",
            "def parzen_gaussian(x, X, h):\n"
            " bumps = np.exp(-((X - x) ** 2).sum(axis=1) / 2 * h**2)\n"
            " return bumps.mean() / (np.sqrt(2 * np.pi) * h) ** len(x)",
            "multiplies by h²",
        ),
        (
            "knn_predict",
            "def knn_predict(x, X, y, k):\n"
            " r = np.linalg.norm(X - x, axis=1)\n"
            " near, votes = r.argsort()[:k], {}\n"
            " r = r[near]\n"
            " w = np.ones(k) if k == 1 or np.any(r == 0) else 1 - r / r.sum()\n"
            " for label, weight in zip(y[near], w): votes[label] = votes.get(label, 0) + weight\n"
            " return max(votes, key=votes.get)",
            "not when one is",
        ),
    ],
)
def test_a_hint_is_true(name, source, hint):
    assert hint in judged(name, source).hint


def test_in_a_notebook_a_clash_is_named_and_an_endless_print_is_bounded(execute):
    sources = [
        "import numpy as np\nfrom labcore.homework import check, experiment, experiments, progress",
        inspect.getsource(solutions.parzen_gaussian).replace("parzen_gaussian", "density")
        + "def parzen_gaussian(x, X, h): return density(x, X, h)",
        "for density in range(3): pass",
        inspect.getsource(solutions.bayes_decide) + inspect.getsource(solutions.parzen_classify),
        "check(parzen_gaussian)",
        "check(parzen_classify)",
        "with experiment(): parzen_gaussian(np.ones(1), np.ones((1, 1)), 1)",
        "progress(2)",
        "experiments.LONGER = 0.03\ndef f():\n while True: print(1)\nwith experiment(): f()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    *told, last, endless = (str(cell.outputs) for cell in execute(notebook).cells[4:])
    assert ["reused the name density" in each for each in told] == [True] * 3
    assert "3 of 3 exercises pass" in last
    assert "Does a loop never end?" in endless
    assert len(endless) < 40_000
