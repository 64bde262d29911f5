"""The `labcore` command."""

import argparse
import contextlib
import io
import locale
import math
import os
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from labcore import shipped
from labcore.homework import course
from labcore.homework.attempt import SECONDS
from labcore.language import LANGUAGES, N_, current_language, set_language, tr
from labcore.tables.save import write_atomically
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.handout import pack
from labcore.teacher.handout.lessons import CannotPack

ARGPARSE_TEXTS = (  # argparse asks gettext for these, and Python has no Chinese for them
    *(N_("usage: "), N_("options"), N_("positional arguments"), N_("expected one argument")),
    *(N_("show this help message and exit"), N_("unrecognized arguments: %s")),
    N_("the following arguments are required: %s"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
)


Command = Callable[[argparse.Namespace], None]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, tr("{name}: {why}. See '{name} --help'.", name=self.prog, why=message) + "\n")


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may lack a name's characters
    set_language(system_language())
    vars(argparse)["_"] = tr
    language_parser = _Parser(prog="labcore", add_help=False, allow_abbrev=False)
    language_parser.add_argument("--language", choices=LANGUAGES)
    chosen, arguments = language_parser.parse_known_args(arguments)
    set_language(chosen.language or current_language())
    for_jupyter: list[str] = []
    if arguments[:1] == ["open"] and not {"-h", "--help"} & set(arguments):
        # DIR comes first, so that the 9000 of `--port 9000` is never taken for it.
        own_count = 2 if arguments[1:] and not arguments[1].startswith("-") else 1
        arguments, for_jupyter = arguments[:own_count], arguments[own_count:]
    options = _parser().parse_args(arguments)
    options.language, options.for_jupyter = chosen.language, for_jupyter
    try:
        options.run(options)
    except (CannotPack, CannotGrade) as reason:
        sys.exit(f"labcore: {reason}")
    except OSError as error:
        message = f"labcore: {error.filename or ''}: {error.strerror or error}."
        if isinstance(error, PermissionError) and str(error.filename).endswith((".xlsx", ".csv")):
            message += " " + tr("If it is open in Excel or WPS, close it.")
        sys.exit(message)
    except KeyboardInterrupt:
        print("labcore:", tr("stopped."), file=sys.stderr)
        sys.exit(130)


def system_language() -> str:
    """Return "zh" if the system's language is Chinese, or else "en"."""
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def _parser() -> _Parser:
    about = tr("A Jupyter workbook on density estimation and classification.")
    parser = _Parser(prog="labcore", description=about)
    number, about = f"labcore {version('labcore')}", tr("show the version")
    parser.add_argument("--version", action="version", version=number, help=about)
    commands = parser.add_subparsers(required=True, metavar="{open,handout,publish,grade,mark}")

    def add_command(
        name: str, run: Command, about: str, usage: str | None = None
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=about, description=about, usage=usage)
        command.add_argument("--language", choices=LANGUAGES, help=tr("default: the system's"))
        command.set_defaults(run=run)
        return command

    usage = tr("labcore open [DIR] [--language en|zh] [options for JupyterLab]")
    command = add_command(
        "open", open_labs, tr("copy the labs into a folder, and start JupyterLab"), usage
    )
    about = tr("default: labs. Files that are there already are never overwritten")
    command.add_argument("folder", metavar="DIR", type=_path, nargs="?", default="labs", help=about)

    command = add_command("handout", handout, tr("write the one file that students need"))
    command.add_argument("file", metavar="FILE.zip", type=_path)
    _add_lesson_options(command)

    command = add_command("publish", publish, tr("write the labs as web pages that need no Python"))
    command.add_argument("folder", metavar="DIR", type=_path, help=tr("the folder for the pages"))
    _add_lesson_options(command)

    command = add_command(
        "grade", grade, tr("run handed-in notebooks; write a gradebook and lab reports")
    )
    _add_grading_options(command)

    command = add_command("mark", mark, tr("mark written answers and settle files, in the browser"))
    command.add_argument("folder", metavar="DIR", type=_path, help=tr("the folder for the results"))
    about = tr("the marking guide (default: a clone's docs/marking.md). It is remembered")
    command.add_argument(
        "--guide", metavar="FILE.md", type=_path, action="append", default=[], help=about
    )
    command.add_argument(
        "--no-browser", action="store_true", help=tr("only print the page's address")
    )
    about = tr("the port of the page (default: any free one)")
    command.add_argument("--port", metavar="N", type=_port, default=0, help=about)
    return parser


def _add_lesson_options(command: argparse.ArgumentParser) -> None:
    about = tr("the folder that holds the notebooks as you have edited them")
    command.add_argument("--notebooks", metavar="DIR", type=_path, help=about)
    about = tr("take only this lab. Repeat it for more")
    command.add_argument("--lab", metavar="N", type=int, action="append", default=[], help=about)


def _add_grading_options(command: argparse.ArgumentParser) -> None:
    command.epilog = tr("Run it again whenever something changes. Nothing that you typed is lost.")
    about = tr("what was handed in. Leave it out if there is nothing new")
    command.add_argument("source", metavar="FILE_FOLDER_OR_ZIP", type=_path, nargs="?", help=about)
    about = tr("the folder for the results")
    command.add_argument("--out", metavar="DIR", type=_path, required=True, help=about)
    about = tr("the class list, as .xlsx, .xls or CSV. It is remembered")
    command.add_argument("--roster", metavar="FILE", type=_path, help=about)
    about = tr("the encoding of a CSV roster that is not UTF-8, such as gbk")
    command.add_argument("--encoding", metavar="NAME", default="utf-8-sig", help=about)
    about = tr("a ZIP that you posted. It is remembered")
    command.add_argument(
        "--handout", metavar="FILE.zip", type=_path, action="append", default=[], help=about
    )
    about = tr("a copy of marks.xlsx or of the results folder, in which someone else has marked")
    command.add_argument(
        "--marks", metavar="FILE.xlsx|DIR", type=_path, action="append", default=[], help=about
    )
    about = tr("processor time for each statement and call (default: {n}, as in check)", n=SECONDS)
    command.add_argument("--timeout", metavar="SECONDS", type=_seconds, help=about)
    command.add_argument("--force", action="store_true", help=tr("regrade unchanged files too"))


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _port(text: str) -> int:
    if text.isdecimal() and 0 < int(text) < 2**16:
        return int(text)
    raise argparse.ArgumentTypeError(tr("{text!r} is not a port, from 1 to 65535", text=text))


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(tr("{text!r} is not a positive number of seconds", text=text))


def open_labs(options: argparse.Namespace) -> None:
    """Run `labcore open`: copy the labs into a folder, and start JupyterLab."""
    from jupyterlab.labapp import LabApp

    folder: Path = options.folder
    _exit_if_not_folder(folder)
    originals = {
        lab.notebook(current_language()).name: lab.notebook(current_language())
        for lab in course.labs().values()
    }
    if not folder.resolve().is_relative_to(shipped.NOTEBOOKS):
        originals |= {f"data/{path.name}": path for path in sorted(shipped.DATA.glob("*.csv"))}
    for name, original in originals.items():
        copy = folder / name
        if copy.exists():
            print(tr("Kept your {path}", path=copy))
        else:
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(copy, original.read_bytes())
            print(tr("Copied {path}", path=copy))
    os.environ[shipped.OWN_DATA] = str((folder / "data").resolve())
    with tempfile.TemporaryDirectory() as config:
        settings = Path(config, pack.MENU_SETTINGS)
        settings.parent.mkdir()
        settings.write_bytes(pack.menu_settings())
        folders = filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), config])
        os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(folders)
        launch: Callable[[list[str]], None] = LabApp.launch_instance
        launch([f"--ServerApp.root_dir={folder.resolve()}", *options.for_jupyter])


def handout(options: argparse.Namespace) -> None:
    """Run `labcore handout`: write the ZIP that students need."""
    pack.write_handout(options.file, options.notebooks, options.lab)


def publish(options: argparse.Namespace) -> None:
    """Run `labcore publish`: write the labs as web pages."""
    from labcore.teacher.site import build

    _exit_if_not_folder(options.folder)
    build.publish(options.folder, options.notebooks, options.lab)


def grade(options: argparse.Namespace) -> None:
    """Run `labcore grade`: grade the handed-in notebooks, and print a summary."""
    from labcore.teacher.grading import grade

    if options.source and not options.source.exists():
        sys.exit("labcore: " + tr("there is no file or folder named {path}.", path=options.source))
    _exit_if_not_folder(options.out)
    chosen = grade.Options(
        roster=options.roster,
        encoding=options.encoding,
        handouts=options.handout,
        marks=options.marks,
        timeout=options.timeout,
        language=options.language,
        force=options.force,
    )
    print(grade.grade(options.source, options.out, chosen))


def mark(options: argparse.Namespace) -> None:
    """Run `labcore mark`: serve the page on which the teacher marks written answers."""
    from labcore.teacher.grading.marking.server import serve

    serve(options.folder, options.guide, options.language, not options.no_browser, options.port)


def _exit_if_not_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        sys.exit("labcore: " + tr("{path} is a file, and a folder is needed.", path=path))
