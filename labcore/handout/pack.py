"""Pack the notebooks, the student's part of labcore, the data, a guide and the starters."""

import io
import json
import re
import secrets
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any

from labcore import requirements, shipped
from labcore.homework.exercises import EXERCISES
from labcore.language import current, tr
from labcore.tables.save import write_whole

FILES = Path(__file__).with_name("files")
MENU_SETTINGS = "labconfig/default_setting_overrides.json"  # JupyterLab's name for it
_TEACHERS_PART = {"grading", "handout", "cli.py", "__main__.py", "notebooks", "data"}
_STUDENTS_KINDS = {".py", ".html", ".mo", ".otf", ".txt"}


class CannotPack(Exception):
    pass


def write_handout(target: Path, folder: Path | None) -> None:
    if target.suffix.lower() != ".zip":
        raise CannotPack(tr("{path}: the name must end in .zip", path=target))
    if folder and not folder.is_dir():
        raise CannotPack(tr("there is no file or folder named {path}.", path=folder))
    contents = {}
    for original in shipped.EDITIONS[current()].values():
        source = _as_edited(original, folder)
        contents[original.name] = _blank_notebook(source, original)
        print(tr("Took {path}", path=source))
    contents |= {f"data/{path.name}": path.read_bytes() for path in shipped.DATA.glob("*.*")}
    for path in shipped.PACKAGE.rglob("*"):
        name = path.relative_to(shipped.PACKAGE)
        if name.parts[0] not in _TEACHERS_PART and path.suffix in _STUDENTS_KINDS:
            contents[f"labcore/{name.as_posix()}"] = path.read_bytes()
    contents |= _starters()

    # A new folder each time, so that unzipping a later handout replaces no student's work.
    now = datetime.now()
    top = f"{target.stem}-{now:%Y%m%d}-{secrets.token_hex(2)}"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for place, content in sorted(contents.items()):
            entry = zipfile.ZipInfo(f"{top}/{place}", now.timetuple()[:6])
            entry.create_system = 3  # Unix, or macOS would ignore the permissions
            entry.external_attr = (0o100755 if place.endswith(".command") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_whole(target, packed.getvalue())
    print(tr("Wrote {path}. Post this one file.", path=target))


def ready_to_hand_out(notebook: Any) -> None:
    """Drop the widgets, which die with their kernel, and record which exercises it has."""
    code = "\n".join("".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code")
    notebook["metadata"] = {
        "kernelspec": dict(display_name="Python 3 (ipykernel)", language="python", name="python3"),
        "language_info": dict(name="python", file_extension=".py", pygments_lexer="ipython3"),
        "labcore": dict(exercises=re.findall(r"(?m)^check\((\w+)\)", code)),
    }
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)


def menu_settings() -> bytes:
    """JupyterLab's menus, in the language in which the lessons name them. A user's choice wins."""
    locale = dict(en="en", zh="zh_CN")[current()]
    return json.dumps({"@jupyterlab/translation-extension:plugin": {"locale": locale}}).encode()


def _as_edited(original: Path, folder: Path | None) -> Path:
    copy = (folder or Path("labs")) / original.name
    if not copy.exists():
        return original
    if folder or shipped.INSTALLED:
        return copy
    if _sources(copy) != _sources(original):  # in a clone, either may be the one that was edited
        said = tr("{copy} and {original} differ: pass --notebooks with the folder that you mean")
        raise CannotPack(said.format(copy=copy, original=original))
    return original


def _blank_notebook(path: Path, original: Path) -> bytes:
    prompts = ("write your answer here", "在此作答")
    blanks = {key for key, text in _sources(original).items() if any(p in text for p in prompts)}
    for key, text in _sources(path).items():
        name = next((name for name in EXERCISES if f"def {name}(" in text), "")
        solved = name and re.search(rf"(?s)def {name}\(.*?\n +return ", text)
        if solved or (key in blanks and not any(prompt in text for prompt in prompts)):
            said = tr(
                "{path} holds an answer, in {cell!r}. Put the blank back, or move that file away"
            )
            raise CannotPack(said.format(path=path, cell=name or text[:20]))
    ready_to_hand_out(notebook := json.loads(path.read_bytes()))
    return json.dumps(notebook, ensure_ascii=False, indent=1).encode()


def _sources(path: Path) -> dict[Any, str]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return {cell.get("id", n): "".join(cell["source"]) for n, cell in enumerate(cells)}
    except (ValueError, LookupError, TypeError):
        raise CannotPack(f"{path}: " + tr("the file is truncated or damaged")) from None


def _starters() -> dict[str, bytes]:
    packages = [f"{name}>={floor}" for name, floor in requirements.FLOORS.items()]
    packages += ["openpyxl>=3.1.2", "jupyterlab>=4.3"]
    packages += ["jupyterlab-language-pack-zh-CN"] * (current() == "zh")
    texts = dict(
        IN_ZIP=tr("Unzip the whole file first, and start this from the folder that you get."),
        NO_PYTHON=tr("Python 3.11 or later was not found. Install it as README.txt says."),
        INSTALLING=tr("First start: installing JupyterLab and NumPy. This takes some minutes."),
        FAILED=tr("The install failed. Check the network, or set a mirror as README.txt says."),
        STARTING=tr("Starting JupyterLab. Leave this window open while you work."),
    )

    def filled(name: str) -> str:
        text = (FILES / name).read_text(encoding="utf-8")
        return re.sub(r"@([A-Z_]+)@", lambda match: texts[match[1]], text)

    return {
        "README.txt": filled(f"guide.{current()}.txt").replace("\n", "\r\n").encode("utf-8-sig"),
        # cmd.exe reads a script in the system's code page, and needs its line ends.
        "start-windows.bat": filled("start.bat").replace("\n", "\r\n").encode("gbk"),
        "start-mac-linux.command": filled("start.command").encode(),
        "starter/start.py": filled("start.py").encode(),
        "starter/requirements.txt": "\n".join([*packages, ""]).encode(),
        f"starter/{MENU_SETTINGS}": menu_settings(),
    }
