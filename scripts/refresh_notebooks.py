"""Re-execute the lessons (or the notebooks named), and save them in their committed form."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from labcore import shipped
from labcore.explore.explorer import WIDGET_VIEW

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
}


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook, kernel_name="python3", record_timing=False, coalesce_streams=True
    ).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {}
        for output in cell.get("outputs", []):
            # Without its kernel a widget shows "model not found"; its still picture stays.
            output.get("data", {}).pop(WIDGET_VIEW, None)
    nbformat.write(notebook, path)
    print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    for each in sys.argv[1:] or shipped.NOTEBOOKS.values():
        refresh(Path(each))
