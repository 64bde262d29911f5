"""Re-execute the lessons (or the notebooks named), and save them in their committed form."""

import argparse
import zlib
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from labcore.homework import course
from labcore.teacher.handout.lessons import join_printed_text, strip_for_handout

SOURCES = {lab.notebook("zh"): lab.notebook("en") for lab in course.labs().values()}


def version_of(cell: nbformat.NotebookNode) -> str:
    return f"{zlib.crc32(cell.source.encode()):08x}"


def refresh(path: Path, translated: list[str]) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, kernel_name="python3", record_timing=False).execute()
    join_printed_text(notebook)
    strip_for_handout(notebook)
    source = SOURCES.get(path.resolve())
    english = {cell.id: cell for cell in nbformat.read(source, 4).cells} if source else {}
    for cell in notebook.cells:
        stamp = cell.metadata.get("translates")
        if cell.id in english and (cell.id in translated or not stamp):
            stamp = version_of(english[cell.id])
        cell.metadata = {"translates": stamp} if source else {}
    nbformat.write(nbformat.from_dict(notebook), path)
    print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    about = "the ids of the Chinese cells that you have brought up to their English"
    parser.add_argument("--translated", nargs="+", default=[], metavar="ID", help=about)
    options = parser.parse_args()
    for each in options.paths or [*SOURCES.values(), *SOURCES]:
        refresh(each, options.translated)
