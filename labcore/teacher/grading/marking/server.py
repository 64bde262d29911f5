"""Serve the marking page on loopback, to whoever has the token that the command printed."""

import asyncio
import contextlib
import hmac
import secrets
import signal
import sqlite3
import sys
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
from labcore.teacher.grading.marking.values import Mistyped
from labcore.teacher.grading.marking.view import View
from labcore.teacher.grading.outputs import reports
from labcore.teacher.grading.record import upgrade
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.store import DATABASE, Store, plain_errors
from labcore.teacher.grading.running.jobs import ENDINGS

SCRIPT = Path(__file__).with_name("page.js")
PAUSE = 10  # seconds without a key, after which the gradebook and the reports are brought up
WAIT = 3  # seconds that a decision waits for another command, before the page says that it failed


@dataclass
class Request:
    view: View
    changes: list[Change] = field(default_factory=list)
    undo: list[str] = field(default_factory=list)  # the ids of decisions


def serve(
    folder: Path, guides: list[Path], language: str | None, open_browser: bool, port: int
) -> None:
    """Serve the page until the teacher has finished, and then print a summary."""
    upgrade.check_has_results(folder)
    with plain_errors(folder / DATABASE):
        with upgrade.open_results(folder) as store:
            restore_language(store, language)
            with store.transaction():
                import_guide(guides, Decisions(store))
            with contextlib.suppress(OpenInExcel):
                bring_up_to_date(store)
        with Store(folder, WAIT) as store:
            last_lines = asyncio.run(_Server(MarkingSession(store)).run(open_browser, port))
    print(last_lines)


class _Server:
    def __init__(self, session: MarkingSession) -> None:
        self.session, self.token = session, secrets.token_hex(24)
        self.host = ""
        self.warning = ""  # why the gradebook is not up to date, if it is not
        self.finished = asyncio.Event()
        self._writing = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[str]] = set()

    async def run(self, open_browser: bool, port: int) -> str:
        routes = [("/", _Page), ("/screen", _Screen), (r"/file/(\w+)", _File), ("/finish", _Finish)]
        application = web.Application(
            [web.url(path, handler, dict(server=self)) for path, handler in routes],
            log_function=lambda _: None,  # the log would show the token
        )
        listener = httpserver.HTTPServer(application, max_body_size=10**6)
        try:
            sockets = netutil.bind_sockets(port, "127.0.0.1")
        except OSError as error:
            advice = tr("port {port} cannot be used ({why}): choose another, or leave --port out")
            raise CannotGrade(advice.format(port=port, why=error.strerror)) from None
        listener.add_sockets(sockets)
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
                # Windows opens a path, but not a file: address with Chinese characters in it.
                target = str(way_in) if sys.platform == "win32" else way_in.as_uri()
                loop.run_in_executor(None, webbrowser.open, target)
            await self.finished.wait()
        listener.stop()
        if self._timer:
            self._timer.cancel()
        last_lines = await self.write_outputs()
        if self.warning:
            raise CannotGrade(self.warning)
        return last_lines

    def write_after_a_pause(self, changed: bool) -> None:
        """Write the outputs once the keys stop, since a teacher may just close the window."""

        def begin() -> None:
            self._timer = None
            task = asyncio.create_task(self.write_outputs())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

        if self._timer:
            self._timer.cancel()
        if self._timer or changed:
            self._timer = asyncio.get_running_loop().call_later(PAUSE, begin)

    async def write_outputs(self) -> str:
        def job() -> str:
            with plain_errors(folder / DATABASE), Store(folder) as store:
                return bring_up_to_date(store)

        folder = self.session.store.folder
        async with self._writing:
            try:
                last_lines, self.warning = await asyncio.to_thread(job), ""
            except (CannotGrade, OSError) as error:
                last_lines = self.warning = tr("Your marks are saved, but {why}", why=error)
        return last_lines


class _Guarded(web.RequestHandler):
    """No cookie is used, so a request from another site in the same browser carries no token."""

    def initialize(self, server: _Server) -> None:
        self.server = server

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
        headers, host = self.request.headers, self.server.host
        is_ours = self.request.host == host and headers.get("Origin") in (None, f"http://{host}")
        if not is_ours or not hmac.compare_digest(
            self.given_token().encode(), self.server.token.encode()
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
        """Save the changes, if there are any, and send the screen."""
        try:
            request = msgspec.json.decode(self.request.body, type=Request)
        except msgspec.DecodeError:
            raise web.HTTPError(400) from None
        session, view = self.server.session, request.view
        reply: dict[str, Any] = dict(saved=[], refused="")
        try:
            session.refresh()
            if request.changes:
                reply["saved"] = session.decide(request.changes)
            if request.undo:
                session.undo(request.undo)
        except Mistyped as why:
            self.write(dict(mistyped=str(why)))
            return
        except (Refused, sqlite3.Error) as why:
            reply["refused"], view.move = str(why), ""
        self.server.write_after_a_pause(changed=bool(reply["saved"] or request.undo))
        view, html = screens.render_screen(session, view, self.server.warning)
        self.write(reply | dict(view=msgspec.to_builtins(view), html=html))


class _File(_Guarded):
    def get(self, digest: str) -> None:
        """Send a file as it was handed in."""
        listed = self.server.session.ledger.files
        files = [*listed, *(attachment for file in listed for attachment in file.attachments)]
        if not any(file.digest == digest for file in files):
            raise web.HTTPError(404)
        self.set_header("Content-Type", "application/octet-stream")
        self.write(self.server.session.store.bytes_of(digest))


class _Finish(_Guarded):
    async def post(self) -> None:
        last_lines = await self.server.write_outputs()
        await self.finish(dict(text=last_lines, finished=not self.server.warning))
        if not self.server.warning:
            self.server.finished.set()
