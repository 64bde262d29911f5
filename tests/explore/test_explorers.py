"""Drive the lessons' own explorers over their controls, and check what is drawn and said."""

import functools
import gc
import io
import re
import sys
import time
import warnings

import ipywidgets
import matplotlib
import numpy as np
import pytest
from IPython import InteractiveShell
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d import proj3d
from numpy.testing import assert_allclose
from PIL import Image
from scipy import stats
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import roc_curve
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler as SkScaler

from labcore import (
    BayesClassifier,
    Gaussian,
    KNNClassifier,
    KNNDensity,
    Parzen,
    explore,
    leave_one_out,
    load,
    requirements,
)
from labcore.explore import box_3d, quick_text, regions, student_function, style, surfaces
from labcore.explore.canvas import Canvas
from labcore.explore.explorer import Explorer
from labcore.explore.moving_axes import LABEL, NUMBERS, draw_axes
from labcore.explore.quick_text import QuickText
from labcore.language import LANGUAGES
from tests.support import solutions
from tests.support.corpus import defined
from tests.support.figures import assert_apart, assert_whole
from tests.support.notebooks import LABS, blank, cell_with, explorers_of, run_here, solved, without

EXPLORERS = {lab: explorers_of(lab) for lab in LABS}
X, y = load("density_samples")
LINE, PLANE = X.x1[y == 3].to_numpy(), X[y == 2][["x1", "x2"]].to_numpy()


@pytest.fixture(autouse=True)
def without_the_fonts_of_the_system(monkeypatch):
    monkeypatch.setitem(style._SETTINGS, "font.family", style.FONTS[:2])
    monkeypatch.setattr(quick_text.FONT, "_family", style.FONTS[:2])


@functools.cache
def shown(lab):
    return run_here(blank(lab))[1]


def at(lab, name, **values):
    """The explorer with some controls set. Gives its readout as plain text."""
    explorer = shown(lab)[name]
    assert explorer.widget
    for control, value in values.items():
        explorer.controls[control].value = value
    return re.sub(r"<i class.*|<.*?>", "", explorer.readout.value)


def drawn(lab, name, gid):
    return shown(lab)[name].figure.findobj(lambda artist: artist.get_gid() == gid)


def positions(control):
    if hasattr(control, "options"):
        return [each[1] if isinstance(each, tuple) else each for each in control.options]
    if isinstance(control, ipywidgets.Text):
        return ["0", "-1e6", "1e9"]
    if isinstance(control, ipywidgets.FloatLogSlider):
        return np.logspace(control.min, control.max, 7).tolist()
    steps = np.linspace(control.min, control.max, 7)
    return steps.round().astype(int).tolist() if isinstance(control.value, int) else steps.tolist()


def sweep(explorer, mixtures):
    assert explorer.widget
    controls, random = list(explorer.controls.values()), np.random.default_rng(0)
    start = [control.value for control in controls]
    moves = [(control, value) for control in controls for value in positions(control)]
    moves += [moves[place] for place in random.integers(0, len(moves), mixtures)]
    frames = set()
    for control, value in moves:
        control.value = value
        assert control.description
        assert "<b>" in explorer.readout.value
        assert not re.search(r"Not redrawn|\bnan\b", explorer.readout.value)
        frames.add(bytes(explorer.image.value))
    assert len(frames) > 3
    assert all(np.asarray(Image.open(io.BytesIO(frame))).std() > 15 for frame in frames)
    assert_whole(explorer.figure)
    for control, value in zip(controls, start, strict=True):
        control.value = value


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("lab", EXPLORERS)
def test_no_figure_is_missed_or_clipped_or_needs_a_font_of_the_system(lab, language):
    figures = shown(lab) if language == "en" else run_here(blank(lab, language))[1]
    assert [name for name, each in figures.items() if isinstance(each, Explorer)] == EXPLORERS[lab]
    for each in figures.values():
        assert each.widget if isinstance(each, Explorer) else each._repr_mimebundle_()["image/png"]
        assert_whole(each.figure)


@pytest.mark.parametrize(
    ("lab", "name"), [(lab, name) for lab in EXPLORERS for name in EXPLORERS[lab]]
)
def test_every_position_draws_and_a_frame_leaves_no_trace(lab, name):
    explorer = shown(lab)[name]
    assert explorer.widget
    first, artists = (
        bytes(explorer.image.value),
        len(explorer.figure.findobj(lambda a: a.get_gid())),
    )
    sweep(explorer, mixtures=12)
    assert bytes(explorer.image.value) == first
    assert len(explorer.figure.findobj(lambda a: a.get_gid())) == artists


def test_likelihood():
    samples = load("mle_samples")[0].x1[:10]
    for mu, sigma in [(-4, 1), (2, 5), (-0.6, 2.05)]:
        said = at(1, "likelihood", mu=mu, sigma=sigma)
        assert f"{stats.norm.logpdf(samples, mu, sigma).sum():.2f}" in said
        grid, heights = drawn(1, "likelihood", "density")[0].get_data()
        assert_allclose(heights, stats.norm.pdf(grid, mu, sigma))
    assert "-21.37. You have found the top." in said
    assert drawn(1, "likelihood", "top")
    assert "top" not in at(1, "likelihood", mu=0)
    assert not drawn(1, "likelihood", "top")


def test_ellipses():
    assert "0.17" in at(1, "ellipses", code=0, pair=("x1", "x2"))
    assert "0.47" in at(1, "ellipses", code=1)
    samples = load("mle_samples")[0][["x1", "x2"]][10:]
    full = np.cov(samples.T, bias=True)
    for gid, covariance in {"full 2": full, "diagonal 2": np.diag(np.diag(full))}.items():
        outline = drawn(1, "ellipses", gid)[0].get_xydata()
        assert_allclose(
            cdist(outline, [samples.mean()], "mahalanobis", VI=np.linalg.inv(covariance)), 2
        )


def test_bias():
    for n in (2, 10, 40):
        at(1, "variance_bias", n=n)
        averages = [point.get_ydata()[0] for point in drawn(1, "variance_bias", "average")]
        assert_allclose(averages, [(n - 1) / n, 1], atol=0.02)


def test_the_region_holds_what_its_readout_says():
    said = at(2, "sliding_region", at=2.1, h=0.5, k=3)
    assert "0 / (10 × 0.50) = 0.00" in said
    assert "3 / (10 × 1.38) = 0.22" in said
    spans = [each.get_window_extent().width for each in drawn(2, "sliding_region", "region")]
    assert spans[1] / spans[0] == pytest.approx(1.38 / 0.5)


def test_the_curse_and_the_bound():
    assert drawn(2, "curse", "edge")[0].get_ydata()[[0, 4]] == pytest.approx(
        [0.01, 0.63], abs=0.005
    )
    assert drawn(2, "curse", "ratio")[0].get_ydata()[-1] == pytest.approx(0.7, abs=0.02)
    best, measured = drawn(3, "voronoi", "measured")[0].get_data()
    assert ((best < measured) & (measured < 2 * best * (1 - best))).all()


def texts(ax, gid):
    return [each.texts for each in ax.get_children() if each.get_gid() == gid]


def top_of(explorer):
    """The number at the top of a surface's height axis."""
    return float(texts(explorer.figure.axes[0], NUMBERS)[2][-1])


def test_a_surface_follows_its_class_and_features_and_can_be_seen_at_every_k():
    side, flat, _ = shown(2)["knn_surface"].figure.axes
    at(2, "knn_surface", code=2, pair=("x2", "x3"), metric="euclidean")
    assert flat.get_title() == "From above: class 3"
    assert (flat.get_xlabel(), flat.get_ylabel()) == ("x2", "x3")
    assert texts(side, LABEL) == [["x2"], ["x3"], ["density"]]
    assert_allclose(flat.lines[-1].get_xydata(), X[y == 3][["x2", "x3"]])
    for k in range(1, 11):
        at(2, "knn_surface", code=1, pair=("x1", "x2"), k=k)
        everywhere = style.mesh(np.linspace(0, 4, 80), np.linspace(-3, 2, 80))
        highest = KNNDensity(k).fit(PLANE).density(everywhere).max()
        assert highest > top_of(shown(2)["knn_surface"]) / 4


@pytest.mark.parametrize("angle", [-180, -130, -90, -60, 0, 20, 90, 140])
def test_a_surface_is_projected_as_matplotlib_would_and_painted_from_the_back(angle):
    figure = Figure()
    flat, theirs = figure.add_subplot(), figure.add_subplot(projection="3d", proj_type="ortho")
    limits = [(1, 3), (-8, 0), (0, 5)]
    theirs.set(xlim=limits[0], ylim=limits[1], zlim=limits[2], box_aspect=(1, 1, box_3d.HEIGHT))
    theirs.view_init(elev=30, azim=angle)
    across, up, heights = np.array([1, 2, 3]), np.array([-8, -5, 0]), np.arange(9).reshape(3, 3) / 2
    box_3d.Box(flat, limits, angle).draw_surface(across, up, heights, np.ones((2, 2, 4)))
    ours = flat.collections[0].get_coordinates()

    def seen(heights):
        x, y, _ = proj3d.proj_transform(*style.mesh(across, up).T, heights, theirs.get_proj())
        return np.column_stack([x, y]).reshape(3, 3, 2)

    def shape(corners):
        return (corners - corners.mean(axis=(0, 1))) / np.ptp(corners[..., 0])

    orders = [np.s_[::rows, ::columns] for rows in (1, -1) for columns in (1, -1)]
    (order,) = (o for o in orders if np.allclose(shape(seen(heights.ravel())[o]), shape(ours)))
    floor = seen(np.zeros(9))[order][..., 1]  # on the floor, what is higher up is farther away
    assert floor[0, 0] == pytest.approx(floor.max())


@pytest.mark.parametrize(
    "limits", [(0.02, 0.11), (-3e-7, 2e-7), (140, 2500), (1e7, 1e7 + 7), (-4e14, 9e14), (-0.3, 0.3)]
)
def test_each_number_on_a_moving_axis_stands_at_its_value(limits):
    figure, (ax,) = style.panels(1)
    ax.set(xlim=limits, ylim=limits)
    draw_axes(ax, "a", "b")
    numbers = figure.findobj(lambda artist: artist.get_gid() == NUMBERS)
    for axis, each in enumerate(numbers):
        values = np.array([float(text.replace("−", "-")) for text in each.texts])
        assert len(set(values)) >= 2
        assert_allclose((values - limits[0]) / np.ptp(limits), each.points[:, axis], atol=1e-6)
    assert_apart(ax)


@pytest.mark.parametrize("text", ["−0.25", "k = 3, V = 1.38", "俯视图：类 2", r"cost in \$"])
def test_quick_text_is_as_wide_as_matplotlibs(text):
    _, (ax,) = style.panels(1)
    theirs = ax.text(0, 0, text, size=40, family=style.FONTS).get_window_extent()
    ours = QuickText(ax, (0, 0), [text], 40).get_window_extent()
    assert ours.width == pytest.approx(theirs.width, abs=10)


@pytest.mark.parametrize(
    "model",
    [Parzen(0.3), Parzen(1, "hypercube"), Parzen(3, "hypercube"), KNNDensity(2), Gaussian()],
)
def test_the_map_is_the_bayes_classifiers(model):
    plane = X[["x1", "x2"]]
    explorer = explore.decision_regions(plane, y, {"": lambda: model})
    for prior in (0, 1 / 3, 0.9):
        readout = readout_of(explorer, prior=prior)
        priors = {1: prior, 2: (1 - prior) / 2, 3: (1 - prior) / 2}
        bayes = BayesClassifier(model, priors).fit(plane, y)
        assert f"<b>{(leave_one_out(bayes, plane, y) == y).sum()}</b> of 30" in readout

        (ax,) = explorer.figure.axes
        points = regions.grid_points(ax, plane.to_numpy(), (80, 180))
        has_evidence = (bayes.class_densities(points) * bayes.priors_).any(axis=1)
        far_from_markers = cdist(*map(ax.transData.transform, (points, plane))).min(axis=1) > 12
        points = points[has_evidence & far_from_markers]
        across, up = ax.transData.transform(points).astype(int).T
        painted = np.asarray(explorer.canvas.pixels())[-1 - up, across] / 255
        assert_allclose(painted, regions._palette(3)[bayes.predict(points) - 1, :3], atol=0.01)


@pytest.mark.parametrize(
    ("name", "origin", "unit"),
    [("two\nlines", 0, 0), ("1 2", 0, 1e-30), ("$a$ and $b$", 1e15, 0.5), (" ", -1e100, 1e99)],
)
def test_moving_axes_take_any_heading_and_any_values(name, origin, unit):
    table = (origin + unit * X[["x1", "x2"]]).set_axis([name, "b"], axis=1)
    figure, (ax,) = style.panels(1)
    regions.grid_points(ax, table.to_numpy(), (2, 2))
    ax.set_axis_off()
    Canvas(figure).frame(lambda: draw_axes(ax, *map(style.plain_label, table)))
    assert all(texts(ax, NUMBERS))
    assert_whole(figure)


def test_the_map_says_what_is_wrong_with_its_table():
    with pytest.raises(ValueError, match="two features; X has 3"):
        explore.decision_regions(X, y, {"": Gaussian})
    with pytest.raises(ValueError, match="two samples of each class"):
        explore.decision_regions(X[["x1", "x2"]][:21], y[:21], {"": Gaussian})


def test_histogram():
    peaks = set()
    for origin in np.linspace(0, 1, 21):
        peaks.add(at(2, "histogram", bins=8, origin=origin)[:8])
        heights, edges, _ = drawn(2, "histogram", "density")[0].get_data()
        assert_allclose(heights, np.histogram(LINE, edges, density=True)[0])
    assert peaks == {"Peaks: 2", "Peaks: 3"}


def test_parzen_curve():
    for h, peaks in {0.03: 5, 0.098: 3, 0.31: 2, 0.51: 1, 2.5: 1}.items():
        assert f"Peaks: {peaks}." in at(2, "parzen_curve", h=h, window="gaussian")
        grid, heights = drawn(2, "parzen_curve", "density")[0].get_data()
        expected = stats.norm.pdf(grid[:, None], LINE, h).mean(axis=1)
        assert_allclose(heights, expected, atol=1e-12)
        at(2, "parzen_curve", window="hypercube")
        counts = (np.abs(grid[:, None] - LINE) <= h / 2 + 1e-13).sum(axis=1)
        assert_allclose(drawn(2, "parzen_curve", "density")[0].get_ydata(), counts / (10 * h))


def test_knn_curve():
    for k in range(1, 11):
        said = at(2, "knn_curve", k=k)
        grid, heights = drawn(2, "knn_curve", "density")[0].get_data()
        lengths = 2 * np.sort(np.abs(grid[:, None] - LINE))[:, k - 1]
        visible = heights < 4
        assert_allclose(heights[visible], k / (10 * lengths[visible]))
        assert ("infinite" in said) == (k == 1)
    assert "Highest density: 10." in at(2, "knn_curve", k=2)


@pytest.mark.parametrize(
    ("name", "values", "density"),
    [
        *(
            (
                "parzen_surface",
                {"h": h},
                lambda r, h=h: np.exp(-(r**2) / (2 * h**2)).mean(1) / (2 * np.pi * h**2),
            )
            for h in (0.2, 0.4, 1.2)
        ),
        *(
            (
                "knn_surface",
                {"k": k, "metric": "euclidean"},
                lambda r, k=k: k / (10 * np.pi * r[:, k - 1] ** 2),
            )
            for k in (1, 3, 5)
        ),
    ],
)
def test_surfaces_lie_over_the_right_places(name, values, density):
    at(2, name, **values)
    side, flat, _ = shown(2)[name].figure.axes
    (bands,) = flat.collections
    levels = top_of(shown(2)[name]) * surfaces.STEPS
    inside = np.random.default_rng(0).uniform([0, -3], [4, 2], (300, 2))
    heights = density(np.sort(cdist(inside, PLANE)))
    for path, low, high in zip(bands.get_paths()[:-1], levels, levels[1:], strict=False):
        # A band is a ring, so a point is in it when an odd number of its outlines hold it.
        rings = [type(path)(ring).contains_points(inside) for ring in path.to_polygons()]
        banded = heights[np.sum(rings, axis=0) % 2 == 1] if rings else heights[:0]
        assert ((banded > 0.6 * low) & (banded < 1.25 * high)).all()
    assert drawn(2, name, "surface")[0].axes is side


def test_what_the_lesson_says_of_surfaces_regions_and_convergence():
    fine = np.mgrid[0:4:0.01, -3:2:0.01].reshape(2, -1).T
    for h, told in {
        0.4: 0.25,
        0.8: 0.12,
    }.items():
        peak = float(re.search(r"density: ([\d.]+\d)", at(2, "parzen_surface", h=h))[1])
        true = stats.norm.pdf(cdist(fine, PLANE), 0, h).mean(axis=1).max() / (2 * np.pi) ** 0.5 / h
        assert (peak, peak) == (pytest.approx(true, rel=0.005), pytest.approx(told, abs=0.01))
    assert "infinite" in at(2, "knn_surface", k=1)
    assert "Highest" not in at(2, "knn_surface", k=2)
    densities = dict(shown(2)["decision_regions"].control_specs["density"].settings["options"])
    assert "69%" in at(2, "decision_regions", density=densities["Parzen"], h=1, prior=1 / 3)
    assert "87%" in at(2, "decision_regions", prior=0.9)
    said = at(2, "decision_regions", density=densities["Parzen hypercube"])
    assert re.search("11%.*78% has no.*largest prior wins", said)
    said = at(2, "decision_regions", h=0.01, prior=1 / 3)
    assert re.search("100% has no.*24 of 30.*nearest sample decides", said)
    assert shown(2)["decision_regions"].controls["k"].layout.display == "none"
    assert "Gaussian 0.59, Parzen 0.06, kNN 0.09" in at(2, "convergence", n=10_000)


def test_choose_k():
    features, labels = load("diagnosis_result")
    for k, vote, scale in [(1, "relative", True), (4, "uniform", True), (25, "inverse", False)]:
        said = at(3, "choose_k", k=k, vote=vote, scale=scale)
        found = leave_one_out(KNNClassifier(k, vote, scale=scale), features, labels)
        counts = [
            ((labels == a) & (found == b)).sum()
            for a in np.unique(labels)
            for b in np.unique(labels)
        ]
        assert list(map(int, drawn(3, "choose_k", "count")[0].texts)) == counts
        assert f"sensitivity {counts[3]}/65" in said
        assert f"specificity {counts[0]}/35" in said
        assert drawn(3, "choose_k", "accuracy")[0].get_ydata()[k - 1] == np.mean(found == labels)
    curves = []
    for vote in ("relative", "uniform"):
        at(3, "choose_k", vote=vote, scale=True)
        curves.append(drawn(3, "choose_k", "accuracy")[0].get_ydata())
    assert_allclose(curves[0][::2], curves[1][::2])
    assert (curves[0][3], curves[1][3]) == (0.93, 0.92)


def test_a_vote_is_its_neighbours_weights_and_unscaled_area_decides_alone():
    features, labels = load("diagnosis_result")
    train = features.index % 3 != 0
    table, ill = features[train][["area", "smoothness"]].to_numpy(), labels[train] == "Positive"
    for scale, up, winner in [
        (True, 0.12, "Positive"),
        (True, 0.1, "Negative"),
        (False, 0.12, "Negative"),
    ]:
        readout = at(3, "vote", across=440, up=up, k=5, scale=scale)
        r = cdist([[440, up]], table, "seuclidean", V=np.ptp(table, axis=0) ** (2 * scale))[0]
        nearest = r.argsort()[:5]
        weights = 1 - r[nearest] / r[nearest].sum()
        shown_weights = [float(text[3:]) for text in drawn(3, "vote", "weight")[0].texts]
        assert_allclose(shown_weights, weights, atol=0.01)
        is_ill = ill.to_numpy()[nearest]
        sums = [f"{np.compress(is_ill == side, shown_weights).sum():.2f}" for side in (False, True)]
        assert drawn(3, "vote", "sum")[0].texts == sums
        (numbers,) = drawn(3, "vote", "number")
        assert numbers.texts == list("12345")
        assert pdist(numbers.points).min() > 0.3
        in_the_ball = np.vstack([dots.get_xydata() for dots in drawn(3, "vote", "neighbours")])
        assert_allclose(np.sort(np.hypot(*in_the_ball.T)), r[nearest] / r[nearest].max())
        assert (
            f"Positive {weights[ill.to_numpy()[nearest]].sum():.2f}. Diagnosis: {winner}" in readout
        )
    assert at(3, "vote", up=0.08) == readout
    assert ill.to_numpy()[nearest].sum() == 1


@pytest.mark.parametrize(
    ("name", "settings", "weights", "said"),
    [
        ("bayes_boundary", dict(prior=0.5), (0.5, 0.5), "cross at x = 3.00"),
        ("bayes_boundary", dict(prior=0.8), (0.8, 0.2), "cross at x = 3.69"),
        ("bayes_risk", dict(cost=5), (2.5, 0.5), "cross at x = 3.80"),
    ],
)
def test_no_boundary_does_better_than_the_crossing(name, settings, weights, said):
    readout = at(2, name, boundary=4.5, **settings)
    assert said in readout
    boundaries, losses = drawn(2, name, "losses")[0].get_data()
    true = weights[0] * stats.norm.sf(boundaries, 2) + weights[1] * stats.norm.cdf(boundaries, 4)
    assert_allclose(losses, true)
    assert boundaries[np.argmin(losses)] == pytest.approx(float(said[-4:]), abs=0.03)
    x, height = drawn(2, name, "avoidable")[0].get_xy().T
    hatched = abs(x @ np.roll(height, 1) - height @ np.roll(x, 1)) / 2
    assert hatched == pytest.approx(true[90] - true.min(), abs=0.001)
    assert "Error 15.9%" in at(2, "bayes_boundary", boundary=3, prior=0.5)


@pytest.mark.parametrize("lab", EXPLORERS)
def test_a_slider_shows_every_digit_that_it_moves_by(lab):
    for name in EXPLORERS[lab]:
        for control in shown(lab)[name].control_specs.values():
            if control.kind == "FloatSlider":
                step, digits = control.settings["step"], control.settings["readout_format"]
                assert float(format(step, digits)) == pytest.approx(step, rel=0.011)


def test_only_an_infinite_surface_is_cut_off():
    titles = [ax.get_title() for ax in shown(2)["density_surfaces"].figure.axes]
    fine = np.mgrid[0:4:0.005, -3:2:0.005].reshape(2, -1).T
    r = np.sort(cdist(fine, PLANE))[:, [2, 4]].min(axis=0)
    peaks = np.array([3, 5]) / (10 * np.pi * r**2)
    assert titles[0] == "k = 1 (cut off)"
    told = [float(re.fullmatch(r"k = [35] \(peak ≈ (.*)\)", title)[1]) for title in titles[1:]]
    assert told == pytest.approx(peaks, rel=0.03)


def test_the_positive_class_is_orange_whatever_its_name():
    features, labels = load("diagnosis_result")
    labels = labels.map({"Positive": "阳性", "Negative": "阴性"})
    explorer = explore.choose_k(features, labels, "阳性", lambda k, *_: KNNClassifier(k))
    readout_of(explorer)
    counts = {line.get_color(): len(line.get_xdata()) for line in explorer.figure.axes[2].lines}
    assert counts[style.class_colour(1)] == 65


def test_a_threshold_trades_one_error_for_the_other():
    features, labels = load("diagnosis_result")
    model = make_pipeline(SkScaler(), KNeighborsClassifier(15))
    shares = cross_val_predict(model, features, labels, cv=LeaveOneOut(), method="predict_proba")[
        :, 1
    ]
    false_alarms, caught, _ = roc_curve(labels == "Positive", shares, drop_intermediate=False)
    curve = drawn(3, "threshold", "roc")[0].get_xydata()
    assert_allclose(
        np.unique(curve.round(9), axis=0), np.column_stack([false_alarms, caught]), atol=1e-8
    )
    assert "96.9% (missed: 2). Specificity 85.7% (false alarms: 5)" in at(3, "threshold", enough=8)
    assert len(drawn(3, "threshold", "wrong")[0].get_xdata()) == 7
    assert "missed: 1" in at(3, "threshold", enough=6)
    assert "100.0% (missed: 0). Specificity 60.0% (false alarms: 14)" in at(
        3, "threshold", enough=5
    )


def test_a_marker_off_the_scale_is_told():
    assert "= ∞, above the picture" in at(2, "sliding_region", at=0.64 + 1e-16, k=1)
    assert "above" not in at(2, "sliding_region", at=2.1)


@pytest.mark.parametrize("code", range(3))
def test_a_surface_is_whole_and_its_labels_stand_apart(code):
    explorer = explore.parzen_surface(X, Parzen, y)
    for angle in (0, -90, 180, -60, 20):
        readout = readout_of(explorer, code=code, angle=angle)
        assert float(re.search("<b>(.*)</b>", readout)[1]) <= top_of(explorer)
        assert_whole(explorer.figure)
        assert_apart(explorer.figure.axes[0])


def test_new_case():
    said = at(3, "new_case", k=5)
    assert "Diagnosis: Positive" in said
    assert said.count("∉") == 4
    said = at(3, "new_case", value_2="70", value_4="0.09", value_6=" ０.17", value_7="0,06")
    assert "Diagnosis: Negative. Outside the training range: nothing" in said
    for typed in ("", "abc", "1,234", "nan"):
        assert "Not redrawn: area needs a number" in at(3, "new_case", value_3=typed)
        assert "labcore-stale" in shown(3)["new_case"].image._dom_classes
    assert "Diagnosis" in at(3, "new_case", value_3="444")
    assert not shown(3)["new_case"].image._dom_classes


WITH_YOURS = {
    lab: [name for name in names if "yours=" in cell_with(blank(lab), f"explore.{name}(").source]
    for lab, names in EXPLORERS.items()
}


@pytest.mark.parametrize("lab", WITH_YOURS)
def test_a_right_function_is_drawn_and_agrees(lab, monkeypatch):
    monkeypatch.setattr(student_function, "SECONDS", 60)
    figures = run_here(without(solved(lab), "check(", "experiment():", "progress("))[1]
    for name in WITH_YOURS[lab]:
        assert "Once you have written" in at(lab, name, **dict(vote="relative") if lab == 3 else {})
        assert figures[name].widget
        for control in figures[name].controls.values():
            for value in [*positions(control)[::3], control.value]:
                control.value = value
                assert not re.search("differs|cannot", figures[name].readout.value)
        assert "agrees" in figures[name].readout.value
        assert figures[name].figure.findobj(lambda artist: artist.get_gid() == "yours")


def with_function(source):
    names = defined(source)
    explorer = explore.parzen_curve(X.x1[y == 3], Parzen, {}, {"gaussian": names["mine"]})
    assert explorer.widget
    return explorer, names


def test_a_missing_constant_is_a_curve_of_the_wrong_height_that_follows_the_slider():
    explorer, names = with_function("def mine(x, X, h): return parzen_gaussian(x, X, h) * h")
    explorer.controls["h"].value = 0.5
    (curve,) = explorer.figure.findobj(lambda artist: artist.get_gid() == "yours")
    grid, heights = curve.get_data()
    assert_allclose(heights, stats.norm.pdf(grid[:, None], LINE, 0.5).mean(axis=1) * 0.5)
    assert "differs" in explorer.readout.value
    exec("def mine(x, X, h): return parzen_gaussian(x, X, h)", names)
    explorer.controls["h"].value = 0.4
    assert "agrees" in explorer.readout.value


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("1 / 0", "cannot be drawn"),
        ("pass", "cannot be drawn"),
        ("return X", "cannot be drawn"),
        ("return 'text'", "cannot be drawn"),
        ("X -= x; return 0", "differs"),
        ("calls.append(1)\n while True: pass", "too slow"),
        ("import time; time.sleep(0.1)", "too slow"),
    ],
)
def test_a_faulty_function_gets_a_line_and_spoils_nothing(body, said, monkeypatch):
    monkeypatch.setattr(student_function, "SECONDS", 0.1 if said == "too slow" else 60)
    explorer, names = with_function(f"calls = []\ndef mine(x, X, h):\n {body}")
    explorer.controls["h"].value = 0.31
    assert said in explorer.readout.value
    assert "Peaks: <b>2" in explorer.readout.value
    assert len(names["calls"]) <= 1  # a slow one is not waited for again


def test_with_an_old_package_there_is_one_sentence_and_the_picture(monkeypatch):
    outputs = []
    monkeypatch.setitem(requirements.FLOORS, "ipywidgets", "99")
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.setattr("labcore.explore.explorer.display", lambda data, raw: outputs.append(data))
    explore.variance_bias()._ipython_display_()
    picture, caption = outputs
    assert picture["image/png"].startswith(b"\x89PNG")
    assert "samples n = 10. This needs ipywidgets 99+: run %pip install" in caption["text/html"]


def test_showing_an_explorer_again_closes_the_last_one():
    def census():
        explore.parzen_curve(X.x1, Parzen, {})._ipython_display_()
        gc.collect()
        return sum(isinstance(each, Figure | ipywidgets.Widget) for each in gc.get_objects())

    gc.freeze()  # so that only new objects are searched
    shell = InteractiveShell.instance()
    counts = []
    for run in range(3):
        shell.parent_header = {"metadata": {"cellId": "one"}, "header": {"msg_id": run}}
        counts.append(census())
    InteractiveShell.clear_instance()
    assert counts[1] == counts[2]


def test_a_students_own_figure_can_show_chinese():
    with matplotlib.rc_context(), warnings.catch_warnings(action="error", category=UserWarning):
        explore.use_chinese_font()
        figure = Figure()
        assert figure.suptitle("肿瘤的半径").get_fontfamily()[1] == "Labcore Sans"
        figure.savefig(io.BytesIO())


def readout_of(explorer, **values):
    return explorer.frame(
        {name: recipe.value for name, recipe in explorer.control_specs.items()} | values
    )


def test_each_picture_decides_for_itself_what_is_too_slow(monkeypatch):
    def parzen_gaussian(x, X, h):
        time.sleep(0.01 * (len(x) - 1))
        return solutions.parzen_gaussian(x, X, h)

    monkeypatch.setattr(student_function, "SECONDS", 0.1)
    surface = explore.parzen_surface(X, Parzen, y, parzen_gaussian)
    curve = explore.parzen_curve(X.x1, Parzen, {}, dict(gaussian=parzen_gaussian))
    assert "too slow to draw here. To try again, run this cell again" in readout_of(surface)
    monkeypatch.setattr(student_function, "SECONDS", 60)
    assert "agrees" in readout_of(curve)


@pytest.mark.parametrize(
    ("make", "note"),
    [
        (lambda: explore.knn_curve(X.x1, KNNDensity, lambda x, X, k: 1e3), "runs from 1e+03"),
        (lambda: explore.knn_curve(X.x1, KNNDensity, lambda x, X, k: -1), "runs from -1"),
        (lambda: explore.parzen_surface(X, Parzen, y, lambda x, X, h: 1e3), "leaves the picture"),
        (lambda: explore.parzen_surface(X, Parzen, y, lambda x, X, h: 0), "below the lowest"),
        (lambda: explore.ellipses(X, y, Gaussian, lambda X: 1e3 * np.eye(2)), "leaves the picture"),
        (lambda: explore.ellipses(X, y, Gaussian, lambda X: -np.eye(2)), "has no ellipse"),
    ],
)
def test_a_function_that_is_off_the_scale_is_told(make, note):
    assert note in readout_of(make())


@pytest.mark.parametrize("k", [1, 4, 5])
def test_a_right_vote_agrees_with_one_attribute_both_across_and_up(k, monkeypatch):
    monkeypatch.setattr(student_function, "SECONDS", 60)
    features, labels = load("diagnosis_result")
    explorer = explore.choose_k(
        features.round(1),
        labels,
        "Positive",
        lambda k, w, on: KNNClassifier(k, w, scale=on),
        solutions.knn_predict,
    )
    assert "agrees" in readout_of(explorer, k=k, across=0, up=0)
