"""The lessons in real JupyterLab."""

import importlib.util
import os
import time

import pytest

from labcore import shipped
from tests.browser import CHROMIUM, PANEL, jupyterlab, pixels, slider

SLIDERS = {
    1: {"likelihood": "spread σ", "variance_bias": "samples n"},
    2: {
        "parzen_curve": "width h",
        "parzen_surface": "width h",
        "knn_curve": "neighbours k",
        "knn_surface": "neighbours k",
        "decision_regions": "width h",
    },
    3: {"choose_k": "neighbours k", "new_case": "neighbours k"},
}
EXPLORERS = {1: 3, 2: 7, 3: 2}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    if not (CHROMIUM and importlib.util.find_spec("playwright")):
        give_up = pytest.fail if os.environ.get("LABCORE_NEED_BROWSER") else pytest.skip
        give_up("Playwright is not installed" if CHROMIUM else "no Chromium on PATH")
    with jupyterlab(tmp_path_factory.mktemp("实验 labs")) as lab:
        yield lab


def eventually(condition):
    for _ in range(300):
        if condition():
            return True
        time.sleep(0.1)
    return False


def settled(cell):
    """The picture, once it has stood still for a second."""
    last, now = None, pixels(cell)
    while now != last:
        time.sleep(1)
        last, now = now, pixels(cell)
    return now


def assert_still_pictures(lab, number):
    for name in SLIDERS[number]:
        cell = lab.cell(f"explore.{name}(")
        cell.locator("img:visible").wait_for()
        assert cell.locator(".labcore-live").count() == 0
        assert "model not found" not in cell.inner_text()


@pytest.mark.parametrize("number", SLIDERS)
def test_open_run_drag_save_and_reopen(lab, number):
    lab.open(shipped.NOTEBOOKS[number].name)
    assert_still_pictures(lab, number)

    lab.run_all()
    outputs = lab.outputs()
    assert not [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
    assert str(outputs).count("widget-view") == EXPLORERS[number]
    for name, label in SLIDERS[number].items():
        cell = lab.cell(f"explore.{name}(")
        handle = slider(cell, label)
        handle.focus()
        before = pixels(cell)
        assert cell.locator("img:visible").count() == 1
        handle.press("ArrowRight")
        assert eventually(lambda cell=cell, before=before: pixels(cell) != before)
        clipped = "labels => labels.filter(l => l.scrollWidth > l.clientWidth).length"
        assert cell.locator(".widget-label, .widget-toggle-button").evaluate_all(clipped) == 0
    assert lab.page.locator("mjx-merror").count() == 0
    assert lab.page.locator("mjx-container").count() > 0

    lab.command("docmanager:save")
    lab.shut_down_kernel()
    lab.open(shipped.NOTEBOOKS[number].name)
    assert "widget-view" in str(lab.outputs())
    assert_still_pictures(lab, number)
    assert all(url.startswith((lab.address, "blob:", "data:")) for url in lab.requests)


def test_buttons_work_by_keyboard_and_a_second_run_leaks_nothing(lab):
    def census():
        return lab.page.evaluate(
            f"""async () => {{
                const kernel = {PANEL}.sessionContext.session.kernel;
                return Object.keys((await kernel.requestCommInfo({{}})).content.comms).length;
            }}"""
        )

    lab.open(shipped.NOTEBOOKS[2].name)
    lab.run_all()
    widgets = census()
    lab.run_all()
    assert census() == widgets > 50
    cell = lab.cell("explore.parzen_curve(")
    button = cell.get_by_role("button", name="hypercube")
    button.focus()
    before = pixels(cell)
    button.press("Space")
    assert eventually(lambda: pixels(cell) != before)


def test_a_fast_drag_ends_on_the_last_value(lab):
    lab.open(shipped.NOTEBOOKS[2].name)
    lab.run_all()
    cell = lab.cell("explore.parzen_surface(")
    handle, mouse = slider(cell, "width h"), lab.page.mouse
    start = pixels(cell)
    handle.hover()
    box = handle.bounding_box()
    mouse.down()
    for offset in (-120, 120, 60):
        mouse.move(box["x"] + offset, box["y"] + 5, steps=20)
    mouse.up()
    dragged = settled(cell)
    assert dragged != start
    handle.press("ArrowLeft")
    assert eventually(lambda: pixels(cell) != dragged)
    handle.press("ArrowRight")
    assert eventually(lambda: pixels(cell) == dragged)
