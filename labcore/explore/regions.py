"""Decision regions: which class each place would get."""

from collections.abc import Callable, Mapping
from html import escape
from inspect import signature

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from labcore.estimators.base import Density
from labcore.estimators.bayes import BayesClassifier
from labcore.estimators.evaluation import leave_one_out
from labcore.estimators.inputs import Data, FloatArray, IntArray, as_labels, as_samples
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer

NO_EVIDENCE = -1


def map_points(ax: Axes, samples: FloatArray, shape: tuple[int, int]) -> FloatArray:
    """Fit the axes around two features, and give the centres of a (rows, columns) grid on them."""
    ax.set(xlim=style.span(samples[:, 0]), ylim=style.span(samples[:, 1]))
    across = np.linspace(*ax.get_xlim(), 2 * shape[1] + 1)[1::2]
    up = np.linspace(*ax.get_ylim(), 2 * shape[0] + 1)[1::2]
    return style.mesh(across, up)


def paint(ax: Axes, codes: IntArray) -> None:
    """Tint each cell of that grid by its class. Cells with no evidence stay as they were."""
    tints = [(*to_rgb(style.class_colour(code)), 1) for code in range(codes.max() + 1)]
    palette = np.vstack([0.62 + 0.38 * np.reshape(tints, (-1, 4)), np.zeros(4)])
    across = np.linspace(*ax.get_xlim(), codes.shape[1] + 1)
    up = np.linspace(*ax.get_ylim(), codes.shape[0] + 1)
    ax.pcolormesh(across, up, palette[codes], gid="regions")


def decision_regions(
    X: pd.DataFrame, y: Data, densities: Mapping[str, Callable[..., Density]]
) -> Explorer:
    """The Bayes classifier on two features. Each of `densities` may take `h` or `k`."""
    samples = as_samples(X)
    classes, codes = as_labels(y, len(samples))
    figure, (ax,) = style.panels(1, height=4.8)
    shape = (80, 180)
    points = map_points(ax, samples, shape)
    ax.set(xlabel=style.plain(X.columns[0]), ylabel=style.plain(X.columns[1]))
    ax.patch.set(hatch="//", edgecolor="#BBBBBB")
    blank = Patch(facecolor="white", edgecolor="#BBBBBB", hatch="//")
    style.legend(figure, style.class_entries(classes) | {"no evidence": blank})

    def idle(density: str, **_: float) -> set[str]:
        return {"h", "k"} - set(signature(densities[density]).parameters)

    def draw(density: str, prior: float, **sizes: float) -> str:
        estimate = densities[density](**{n: v for n, v in sizes.items() if n not in idle(density)})
        priors = dict.fromkeys(range(len(classes)), (1 - prior) / (len(classes) - 1)) | {0: prior}
        bayes = BayesClassifier(estimate, priors).fit(samples, codes)
        unseen = np.isneginf(bayes.class_log_densities(points)[:, bayes.priors_ > 0]).all(axis=1)
        regions = np.full(len(points), NO_EVIDENCE)
        regions[~unseen] = bayes.predict(points[~unseen])
        paint(ax, regions.reshape(shape))
        style.draw_classes(ax, samples, codes)
        right = (leave_one_out(bayes, samples, codes) == codes).sum()
        return (
            f"Class {escape(str(classes[0]))} wins <b>{(regions == 0).mean():.0%}</b> of the map "
            f"on evidence; <b>{unseen.mean():.0%}</b> has no evidence. "
            f"Leave-one-out: <b>{right}</b> of {len(codes)} right."
        )

    size = float(np.ptp(samples, axis=0).max())
    return Explorer(
        figure,
        draw,
        idle,
        density=controls.buttons("density", list(densities)),
        prior=controls.number(f"prior of class {classes[0]}", 1 / len(classes), 0, 1, 1 / 30),
        h=controls.logarithmic("width h", 1, min(size / 100, 1), max(size / 2, 1)),
        k=controls.whole("neighbours k", 3, 1, int(np.bincount(codes).min()) - 1),
    )
