"""Lab 1, maximum likelihood: each exercise as steps, and each mistake as a changed step."""

import numpy as np

from labcore.estimators.inputs import FloatArray
from labcore.homework import Exercise, Steps
from labcore.homework.course import Lab
from labcore.homework.steps import Changes
from labcore.labs import common_hints as common
from labcore.labs import lab1_inputs as inputs
from labcore.language import N_

N_MINUS_1 = N_("You divided by n − 1 (as np.cov does by default). Maximum likelihood divides by n.")
RIDGE = N_("You added a ridge of 5·I, which swamps the data. The estimate here has no ridge.")

mean = Steps(
    n=lambda X: len(X),
    sums=lambda X: X.sum(axis=0),
    mean=lambda sums, n: sums / n,
)
MLE_MEAN = Exercise(
    "mle_mean",
    draw=inputs.samples,
    answer=mean,
    mistakes={
        N_("You averaged all entries together. Average each column: axis=0."): dict(
            mean=lambda X: X.mean()
        ),
        N_("You averaged each row. Samples are rows, so average down the columns: axis=0."): dict(
            mean=lambda X: X.mean(axis=1)
        ),
        N_("You added up all entries together. Add up each column: axis=0."): dict(
            sums=lambda X: X.sum()
        ),
        N_("You added up each row. Samples are rows, so add down the columns: axis=0."): dict(
            sums=lambda X: X.sum(axis=1)
        ),
        N_("X[j] is a row, which is a sample. The column of feature j is X[:, j]."): dict(
            mean=lambda X: X[: X.shape[1]].mean(axis=1)
        ),
        N_("Each column's sum carries on from the last. Start it from 0 for each column."): dict(
            sums=lambda sums: sums.cumsum()
        ),
        N_("That is the first feature alone. Return a mean for each column."): dict(
            mean=lambda mean: mean[0]
        ),
        N_("That is the sum. Divide it by n."): dict(n=lambda: 1),
        N_("You divided by n − 1. A mean divides by n."): dict(n=lambda n: n - 1),
        N_("You divided by X.size, which counts all entries. n is len(X)."): dict(
            n=lambda X: X.size
        ),
        common.D_FOR_N: dict(n=lambda X: X.shape[1]),
        common.TEN: dict(n=lambda: 10),
        common.LAST_ROW: dict(sums=lambda X: X[-1]),
        common.FIRST_ROW: dict(sums=lambda X: X[0]),
        common.SKIPS_FIRST: dict(sums=lambda X: X[1:].sum(axis=0)),
        common.SKIPS_LAST: dict(sums=lambda X: X[:-1].sum(axis=0)),
        N_("// rounds down to a whole number. Divide with /."): dict(
            mean=lambda sums, n: sums // n
        ),
        N_("That is the median, not the mean."): dict(mean=lambda X: np.median(X, axis=0)),
    },
    traps=inputs.MLE_MEAN_TRAPS,
)

covariance = Steps(
    n=lambda X: len(X),
    mean=lambda X: X.mean(axis=0),
    deviations=lambda X, mean: X - mean,
    sum_of_products=lambda deviations: deviations.T @ deviations,
    covariance=lambda sum_of_products, n: sum_of_products / n,
)
SLIPS_IN_A_SPREAD: dict[str, Changes] = {  # of the full covariance, and of the separable one
    N_MINUS_1: dict(n=lambda n: n - 1),
    common.NO_N: dict(n=lambda: 1),
    common.D_FOR_N: dict(n=lambda X: X.shape[1]),
    common.TEN: dict(n=lambda: 10),
    N_("You did not subtract the mean first."): dict(mean=lambda: 0),
    N_("You subtracted one mean of all entries. Each column has its own: axis=0."): dict(
        mean=lambda X: X.mean()
    ),
    N_("You subtracted each row's own mean. Subtract the mean of each column: axis=0."): dict(
        mean=lambda X: X.mean(axis=1, keepdims=True)
    ),
    N_("You treated rows as features, so the result is (n, n). It should be (d, d)."): dict(
        X=lambda X: X.T
    ),
    common.LAST_ROW: dict(deviations=lambda deviations: deviations[-1:]),
    common.FIRST_ROW: dict(deviations=lambda deviations: deviations[:1]),
    common.SKIPS_FIRST: dict(deviations=lambda deviations: deviations[1:]),
    common.SKIPS_LAST: dict(deviations=lambda deviations: deviations[:-1]),
    RIDGE: dict(covariance=lambda covariance: covariance + 5 * np.eye(len(covariance))),
}
MLE_COVARIANCE = Exercise(
    "mle_covariance",
    draw=inputs.samples,
    answer=covariance,
    mistakes={
        **SLIPS_IN_A_SPREAD,
        N_("For a flat array r, r @ r.T is one number. The matrix of products is np.outer."): dict(
            sum_of_products=lambda sum_of_products: np.full_like(
                sum_of_products, np.trace(sum_of_products)
            )
        ),
        N_("You got one number, since r @ r.T of a flat array r is one. Use np.outer(r, r)."): dict(
            sum_of_products=lambda deviations: np.sum(deviations**2)
        ),
        N_("For a flat array r, r * r.T only squares each entry. Use np.outer(r, r)."): dict(
            sum_of_products=lambda sum_of_products: (
                np.ones_like(sum_of_products) * np.diag(sum_of_products)
            )
        ),
        N_(
            "Those are the variances alone. A covariance has the product of every pair of features."
        ): dict(sum_of_products=lambda sum_of_products: np.diag(sum_of_products)),
        N_(
            "The .T is on the wrong side, so the result is (n, n). Transpose the left factor."
        ): dict(sum_of_products=lambda deviations: deviations @ deviations.T),
        N_("The off-diagonal terms are missing: that is the separable model."): dict(
            sum_of_products=lambda sum_of_products: np.diag(np.diag(sum_of_products))
        ),
        N_("That is the correlation matrix. Do not divide by the standard deviations."): dict(
            X=lambda X: X / X.std(axis=0)
        ),
        N_("/ n - 1 subtracts 1 after dividing. Maximum likelihood only divides by n."): dict(
            covariance=lambda covariance: covariance - 1
        ),
    },
    traps=inputs.TABLE_TRAPS,
)

separable = Steps(
    n=lambda X: len(X),
    mean=lambda X: X.mean(axis=0),
    deviations=lambda X, mean: X - mean,
    sums_of_squares=lambda deviations: (deviations**2).sum(axis=0),
    variances=lambda sums_of_squares, n: sums_of_squares / n,
    covariance=lambda variances: np.diag(variances),
)
SEPARABLE_COVARIANCE = Exercise(
    "separable_covariance",
    draw=inputs.samples,
    answer=separable,
    mistakes={
        **SLIPS_IN_A_SPREAD,
        N_("That is the full covariance. The off-diagonal terms should be 0."): dict(
            covariance=lambda deviations, n: deviations.T @ deviations / n
        ),
        N_(
            "Those are the right variances. Put them on the diagonal of a matrix: see np.diag."
        ): dict(covariance=lambda variances: variances),
        N_("Those are standard deviations. The diagonal holds their squares."): dict(
            variances=lambda variances: np.sqrt(variances)
        ),
        N_("You squared the variances. A variance is already a square."): dict(
            variances=lambda variances: variances**2
        ),
        N_("You took one variance of all entries. Each column has its own: axis=0."): dict(
            variances=lambda X: np.full(X.shape[1], X.var())
        ),
        N_("X[j] is a row, which is a sample. The column of feature j is X[:, j]."): dict(
            X=lambda X: X[: X.shape[1]].T
        ),
        N_("Each column's sum carries on from the last. Start it from 0 for each column."): dict(
            sums_of_squares=lambda sums_of_squares: sums_of_squares.cumsum()
        ),
        N_("You took absolute deviations. A variance needs their squares."): dict(
            sums_of_squares=lambda deviations: np.abs(deviations).sum(axis=0)
        ),
        N_("The entries off the diagonal are 1. Start from np.zeros."): dict(
            covariance=lambda covariance: covariance + 1 - np.eye(len(covariance))
        ),
    },
    traps=inputs.TABLE_TRAPS,
)

log_density = Steps(
    d=lambda x: len(x),
    gap=lambda x, mean: x - mean,
    inverse=lambda covariance: np.linalg.inv(covariance),
    squared_distance=lambda gap, inverse: gap @ inverse @ gap,
    determinant=lambda covariance: np.linalg.det(covariance),
    constant_term=lambda d: -d / 2 * np.log(2 * np.pi),
    determinant_term=lambda determinant: -np.log(determinant) / 2,
    distance_term=lambda squared_distance: -squared_distance / 2,
    log_p=lambda constant_term, determinant_term, distance_term: (
        constant_term + determinant_term + distance_term
    ),
)
GAUSSIAN_LOG_DENSITY = Exercise(
    "gaussian_log_density",
    draw=inputs.point_and_gaussian,
    answer=log_density,
    mistakes={
        N_("You left out the constant (2π)^(d/2), which is −(d/2) log 2π in logs."): dict(
            constant_term=lambda: 0
        ),
        N_("Your constant is for one dimension. (2π)^(d/2) depends on d."): dict(d=lambda: 1),
        N_("Your constant is for two dimensions, as in the worked case. It depends on d."): dict(
            d=lambda: 2
        ),
        N_("Your constant is for three dimensions. Take d from the data."): dict(d=lambda: 3),
        N_("Your constant has d where it needs d/2."): dict(
            constant_term=lambda constant_term: 2 * constant_term
        ),
        N_("The constant divides the density, so its log is subtracted."): dict(
            constant_term=lambda constant_term: -constant_term
        ),
        N_("np.log(2) * np.pi is not log 2π. Write np.log(2 * np.pi)."): dict(
            constant_term=lambda d: -d / 2 * np.log(2) * np.pi
        ),
        N_("Your constant has 2π where it needs log 2π."): dict(constant_term=lambda d: -d * np.pi),
        N_("Your constant has π where it needs 2π."): dict(
            constant_term=lambda d: -d / 2 * np.log(np.pi)
        ),
        N_("You left out the determinant, −(1/2) log det Σ."): dict(determinant_term=lambda: 0),
        N_("The determinant has a square root on it, so its log is halved."): dict(
            determinant_term=lambda determinant: -np.log(determinant)
        ),
        N_("The determinant divides the density, so its log is subtracted."): dict(
            determinant_term=lambda determinant_term: -determinant_term
        ),
        N_("You did not take the log of the determinant."): dict(
            determinant_term=lambda determinant: -determinant / 2
        ),
        N_("You did not subtract the mean from x."): dict(gap=lambda x: x),
        common.ENTRYWISE_INVERSE: dict(inverse=lambda covariance: 1 / covariance),
        N_("You divided by the variances alone. Use the inverse of the whole of Σ."): dict(
            inverse=lambda covariance: np.diag(1 / np.diag(covariance))
        ),
        N_("You multiplied by Σ. The squared distance needs its inverse."): dict(
            inverse=lambda covariance: covariance
        ),
        N_("Your squared distance has no Σ in it. Put its inverse between the two gaps."): dict(
            inverse=lambda gap: np.eye(len(gap))
        ),
        N_("You used only the diagonal of Σ."): dict(
            covariance=lambda covariance: np.diag(np.diag(covariance))
        ),
        RIDGE: dict(covariance=lambda covariance: covariance + 5 * np.eye(len(covariance))),
        common.STAR_FOR_AT: dict(squared_distance=lambda gap, inverse: gap * inverse * gap),
        N_(
            "A sum of entry-by-entry products is not the matrix product. Use @ in place of *."
        ): dict(squared_distance=lambda gap, inverse: np.sum(gap * inverse * gap)),
        N_("You took the square root of the squared distance. The formula needs the square."): dict(
            squared_distance=lambda squared_distance: np.sqrt(squared_distance)
        ),
        N_(
            "The distance term is missing. A formula that goes on to a new line needs brackets."
        ): dict(distance_term=lambda: 0),
        N_("You left out the 1/2 on the squared distance."): dict(
            distance_term=lambda squared_distance: -squared_distance
        ),
        N_("The squared distance is subtracted: the density falls away from the mean."): dict(
            distance_term=lambda squared_distance: squared_distance / 2
        ),
        N_("That is the exponent alone. Add the logs of the constant and the determinant."): dict(
            constant_term=lambda: 0, determinant_term=lambda: 0
        ),
        N_("That is twice the discriminant: the half and the constant are missing."): dict(
            constant_term=lambda: 0, log_p=lambda log_p: 2 * log_p
        ),
        N_("That is the density. Return its natural log."): dict(log_p=lambda log_p: np.exp(log_p)),
        N_("The sign is reversed."): dict(log_p=lambda log_p: -log_p),
        N_("You used log10. Use the natural log."): dict(log_p=lambda log_p: log_p / np.log(10)),
        N_(
            "You used log10 for the constant and the determinant. Use the natural log, np.log."
        ): dict(
            constant_term=lambda d: -d / 2 * np.log10(2 * np.pi),
            determinant_term=lambda determinant: -np.log10(determinant) / 2,
        ),
    },
    traps=inputs.GAUSSIAN_LOG_DENSITY_TRAPS,
)


# The experiment


def _log_densities(rows: FloatArray, mean: FloatArray, covariance: FloatArray) -> FloatArray:
    return np.array([log_density(x=x, mean=mean, covariance=covariance) for x in rows])


comparison = Steps(
    mean=lambda X_train: X_train.mean(axis=0),
    full=lambda X_train: covariance(X=X_train),
    separable=lambda full: np.diag(np.diag(full)),
    log_p_full=lambda X_test, mean, full: _log_densities(X_test, mean, full),
    log_p_separable=lambda X_test, mean, separable: _log_densities(X_test, mean, separable),
    _both=lambda log_p_full, log_p_separable: np.array([log_p_full, log_p_separable]),
    m=lambda X_test: len(X_test),
    scores=lambda _both, m: _both.sum(axis=1) / m,
)
COMPARE_MODELS = Exercise(
    "compare_models",
    draw=inputs.training_and_test_rows,
    answer=comparison,
    mistakes={
        common.SWAPPED: dict(scores=lambda scores: scores[::-1]),
        N_("You scored the training rows. Fit to X_train, but score X_test."): dict(
            X_test=lambda X_train: X_train
        ),
        N_("You fitted to both tables. The held-out rows must have no say in the fit."): dict(
            X_train=lambda X_train, X_test: np.vstack([X_train, X_test])
        ),
        N_(
            "You took the mean of X_test. The mean is part of the fit, so it comes from X_train."
        ): dict(mean=lambda X_test: X_test.mean(axis=0)),
        N_("You fitted to X_test. Fit to X_train, and only score X_test."): dict(
            X_train=lambda X_test: X_test
        ),
        N_("You took the covariances from X_test. They come from X_train."): dict(
            full=lambda X_test: covariance(X=X_test)
        ),
        N_("Those are sums. Divide them by the number of held-out rows."): dict(m=lambda: 1),
        N_("You divided by the number of training rows. Average over the held-out ones."): dict(
            m=lambda X_train: len(X_train)
        ),
        common.D_FOR_N: dict(m=lambda X_test: X_test.shape[1]),
        N_("Your covariances divide by n − 1. Maximum likelihood divides by n."): dict(
            full=lambda X_train: np.cov(X_train.T)
        ),
        N_("You took the log of the mean density. Take the mean of the log densities."): dict(
            scores=lambda _both: np.log(np.exp(_both).mean(axis=1))
        ),
        N_("You averaged the densities. Average their logs."): dict(
            _both=lambda _both: np.exp(_both)
        ),
        N_("You used the full covariance twice."): dict(separable=lambda full: full),
        N_("The second score carries on from the first. Start each sum from 0."): dict(
            scores=lambda scores: scores.cumsum()
        ),
        N_("Only the last held-out row counted. Average over all of them."): dict(
            X_test=lambda X_test: X_test[-1:]
        ),
        N_("Only the first held-out row counted. Average over all of them."): dict(
            X_test=lambda X_test: X_test[:1]
        ),
        common.LAST_ROW: dict(_both=lambda _both: _both[:, -1:]),
        common.FIRST_ROW: dict(_both=lambda _both: _both[:, :1]),
        N_("You scored the mean of X_test. Score each row, and average the scores."): dict(
            X_test=lambda X_test: X_test.mean(axis=0, keepdims=True)
        ),
    },
    traps=inputs.COMPARE_MODELS_TRAPS,
)

LAB = Lab(
    number=1,
    notebooks={"en": "01_maximum_likelihood.ipynb", "zh": "zh/01_最大似然估计.ipynb"},
    in_the_lesson=[MLE_MEAN, MLE_COVARIANCE, SEPARABLE_COVARIANCE, GAUSSIAN_LOG_DENSITY],
    in_the_experiment=[COMPARE_MODELS],
    sample=inputs.draw_own_sample,
)
