"""Keep this release's lessons for the grader, and a solved copy of each for the tests."""

import json
import zipfile
from importlib.metadata import version
from pathlib import Path

from labcore.editions import handouts
from tests.workbook import EDITIONS, answered, cell_with, solved

SAMPLES = Path(__file__).parent.parent / "tests/released"


def freeze_lessons(release: str, files: dict[str, bytes]) -> None:
    """The mode "x" never replaces what is frozen."""
    with zipfile.ZipFile(
        handouts.RELEASED / f"{release}.zip", "x", zipfile.ZIP_DEFLATED
    ) as archive:
        for name, content in sorted(files.items()):
            if name.endswith(".ipynb"):
                archive.writestr(f"{release}/{name}", without_outputs(json.loads(content)))
            elif name.endswith(".csv"):
                archive.writestr(f"{release}/{name}", content)


def freeze_samples(release: str) -> None:
    for language, labs in EDITIONS.items():
        for lab in labs:
            number = language + release.replace(".", "")
            notebook = solved(lab, f"Model {number}", number, language)
            answered(notebook, q1="One.", q4="Four.")
            cell_with(notebook, "student_number = ").source = f'student_number = "{number}"'
            path = SAMPLES / f"lab{lab}-{release}-{language}.json"
            with path.open("x", encoding="utf-8", newline="\n") as file:
                file.write(without_outputs(notebook))


def without_outputs(notebook: dict) -> str:
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"], cell["execution_count"] = [], None
    return json.dumps(notebook, ensure_ascii=False, indent=1)


if __name__ == "__main__":
    freeze_lessons(version("labcore"), handouts.releases()[-1].files)
    freeze_samples(version("labcore"))
