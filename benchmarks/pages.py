"""The published pages: the time to build them, and from a slider's event to its picture."""

import contextlib
import io
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.timing import duration, heading, row
from labcore.teacher.site.build import publish
from tests.support.browser import chromium
from tests.support.notebooks import NOTEBOOKS

# Each stop once, so that no picture has been decoded before. Also how many frames it waited for.
SWEEP = """async slider => {
    const tiles = [...slider.closest('figure').querySelectorAll('.tiles img')];
    const moves = [];
    for (let stop = 0; stop <= slider.max; stop++) {
        await new Promise(requestAnimationFrame);
        await new Promise(done => setTimeout(done));
        const start = performance.now();
        slider.value = stop;
        slider.dispatchEvent(new Event('input', {bubbles: true}));
        let frames = 0;
        do { await new Promise(requestAnimationFrame); frames++; }
        while (!tiles.every(tile => tile.complete));
        moves.push([(performance.now() - start) / 1000, frames]);
    }
    return moves;
}"""


def built_and_dragged():
    heading("Page", "Built in", "Size", "Median move", "Worst", "In the next frame")
    with tempfile.TemporaryDirectory() as folder, chromium() as page:
        for number, notebook in NOTEBOOKS.items():
            start = time.perf_counter()
            with contextlib.redirect_stdout(io.StringIO()):
                publish(Path(folder), notebook.parent, [number])
            built = time.perf_counter() - start
            path = Path(folder, f"lab{number}.html")
            page.goto(path.as_uri())
            moves = []
            for slider in page.locator("[type=range]:visible").all():
                slider.scroll_into_view_if_needed()
                moves += slider.evaluate(SWEEP)
            times = [seconds for seconds, _ in moves]
            at_once = sum(frames == 1 for _, frames in moves)
            row(
                f"Lab {number}",
                duration(built),
                f"{path.stat().st_size / 1e6:.1f} MB",
                duration(statistics.median(times)),
                duration(max(times)),
                f"{at_once} of {len(moves)}",
            )
