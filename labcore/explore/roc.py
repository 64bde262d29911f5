"""What a threshold on the neighbours' vote gains and loses."""

from collections import Counter

import numpy as np
import pandas as pd

from labcore.estimators.inputs import BoolArray, Data, FloatArray, IntArray, as_labels, as_samples
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer
from labcore.explore.quick_text import QuickText
from labcore.explore.style import ACCENT, GREY, INK, Look, styled
from labcore.explore.table_findings import class_index, class_name
from labcore.language import tr

NOTE: Look = dict(ha="right", va="center", size=12)


@styled
def threshold(X: pd.DataFrame, y: Data, positive: object, model: KNNClassifier) -> Explorer:
    """Show the errors and the ROC curve, with a slider for the threshold on the vote.

    The threshold is how many of the model's k votes are enough to call a row `positive`.
    """
    samples = as_samples(X)
    classes, codes = as_labels(y, len(samples))
    target = class_index(positive, classes)
    k = model.k
    is_positive = codes == target
    votes = _held_out_votes(samples, is_positive, model)
    # Row t of `called` says which rows are called positive when t votes are enough.
    called = votes >= np.arange(k + 2)[:, None]
    sensitivity = called[:, is_positive].mean(axis=1)
    specificity = 1 - called[:, ~is_positive].mean(axis=1)

    figure, (counts, roc) = style.panels(1.5, 1, height=4.6)
    name = style.plain_label(class_name(positive), 14)
    dots = _dot_positions(votes, is_positive)
    positive_look = style.class_style(1, 6.5)
    negative_look = style.class_style(0, 6.5)
    counts.plot(*dots[is_positive].T, **positive_look)
    counts.plot(*dots[~is_positive].T, **negative_look)
    counts.axhline(0, color=GREY, lw=1)
    counts.set(xlim=(-0.8, k + 0.8), ylim=(dots[:, 1].min() - 3.5, dots[:, 1].max() + 1.5))
    counts.set(xlabel=tr("votes for {label}, of {k}", label=name, k=k))
    counts.set(ylabel=tr("cases, a dot each"), yticks=[])
    counts.locator_params(axis="x", integer=True)
    counts.set_title(tr("The shaded cases are called {label}", label=name))
    count_places = [(0.25, 0.93), (0.95, 0.07)]
    for (across, up), text in zip(count_places, (tr("missed:"), tr("false alarms:")), strict=True):
        counts.text(across - 0.04, up, text, transform=counts.transAxes, **NOTE)
    roc.plot(1 - specificity, sensitivity, ".-", color=GREY, lw=1.5, gid="roc")
    roc.set(xlim=(-0.04, 1.04), xlabel=tr("1 − specificity"), title=tr("ROC curve"))
    roc.set(ylim=(-0.04, 1.04), ylabel=tr("sensitivity"))
    wrong: Look = dict(marker="o", ms=10, mfc="none", mec=INK, mew=1.3, ls="")
    here: Look = dict(marker="o", ms=13, color=ACCENT, ls="")
    entries = {
        tr("truly {label}", label=name): positive_look,
        tr("truly not {label}", label=name): negative_look,
        tr("called wrongly"): wrong,
        tr("this threshold"): here,
    }
    style.legend(figure, entries)

    def draw(enough: int) -> str:
        missed = np.sum(is_positive & ~called[enough])
        alarms = np.sum(~is_positive & called[enough])
        counts.axvspan(enough - 0.5, k + 1, color=ACCENT, alpha=0.1, lw=0)
        counts.axvline(enough - 0.5, color=ACCENT)
        counts.plot(*dots[called[enough] != is_positive].T, gid="wrong", **wrong)
        QuickText(counts, count_places, [str(missed), str(alarms)], 12, transform=counts.transAxes)
        roc.plot(1 - specificity[enough], sensitivity[enough], gid="point", **here)
        return tr(
            "Sensitivity <b>{caught:.1%}</b> (missed: {missed}). "
            "Specificity <b>{cleared:.1%}</b> (false alarms: {alarms}).",
            caught=sensitivity[enough],
            missed=missed,
            cleared=specificity[enough],
            alarms=alarms,
        )

    enough = controls.integer_slider(tr("threshold"), k // 2 + 1, 0, k + 1)
    return Explorer(figure, draw, enough=enough).on_a_page(enough=range(k + 2))


def _dot_positions(votes: IntArray, is_positive: BoolArray) -> FloatArray:
    """Return the position of each row's dot.

    The dots pile up at their number of votes: positive rows above the axis, and the others below.
    """
    dots_per_level = int(np.ceil(np.bincount(votes).max() / 18))
    piled: Counter[tuple[int, bool]] = Counter()
    positions = []
    for count, row_is_positive in zip(votes, is_positive, strict=True):
        level, side = divmod(piled[count, row_is_positive], dots_per_level)
        piled[count, row_is_positive] += 1
        across = count + 0.8 * ((side + 0.5) / dots_per_level - 0.5)
        positions.append((across, level + 1 if row_is_positive else -level - 1))
    return np.array(positions)


def _held_out_votes(samples: FloatArray, is_positive: BoolArray, model: KNNClassifier) -> IntArray:
    """Return, for each row, how many of its k votes are positive when it is itself left out."""
    votes = np.zeros(len(samples), int)
    for row, x in enumerate(samples):
        others = np.arange(len(samples)) != row
        near = model.fit(samples[others], is_positive[others]).neighbours(x)
        share = near.weights[is_positive[others][near.rows]].sum() / near.weights.sum()
        votes[row] = round(share * model.k)
    return votes
