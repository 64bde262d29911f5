"""An answer is shown rightly, or as its source. It cannot run, load, or spoil the page."""

import re

import nbformat
import pandas as pd
import pytest

from labcore.teacher.editions.cells import read_output
from labcore.teacher.html.render import STYLE, render, render_outputs
from tests.support import SAMPLES
from tests.support.browser import CHROMIUM, chromium, need
from tests.support.grading import grade, hand_in, page
from tests.support.notebooks import (
    MISCHIEF,
    PICTURE,
    answered,
    blank,
    cell_with,
    insert,
    signed,
    with_text,
)
from tests.support.webkit import WEBKIT, webkit

CORPUS = (SAMPLES / "corpus/written.txt").read_text(encoding="utf-8")
ANSWERS = re.findall(r"(?ms)^=== (set|source) ([^\n]*)\n(.*?)\n(?====|\Z)", CORPUS)


def test_the_corpus_is_read_whole():
    assert len(ANSWERS) == CORPUS.count("\n===") > 60


@pytest.mark.parametrize(("how", "pieces", "text"), ANSWERS, ids=range(len(ANSWERS)))
def test_answers_as_students_type_them(how, pieces, text):
    html = render(text)
    assert [piece for piece in pieces.split(" ¦ ") if piece not in html] == []
    as_source = re.search('class="latex"|<pre>(?!<code)', html)
    assert bool(as_source) == (how == "source")


def test_a_chatbots_brackets_are_shown_as_jupyterlab_shows_them():
    assert "<p>So ( x^2 ) grows.</p>" in render(r"So \( x^2 \) grows.")


def test_a_tag_is_shown_once_and_no_number_is_added():
    html = render(r"\begin{align} a &= 1 \tag{1} \\ b &= 2 \end{align}")
    assert re.findall(r"<mtext>\(.\)", html) == ["<mtext>(1)"]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("![a](attachment:a.png)", "a.png"),
        ("![a b.png](attachment:a%20b.png)", "a%20b.png"),
        ("![图 [1]](attachment:%E5%9B%BE(1).png)", "%E5%9B%BE(1).png"),
        ('![a](attachment:图.png "A title")', "%E5%9B%BE.png"),
        ("![a b.png](<attachment:a b.png>)", "a b.png"),
        ('<center><img src="attachment:a.png" width="300"></center>', "a.png"),
        (f"![a]({PICTURE})", None),
    ],
)
def test_a_pasted_picture_is_shown_once_and_in_its_place(text, key):
    html = render(f"{text}\n\nAfter.", {key: PICTURE} if key else {})
    assert html.count(PICTURE) == 1
    assert html.endswith("After.</p>\n</div>")


@pytest.mark.parametrize("text", MISCHIEF)
def test_nothing_that_is_typed_becomes_harmful_markup(text):
    inner = str(render(text)).removeprefix('<div class="typed">')
    tags = " ".join(re.findall(r"<[^>]*>", inner))
    harmful = r"<(script|style|link|base|iframe|svg|form|button|meta|a|/section)\b"
    assert not re.search(rf'{harmful}| (on\w+|href|src|id|data-\w+)=|position|url\(|"mark"', tags)


@pytest.fixture
def report(tmp_path, quick):
    """A Chinese report with every answer in it, and an SVG figure."""
    notebook = answered(signed(blank(1, "zh"), "张三", "0001"), q1="见图。")
    insert(notebook, "思考题 1.2", "plot()")
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="90"><circle r="80"/></svg>'
    figure = {"image/svg+xml": svg, "text/plain": "<Figure size 640x480>"}
    cell_with(notebook, "plot()").outputs = [nbformat.v4.new_output("display_data", figure)]
    with_text(notebook, "答 1.2", *(text for *_, text in ANSWERS), *MISCHIEF, "x" * 300)
    grade(hand_in(tmp_path, {"a.ipynb": notebook}) / "a.ipynb", tmp_path / "out")
    return tmp_path / "out/feedback/0001_张三_lab1.html"


def test_a_styled_table_shows_its_numbers():
    styled = pd.DataFrame({"right": [0.25]}).style.highlight_max()
    data = {"text/plain": repr(styled), "text/html": styled.to_html()}
    html = render_outputs([read_output(dict(data=data))])
    assert re.search(r"<td[^>]*>0\.250000</td>", html)
    assert "background-color" not in html


def test_a_figure_saved_as_svg(report):
    assert 'src="data:image/svg+xml;base64,' in page(report.parent, report.stem)


# What a box cuts off. On a screen, a box may scroll. On paper, a formula may show its source.
CUT_OFF = """() => {
    const isWide = box => box.scrollWidth > box.clientWidth + 2;
    const onPaper = matchMedia('print').matches;
    const scrolls = box => !onPaper && getComputedStyle(box).overflowX === 'auto';
    const boxes = [document.documentElement, ...document.querySelectorAll('.typed')];
    const formulas = [...document.querySelectorAll('.formula .set')].filter(
        formula => getComputedStyle(formula).overflowX !== 'visible'
            && !formula.nextSibling.firstChild.offsetHeight);
    return [...boxes, ...formulas].filter(box => isWide(box) && !scrolls(box))
        .map(box => box.textContent.slice(0, 80));
}"""
LINES = """cell => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    return text.getClientRects().length;
}"""


@pytest.mark.parametrize(("width", "medium"), [(390, "screen"), (657, "print"), (1280, "screen")])
@pytest.mark.slow
def test_nothing_is_cut_off_on_a_phone_or_on_a4(report, width, medium):
    need(CHROMIUM)
    with chromium() as tab:
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.set_viewport_size(dict(width=width, height=800))
        tab.emulate_media(media=medium)
        tab.goto(report.as_uri())
        assert tab.evaluate(CUT_OFF) == []
        assert tab.locator("td", has_text="0.9512").last.evaluate(LINES) == 1
        sources = tab.locator(".spare code:visible")
        assert sources.filter(has_text="= \\ell_0 - 46.05").count() == (medium == "print")
        assert medium == "print" or sources.count() == 0
        assert tab.locator(".spare code:visible", has_text="\\quad 1").count() == 0
        assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]


# A formula whose ink reaches outside a box that cannot be scrolled to it.
CLIPPED_INK = """() => [...document.querySelectorAll('.formula.inline math')].filter(math => {
    const typed = math.closest('.typed'), box = typed.getBoundingClientRect();
    const right = Math.max(...[...math.querySelectorAll('*')].map(
        part => part.getBoundingClientRect().right));
    return getComputedStyle(math.parentNode).overflowX !== 'visible'
        || right > box.left + typed.scrollWidth + 2;
}).map(math => math.textContent)"""


@pytest.mark.slow
def test_nothing_is_cut_off_in_webkit(report):
    need(WEBKIT)
    with webkit(report, 450) as window:
        assert window.evaluate("() => document.querySelector('math').clientWidth") > 0
        assert window.evaluate(CUT_OFF) == []
        assert window.evaluate(CLIPPED_INK) == []


@pytest.mark.slow
def test_a_browser_without_mathml_shows_the_source():
    need(CHROMIUM)
    style = STYLE.read_text(encoding="utf-8").replace("math-style: normal", "not-known: here")
    with chromium() as tab:
        tab.set_content(f"<style>{style}</style>{render('So $10^4$ it is.')}")
        assert tab.inner_text("body").strip() == "So 10^4 it is."
