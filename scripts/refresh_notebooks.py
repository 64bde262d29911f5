"""Re-execute the lessons (or the notebooks named), and save them in their committed form."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from labcore import shipped
from labcore.handout.pack import ready_to_hand_out


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook, kernel_name="python3", record_timing=False, coalesce_streams=True
    ).execute()
    ready_to_hand_out(notebook)
    for cell in notebook.cells:
        cell.metadata = {key: cell.metadata[key] for key in cell.metadata.keys() & {"translates"}}
    nbformat.write(nbformat.from_dict(notebook), path)
    print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    lessons = [path for labs in shipped.EDITIONS.values() for path in labs.values()]
    for each in sys.argv[1:] or lessons:
        refresh(Path(each))
