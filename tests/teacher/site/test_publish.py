"""`labcore publish`: pages whose sliders need no Python."""

import base64
import functools
import io
import json
import re
import shutil
from html import unescape

import numpy as np
import pytest
from PIL import Image

from labcore import KNNDensity, Parzen, explore, load
from labcore.shipped import ROOT
from labcore.teacher import cli
from labcore.teacher.html.clean import clean
from labcore.teacher.site import build, capture, tiles
from tests.support import perceptron
from tests.support.browser import CHROMIUM, chromium, need
from tests.support.grading import hand_in
from tests.support.notebooks import EDITIONS, blank, with_text, without_figures

# Lab 1's English page is quick to make. The others are made only where a browser walks them too.
PAGES = [
    pytest.param(language, lab, marks=[] if (language, lab) == ("en", 1) else pytest.mark.slow)
    for language in EDITIONS
    for lab in EDITIONS[language]
]
# For each lab and explorer: the stop of each dial (None leaves it), and what the readout
# then says. Where it is a shape that answers, the picture must change.
PREDICTIONS = {
    (1, 0): [(["-0.6", "2.05"], "-21.37")],
    (1, 1): [([0, 0], "0.17"), ([1, 0], "0.47")],
    (1, 2): [(["2"], "0.50")],
    (2, 0): [(["2.1", "3"], "0 / (10")],
    (2, 1): [(["8", "0"], "<b>2</b>"), (["8", "0.5"], "<b>3</b>")],
    (2, 2): [(["0.0982", 0], "<b>3</b>"), (["0.31", 0], "<b>2</b>"), (["0.55", 0], "<b>1</b>")],
    (2, 3): [(["0.398", 1], "0.246"), (["0.796", 1], "0.117")],
    (2, 4): [(["3", "0.5"], "15.9%"), (["3.7", "0.8"], "11.2%")],
    (2, 5): [(["3.8", "5"], "0.000")],
    (2, 6): [(["1"], "infinite"), (["2"], "<b>10</b>")],
    (2, 7): [(["1", 0], ""), (["1", 1], "")],
    (2, 8): [([0, "0.333", "1"], "69%"), ([0, "0.9", "1"], "87%"), ([1, "0.9", "1"], "11%")],
    (2, 9): [(["10000"], "0.06"), (["10000"], "0.09")],
    (3, 0): [
        (["440", "0.12", 0], "3.25"),
        (["440", "0.08", 1], "3.02"),
        (["440", "0.14", 1], "3.02"),
    ],
    (3, 1): [(["4", 0, 0], "93.0%"), (["4", 0, 2], "92.0%"), (["7", 0, 2], "91.0%")],
    (3, 2): [(["8"], "96.9%"), (["5"], "60.0%")],
    (3, 3): [([0, 0, 0, 0], "16.75"), ([1, 1, 1, 1], "Negative")],
}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A function that gives a lab's page, and makes each only once."""

    @functools.cache
    def page_of(language, lab):
        folder, lessons = tmp_path_factory.mktemp("pages"), EDITIONS[language][lab].parent
        options = ["--notebooks", str(lessons), "--language", language, "--lab", str(lab)]
        cli.main(["publish", str(folder), *options])
        return folder / f"lab{lab}.html"

    return page_of


@pytest.fixture(scope="module")
def browser():
    need(CHROMIUM)
    with chromium() as first:
        yield first.context.browser


def films(path):
    found = re.findall(r'connect\("film-\d+", (.*)\)</script>', path.read_text(encoding="utf-8"))
    return list(map(json.loads, found))


def pixels(address):
    content = base64.b64decode(address.partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(content)).convert("L"), float)


@pytest.mark.parametrize(("language", "lab"), PAGES)
def test_a_page_is_the_lesson_to_read(published, language, lab):
    path = published(language, lab)
    assert path.stat().st_size <= 10_000_000
    assert f'href="lab{lab}.html"' in path.with_name("index.html").read_text(encoding="utf-8")
    lesson, _, script = path.read_text(encoding="utf-8").partition("<script>")
    assert len(lesson) < len(script) / 4
    text = unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", lesson, flags=re.DOTALL))
    for gone in ("姓名", "check(", "progress(", "NotImplemented", "answer here", "Hand in", "$"):
        assert gone not in text
    assert f"{lab}.4" in text
    assert lesson.count('class="in-the-notebook"') > 6
    assert len(films(path)) == str(blank(lab).cells).count('<div class="labcore-still')


@pytest.mark.parametrize(("language", "lab"), PAGES)
def test_no_label_is_cut_by_the_edge_of_its_tile(published, language, lab):
    for number, film in enumerate(films(published(language, lab))):
        for tile in map(pixels, film["pictures"]):
            edges = np.concatenate([tile[0], tile[-1], tile[:, 0], tile[:, -1]])
            assert edges.min() > 200, number


@pytest.mark.slow
@pytest.mark.parametrize("number", [3, 6])
def test_frames_and_readouts_are_the_live_explorers(published, number):
    X, y = load("density_samples")
    if number == 3:
        live = explore.parzen_surface(X, lambda h: Parzen(h=h), y)
    else:
        live = explore.knn_curve(X[y == 3]["x1"], lambda k: KNNDensity(k=k))
    film, stops = films(published("en", 2))[number], capture.control_values(live)
    tiles.take_legend(live.figure)
    capture.lay_out(live, stops, build.DPIS[0])
    assert live.widget
    for key in list(film["frames"])[::4]:
        for name, place in zip(stops, key.split(","), strict=True):
            live.controls[name].value = stops[name][int(place)]
        frame = film["frames"][key]
        readout = re.search(r'data-frame="\d+">(.*)</span><i', live.readout.value)[1]
        assert frame["readout"] == clean(readout, str, is_lesson=False)
        shown = [tiles.data_url(tile) for tile in tiles.cut_into_tiles(live.canvas)]
        assert [film["pictures"][place] for place in frame["tiles"]] == shown


def test_round_windows_look_round_from_above():
    X, y = load("density_samples")
    live = explore.parzen_surface(X, lambda h: Parzen(h=h), y)
    stops = capture.control_values(live)
    capture.lay_out(live, stops, build.DPIS[0])
    live.frame(capture.settings_at(live, stops, [0] * len(stops)))
    origin, corner = live.figure.axes[1].transData.transform([(0, 0), (1, 1)])
    across, up = corner - origin
    assert across == pytest.approx(up)


PARTS = ("img", "figcaption")


def touch(page, dial, names, stop):
    """Tap a button, or put a thumb on a slider's end and drag it, with a wobble, to a stop."""
    if isinstance(stop, int):
        dial.locator("label").nth(stop).tap()
        return
    dial.scroll_into_view_if_needed()
    box, scrolled = dial.locator("input").bounding_box(), page.evaluate("scrollY")
    start = box["x"] + 8
    end = start + (box["width"] - 16) * names.index(stop) / (len(names) - 1)
    middle = box["y"] + box["height"] / 2
    screen = page.context.new_cdp_session(page)
    for kind, x, y in [
        ("touchStart", start, middle),
        ("touchMove", start + 40, middle),
        ("touchMove", start + 60, middle - 30),
        ("touchMove", end, middle - 30),
    ]:
        screen.send("Input.dispatchTouchEvent", dict(type=kind, touchPoints=[dict(x=x, y=y)]))
    screen.send("Input.dispatchTouchEvent", dict(type="touchEnd", touchPoints=[]))
    assert (dial.locator("output").inner_text(), page.evaluate("scrollY")) == (stop, scrolled)


@pytest.mark.slow
@pytest.mark.parametrize(("language", "lab"), PAGES)
def test_each_prediction_is_settled_by_touch_on_a_phone(published, browser, language, lab):
    phone = dict(viewport=dict(width=390, height=844), has_touch=True, is_mobile=True)
    with browser.new_context(offline=True, **phone) as window:
        page, asked = window.new_page(), []
        page.on("request", lambda request: asked.append(request.url[:5]))
        page.goto((published(language, lab)).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        hidden = "outputs => outputs.map(each => each.scrollWidth - each.clientWidth)"
        assert set(page.locator("pre").evaluate_all(hidden)) == {0}
        assert max(page.locator(".formula.display .set:visible").evaluate_all(hidden)) <= 2
        for number, film in enumerate(films(published(language, lab))):
            figure = page.locator(f"#film-{number}")
            assert figure.locator("img").first.bounding_box()["width"] > 350
            figure.locator("img").first.evaluate("first => first.scrollIntoView()")
            picture, caption = (figure.locator(part).first.bounding_box() for part in PARTS)
            assert picture["y"] + picture["height"] <= caption["y"] + 1
            assert caption["y"] + caption["height"] <= 845
            for stops, quoted in PREDICTIONS.get((lab, number), []):
                before = figure.inner_html()
                for place, stop in enumerate(stops):
                    names = film["dials"][place]["stops"]
                    touch(page, figure.locator(".dial").nth(place), names, stop)
                if not quoted:
                    assert figure.inner_html() != before
                    continue
                if language == "zh":
                    quoted = quoted.replace("infinite", "无穷大")
                readout = figure.locator(".readout").inner_html()
                assert re.search(rf"(?<![\d.]){re.escape(quoted)}(?!\.?\d)", readout)
        assert [each for each in asked if each != "data:"] == ["file:"] * 2  # with the list of labs


@pytest.mark.slow
@pytest.mark.parametrize(("language", "lab"), PAGES)
def test_one_key_steps_through_the_slides(published, browser, language, lab):
    with browser.new_context(offline=True, viewport=dict(width=1280, height=720)) as window:
        page = window.new_page()
        page.goto((published(language, lab)).as_uri())
        slide = page.locator(".slide")
        for number in range(len(films(published(language, lab)))):
            page.keyboard.press("n")
            assert slide.locator(f"#film-{number}").is_visible()
            assert slide.locator("blockquote").is_visible()
            before = slide.locator(".tiles").inner_html()
            page.keyboard.press("ArrowRight")
            assert slide.locator(".tiles").inner_html() != before
            page.keyboard.press("a")
            assert slide.locator("details p").first.is_visible()
            assert slide.evaluate("each => each.scrollHeight") == 720
        page.keyboard.press("Escape")
        assert slide.count() == 0


@pytest.mark.slow
def test_a_swipe_from_a_slider_scrolls_and_leaves_it_alone(published, browser):
    phone = dict(viewport=dict(width=390, height=844), has_touch=True, is_mobile=True)
    with browser.new_context(**phone) as window:
        page = window.new_page()
        page.goto(published("en", 1).as_uri())
        slider = page.locator("[type=range]").first
        slider.evaluate("slider => slider.scrollIntoView({block: 'end'})")
        box, before = slider.bounding_box(), (slider.input_value(), page.evaluate("scrollY"))
        screen = window.new_cdp_session(page)
        for step in range(12):
            finger = [dict(x=box["x"] + 20, y=box["y"] + 20 - 25 * step)]
            kind = "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", dict(type=kind, touchPoints=finger))
        screen.send("Input.dispatchTouchEvent", dict(type="touchEnd", touchPoints=[]))
        assert slider.input_value() == before[0]
        assert page.evaluate("scrollY") > before[1] + 100


@pytest.mark.slow
def test_the_other_labs_are_two_taps_away_and_a_page_alone_has_no_dead_link(
    published, browser, tmp_path
):
    shutil.copy(published("en", 1), tmp_path)
    with browser.new_context() as window:
        page = window.new_page()
        page.goto((tmp_path / "lab1.html").as_uri())
        assert page.locator("a[href]:not([href^='#'])").count() == 0
        own = {"04.ipynb": perceptron.lesson(), "exercises.py": perceptron.EXERCISES}
        cli.main(["publish", str(tmp_path), "--notebooks", str(hand_in(tmp_path / "own", own))])
        page.reload()
        page.mouse.wheel(0, 9000)
        page.click("#menu summary")
        page.click("#menu :text('Lab 4')")
        page.click("section a:text('lab 1')")
        page.wait_for_url("**/lab1.html")
        assert page.locator("a[data-page='lab2.html']").get_attribute("href") is None


@pytest.mark.slow
def test_with_scripts_off_each_still_picture_shows(published, browser):
    with browser.new_context(java_script_enabled=False) as window:
        page = window.new_page()
        page.goto((published("en", 1)).as_uri())
        assert page.locator(".explorer .tiles img:visible").count() == 5
        assert page.locator("[type=range]").first.is_disabled()


def short_lesson():
    """Lab 1, with one quick explorer, and text of a teacher's own."""
    notebook = with_text(blank(1), "**Answer 1.4", "## Mine\n\n<script>alert(1)</script> $a^2$")
    slow = ("explore.likelihood", "explore.variance_bias")
    notebook.cells = [c for c in notebook.cells if not c.source.startswith(slow)]
    return notebook


def test_a_teachers_edits_and_data_are_published(published, tmp_path):
    table = (ROOT / "data/mle_samples.csv").read_text(encoding="utf-8").replace("-5.3", "-9.3")
    hand_in(tmp_path, {"a.ipynb": short_lesson(), "data/mle_samples.csv": table})
    cli.main(["publish", str(tmp_path / "out"), "--notebooks", str(tmp_path), "--lab", "1"])
    page = (tmp_path / "out/lab1.html").read_text(encoding="utf-8")
    assert ">Mine</a>" in page
    assert "<script>alert" not in page
    (theirs,), ours = films(tmp_path / "out/lab1.html"), films(published("en", 1))[1]
    assert theirs["frames"]["0,0"]["readout"] != ours["frames"]["0,0"]["readout"]
    assert theirs["pictures"][0] != ours["pictures"][0]


def test_a_page_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "MAX_BYTES", 1000)
    monkeypatch.setattr(build, "DPIS", (40,))
    hand_in(tmp_path, {"a.ipynb": without_figures(blank(1))})
    with pytest.raises(SystemExit, match="over 10 MB"):
        cli.main(["publish", str(tmp_path / "out"), "--notebooks", str(tmp_path)])
    assert not list((tmp_path / "out").iterdir())


def test_a_page_that_is_not_ours_is_not_replaced(tmp_path):
    hand_in(tmp_path, {"index.html": "my home page"})
    with pytest.raises(SystemExit, match="was not written by labcore"):
        cli.main(["publish", str(tmp_path)])
    assert (tmp_path / "index.html").read_text() == "my home page"
