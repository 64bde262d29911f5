"""Lab 2's map of the Bayes decision, for any density estimate and any prior."""

import functools
from collections.abc import Callable, Mapping
from html import escape
from inspect import signature

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from labcore.estimators import ties
from labcore.estimators.base import Density
from labcore.estimators.bayes import BayesClassifier
from labcore.estimators.inputs import Data, FloatArray, IntArray, as_labels, as_samples
from labcore.estimators.metrics import kth_distance
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer
from labcore.explore.regions import NO_EVIDENCE, grid_points, paint_regions
from labcore.explore.style import styled
from labcore.language import bad_input, tr

Measure = Callable[[FloatArray, FloatArray], FloatArray]  # from members of a class, and points


@styled
def decision_regions(
    X: pd.DataFrame, y: Data, densities: Mapping[str, Callable[..., Density]]
) -> Explorer:
    """Show the decision regions of the Bayes classifier on two features.

    Each of `densities` may take `h` or `k`.
    """
    samples = as_samples(X)
    classes, codes = as_labels(y, len(samples))
    if samples.shape[1] != 2:
        raise bad_input("this picture needs two features; X has {d}", d=samples.shape[1])
    if np.bincount(codes).min() < 2:
        raise bad_input("this picture needs at least two samples of each class")
    figure, (ax,) = style.panels(1, height=4.8)
    shape = (80, 180)
    points = grid_points(ax, samples, shape)
    ax.set(xlabel=style.plain_label(X.columns[0]), ylabel=style.plain_label(X.columns[1]))
    ax.locator_params(axis="y", nbins=4)
    ax.patch.set(hatch="//", edgecolor="#BBBBBB")
    blank = Patch(facecolor="white", edgecolor="#BBBBBB", hatch="//")
    style.legend(figure, style.class_entries(classes) | {tr("no evidence"): blank})

    def idle(density: Callable[..., Density], **_: float) -> set[str]:
        return {"h", "k"} - set(signature(density).parameters)

    nearest = _for_each_class(_nearest_distance, points, samples, codes)

    @functools.lru_cache(1)  # a new prior needs no new densities
    def log_densities_of(density: Callable[..., Density], **sizes: float) -> FloatArray:
        model = density(**sizes)

        def log_density(members: FloatArray, x: FloatArray) -> FloatArray:
            return model.fit(members).log_density(x)

        return _for_each_class(log_density, points, samples, codes)

    def draw(density: Callable[..., Density], prior: float, **sizes: float) -> str:
        used_sizes = {name: size for name, size in sizes.items() if name not in idle(density)}
        log_densities = log_densities_of(density, **used_sizes)
        priors = np.full(len(classes), (1 - prior) / (len(classes) - 1))
        priors[0] = prior
        winners = ties.nearest_leader(BayesClassifier.posterior(log_densities, priors), nearest)
        regions, held_out = np.split(winners, [len(points)])
        no_evidence = np.isneginf(log_densities[: len(points), priors > 0]).all(axis=1)
        regions[no_evidence] = NO_EVIDENCE
        paint_regions(ax, regions.reshape(shape))
        style.mark_classes(ax, samples, codes)
        readout = tr(
            "Class {label} wins <b>{won:.0%}</b> of the map on evidence; <b>{unseen:.0%}</b> has "
            "no evidence. Leave-one-out: <b>{right}</b> of {n} right.",
            label=escape(str(classes[0])),
            won=(regions == 0).mean(),
            unseen=no_evidence.mean(),
            right=(held_out == codes).sum(),
            n=len(codes),
        )
        if not no_evidence.any():
            return readout
        if ties.leaders(priors[None]).sum() == 1:
            return readout + " " + tr("With no evidence, the largest prior wins.")
        return readout + " " + tr("With no evidence and tied priors, the nearest sample decides.")

    size = float(np.ptp(samples, axis=0).max())
    density = controls.menu(tr("density"), densities.items())
    h = controls.bandwidth_slider(1, min(size / 100, 1), max(size / 2, 1))
    most = int(np.bincount(codes).min()) - 1
    explorer = Explorer(
        figure,
        draw,
        idle,
        density=density,
        prior=controls.number_slider(
            tr("prior of class {c}", c=classes[0]), 1 / len(classes), 0, 1, 1 / 30
        ),
        h=h,
        k=controls.k_slider(3, most),
    )
    return explorer.on_a_page(
        density=density.few(6),
        prior=sorted({0.1, 1 / len(classes), 0.5, 0.7, 0.9}),
        h=sorted({*h.few(6), 1.0}),
        k=range(1, min(most, 9) + 1, 2),
    )


def _for_each_class(
    measure: Measure, points: FloatArray, samples: FloatArray, codes: IntArray
) -> FloatArray:
    """Return `measure(members, points)` for each class, with a column for each class.

    After the points come the samples. For those, each one is left out of its own class.
    """
    columns = []
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        column = measure(samples[rows], np.vstack([points, samples]))
        for row in rows:
            others = rows[rows != row]
            column[len(points) + row] = measure(samples[others], samples[[row]])[0]
        columns.append(column)
    return np.array(columns).T


def _nearest_distance(members: FloatArray, points: FloatArray) -> FloatArray:
    return kth_distance(points, members, 1, "euclidean")
