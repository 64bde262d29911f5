"""The Bayes decision between two classes, on one feature whose densities are known."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Polygon

from labcore.estimators.inputs import Data, FloatArray
from labcore.explore import controls, style
from labcore.explore.explorer import Explorer
from labcore.explore.style import ACCENT, INK, SECOND, Look, styled
from labcore.language import tr

MEANS = (2.0, 4.0)  # of classes 1 and 2. Each is a Gaussian with standard deviation 1
LIMITS = (-1.0, 7.0)
STEP = 0.05  # of the boundary
AVOIDABLE: Look = dict(facecolor="none", edgecolor=INK, hatch="////", lw=0)


@styled
def bayes_boundary() -> Explorer:
    """Show the error of a boundary between two classes, with sliders for it and for the prior."""
    picture = _Picture(tr("prior × density"), tr("error rate"), top=0.42, worst=1)

    def draw(boundary: float, prior: float) -> str:
        readout = tr(
            "Error <b>{loss:.1%}</b>: {first:.1%} from class 1, and {second:.1%} from class 2. "
            "The hatched part, <b>{avoidable:.1%}</b>, could be avoided."
        )
        return picture.draw(boundary, (prior, 1 - prior), readout)

    prior = controls.number_slider(tr("prior of class {c}", c=1), 0.5, 0.05, 0.95, 0.05)
    explorer = Explorer(picture.figure, draw, boundary=_boundary_slider(4), prior=prior)
    return explorer.on_a_page(boundary=sorted([*np.arange(3, 11) / 2, 3.7]), prior=[0.2, 0.5, 0.8])


@styled
def bayes_risk() -> Explorer:
    """Show the risk of a boundary, with a slider for the cost of missing class 1.

    The priors are equal, and missing class 2 costs 1.
    """
    picture = _Picture(tr("cost × prior × density"), tr("risk"), top=1.05, worst=2.5)

    def draw(boundary: float, cost: int) -> str:
        readout = tr(
            "Risk <b>{loss:.3f}</b>: {first:.3f} from class 1, and {second:.3f} from class 2. "
            "The hatched part, <b>{avoidable:.3f}</b>, could be avoided."
        )
        return picture.draw(boundary, (cost * 0.5, 0.5), readout)

    cost = controls.integer_slider(tr("cost of missing class 1"), 1, 1, 5)
    explorer = Explorer(picture.figure, draw, boundary=_boundary_slider(3), cost=cost)
    return explorer.on_a_page(boundary=np.arange(11, 24) / 5, cost=[1, 2, 5])


def _boundary_slider(start: float) -> controls.Control:
    return controls.number_slider(tr("boundary"), start, 0, 6, STEP)


def _density(x: Data, mean: float) -> FloatArray:
    heights: FloatArray = np.exp(-((x - mean) ** 2) / 2) / np.sqrt(2 * np.pi)
    return heights


def _tail_areas(boundary: float, weights: tuple[float, float]) -> tuple[float, float]:
    """Return the area of class 1's curve right of the boundary, and of class 2's left of it."""
    first = weights[0] * math.erfc((boundary - MEANS[0]) / math.sqrt(2)) / 2
    second = weights[1] * math.erfc((MEANS[1] - boundary) / math.sqrt(2)) / 2
    return first, second


def _crossing(weights: tuple[float, float]) -> float:
    """Return the x at which the two curves are equally high."""
    middle, gap = (MEANS[0] + MEANS[1]) / 2, MEANS[1] - MEANS[0]
    return middle + math.log(weights[0] / weights[1]) / gap


def _draw_boundary(ax: Axes, boundary: float) -> None:
    style.add_line(ax, [boundary, boundary], ax.get_ylim(), color=INK, lw=2)


def _shade(ax: Axes, x: FloatArray, one: Data, other: Data, **look: Any) -> None:
    """Shade the area between two curves. It is quicker than `ax.fill_between`."""
    there, back = (np.column_stack(np.broadcast_arrays(x, curve)) for curve in (one, other))
    ax.add_artist(Polygon(np.vstack([there, back[::-1]]), **look))


class _Picture:
    """Two curves with their wrong sides shaded, beside the shaded area of every boundary."""

    def __init__(self, height_name: str, loss_name: str, top: float, worst: float) -> None:
        self.figure, (self._curves, self._losses) = style.panels(2, 1, height=4.4)
        self._curves.set(xlim=LIMITS, ylim=(0, top), xlabel="x", ylabel=height_name)
        self._curves.set_title(tr("Left of the line, decide class 1"))
        self._losses.set(xlim=(0, 6), ylim=(0, worst / 2), xlabel=tr("boundary"), ylabel=loss_name)
        self._losses.set_title(tr("The shaded area"))
        for code, (across, side) in enumerate([(0.02, "left"), (0.98, "right")]):
            look: Look = dict(color=style.class_colour(code), ha=side, va="top")
            name = tr("class {label}", label=code + 1)
            self._curves.text(across, 0.97, name, transform=self._curves.transAxes, **look)
        self._star: Look = dict(marker="*", ms=20, color=SECOND, ls="", zorder=3)
        entries: dict[str, object] = {}
        for code in (0, 1):
            name = tr("class {label}, decided wrongly", label=code + 1)
            entries[name] = Patch(color=style.class_colour(code), alpha=0.35)
        entries[tr("could be avoided")] = Patch(**AVOIDABLE)
        entries[tr("the curves cross")] = self._star
        style.legend(self.figure, entries)

    def draw(self, boundary: float, weights: tuple[float, float], readout: str) -> str:
        """Draw the curves `weight × density`, and return the readout with its numbers filled in."""
        crossing = _crossing(weights)
        self._draw_curves(boundary, crossing, weights)
        first, second = _tail_areas(boundary, weights)
        least = sum(_tail_areas(crossing, weights))
        boundaries = np.linspace(0, 6, 121)
        losses = [sum(_tail_areas(place, weights)) for place in boundaries]
        style.add_line(self._losses, boundaries, losses, color=ACCENT, gid="losses")
        style.add_line(self._losses, crossing, least, **self._star)
        _draw_boundary(self._losses, boundary)
        loss = first + second
        text = readout.format(loss=loss, first=first, second=second, avoidable=abs(loss - least))
        return text + " " + tr("The curves cross at x = {x:.2f}.", x=crossing)

    def _draw_curves(self, boundary: float, crossing: float, weights: tuple[float, float]) -> None:
        ax = self._curves
        x = np.union1d(np.linspace(*LIMITS, 161), [boundary, crossing])
        curves = [weight * _density(x, mean) for weight, mean in zip(weights, MEANS, strict=True)]
        wrong_sides = (x >= boundary, x <= boundary)
        for code, (heights, is_wrong) in enumerate(zip(curves, wrong_sides, strict=True)):
            colour = style.class_colour(code)
            style.add_line(ax, x, heights, color=colour, gid="curve")
            _shade(ax, x[is_wrong], heights[is_wrong], 0, color=colour, alpha=0.35, lw=0)
        # Between the crossing and the boundary, the class with the higher curve is refused.
        between = (x >= min(boundary, crossing)) & (x <= max(boundary, crossing))
        first, second = curves[0][between], curves[1][between]
        _shade(ax, x[between], first, second, gid="avoidable", **AVOIDABLE)
        _draw_boundary(ax, boundary)
        style.add_line(ax, crossing, weights[0] * _density(crossing, MEANS[0]), **self._star)
