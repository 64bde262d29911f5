"""WebKit, Safari's engine, as WebKitGTK's own WebDriver starts it on a virtual screen."""

import contextlib
import json
import shutil
import subprocess
import tempfile
import urllib.request

import psutil

from tests.support.browser import free_port, wait_for_port

WEBKIT = shutil.which("WebKitWebDriver") if shutil.which("xvfb-run") else None
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Window:
    def __init__(self, port):
        self._address = f"http://127.0.0.1:{port}/session"
        self._address += "/" + self.send("", capabilities={})["sessionId"]

    def send(self, command, **values):
        """Send one of WebDriver's commands. One with no values is a GET."""
        body = json.dumps(values).encode() if values else None
        with _DIRECT.open(self._address + command, body, timeout=90) as reply:
            return json.load(reply)["value"]

    def evaluate(self, function):
        return self.send("/execute/sync", script=f"return ({function})()", args=[])


@contextlib.contextmanager
def webkit(path, width):
    """Open a file in a window of about this width."""
    port = free_port()
    command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x1000x24"]
    with tempfile.TemporaryFile() as log:
        driver = psutil.Popen([*command, WEBKIT, f"--port={port}"], stdout=log, stderr=log)
        try:
            wait_for_port(driver, port, log)
            window = Window(port)
            window.send("/window/rect", width=width, height=950)
            window.send("/url", url=path.as_uri())
            yield window
        finally:
            for process in driver.children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired, psutil.Error):
                driver.wait(10)
