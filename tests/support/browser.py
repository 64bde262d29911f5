"""Real JupyterLab, started by `labcore open` on loopback, in a browser found on PATH."""

import contextlib
import importlib.util
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PANEL = "window.jupyterapp.shell.currentWidget"


class Lab:
    def __init__(self, page, address, token):
        self.page, self.address, self.token = page, address, token
        self.requests = []
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, name, front_end="doc/tree"):
        self.page.goto(f"{self.address}/{front_end}/{quote(name)}?token={self.token}&reset")
        self.page.wait_for_selector(".jp-Notebook .jp-Cell")
        self.wait_until_idle()

    def command(self, name):
        self.page.evaluate(f"window.jupyterapp.commands.execute('{name}').then(() => 0)")

    def wait_until_idle(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'")

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.wait_until_idle()

    def shut_down_kernel(self):
        self.page.evaluate(f"{PANEL}.sessionContext.shutdown()")

    def outputs(self):
        cells = self.page.evaluate(f"{PANEL}.content.model.toJSON().cells")
        return [output for cell in cells for output in cell.get("outputs", [])]

    def cell(self, text):
        """Select the first code cell that has this text, and bring its output into view."""
        index = self.page.evaluate(
            f"""async text => {{
                const notebook = {PANEL}.content;
                const index = notebook.widgets.findIndex(cell =>
                    cell.model.type === 'code' && cell.model.sharedModel.source.includes(text));
                notebook.deselectAll();
                notebook.activeCellIndex = index;
                await notebook.scrollToItem(index, 'start');
                return index;
            }}""",
            text,
        )
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')


def slider(cell, label):
    return cell.locator(".widget-slider", has_text=label).locator(
        ":is(.noUi-handle, .ui-slider-handle)"
    )


def pixels(cell):
    """The bytes of the picture that an explorer shows now."""
    return cell.locator(".labcore-live img").evaluate(
        """async image => {
            await image.decode().catch(() => 0);
            const canvas = Object.assign(document.createElement('canvas'),
                {width: image.naturalWidth, height: image.naturalHeight});
            canvas.getContext('2d').drawImage(image, 0, 0);
            return canvas.toDataURL();
        }"""
    )


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


@contextlib.contextmanager
def jupyterlab(folder, language="en"):
    with serving(folder, language) as (address, token), chromium() as page:
        yield Lab(page, address, token)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(folder, language="en"):
    port, token = free_port(), secrets.token_hex(16)
    options = [
        *("--no-browser", "--allow-root", f"--port={port}", "--ip=127.0.0.1"),
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        tempfile.TemporaryFile() as log,
    ):
        private = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), home)
        settings = Path(home, "lab/user-settings/@jupyterlab/apputils-extension")
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_bytes(b'{"fetchNews": "false"}')
        server = psutil.Popen(
            [
                sys.executable,
                "-m",
                "labcore.teacher",
                "open",
                str(folder),
                "--language",
                language,
                *options,
            ],
            env=os.environ | private | {"JUPYTER_TOKEN": token},
            stdout=log,
            stderr=log,
        )
        try:
            wait_for_port(server, port, log)
            yield f"http://127.0.0.1:{port}", token
        finally:
            with contextlib.suppress(psutil.Error):
                for process in [*server.children(recursive=True), server]:
                    process.kill()
            server.wait()


def wait_for_port(server, port, log):
    for _ in range(600):
        if server.poll() is not None:
            log.seek(0)
            raise RuntimeError(f"The server stopped: {log.read()[-2000:]}")
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise TimeoutError("The server did not start")


@contextlib.contextmanager
def marking(results, *options):
    """`labcore mark`, as a process. Gives that, and the address that it printed."""
    command = [
        sys.executable,
        "-m",
        "labcore.teacher",
        "mark",
        str(results),
        "--no-browser",
        *options,
    ]
    with psutil.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            address = next(line for line in server.stdout if line.startswith(b"http://"))
            yield server, address.decode().strip()
        finally:
            with contextlib.suppress(psutil.Error):
                server.kill()


def press(page, *keys):
    """Press keys on the marking page, and wait until it has dealt with them."""
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")


def need(browser):
    if not (browser and importlib.util.find_spec("playwright")):
        give_up = pytest.fail if os.environ.get("LABCORE_NEED_BROWSER") else pytest.skip
        give_up("Playwright is not installed" if browser else "the browser is not on PATH")
