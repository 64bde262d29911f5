"""The lab sheet's answers, which were computed with SciPy and scikit-learn."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from labcore import (
    BayesClassifier,
    Gaussian,
    KNNClassifier,
    KNNDensity,
    Parzen,
    leave_one_out,
    load,
)
from tests.support import SAMPLES

ANSWERS = json.loads((SAMPLES / "answers.json").read_bytes())


def assert_decisions(density, points, expected):
    bayes = BayesClassifier(density).fit(*load("density_samples"))
    assert_allclose(np.exp(bayes.class_log_densities(points)), expected["density"], rtol=1e-8)
    assert bayes.predict(points).tolist() == expected["class"]


@pytest.mark.parametrize("label", [1, 2])
def test_maximum_likelihood(label):
    X, y = load("mle_samples")
    expected = ANSWERS["mle"][str(label)]
    full, separable = Gaussian().fit(X[y == label]), Gaussian("diagonal").fit(X[y == label])
    assert_allclose(full.mean_, expected["mean"])
    assert_allclose(full.covariance_, expected["covariance"])
    assert_allclose(separable.covariance_, np.diag(np.diag(expected["covariance"])))


@pytest.mark.parametrize("window", ["gaussian", "hypercube"])
def test_parzen(window):
    for h, expected in ANSWERS[f"parzen_{window}"].items():
        assert_decisions(Parzen(float(h), window), ANSWERS["parzen_points"], expected)


@pytest.mark.parametrize("k", [1, 3, 5])
def test_knn_density(k):
    X, y = load("density_samples")
    for key, samples in {
        "knn_1d_class3_x1": X[y == 3]["x1"],
        "knn_2d_class2_x1_x2": X[y == 2][["x1", "x2"]],
    }.items():
        found = KNNDensity(k).fit(samples).density(ANSWERS[key]["points"])
        assert_allclose(found, ANSWERS[key][str(k)])
    for metric, expected in ANSWERS["knn_3d"].items():
        assert_decisions(KNNDensity(k, metric), ANSWERS["knn_points"], expected[str(k)])


@pytest.mark.parametrize("table", ["mle_samples", "density_samples"])
def test_bayes_leave_one_out(table):
    X, y = load(table)
    densities = {"gaussian": Gaussian(), "parzen_h1": Parzen(1), "knn_k3": KNNDensity(3)}
    found = {
        name: (leave_one_out(BayesClassifier(density), X, y) == y).sum()
        for name, density in densities.items()
    }
    assert found == ANSWERS["bayes_leave_one_out_correct"][table]


def test_diagnosis():
    X, y = load("diagnosis_result")
    held = X.index % 3 == 0

    def right(**settings):
        return (leave_one_out(KNNClassifier(**settings), X, y) == y).sum()

    assert ANSWERS["diagnosis_wdbc_first_100"] == {
        "rows": len(X),
        "positive": (y == "Positive").sum(),
        "every_third_row_correct_of_33_k5": (
            KNNClassifier().fit(X[~held], y[~held]).predict(X[held]) == y[held]
        ).sum(),
        "leave_one_out_correct": {str(k): right(k=k) for k in (1, 3, 5, 7, 9, 15)},
        "leave_one_out_correct_unscaled_k5": right(scale=False),
        "new_case_k5": KNNClassifier().fit(X, y).predict(ANSWERS["new_case"])[0],
    }
