"""From a control's event to changed pixels, timed inside the page of a real JupyterLab."""

import itertools
import re
import statistics
import tempfile
from pathlib import Path

import nbformat

from benchmarks.timing import duration, heading, ratio_row, row
from tests.support.browser import Lab, jupyterlab
from tests.support.notebooks import NOTEBOOKS, blank, solved

SET_UP = """
%matplotlib inline
import io, PIL.Image
from IPython.display import display
from ipywidgets import Image, IntSlider, VBox, interact
from labcore import Parzen, explore, load

X, y = load("density_samples")

def curve():
    return explore.parzen_curve(X[y == 3]["x1"], Parzen, {})

def surface():
    return explore.parzen_surface(X[y == 2][["x1", "x2"]], Parzen)

def round_trip():
    # A slider that only swaps a picture of one pixel: the least that any explorer can take.
    slider, picture = IntSlider(50), Image()

    def swap(_=None):
        file = io.BytesIO()
        PIL.Image.new("L", (1, 1), slider.value).save(file, "PNG")
        picture.value = file.getvalue()

    swap()
    slider.observe(swap, "value")
    return VBox([slider, picture])

def anew(build, **others):
    def show(h):
        explorer = build()
        explorer.draw(h=h, **others)
        display(explorer.figure)

    ours = build()
    ours.widget
    assert build().draw(h=ours.controls["h"].value, **others) in ours.readout.value
    ours.controls["h"].unobserve(ours._changed, "value")
    interact(show, h=ours.controls["h"])
"""
PAIRS = {
    "Density curve": ("curve()  # ours", "anew(curve, window='gaussian')"),
    "Density surface": ("surface()  # ours", "anew(surface, angle=-60)"),
}
ROUND_TRIP = "round_trip()  # alone"
CONTROLS = ".noUi-target, .widget-toggle-buttons, select, .widget-text input"
IS_A_SLIDER = "control => control.matches('.noUi-target')"

# A move that leaves the picture as it was has no time, and gives null.
MOVE = """async (control, direction) => {
    const cell = control.closest('.jp-Cell');
    const picture = () => cell.querySelector('.jp-OutputArea img');
    const frame = () => new Promise(requestAnimationFrame);
    await new Promise(done => setTimeout(done, 120 + 17 * Math.random()));
    const before = picture().src, start = performance.now();
    if (control.matches('.noUi-target')) {
        const key = direction > 0 ? 'ArrowRight' : 'ArrowLeft';
        control.querySelector('.noUi-handle').dispatchEvent(new KeyboardEvent('keydown', {key}));
    } else if (control.matches('.widget-toggle-buttons')) {
        const buttons = control.querySelectorAll('button');
        const chosen = [...buttons].findIndex(button => button.matches('.mod-active'));
        buttons[(chosen + 1) % buttons.length].click();
    } else {
        if (control.matches('select'))
            control.selectedIndex = (control.selectedIndex + 1) % control.length;
        else control.value *= 1.05;
        control.dispatchEvent(new Event('change', {bubbles: true}));
    }
    while (performance.now() - start < 2000) {
        await frame();
        const now = picture();
        if (now && now.src !== before && now.complete && now.naturalWidth)
            return (performance.now() - start) / 1000;
    }
    return null;
}"""


def moves(control, count, direction=1):
    """Time up to `count` moves, each to a setting that has not been shown before."""
    control.scroll_into_view_if_needed()
    options = control.locator("option, button").count()
    if options:
        count = min(count, options - 1)
    for _ in range(count):
        if time := control.evaluate(MOVE, direction):
            yield time


def in_jupyterlab():
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as lab:
        sources = [SET_UP.strip(), ROUND_TRIP, *(text for pair in PAIRS.values() for text in pair)]
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=blank(1).metadata)
        nbformat.write(notebook, Path(folder, "pairs.ipynb"))
        lab.open("pairs.ipynb")
        lab.run_all()
        heading("Work", "Beside", "labcore", "Peer", "Ratio")
        for work, pair in PAIRS.items():
            times = {source: [] for source in pair}
            for direction in (1, -1, -1):
                for source in pair:
                    times[source] += moves(lab.cell(source).locator(CONTROLS).first, 12, direction)
            ratio_row(work, "`interact`", *map(statistics.median, times.values()))

        trips = round_trips(lab.cell(ROUND_TRIP).locator(CONTROLS).first)
        # A second window shows the lessons. The first stays open for the round trips.
        page = lab.page.context.browser.new_page(viewport=lab.page.viewport_size)
        page.set_default_timeout(90_000)
        lessons = Lab(page, lab.address, lab.token)
        print()
        heading("Explorer", "Round trip", "Median", "Worst", "Median, with the student's function")
        for number in NOTEBOOKS:
            path = Path(folder, f"solved{number}.ipynb")
            with_theirs = {
                name: duration(statistics.median(times))
                for name, times in each_explorer(lessons, path, solved(number), "yours=")
            }
            path = Path(folder, f"blank{number}.ipynb")
            for name, its_moves in each_explorer(lessons, path, blank(number)):
                times, beside = [], []
                for time in its_moves:  # in turns, since the computer's speed drifts
                    times.append(time)
                    beside += itertools.islice(trips, 3)
                trip = statistics.median(beside)
                middle, worst = (
                    f"{duration(time)} ({time / trip:.1f}×)"
                    for time in (statistics.median(times), max(times))
                )
                row(f"`{name}`", duration(trip), middle, worst, with_theirs.get(name, ""))


def round_trips(slider):
    for direction in itertools.cycle((1, -1)):
        yield from moves(slider, 40, direction)


def each_explorer(lab, path, notebook, having=""):
    """Yield each explorer's name, and the times of its moves."""
    nbformat.write(notebook, path)
    lab.open(path.name, "doc/workspaces/lessons/tree")
    lab.run_all()
    for cell in notebook.cells:
        if "labcore-still" in str(cell.get("outputs")) and having in cell.source:
            controls = lab.cell(cell.source).locator(CONTROLS)
            controls.first.wait_for()
            yield re.search(r"explore\.(\w+)\(", cell.source)[1], every_move(controls.all())


def every_move(controls):
    # Sliders go first, because a menu can hide a slider that has no effect just then.
    for control in sorted(controls, key=lambda one: not one.evaluate(IS_A_SLIDER)):
        if control.is_visible():
            yield from moves(control, 6)
