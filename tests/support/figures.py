"""Checks on a figure."""

import warnings
from itertools import combinations

from scipy.spatial.distance import cdist

from labcore.explore import quick_text, style
from labcore.explore.moving_axes import LABEL, NUMBERS
from labcore.explore.quick_text import QuickText


def assert_whole(figure):
    """Every axis has a label, and no text leaves the picture."""
    # Matplotlib warns of each missing glyph.
    with warnings.catch_warnings(action="error", category=UserWarning):
        style.styled(figure.draw_without_rendering)()
        for each in figure.findobj(QuickText):
            quick_text._shape.__wrapped__("".join(each.texts))
    box, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.02)
    assert page.contains(*box.min)
    assert page.contains(*box.max)
    assert all(ax.get_xlabel() for ax in figure.axes if ax.get_navigate() and ax.axison)
    for ax in figure.axes:  # moving axes are switched off, and draw their own numbers and labels
        gids = [each.get_gid() for each in ax.findobj(QuickText)]
        assert gids.count(LABEL) == gids.count(NUMBERS)


def assert_apart(ax):
    """No two texts of a panel with moving axes touch. A turned text is not as large as its box."""
    outlines = []
    for each in ax.findobj(QuickText):
        outlines += zip(each.texts, each.outlines(), strict=True)
    assert len(outlines) > 5
    for (first, one), (second, other) in combinations(outlines, 2):
        assert cdist(one.vertices[1:], other.vertices[1:]).min() > 3, (first, second)
