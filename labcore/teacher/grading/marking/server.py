"""Serve the marking page on loopback, to whoever has the token that the command printed."""

import asyncio
import contextlib
import hmac
import secrets
import signal
import sqlite3
import tempfile
import webbrowser
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from tornado import httpserver, netutil, web

from labcore.language import tr
from labcore.teacher.grading.errors import CannotGrade, OpenInExcel
from labcore.teacher.grading.grade import bring_up_to_date, restore_language
from labcore.teacher.grading.marking import screens
from labcore.teacher.grading.marking.guide import import_guide
from labcore.teacher.grading.marking.session import Change, MarkingSession, Refused
from labcore.teacher.grading.outputs import reports
from labcore.teacher.grading.record import upgrade
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.store import Store, plain_errors
from labcore.teacher.grading.running.jobs import ENDINGS

SCRIPT = Path(__file__).with_name("page.js")
PAUSE = 10  # seconds without a key, after which the gradebook and the reports are brought up
WAIT = 3  # seconds that a decision waits for another command, before the page says that it failed


@dataclass
class Request:
    view: screens.View
    changes: list[Change] = field(default_factory=list)


def serve(folder: Path, guides: list[Path], language: str | None, open_browser: bool) -> None:
    if not (folder / "state").is_dir() and not (folder / "grades.csv").exists():
        raise CannotGrade(tr("{path} holds no results: run labcore grade first", path=folder))
    with plain_errors(folder):
        with upgrade.open_results(folder) as store:
            restore_language(store, language)
            with store.transaction():
                import_guide(guides, Decisions(store))
            with contextlib.suppress(OpenInExcel):
                bring_up_to_date(store)
        with Store(folder, WAIT) as store:
            last_lines = asyncio.run(_Site(MarkingSession(store)).run(open_browser))
    print(last_lines)


class _Site:
    def __init__(self, session: MarkingSession) -> None:
        self.session, self.token = session, secrets.token_hex(24)
        self.host = ""
        self.warning = ""  # why the gradebook is not up to date, if it is not
        self.finished = asyncio.Event()
        self._publishing = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[str]] = set()

    async def run(self, open_browser: bool) -> str:
        routes = [("/", _Page), ("/screen", _Screen), (r"/file/(\w+)", _File), ("/finish", _Finish)]
        application = web.Application(
            [web.url(path, handler, dict(site=self)) for path, handler in routes],
            log_function=lambda _: None,  # the log would show the token
        )
        server = httpserver.HTTPServer(application, max_body_size=10**6)
        sockets = netutil.bind_sockets(0, "127.0.0.1")
        server.add_sockets(sockets)
        self.host = f"127.0.0.1:{sockets[0].getsockname()[1]}"
        loop = asyncio.get_running_loop()
        for ending in ENDINGS:
            signal.signal(ending, lambda *_: loop.call_soon_threadsafe(self.finished.set))

        address = f"http://{self.host}/?token={self.token}"
        print(
            tr("Mark at this address. Press Finish there, or Ctrl-C here, to stop."),
            address,
            sep="\n",
            flush=True,
        )
        with tempfile.TemporaryDirectory(dir=self.session.store.folder / "state") as private:
            if open_browser:  # by way of a file, since other users can read a command line
                way_in = Path(private, "open.html").resolve()
                way_in.write_text(
                    f'<meta http-equiv="refresh" content="0;url={address}">', encoding="ascii"
                )
                loop.run_in_executor(None, webbrowser.open, way_in.as_uri())
            await self.finished.wait()
        server.stop()
        if self._timer:
            self._timer.cancel()
        last_lines = await self.publish()
        if self.warning:
            raise CannotGrade(self.warning)
        return last_lines

    def publish_after_a_pause(self, changed: bool) -> None:
        """A teacher may stop by closing the window, so do not wait to be told."""

        def begin() -> None:
            self._timer = None
            task = asyncio.create_task(self.publish())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

        if self._timer:
            self._timer.cancel()
        if self._timer or changed:
            self._timer = asyncio.get_running_loop().call_later(PAUSE, begin)

    async def publish(self) -> str:
        def job() -> str:
            with plain_errors(folder), Store(folder) as store:
                return bring_up_to_date(store)

        folder = self.session.store.folder
        async with self._publishing:
            try:
                last_lines, self.warning = await asyncio.to_thread(job), ""
            except (CannotGrade, OSError) as error:
                last_lines = self.warning = tr("Your marks are saved, but {why}", why=error)
        return last_lines


class _Guarded(web.RequestHandler):
    """No cookie is used, so a request from another site in the same browser carries no token."""

    def initialize(self, site: _Site) -> None:
        self.site = site

    def set_default_headers(self) -> None:
        self.nonce = secrets.token_hex(16)
        policy = (
            f"default-src 'none'; script-src 'nonce-{self.nonce}'; style-src 'unsafe-inline'; "
            "img-src data:; connect-src 'self'; form-action 'none'; frame-ancestors 'none'"
        )
        self.set_header("Content-Security-Policy", policy)
        self.set_header("Cross-Origin-Opener-Policy", "same-origin")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        headers, host = self.request.headers, self.site.host
        is_ours = self.request.host == host and headers.get("Origin") in (None, f"http://{host}")
        if not is_ours or not hmac.compare_digest(
            self.given_token().encode(), self.site.token.encode()
        ):
            self.set_status(403)
            self.finish(tr("Open the address that labcore mark printed."))

    def given_token(self) -> str:
        return self.request.headers.get("Authorization", "").removeprefix("token ")


class _Page(_Guarded):
    def given_token(self) -> str:
        return self.get_query_argument("token", "")

    def get(self) -> None:
        script = SCRIPT.read_text(encoding="utf-8")
        self.write(reports.render_template("marking/page.html", script=script, nonce=self.nonce))


class _Screen(_Guarded):
    def post(self) -> None:
        """Save the changes, if there are any, and give the screen."""
        try:
            request = msgspec.json.decode(self.request.body, type=Request)
        except msgspec.DecodeError:
            raise web.HTTPError(400) from None
        session, view = self.site.session, request.view
        reply: dict[str, Any] = dict(saved=[], refused="")
        try:
            session.refresh()
            if request.changes:
                reply["saved"] = msgspec.to_builtins(session.decide(request.changes))
        except (Refused, sqlite3.Error) as why:
            reply["refused"], view.move = str(why), ""
        self.site.publish_after_a_pause(changed=bool(reply["saved"]))
        view, html = screens.render_screen(session, view, self.site.warning)
        self.write(reply | dict(view=msgspec.to_builtins(view), html=html))


class _File(_Guarded):
    def get(self, digest: str) -> None:
        """A file as it was handed in."""
        if not any(each.digest == digest for each in self.site.session.ledger.hand_ins):
            raise web.HTTPError(404)
        self.set_header("Content-Type", "application/octet-stream")
        self.write(self.site.session.store.bytes_of(digest))


class _Finish(_Guarded):
    async def post(self) -> None:
        last_lines = await self.site.publish()
        await self.finish(dict(text=last_lines, finished=not self.site.warning))
        if not self.site.warning:
            self.site.finished.set()
