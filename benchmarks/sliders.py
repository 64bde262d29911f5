"""From a control's event to changed pixels, timed inside the page of a real JupyterLab."""

import re
import statistics
import tempfile
from pathlib import Path

import nbformat

from benchmarks.timing import duration, heading, ratio_row, row
from tests.support.browser import jupyterlab
from tests.support.notebooks import NOTEBOOKS, blank, solved

SET_UP = """
%matplotlib inline
from IPython.display import display
from ipywidgets import interact
from labcore import Parzen, explore, load

X, y = load("density_samples")

def curve():
    return explore.parzen_curve(X[y == 3]["x1"], Parzen, {})

def surface():
    return explore.parzen_surface(X[y == 2][["x1", "x2"]], Parzen)

def anew(build, **others):
    def show(h):
        explorer = build()
        explorer.draw(h=h, **others)
        display(explorer.figure)

    ours = build()
    ours.widget
    assert ours.readout.value.startswith(build().draw(h=ours.controls["h"].value, **others))
    ours.controls["h"].unobserve(ours._changed, "value")
    interact(show, h=ours.controls["h"])
"""
PAIRS = {
    "Density curve": ("curve()  # ours", "anew(curve, window='gaussian')"),
    "Density surface": ("surface()  # ours", "anew(surface, angle=-60)"),
}
CONTROLS = ".noUi-target, .widget-toggle-buttons, select, .widget-text input"

# A move that leaves the picture as it was has no time, and gives null.
MOVE = """async (control, turn) => {
    const cell = control.closest('.jp-Cell');
    const picture = () => cell.querySelector('.jp-OutputArea img');
    const frame = () => new Promise(requestAnimationFrame);
    await new Promise(done => setTimeout(done, 120 + 17 * Math.random()));
    const before = picture().src, start = performance.now();
    if (control.matches('.noUi-target')) {
        const key = turn % 4 < 2 ? 'ArrowRight' : 'ArrowLeft';
        control.querySelector('.noUi-handle').dispatchEvent(new KeyboardEvent('keydown', {key}));
    } else if (control.matches('.widget-toggle-buttons')) {
        const buttons = control.querySelectorAll('button');
        buttons[(turn + 1) % buttons.length].click();
    } else {
        if (control.matches('select')) control.selectedIndex = (turn + 2) % control.length;
        else control.value *= turn % 2 ? 1.25 : 0.8;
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


def moves(control, count):
    control.scroll_into_view_if_needed()
    return [time for turn in range(count) if (time := control.evaluate(MOVE, turn))]


def in_jupyterlab():
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as lab:
        sources = [SET_UP.strip(), *(source for pair in PAIRS.values() for source in pair)]
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=blank(1).metadata)
        nbformat.write(notebook, Path(folder, "pairs.ipynb"))
        lab.open("pairs.ipynb")
        lab.run_all()
        heading("Work", "Beside", "labcore", "Peer", "Ratio")
        for work, pair in PAIRS.items():
            times = {source: [] for source in pair}
            for source in pair * 3:
                times[source] += moves(lab.cell(source).locator(CONTROLS).first, 12)
            ratio_row(work, "`interact`", *map(statistics.median, times.values()))

        print()
        heading("Explorer", "Median", "Worst", "Median, with the student's function")
        for number in NOTEBOOKS:
            without = each_explorer(lab, Path(folder, f"blank{number}.ipynb"), blank(number))
            path = Path(folder, f"solved{number}.ipynb")
            with_theirs = each_explorer(lab, path, solved(number), "yours=")
            for name, times in without.items():
                theirs = (
                    duration(statistics.median(with_theirs[name])) if name in with_theirs else ""
                )
                row(f"`{name}`", duration(statistics.median(times)), duration(max(times)), theirs)


def each_explorer(lab, path, notebook, having=""):
    nbformat.write(notebook, path)
    lab.open(path.name)
    lab.run_all()
    times = {}
    for cell in notebook.cells:
        if "labcore-still" in str(cell.get("outputs")) and having in cell.source:
            controls = lab.cell(cell.source).locator(CONTROLS)
            controls.first.wait_for()
            name = re.search(r"explore\.(\w+)\(", cell.source)[1]
            times[name] = []
            for control in controls.all():
                if control.is_visible():  # one that has no effect just now is hidden
                    times[name] += moves(control, 8)
    return times
