"""The docs' examples, and the shape of the project."""

import ast
import doctest
import re
import subprocess
import sys
import tomllib

import pytest
import yaml

from labcore import requirements
from labcore.shipped import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"])
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
MAY_IMPORT = {
    "estimators": {"estimators"},
    "tables": {"estimators", "tables", "shipped"},
    "explore": {"estimators", "tables", "explore", "homework", "requirements"},
    "homework": {"estimators", "tables", "homework", "shipped"},
    "labs": {"estimators", "homework", "labs"},
    "teacher/editions": {"homework", "shipped", "editions"},
    "teacher/html": {"editions", "html"},
    "teacher/handout": {"tables", "homework", "shipped", "requirements", "editions", "handout"},
    "teacher/site": {"tables", "homework", "explore", "editions", "html", "handout", "site"},
    "teacher/grading": {"tables", "homework", "shipped", "editions", "html", "grading"},
}


def imports(folder):
    for path in (ROOT / "labcore" / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (name.name.split(".") for name in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level
                yield from ([*node.module.split("."), name.name] for name in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    ours = [name for name in imports(layer) if name[0] == "labcore"]
    folders = {name[2] if name[1] == "teacher" else name[1] for name in ours}
    assert folders <= {*MAY_IMPORT[layer], "language", "result_table"}
    outside = {name[0] for name in imports(layer)} - sys.stdlib_module_names - {"labcore"}
    assert not outside & {"scipy", "sklearn"}
    assert layer != "estimators" or outside == {"numpy"}


def test_importing_labcore_is_light():
    code = "import labcore, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code]).decode().split()
    assert not {"matplotlib", "IPython", "ipywidgets", "nbformat", "openpyxl"} & set(loaded)


def test_importing_the_explorers_changes_no_setting_of_matplotlib():
    code = """import matplotlib as m; before = dict(dict.items(m.rcParams))
from labcore import explore, load
explore.samples(*load("mle_samples"))._repr_mimebundle_()
assert dict(dict.items(m.rcParams)) == before"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_handout_knows_the_same_floors():
    floors = {f"{name}>={floor}" for name, floor in requirements.FLOORS.items()}
    assert floors <= set(PROJECT["project"]["dependencies"])


def test_conda_and_pip_ask_for_the_same_packages():
    conda = yaml.safe_load((ROOT / "environment.yml").read_bytes())
    assert conda["channels"] == ["conda-forge", "nodefaults"]
    *packages, from_pip = conda["dependencies"]
    assert from_pip == {"pip": ["-e ."]}
    wanted = [*PROJECT["project"]["dependencies"], *PROJECT["dependency-groups"]["test"]]
    wanted = [
        each for each in wanted if not re.search("language-pack|math-core", each)
    ]  # pip adds those
    wanted += ["pip", f"python{PROJECT['project']['requires-python']}"]
    assert sorted(name.replace("matplotlib-base", "matplotlib") for name in packages) == sorted(
        wanted
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_docs_examples_and_links(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists()
    for source, names in ((block, {}) for block in re.findall(r"```python\n(.*?)```", text, re.S)):
        exec(source, names)
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.S))
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_no_test_file_imports_another():
    for path in (ROOT / "tests").rglob("*.py"):
        assert not re.search(r"(?m)^ *(from|import) tests\S*[. ]test_", path.read_text("utf-8"))
