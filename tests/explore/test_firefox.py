"""Drag, save and reopen in an ordinary Firefox, which Playwright cannot drive."""

import contextlib
import json
import time

import psutil
import pytest

from tests.support.browser import FIREFOX, PANEL, free_port, need, serving
from tests.support.notebooks import NOTEBOOKS

pytestmark = pytest.mark.slow

IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
CELL = f"{PANEL}.content.widgets.find(c => c.model.sharedModel.source.includes('.knn_curve('))"
VISIBLE = f"[...{CELL}.node.querySelectorAll('img')].filter(image => image.offsetHeight)"


@pytest.fixture
def firefox(tmp_path):
    need(FIREFOX)
    from marionette_driver.marionette import Marionette

    (profile := tmp_path / "profile").mkdir()
    settings = {"marionette.port": (port := free_port()), "dom.disable_beforeunload": True}
    settings |= {"network.proxy.type": 0, "network.dns.forceResolve": "127.0.0.1"}  # stay local
    lines = (f"user_pref({json.dumps(key)}, {json.dumps(v)});" for key, v in settings.items())
    (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
    process = psutil.Popen([FIREFOX, "--headless", "--marionette", "--profile", profile])
    try:
        client = Marionette("127.0.0.1", port=port)
        client.start_session(timeout=120)
        client.timeout.script = 120
        client.set_window_rect(width=1280, height=900)
        yield client
    finally:
        for each in [*process.children(recursive=True), process]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


def test_drag_save_and_reopen(firefox, tmp_path):
    def run(code):
        return firefox.execute_script(f"return {code}", sandbox=None)

    def until(code):
        for _ in range(900):
            if found := run(code):
                return found
            time.sleep(0.1)
        raise TimeoutError(code)

    def in_view(code):
        """Scroll each time, since the cells above may grow and push ours out of the window."""
        scroll = f"void {PANEL}.content.scrollToCell({CELL}, 'start')"
        return until(f"({scroll}, {code})")

    def open_and_look(url):
        firefox.navigate(url)
        until(IDLE)
        in_view(f"{CELL}.node.innerText.includes('A still picture, for neighbours k = 3')")
        assert "model not found" not in run(f"{CELL}.node.innerText")
        assert in_view(f"{VISIBLE}.length") == 1

    with serving(tmp_path / "labs") as (address, token):
        open_and_look(url := f"{address}/doc/tree/{NOTEBOOKS[2].name}?token={token}&reset")
        run("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)")
        handle = in_view(f"{CELL}.node.querySelector('.noUi-handle, .ui-slider-handle')")
        before = in_view(f"{VISIBLE}[0]?.src")
        run(f"{PANEL}.content.scrollToCell({CELL}, 'start').then(() => 0)")
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=handle).pointer_down()
        mouse.pointer_move(120, 0, duration=300, origin="pointer").pointer_up().perform()
        until(f"{VISIBLE}[0].src !== {json.dumps(before)}")
        assert run(f"{VISIBLE}.length") == 1

        run("window.jupyterapp.commands.execute('docmanager:save').then(() => 0)")
        run(f"{PANEL}.sessionContext.shutdown()")
        assert b"widget-view" in (tmp_path / "labs" / NOTEBOOKS[2].name).read_bytes()
        open_and_look(url)
