"""Pack the notebooks, the student's part of labcore, the data, a guide and the starters."""

import io
import json
import re
import secrets
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from labcore import requirements, shipped
from labcore.language import current_language, tr
from labcore.tables.save import write_atomically
from labcore.teacher.handout.lessons import (
    CannotPack,
    read_course,
    run_in_new_kernel,
)
from labcore.teacher.handout.reread import print_what_to_reread

FILES = Path(__file__).with_name("files")
MENU_SETTINGS = "labconfig/default_setting_overrides.json"  # JupyterLab's name for it
_STUDENT_FILE_SUFFIXES = {".py", ".html", ".mo", ".otf", ".txt"}


def write_handout(target: Path, folder: Path | None, labs: list[int]) -> None:
    """Run the lessons, and write the ZIP that holds everything a student needs."""
    if target.suffix.lower() != ".zip":
        raise CannotPack(tr("{path}: the name must end in .zip", path=target))
    course = read_course(folder, labs)
    files = course.beside | students_package()
    for lesson in course.lessons:
        print(tr("Running {path}", path=lesson.path), flush=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda lesson: run_in_new_kernel(lesson, files), course.lessons))

    # A new folder each time, so that unzipping a later handout replaces no student's work.
    top = f"{target.stem}-{datetime.now():%Y%m%d}-{secrets.token_hex(2)}"
    for lesson in course.lessons:
        lesson.notebook["metadata"]["labcore"] |= dict(edition=lesson.edition.id, handout=top)
        files[lesson.path.name] = json.dumps(lesson.notebook, ensure_ascii=False, indent=1).encode()
        print_what_to_reread(lesson, files)
    write_atomically(target, _zipped(top, files | _starter_files()))
    print(tr("Wrote {path}. Post this one file, and keep it for grade --handout.", path=target))


def students_package() -> dict[str, bytes]:
    """Return the files of labcore that students get, by their paths in the handout."""
    files = {}
    for path in shipped.PACKAGE.rglob("*"):
        name = path.relative_to(shipped.PACKAGE)
        if name.parts[0] != "teacher" and path.suffix in _STUDENT_FILE_SUFFIXES:
            files[f"labcore/{name.as_posix()}"] = path.read_bytes()
    return files


def menu_settings() -> bytes:
    """Return the settings that put JupyterLab's menus in the language that the lessons use.

    They are only defaults, so a user's own choice overrides them.
    """
    locale = dict(en="en", zh="zh_CN")[current_language()]
    return json.dumps({"@jupyterlab/translation-extension:plugin": {"locale": locale}}).encode()


def _zipped(top: str, files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{top}/{path}", datetime.now().timetuple()[:6])
            entry.create_system = 3  # Unix, or macOS would ignore the permissions
            entry.external_attr = (0o100755 if path.endswith(".command") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _starter_files() -> dict[str, bytes]:
    packages = [f"{name}>={floor}" for name, floor in requirements.FLOORS.items()]
    packages += ["openpyxl>=3.1.5", "jupyterlab>=4.3"]
    if current_language() == "zh":
        packages.append("jupyterlab-language-pack-zh-CN")
    texts = dict(
        IN_ZIP=tr("Unzip the whole file first, and start this from the folder that you get."),
        NO_PYTHON=tr("Python 3.11 or later was not found. Install it as README.txt says."),
        INSTALLING=tr("First start: installing JupyterLab and NumPy. This takes some minutes."),
        NO_ENVIRONMENT=tr(
            "Python could not make an environment in that folder. Nothing was downloaded. "
            "The lines above say why, and README.txt says which Python to install."
        ),
        NO_PACKAGES=tr(
            "The packages could not be installed. The lines above say why. "
            "If it is the network, set a mirror as README.txt says."
        ),
        STARTING=tr("Starting JupyterLab. Leave this window open while you work."),
    )

    def fill_template(name: str) -> str:
        text = (FILES / name).read_text(encoding="utf-8")
        return re.sub(r"@([A-Z_]+)@", lambda match: texts[match[1]], text)

    return {
        "README.txt": fill_template(f"guide.{current_language()}.txt")
        .replace("\n", "\r\n")
        .encode("utf-8-sig"),
        # cmd.exe reads a script in the system's code page, and needs CRLF line ends.
        "start-windows.bat": fill_template("start.bat").replace("\n", "\r\n").encode("gbk"),
        "start-mac-linux.command": fill_template("start.command").encode(),
        "starter/start.py": fill_template("start.py").encode(),
        "starter/requirements.txt": "\n".join([*packages, ""]).encode(),
        f"starter/{MENU_SETTINGS}": menu_settings(),
    }
