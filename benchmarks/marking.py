"""How long a teacher waits on the marking page."""

import statistics

from benchmarks.timing import duration, heading, row
from tests.support.browser import chromium, marking, press

# Two criteria, and then the time from the key for the next answer to the frame that shows it.
MARK_ONE = """async () => {
    const key = code =>
        document.body.dispatchEvent(new KeyboardEvent('keydown', {code, bubbles: true}));
    const frame = () => new Promise(requestAnimationFrame);
    const answer = document.querySelector('#answer');
    for (const code of ['Digit1', 'Digit2']) {
        key(code);
        while (document.body.getAttribute('aria-busy') === 'true') await frame();
    }
    const start = performance.now();
    key('Enter');
    while (document.querySelector('#answer') === answer) await frame();
    await frame();
    return (performance.now() - start) / 1000;
}"""
SHOW = """async code => {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent('keydown', {code, bubbles: true}));
    await queue;
    await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
}"""


def next_answer(results):
    with marking(results) as (_, address), chromium() as page:
        page.goto(address)
        press(page)
        times = []
        for _ in range(12):
            times += [page.evaluate(MARK_ONE) for _ in range(20)]
            press(page, "]")
        whole_class = [page.evaluate(SHOW, "KeyG") for _ in range(20)]
        page.locator("#gradebook button").first.click()
        press(page)
        student = [page.evaluate(SHOW, "ArrowRight") for _ in range(40)]
    heading("On the marking page, from the key to", "Median", "Worst")
    screens = {"The next answer": times, "The class": whole_class, "The next student": student}
    for name, measured in screens.items():
        row(name, duration(statistics.median(measured)), duration(max(measured)))
