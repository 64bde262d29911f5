"""The `labcore` command."""

import argparse
import contextlib
import io
import math
import sys
from collections import Counter
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from labcore import shipped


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
            open_labs(options.folder.expanduser(), for_jupyter)
        else:
            grade(
                options.source.expanduser(),
                options.out.expanduser(),
                options.timeout,
                options.force,
            )
    except OSError as error:
        sys.exit(f"labcore: {error.filename or 'a file'}: {error.strerror or error}.")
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
    command.add_argument("folder", metavar="DIR", type=Path, nargs="?", default="labs", help=about)

    about = "run handed-in notebooks, and write grades and feedback"
    warning = "This runs students' code with your rights. It is no sandbox."
    command = commands.add_parser("grade", help=about, description=about, epilog=warning)
    command.add_argument("source", metavar="FILE_OR_FOLDER", type=Path, help="what was handed in")
    command.add_argument("--out", metavar="DIR", type=Path, required=True, help="for the results")
    about = "for each cell and each check (default: 30)"
    command.add_argument("--timeout", metavar="SECONDS", type=_seconds, default=30, help=about)
    command.add_argument("--force", action="store_true", help="replace earlier results in DIR")
    return parser


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")


def copy_labs(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in shipped.NOTEBOOKS.values():
        try:
            with (folder / notebook.name).open("xb") as copy:
                copy.write(notebook.read_bytes())
            print(f"Copied {folder / notebook.name}")
        except FileExistsError:
            print(f"Kept your {folder / notebook.name}")


def open_labs(folder: Path, for_jupyter: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    _need_folder(folder)
    copy_labs(folder)
    launch: Callable[[list[str]], None] = LabApp.launch_instance
    launch([f"--ServerApp.root_dir={folder.resolve()}", *for_jupyter])


def grade(source: Path, out: Path, timeout: float, force: bool) -> None:
    from labcore.homework.grader.grade import find_files, grade_files
    from labcore.homework.grader.reports import RESULTS, write_reports

    if not source.exists():
        sys.exit(f"labcore: there is no file or folder named {source}.")
    _need_folder(out)
    results = [out / name for name in RESULTS]
    if not force and any(path.exists() for path in results):
        sys.exit(f"labcore: {out} holds earlier results. Choose another --out, or add --force.")
    files = find_files(source, results)
    if not files:
        sys.exit(f"labcore: {source} holds no files to grade.")
    # Find out now, not after an hour of grading, that Excel has a sheet locked.
    out.mkdir(parents=True, exist_ok=True)
    for path in filter(Path.is_file, results):
        path.open("ab").close()
    grades = grade_files(files, timeout)
    write_reports(grades, out)
    counts = Counter(each.status for each in grades)
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())), end=". ")
    print(f"Open {out / 'summary.html'}")


def _need_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        sys.exit(f"labcore: {path} is a file, and a folder is needed.")
