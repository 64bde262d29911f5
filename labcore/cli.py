"""The `labcore` command."""

import argparse
import contextlib
import io
import math
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from labcore import shipped
from labcore.homework.attempt import SECONDS
from labcore.language import tr
from labcore.tables.save import write_whole


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may lack a name's characters
    arguments = sys.argv[1:] if arguments is None else arguments
    for_jupyter: list[str] = []
    if arguments[:1] == ["open"] and not {"-h", "--help"} & set(arguments):
        # DIR comes first, so that the 9000 of `--port 9000` is never taken for it.
        ours = 2 if arguments[1:] and not arguments[1].startswith("-") else 1
        arguments, for_jupyter = arguments[:ours], arguments[ours:]
    options = _parser().parse_args(arguments)
    try:
        if options.command == "open":
            open_labs(options.folder, for_jupyter)
        else:
            grade(options.source, options.out, options.roster, options.timeout, options.force)
    except OSError as error:
        advice = " If it is open in Excel or WPS, close it." * str(error.filename).endswith(
            (".xlsx", ".csv")
        )
        advice *= isinstance(error, PermissionError)
        sys.exit(f"labcore: {error.filename or 'a file'}: {error.strerror or error}.{advice}")
    except KeyboardInterrupt:
        print("labcore: stopped.", file=sys.stderr)
        sys.exit(130)


def _parser() -> _Parser:
    parser = _Parser(
        prog="labcore", description="A Jupyter workbook on density estimation and classification."
    )
    parser.add_argument("--version", action="version", version=f"labcore {version('labcore')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="{open,grade}")

    about = "copy the notebooks into a folder, and start JupyterLab on them"
    usage = "labcore open [DIR] [options for JupyterLab]"
    command = commands.add_parser("open", help=about, description=about, usage=usage)
    about = "default: labs. Files that are there already are never overwritten"
    command.add_argument("folder", metavar="DIR", type=_path, nargs="?", default="labs", help=about)

    about = "run handed-in notebooks, and write a gradebook and lab reports"
    again = "Run it again whenever something changes. Nothing that you typed is lost."
    command = commands.add_parser("grade", help=about, description=about, epilog=again)
    command.add_argument(
        "source", metavar="FILE_FOLDER_OR_ZIP", type=_path, help="what was handed in"
    )
    command.add_argument("--out", metavar="DIR", type=_path, required=True, help="for the results")
    about = "the class list, as .xlsx, .xls or CSV. It is remembered"
    command.add_argument("--roster", metavar="FILE", type=_path, help=about)
    about = f"processor time for each statement and each call (default: {SECONDS}, as in check)"
    command.add_argument("--timeout", metavar="SECONDS", type=_seconds, default=SECONDS, help=about)
    command.add_argument("--force", action="store_true", help="regrade unchanged files too")
    return parser


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")


def copy_labs(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in shipped.NOTEBOOKS.values():
        if (copy := folder / notebook.name).exists():
            print(tr("Kept your {path}", path=copy))
        else:
            write_whole(copy, notebook.read_bytes())
            print(tr("Copied {path}", path=copy))


def open_labs(folder: Path, for_jupyter: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    _need_folder(folder)
    copy_labs(folder)
    launch: Callable[[list[str]], None] = LabApp.launch_instance
    launch([f"--ServerApp.root_dir={folder.resolve()}", *for_jupyter])


def grade(source: Path, out: Path, roster: Path | None, timeout: float, force: bool) -> None:
    from labcore.grading import grade
    from labcore.grading.errors import CannotGrade

    if not source.exists():
        sys.exit(f"labcore: there is no file or folder named {source}.")
    _need_folder(out)
    try:
        print(grade.grade(source, out, roster, timeout, force))
    except CannotGrade as reason:
        sys.exit(f"labcore: {reason}")


def _need_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        sys.exit(f"labcore: {path} is a file, and a folder is needed.")
