"""The lessons in real JupyterLab."""

import re
import time

import pytest

from tests.support.browser import CHROMIUM, PANEL, jupyterlab, need, pixels, slider
from tests.support.notebooks import EDITIONS, NOTEBOOKS, blank, explorers_of

pytestmark = pytest.mark.slow

SLIDERS = {
    1: {"likelihood": "spread σ", "variance_bias": "samples n"},
    2: {
        "sliding_region": "count k",
        "parzen_curve": "width h",
        "parzen_surface": "width h",
        "bayes_boundary": "boundary",
        "bayes_risk": "cost",
        "knn_curve": "neighbours k",
        "knn_surface": "neighbours k",
        "decision_regions": "width h",
    },
    3: {
        "vote": "area",
        "threshold": "threshold",
        "choose_k": "neighbours k",
        "new_case": "neighbours k",
    },
}


@pytest.fixture
def lab(tmp_path):
    need(CHROMIUM)
    with jupyterlab(tmp_path / "实验 labs") as lab:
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
        assert re.search(r"A still picture, for .* = \d.* Run → Run All Cells", cell.inner_text())


@pytest.mark.parametrize("number", SLIDERS)
def test_open_run_drag_save_and_reopen(lab, number):
    lab.open(NOTEBOOKS[number].name)
    assert_still_pictures(lab, number)

    lab.run_all()
    outputs = lab.outputs()
    assert not [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
    assert str(outputs).count("widget-view") == len(explorers_of(number))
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
    lab.open(NOTEBOOKS[number].name)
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

    lab.open(NOTEBOOKS[2].name)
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
    lab.open(NOTEBOOKS[2].name)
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


def test_keys_and_the_wheel_do_what_the_control_says_and_a_restart_leaves_no_dead_slider(lab):
    lab.open(NOTEBOOKS[3].name)
    lab.run_all()
    cells = lab.page.evaluate(f"{PANEL}.content.widgets.length")
    menu = lab.cell("explore.choose_k(").locator("select").first
    menu.focus()
    for key, chosen in {"ArrowDown": "texture", "x": "texture", "a": "area"}.items():
        lab.page.wait_for_timeout(1200)  # or the menu would take two keys for one word
        lab.page.keyboard.press(key)
        assert menu.input_value() == chosen
    assert lab.page.evaluate(f"{PANEL}.content.widgets.length") == cells

    cell = lab.cell("explore.new_case(")
    box = cell.get_by_label("compactness")
    box.fill("0,06")
    box.press("Enter")
    box.hover()
    top = box.bounding_box()["y"]
    lab.page.mouse.wheel(0, 100)
    assert eventually(lambda: box.bounding_box()["y"] < top)
    assert box.input_value() == "0,06"
    box.fill("")
    box.press("Enter")
    cell.get_by_text("compactness needs a number").wait_for()

    lab.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    cell.get_by_text("A still picture").wait_for()
    assert cell.locator(":is(.noUi-handle, .ui-slider-handle):visible").count() == 0
    assert cell.locator("img:visible").count() == 1


@pytest.mark.parametrize("number", SLIDERS)
def test_in_chinese_each_explorer_fits_a_small_window_and_grows_when_presented(number, tmp_path):
    need(CHROMIUM)
    with jupyterlab(tmp_path, "zh") as lab:
        lab.page.set_viewport_size(dict(width=1280, height=600))
        lab.open(EDITIONS["zh"][number].name)
        lab.page.get_by_role("menuitem", name="内核").click()
        assert "重启内核 和 运行所有单元格" in lab.page.locator(".lm-Menu").inner_text()
        lab.page.keyboard.press("Escape")
        lab.run_all()
        sizes = []
        for _ in ("as it starts", "in presentation mode"):
            room = lab.page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
            for source in (c.source for c in blank(number, "zh").cells if "-still" in str(c)):
                live = lab.cell(source).locator(".labcore-live")
                assert live.bounding_box()["height"] <= room
                assert live.evaluate("box => box.scrollHeight - box.clientHeight") <= 1
                assert live.locator("img").bounding_box()["height"] > 200
            label = live.locator(".widget-label").first
            sizes.append(label.evaluate("label => parseFloat(getComputedStyle(label).fontSize)"))
            lab.command("application:toggle-presentation-mode")
        assert sizes[1] > 1.15 * sizes[0]


def test_notebook_7_shows_an_explorer_once(lab):
    lab.open(NOTEBOOKS[1].name, "notebooks")
    assert_still_pictures(lab, 1)
    lab.run_all()
    for name, label in SLIDERS[1].items():
        cell = lab.cell(f"explore.{name}(")
        slider(cell, label).wait_for()
        assert cell.locator("img:visible").count() == 1
        assert "A still picture" not in cell.inner_text()


def run_only(lab, *texts):
    for text in texts:
        cell = lab.cell(text)
        lab.command("notebook:run-cell")
    cell.locator(".labcore-live img").wait_for()
    return cell


def test_a_slider_on_a_sample_gives_infinity_and_a_silent_kernel_no_old_result(lab):
    lab.open(NOTEBOOKS[2].name)
    cell = run_only(lab, "import math", 'load("density', "lab_line = ", "explore.sliding_region(")
    for label, steps in (("count k", 2), ("x", 10)):
        for _ in range(steps):
            slider(cell, re.compile(f"^{label}")).press("ArrowLeft")
    live = cell.locator(".labcore-live")
    assert eventually(lambda: "0.64" in live.inner_text() and "= ∞" in live.inner_text())
    time.sleep(3)
    assert live.is_visible()

    lab.shut_down_kernel()
    slider(cell, "count k").press("ArrowRight")
    live.get_by_text("Waiting for the kernel").wait_for()
    assert "= ∞" not in live.inner_text()


def test_a_value_that_is_entered_waits_for_a_busy_kernel_and_shows_no_old_diagnosis(lab):
    lab.open(NOTEBOOKS[3].name)
    cell = run_only(lab, "import numpy", 'load("diagnosis', "lab_case = ", "explore.new_case(")
    live, box = cell.locator(".labcore-live"), cell.get_by_label("smoothness")
    box.fill("0.09")
    time.sleep(1)
    assert "Diagnosis" in live.inner_text()  # it is still being typed
    lab.page.evaluate(
        f"void {PANEL}.sessionContext.session.kernel"
        ".requestExecute({code: 'import time; time.sleep(3)'})"
    )
    box.press("Enter")
    live.get_by_text("Waiting for the kernel").wait_for()
    assert "Diagnosis" not in live.inner_text()
    live.get_by_text("Diagnosis").wait_for()
    assert "smoothness 0.5" not in live.inner_text()


def test_the_decision_map_gets_the_room_on_a_small_projector(lab):
    lab.page.set_viewport_size(dict(width=1280, height=600))
    lab.open(NOTEBOOKS[2].name)
    lab.command("application:toggle-presentation-mode")
    cell = run_only(lab, "import math", 'load("density', "explore.decision_regions(")
    assert cell.locator(".widget-slider:visible").count() == 2
    assert eventually(lambda: cell.locator(".labcore-live img").bounding_box()["height"] > 300)
