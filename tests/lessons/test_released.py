"""The notebooks of every release still run, and keep their scores."""

import json

import nbclient
import nbformat
import pytest

from labcore.teacher import cli
from tests.support import RELEASED
from tests.support.grading import hand_in, rows_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("with_ids", [True, False])
def test_released_notebooks_keep_their_scores(tmp_path, with_ids):
    """Never edit those files: they stand for the notebooks that students already have."""
    for path in RELEASED.glob("lab*.json"):
        notebook = json.loads(path.read_bytes())
        if not with_ids:
            notebook["metadata"] = {}
            for cell in notebook["cells"]:
                del cell["id"]
        hand_in(tmp_path / "in", {path.name: notebook})
    cli.main(["grade", str(tmp_path / "in"), "--out", str(tmp_path)])
    rows = rows_of(tmp_path)
    releases = ("0.2.0", "0.3.0", "0.4.0", "0.4.1")
    later = {f"{release}-{name}": "576" for release in releases for name in ("en", "zh")}
    for release, scores in ({"0.1.0": "454"} | later).items():
        for lab, score in enumerate(scores, start=1):
            row = rows[f"lab{lab}-{release}.json"]
            assert (row["status"], row["score"], row["max_score"]) == ("graded", score, score), row
    for path in tmp_path.glob("feedback/*020_*"):
        assert "Other cells" not in path.read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore:Proactor event loop")
@pytest.mark.parametrize("path", sorted(RELEASED.glob("lab*.json")), ids=lambda path: path.stem)
def test_released_notebooks_still_run(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    lines = notebook.cells[-1].outputs[-1].data["text/plain"].partition("\n\n")[0].split("\n")
    assert [line[0] for line in lines] == ["✓"] * str(notebook).count("'source': 'check(")
