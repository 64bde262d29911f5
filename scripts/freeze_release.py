"""Keep this release's lessons for the grader, and what users would store for the tests."""

import json
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

from labcore.teacher.editions import handouts
from tests.support.grading import grade, hand_in, type_into
from tests.support.notebooks import EDITIONS, answered, cell_with, solved

SAMPLES = Path(__file__).parent.parent / "tests/samples/released"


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


def freeze_results(release: str) -> None:
    """A folder with marks that have been read, and a comment that has not been yet."""
    wrong = "def mle_mean(X): return X.sum(axis=0)"
    files = {
        "in/a.ipynb": answered(solved(1, "张三", "0001"), q1="One.", q2="Two."),
        "in/b.ipynb": solved(1, "李四", "0002", "zh", mle_mean=wrong),
        "class.csv": "学号,姓名\n0001,张三\n0002,李四\n0003,王五\n",
    }
    with tempfile.TemporaryDirectory() as folder:
        root = hand_in(Path(folder), files)
        out, first = root / "out", dict(student_id="0001", question="1.1")
        grade(root / "in", out, "--roster", root / "class.csv", "--language", "en")
        type_into(out, "written", first, mark=0.5, comment="Read already.")
        type_into(out, "adjust", None, student_id="0002", lab=1, points=-1, reason="Late.")
        grade(root / "in", out)
        type_into(out, "written", first | dict(question="1.2"), mark=1, comment="Not read yet.")
        with zipfile.ZipFile(SAMPLES / f"results-{release}.zip", "x", zipfile.ZIP_DEFLATED) as kept:
            for path in sorted(out.rglob("*")):
                kept.write(path, path.relative_to(out))


def without_outputs(notebook: dict) -> str:
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"], cell["execution_count"] = [], None
    return json.dumps(notebook, ensure_ascii=False, indent=1)


if __name__ == "__main__":
    freeze_lessons(version("labcore"), handouts.releases()[-1].files)
    freeze_samples(version("labcore"))
    freeze_results(version("labcore"))
