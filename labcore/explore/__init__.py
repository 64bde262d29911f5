"""The lessons' figures, and the sliders that redraw them.

An explorer is a function that sets up the still parts of a figure, defines `draw` for the parts
that move, and returns `Explorer(figure, draw, **controls)`. `curves.knn_curve` is a short one.
"""

from labcore.explore.curves import convergence, density_curves, histogram, knn_curve, parzen_curve
from labcore.explore.diagnosis import choose_k, new_case
from labcore.explore.gaussians import ellipses, likelihood, variance_bias
from labcore.explore.pictures import accuracy_curves, neighbourhoods, ranges, samples, splits
from labcore.explore.regions import decision_regions
from labcore.explore.surfaces import density_surfaces, knn_surface, parzen_surface

__all__ = [
    "accuracy_curves",
    "choose_k",
    "convergence",
    "decision_regions",
    "density_curves",
    "density_surfaces",
    "ellipses",
    "histogram",
    "knn_curve",
    "knn_surface",
    "likelihood",
    "neighbourhoods",
    "new_case",
    "parzen_curve",
    "parzen_surface",
    "ranges",
    "samples",
    "splits",
    "variance_bias",
]
