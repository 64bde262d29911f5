"""Lab 3, kNN diagnosis: each exercise as steps, and each mistake as a changed step."""

from typing import Any

import numpy as np

from labcore.estimators.inputs import FloatArray, Labels
from labcore.homework import Exercise, Steps
from labcore.homework.course import Lab
from labcore.homework.steps import Changes
from labcore.labs import common_hints as common
from labcore.labs import lab3_inputs as inputs
from labcore.language import N_

DELEGATES = ("labcore.estimators", "sklearn")
UNSCALED = N_("You did not scale the features.")
NO_WEIGHTS = N_(
    "You only counted the neighbours. When the count is tied, the relative weights must decide."
)
INVERSE = N_("You weighed by 1/r. The relative weight is 1 − r_i / Σr.")

scaling = Steps(
    mins=lambda X_train: X_train.min(axis=0),
    maxes=lambda X_train: X_train.max(axis=0),
    ranges=lambda mins, maxes: maxes - mins,
    shifted=lambda X, mins: X - mins,
    scaled=lambda shifted, ranges: shifted / np.where(ranges == 0, np.inf, ranges),
)
MINMAX_SCALE = Exercise(
    "minmax_scale",
    draw=inputs.two_tables,
    answer=scaling,
    mistakes={
        N_("You used the range of X itself. The min and max come from X_train."): dict(
            X_train=lambda X: X
        ),
        N_("You took the range of X and X_train together: that is scaling before splitting."): dict(
            X_train=lambda X, X_train: np.vstack([X, X_train])
        ),
        N_("You scaled X_train. Return X, scaled by the ranges of X_train."): dict(
            X=lambda X_train: X_train
        ),
        N_("You used one min and max for the whole table. Each column has its own: axis=0."): dict(
            mins=lambda X_train: X_train.min(), maxes=lambda X_train: X_train.max()
        ),
        N_("X[j] is a row, which is a sample. The column of feature j is X[:, j]."): dict(
            X_train=lambda X_train: X_train[: X_train.shape[1]].T
        ),
        N_("You took the min from X. It comes from X_train."): dict(mins=lambda X: X.min(axis=0)),
        N_("You took the max from X. It comes from X_train."): dict(maxes=lambda X: X.max(axis=0)),
        N_("You divided by the max. Divide by the range, max − min."): dict(
            ranges=lambda maxes: maxes
        ),
        N_("Your range is min − max. It should be max − min."): dict(ranges=lambda ranges: -ranges),
        N_("You did not subtract the min."): dict(shifted=lambda X: X),
        N_("You subtracted the mean. Subtract the min."): dict(
            shifted=lambda X, X_train: X - X_train.mean(axis=0)
        ),
        N_("You subtracted the max. Subtract the min."): dict(shifted=lambda X, maxes: X - maxes),
        N_("X - low / width divides only the min. Put brackets around X - low."): dict(
            scaled=lambda X, mins, ranges: X - mins / ranges
        ),
        N_("/ high - low divides only by the max. Put brackets around high - low."): dict(
            scaled=lambda shifted, mins, maxes: shifted / maxes - mins
        ),
        N_("Both X - low and high - low need their brackets."): dict(
            scaled=lambda X, mins, maxes: X - mins / maxes - mins
        ),
        N_("You clipped to [0, 1]. A value outside the training range should stay outside."): dict(
            scaled=lambda scaled: scaled.clip(0, 1)
        ),
        N_("That is the z-score. Use the min and the range, not the mean and the spread."): dict(
            mins=lambda X_train: X_train.mean(axis=0), ranges=lambda X_train: X_train.std(axis=0)
        ),
        N_(
            "That is a z-score, with n − 1. Use the min and the range, not the mean and the spread."
        ): dict(
            mins=lambda X_train: X_train.mean(axis=0),
            ranges=lambda X_train: X_train.std(axis=0, ddof=1),
        ),
    },
    traps=inputs.MINMAX_SCALE_TRAPS,
    delegates=DELEGATES,
)

distance = Steps(
    gap=lambda a, b: a - b,
    inverse=lambda covariance: np.linalg.inv(covariance),
    squared_distance=lambda gap, inverse: gap @ inverse @ gap,
    r=lambda squared_distance: np.sqrt(squared_distance),
)
MAHALANOBIS = Exercise(
    "mahalanobis",
    draw=inputs.two_points,
    answer=distance,
    mistakes={
        N_("That is the squared distance. Take its square root."): dict(
            r=lambda squared_distance: squared_distance
        ),
        N_("** 1 / 2 halves it. A square root is ** (1 / 2), or np.sqrt."): dict(
            r=lambda squared_distance: squared_distance / 2
        ),
        N_("You multiplied by the covariance. Use its inverse."): dict(
            inverse=lambda covariance: covariance
        ),
        N_("That is the Euclidean distance: you ignored the covariance."): dict(
            inverse=lambda gap: np.eye(len(gap))
        ),
        N_("You used only the diagonal of the covariance."): dict(
            covariance=lambda covariance: np.diag(np.diag(covariance))
        ),
        common.ENTRYWISE_INVERSE: dict(inverse=lambda covariance: 1 / covariance),
        N_("The inverse counts twice. It stands once, between the two gaps."): dict(
            inverse=lambda inverse: inverse @ inverse
        ),
        common.STAR_FOR_AT: dict(squared_distance=lambda gap, inverse: gap * inverse * gap),
        N_(
            "A sum of entry-by-entry products is not the matrix product. Use @ in place of *."
        ): dict(squared_distance=lambda gap, inverse: np.sum(gap * inverse * gap)),
        N_("The same gap, a − b, stands on both sides of the inverse."): dict(
            squared_distance=lambda a, b, inverse: a @ inverse @ b
        ),
        N_("You added a ridge of 5·I, which swamps the data. Use the covariance as it is."): dict(
            covariance=lambda covariance: covariance + 5 * np.eye(len(covariance))
        ),
    },
    traps=inputs.MAHALANOBIS_TRAPS,
    delegates=(*DELEGATES, "scipy.spatial", "scipy.stats"),
)


def _relative_weights(r: FloatArray) -> FloatArray:
    if len(r) == 1 or r.sum() == 0:
        return np.ones(len(r))
    weights: FloatArray = 1 - r / r.sum()
    return weights


def _sums_by_label(labels: Labels, weights: FloatArray) -> dict[Any, float]:
    """Return each label's sum of weights. The labels come in the order of their nearest rows."""
    votes: dict[Any, float] = {}
    for label, weight in zip(labels.tolist(), weights.tolist(), strict=True):
        votes[label] = votes.get(label, 0) + weight
    return votes


def _by_head_count(labels: Labels, order: int) -> dict[Any, float]:
    """Return each label's count, in sorted order (1) or its reverse (-1). The first wins a tie."""
    return dict(sorted(_sums_by_label(labels, np.ones(len(labels))).items())[::order])


vote = Steps(
    distances=lambda x, X: np.linalg.norm(X - x, axis=1),
    nearest=lambda distances, k: np.argsort(distances, kind="stable")[:k],
    r=lambda distances, nearest: distances[nearest],
    labels=lambda y, nearest: y[nearest],
    weights=lambda r: _relative_weights(r),
    votes=lambda labels, weights: _sums_by_label(labels, weights),
    label=lambda votes: max(votes, key=votes.get),
)
COUNTS_ONLY = dict(votes=lambda labels: _by_head_count(labels, 1))
INVERSE_WEIGHTS = dict(weights=lambda r: 1 / r)
KNN_PREDICT = Exercise(
    "knn_predict",
    draw=inputs.point_to_classify,
    answer=vote,
    mistakes={
        common.MANHATTAN: dict(distances=lambda x, X: np.abs(X - x).sum(axis=1)),
        N_("You weighed by squared distances. Take their square roots first."): dict(
            distances=lambda distances: distances**2
        ),
        N_("You added the differences, and then squared. Square each one first."): dict(
            distances=lambda x, X: np.abs((X - x).sum(axis=1))
        ),
        N_("You scaled the features. This function takes them as they are."): dict(
            x=lambda x, X: scaling(X=x, X_train=X), X=lambda X: scaling(X=X, X_train=X)
        ),
        N_("Only the nearest neighbour voted. All k should."): dict(k=lambda: 1),
        N_("You took k − 1 neighbours, as if x were one of the samples."): dict(
            k=lambda k: max(k - 1, 1)
        ),
        N_("You took k + 1 neighbours."): dict(k=lambda k: k + 1),
        N_("All the rows voted. Only the k nearest should."): dict(k=lambda X: len(X)),
        N_("You skipped the nearest neighbour, as if it were x itself. Here x is not in X."): dict(
            nearest=lambda distances, k: distances.argsort()[1 : k + 1]
        ),
        N_("You took the k farthest rows. The nearest come first in np.argsort."): dict(
            nearest=lambda distances, k: distances.argsort()[-k:]
        ),
        N_("You took the labels of the first k rows of y. Take those of the nearest rows."): dict(
            labels=lambda y, k: y[:k]
        ),
        N_(
            "You weighed by the distances of the first k rows. Take those of the nearest rows."
        ): dict(r=lambda distances, k: distances[:k]),
        NO_WEIGHTS: COUNTS_ONLY,
        N_("You gave a tied count to the last label. The relative weights must decide."): dict(
            votes=lambda labels: _by_head_count(labels, -1)
        ),
        N_(
            "You only counted the neighbours, and gave a tie to the nearest. Sum the weights."
        ): dict(weights=lambda r: np.ones(len(r))),
        INVERSE: INVERSE_WEIGHTS,
        N_("You weighed by 1 / (1 + r). The relative weight is 1 − r_i / Σr."): dict(
            weights=lambda r: 1 / (1 + r)
        ),
        N_("You divided by the largest distance. The relative weight is 1 − r_i / Σr."): dict(
            weights=lambda r: 1 - r / r.max()
        ),
        N_("You gave farther neighbours more weight. The relative weight is 1 − r_i / Σr."): dict(
            weights=lambda r: r
        ),
        N_("Your weight is 1 − r, or (1 − r) / Σr. It should be 1 − (r / Σr)."): dict(
            weights=lambda r: 1 - r
        ),
        N_("Each label keeps only its last weight. Is there an = where += is needed?"): dict(
            votes=lambda labels, weights: dict(zip(labels.tolist(), weights, strict=True))
        ),
        N_("max(votes) compares the labels themselves. Write max(votes, key=votes.get)."): dict(
            label=lambda votes: max(votes)
        ),
        N_("You chose the label with the smallest sum. Choose the largest."): dict(
            label=lambda votes: min(votes, key=votes.get)
        ),
        N_("That is the largest sum. Return the label that has it."): dict(
            label=lambda votes: max(votes.values())
        ),
        common.LABELS_PLACE: dict(label=lambda label, y: np.searchsorted(np.unique(y), label)),
    },
    traps=inputs.KNN_PREDICT_TRAPS,
    delegates=DELEGATES,
)


Fold = dict[str, Any]  # a held-out row x, and the rows X and the labels y that vote on it


def _hold_out_each(X: FloatArray, y: Labels) -> list[Fold]:
    others = ~np.eye(len(X), dtype=bool)
    return [dict(x=X[row], X=X[others[row]], y=y[others[row]]) for row in range(len(X))]


def _scale_each(folds: list[Fold], by: FloatArray | None = None) -> list[Fold]:
    """Return the folds, each scaled by the ranges of its other rows, or else of the rows `by`."""
    scaled = []
    for fold in folds:
        X_train = fold["X"] if by is None else by
        rows = scaling(X=np.vstack([fold["x"], fold["X"]]), X_train=X_train)
        scaled.append(fold | dict(x=rows[0], X=rows[1:]))
    return scaled


def _one_side_unscaled(folds: list[Fold], side: str) -> list[Fold]:
    return [new | {side: old[side]} for old, new in zip(folds, _scale_each(folds), strict=True)]


def _predictions(folds: list[Fold], k: int, changes: Changes | None = None) -> Labels:
    return np.array([vote.result(fold | dict(k=k), changes) for fold in folds])


SLIPS_IN_THE_FOLDS: dict[str, Changes] = {  # of both exercises that hold out each row in turn
    common.NOT_HELD_OUT: dict(_folds=lambda X, y: [dict(x=x, X=X, y=y) for x in X]),
    N_("You dropped the held-out row from X but not from y, so the labels slid."): dict(
        _folds=lambda _folds, y: [fold | dict(y=y) for fold in _folds]
    ),
    UNSCALED: dict(_scaled=lambda _folds: _folds),
    N_(
        "You scaled before splitting, so the held-out row helped to set the ranges. "
        "Take them from the other rows, inside the loop."
    ): dict(_scaled=lambda _folds, X: _scale_each(_folds, by=X)),
    N_("You scaled only the held-out row. Scale the other rows too, by the same ranges."): dict(
        _scaled=lambda _folds: _one_side_unscaled(_folds, "X")
    ),
    N_("You did not scale the held-out row. Scale it by the ranges of the other rows."): dict(
        _scaled=lambda _folds: _one_side_unscaled(_folds, "x")
    ),
    N_(
        "You scaled the held-out row by its own range, which is 0. Use the other rows' ranges."
    ): dict(_scaled=lambda _scaled: [fold | dict(x=0 * fold["x"]) for fold in _scaled]),
}
leave_one_out = Steps(
    _folds=lambda X, y: _hold_out_each(X, y),
    _scaled=lambda _folds: _scale_each(_folds),
    first_row_scaled=lambda _scaled: _scaled[0]["x"],
    predictions=lambda _scaled, k: _predictions(_scaled, k),
    is_right=lambda predictions, y: predictions == y,
    rows_right=lambda is_right: is_right.sum(),
    n=lambda y: len(y),
    accuracy=lambda rows_right, n: rows_right / n,
)
LEAVE_ONE_OUT_ACCURACY = Exercise(
    "leave_one_out_accuracy",
    draw=inputs.labelled_table,
    answer=leave_one_out,
    mistakes={
        **SLIPS_IN_THE_FOLDS,
        N_("You clipped the held-out row to [0, 1]. It may lie outside."): dict(
            _scaled=lambda _scaled: [fold | dict(x=fold["x"].clip(0, 1)) for fold in _scaled]
        ),
        NO_WEIGHTS: dict(predictions=lambda _scaled, k: _predictions(_scaled, k, COUNTS_ONLY)),
        INVERSE: dict(predictions=lambda _scaled, k: _predictions(_scaled, k, INVERSE_WEIGHTS)),
        N_("That is the error rate. Return the share that is right."): dict(
            is_right=lambda is_right: ~is_right
        ),
        N_("Your count never gets past 1. Is there an = in the loop where += is needed?"): dict(
            rows_right=lambda rows_right: min(rows_right, 1)
        ),
        common.LAST_ROW: dict(rows_right=lambda is_right: int(is_right[-1])),
        common.FIRST_ROW: dict(rows_right=lambda is_right: int(is_right[0])),
        common.SKIPS_FIRST: dict(rows_right=lambda is_right: is_right[1:].sum()),
        common.SKIPS_LAST: dict(rows_right=lambda is_right: is_right[:-1].sum()),
        N_("That is the number of right rows. Divide it by n."): dict(n=lambda: 1),
        N_("You divided by n − 1. There are n predictions."): dict(n=lambda n: n - 1),
        common.PER_CENT: dict(accuracy=lambda accuracy: 100 * accuracy),
    },
    traps=inputs.LEAVE_ONE_OUT_ACCURACY_TRAPS,
    delegates=DELEGATES,
)


# The experiment

rates = Steps(
    _is_positive=lambda y_true, positive: y_true == positive,
    _called_positive=lambda y_predicted, positive: y_predicted == positive,
    TP=lambda _is_positive, _called_positive: np.sum(_is_positive & _called_positive),
    FN=lambda _is_positive, _called_positive: np.sum(_is_positive & ~_called_positive),
    TN=lambda _is_positive, _called_positive: np.sum(~_is_positive & ~_called_positive),
    FP=lambda _is_positive, _called_positive: np.sum(~_is_positive & _called_positive),
    sensitivity=lambda TP, FN: TP / (TP + FN),
    specificity=lambda TN, FP: TN / (TN + FP),
    _both=lambda sensitivity, specificity: np.array([sensitivity, specificity]),
)
SENSITIVITY_SPECIFICITY = Exercise(
    "sensitivity_specificity",
    draw=inputs.true_and_predicted,
    answer=rates,
    mistakes={
        common.SWAPPED: dict(_both=lambda _both: _both[::-1]),
        N_("Those are percentages. Return fractions."): dict(_both=lambda _both: 100 * _both),
        N_(
            "You divided by the rows that are called positive. Divide by those that truly are."
        ): dict(y_true=lambda y_predicted: y_predicted, y_predicted=lambda y_true: y_true),
        N_("Your first number is the precision. Divide by the rows that are truly positive."): dict(
            sensitivity=lambda TP, FP: TP / (TP + FP)
        ),
        N_("Your first number is the rate of misses. Sensitivity is 1 minus that."): dict(
            sensitivity=lambda sensitivity: 1 - sensitivity
        ),
        N_(
            "Your first number is the accuracy. Sensitivity looks only at the truly positive rows."
        ): dict(sensitivity=lambda TP, TN, y_true: (TP + TN) / len(y_true)),
        N_("Your second number is the rate of false alarms. Specificity is 1 minus that."): dict(
            specificity=lambda specificity: 1 - specificity
        ),
        N_(
            "Your second number divides by the rows called negative. Take those that truly are."
        ): dict(specificity=lambda TN, FN: TN / (TN + FN)),
        N_(
            "Your second number is 1 − sensitivity. Specificity is about the truly negative rows."
        ): dict(specificity=lambda sensitivity: 1 - sensitivity),
        N_("You divided by all the rows. Each rate has only its own rows below the line."): dict(
            sensitivity=lambda TP, y_true: TP / len(y_true),
            specificity=lambda TN, y_true: TN / len(y_true),
        ),
        N_("Those are counts. Return shares."): dict(
            sensitivity=lambda TP: TP, specificity=lambda TN: TN
        ),
        N_("TP / TP + FN adds FN after dividing. Write TP / (TP + FN)."): dict(
            sensitivity=lambda TP, FN: TP / TP + FN, specificity=lambda TN, FP: TN / TN + FP
        ),
    },
    traps=inputs.SENSITIVITY_SPECIFICITY_TRAPS,
    delegates=("sklearn",),
)


def _rates_by_k(folds: list[Fold], y: Labels, ks: Any, positive: Any) -> FloatArray:
    found = [_predictions(folds, k) for k in ks]
    return np.array([rates(y_true=y, y_predicted=row, positive=positive) for row in found])


choice_of_k = Steps(
    _folds=lambda X, y: _hold_out_each(X, y),
    _scaled=lambda _folds: _scale_each(_folds),
    _rates=lambda _scaled, y, ks, positive: _rates_by_k(_scaled, y, ks, positive),
    sensitivities=lambda _rates: _rates[:, 0],
    specificities=lambda _rates: _rates[:, 1],
    sums=lambda sensitivities, specificities: (sensitivities + specificities).round(9),
    place=lambda sums: sums.argmax(),
    _result=lambda ks, _rates, place: np.array([ks[place], *_rates[place]]),
)
BEST_K = Exercise(
    "best_k",
    draw=inputs.table_and_ks,
    answer=choice_of_k,
    mistakes={
        **SLIPS_IN_THE_FOLDS,
        N_("You swapped the true labels and the predicted ones."): dict(
            _rates=lambda _scaled, y, ks, positive: np.array(
                [
                    rates(y_true=_predictions(_scaled, k), y_predicted=y, positive=positive)
                    for k in ks
                ]
            )
        ),
        N_("You chose by accuracy. Choose by sensitivity + specificity."): dict(
            sums=lambda _rates, y, positive: (
                _rates @ [np.sum(y == positive), np.sum(y != positive)]
            ).round(9)
        ),
        N_("You chose by sensitivity alone. Add the specificity."): dict(
            sums=lambda sensitivities: sensitivities
        ),
        N_("Of equally good k you took the largest. Take the smallest."): dict(
            place=lambda sums: np.flatnonzero(sums == sums.max())[-1]
        ),
        N_(
            "You always return the last k. When you find a better one, update the best sum too."
        ): dict(place=lambda ks: len(ks) - 1),
        N_("You always return the first k. Is each row really left out? Is each k tried?"): dict(
            place=lambda: 0
        ),
        N_("Your k is right, but the rates are those of the last k that you tried."): dict(
            _result=lambda ks, _rates, place: np.array([ks[place], *_rates[-1]])
        ),
        N_("Your first number is a place in ks. Return the k itself."): dict(
            _result=lambda _rates, place: np.array([place, *_rates[place]])
        ),
        N_("That is k alone. Return its sensitivity and its specificity too."): dict(
            _result=lambda _result: _result[0]
        ),
        N_("Return k first, then the sensitivity, then the specificity."): dict(
            _result=lambda _result: _result[[0, 2, 1]]
        ),
    },
    traps=inputs.BEST_K_TRAPS,
    delegates=DELEGATES,
)

LAB = Lab(
    number=3,
    notebooks={"en": "03_knn_diagnosis.ipynb", "zh": "zh/03_k近邻诊断.ipynb"},
    in_the_lesson=[MINMAX_SCALE, MAHALANOBIS, KNN_PREDICT, LEAVE_ONE_OUT_ACCURACY],
    in_the_experiment=[SENSITIVITY_SPECIFICITY, BEST_K],
    sample=inputs.draw_own_sample,
)
