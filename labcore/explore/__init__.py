"""The lessons' figures, and the sliders that redraw them.

An explorer is a function that sets up the still parts of a figure, defines `draw` for the parts
that move, and returns `Explorer(figure, draw, **controls)`. `curves.knn_curve` is a short one.
"""

from labcore.explore.bayes import bayes_boundary, bayes_risk
from labcore.explore.bayes_map import decision_regions
from labcore.explore.counting import convergence, curse, sliding_region
from labcore.explore.curves import density_curves, histogram, knn_curve, parzen_curve
from labcore.explore.diagnose_file import diagnose
from labcore.explore.diagnosis import choose_k, new_case, own_table
from labcore.explore.gaussians import ellipses, likelihood, variance_bias
from labcore.explore.pictures import accuracy_curves, neighbourhoods, ranges, samples, splits
from labcore.explore.regions import maps, maps_by_h, voronoi
from labcore.explore.roc import threshold
from labcore.explore.student_function import PointByPoint
from labcore.explore.style import use_chinese_font
from labcore.explore.surfaces import density_surfaces, knn_surface, parzen_surface
from labcore.explore.table_findings import findings
from labcore.explore.votes import vote

__all__ = [
    "PointByPoint",
    "accuracy_curves",
    "bayes_boundary",
    "bayes_risk",
    "choose_k",
    "convergence",
    "curse",
    "decision_regions",
    "density_curves",
    "density_surfaces",
    "diagnose",
    "ellipses",
    "findings",
    "histogram",
    "knn_curve",
    "knn_surface",
    "likelihood",
    "maps",
    "maps_by_h",
    "neighbourhoods",
    "new_case",
    "own_table",
    "parzen_curve",
    "parzen_surface",
    "ranges",
    "samples",
    "sliding_region",
    "splits",
    "threshold",
    "use_chinese_font",
    "variance_bias",
    "voronoi",
    "vote",
]
