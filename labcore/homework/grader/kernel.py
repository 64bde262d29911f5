"""A throwaway kernel in its own folder, with a bare environment, that leaves nothing running."""

import asyncio
import contextlib
import os
import re
import site
import subprocess
from pathlib import Path
from typing import Any

import matplotlib as mpl
import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

INSIDE = "__import__('importlib').import_module('labcore.homework.grader.inside')"
START_SECONDS = 120
_INHERITED = ("PATH", "PYTHONPATH", "LANG", "LC_ALL", "SYSTEMROOT", "COMSPEC", "OPENBLAS_CORETYPE")


class Lost(Exception):
    """The kernel is gone. The message says how."""


class _Client(NotebookClient):
    def output(self, *_: Any, **__: Any) -> None:
        """Keep no output."""


class Kernel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._client: Any = None

    @property
    def running(self) -> bool:
        return self._client is not None

    async def start(self) -> None:
        # With no kernel folders to look in, "python3" is this very Python, whatever a file names.
        manager = AsyncKernelManager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(self.folder / "kernel.json"),
        )
        self._client = _Client(nbformat.v4.new_notebook(), km=manager, allow_errors=True)
        self._client.on_cell_executed = self._note_reply
        (work := self.folder / "work").mkdir(exist_ok=True)
        await self._client.async_start_new_kernel(
            cwd=str(work),
            env=self._environment(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        await self._client.async_start_new_kernel_client()
        error = await self.run(
            f"import labcore.explore; {INSIDE}.prepare(get_ipython())", START_SECONDS
        )
        if error:
            raise RuntimeError(error)

    async def run(self, source: str, seconds: float) -> str:
        """Run code, and give its error, or "". If it hangs or kills the kernel, raise `Lost`."""
        client, self._error = self._client, ""
        client.nb.cells = [nbformat.v4.new_code_cell(source)]
        client.timeout_func = lambda _: seconds
        try:
            await client.async_execute_cell(client.nb.cells[0], 0)
        except (CellTimeoutError, DeadKernelError) as error:
            await self.stop()
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # nbclient reports Ctrl-C as a dead kernel
            late = isinstance(error, CellTimeoutError)
            raise Lost(f"timed out after {seconds:g} s" if late else "killed the kernel") from None
        return self._error

    async def stop(self) -> None:
        client, self._client = self._client, None
        if client is None:
            return
        self._kill(getattr(client.km.provisioner, "pid", None))
        if client.kc is not None:
            client.kc.stop_channels()
        if client.km.has_kernel:
            await client.km.shutdown_kernel(now=True)

    def _note_reply(self, execute_reply: Any, **_: Any) -> None:
        reply = execute_reply["content"]
        if reply["status"] == "error":
            self._error = re.sub(r"\d+\.py, ", "", f"{reply['ename']}: {reply['evalue']}"[:200])

    def _environment(self) -> dict[str, str]:
        private = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "IPYTHONDIR")
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **dict.fromkeys(private, str(self.folder)),
            # Each core already has a kernel of its own.
            **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
            "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` put us
            "MPLCONFIGDIR": mpl.get_cachedir(),  # listing the fonts anew takes seconds
            "LABCORE_GRADING": str(self.folder),
        }

    def _kill(self, pid: int | None) -> None:
        """End the kernel and all that it started. What detached itself still carries our mark."""
        found = []
        with contextlib.suppress(psutil.Error):
            found = psutil.Process(pid).children(recursive=True) if pid else []
        for _ in range(20):  # again, in case one of them was starting another
            found += [
                process
                for process in psutil.process_iter(["environ"])
                if (process.info["environ"] or {}).get("LABCORE_GRADING") == str(self.folder)
            ]
            if not found:
                return
            while found:
                with contextlib.suppress(psutil.Error):
                    found.pop().kill()
