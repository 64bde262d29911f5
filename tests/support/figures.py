"""Checks on a figure."""

import warnings

from labcore.explore import style


def assert_whole(figure):
    """Every axis has a label, and no text leaves the picture."""
    # Matplotlib warns of each missing glyph.
    with warnings.catch_warnings(action="error", category=UserWarning):
        style.styled(figure.draw_without_rendering)()
    box, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.02)
    assert page.contains(*box.min)
    assert page.contains(*box.max)
    assert all(ax.get_xlabel() for ax in figure.axes if ax.get_navigate() and ax.axison)
