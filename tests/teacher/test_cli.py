"""The command line."""

import tomllib
from pathlib import Path

import pytest

from labcore import shipped
from labcore.shipped import ROOT
from labcore.teacher import cli
from tests.support.notebooks import NOTEBOOKS

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("arguments", "folder", "passed_on"),
    [
        ([], "labs", []),
        (["--port", "9000"], "labs", ["--port", "9000"]),
        (["实验 1", "-y"], "实验 1", ["-y"]),
    ],
)
def test_open_copies_but_never_overwrites(tmp_path, monkeypatch, arguments, folder, passed_on):
    started = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", started.append)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")
    monkeypatch.setenv("LABCORE_DATA", "")
    cli.main(["open", *arguments])
    first, second, *_ = (tmp_path / folder / path.name for path in NOTEBOOKS.values())
    first.write_bytes(b"my answers")
    second.unlink()
    cli.main(["open", *arguments])
    assert first.read_bytes() == b"my answers"
    assert second.read_bytes() == NOTEBOOKS[2].read_bytes()
    assert shipped.table("wdbc") == (tmp_path / folder / "data/wdbc.csv").resolve()
    assert started[1] == [f"--ServerApp.root_dir={(tmp_path / folder).resolve()}", *passed_on]


@pytest.mark.parametrize(
    ("arguments", "said", "fails"),
    [
        ("--version", f"labcore {PROJECT['project']['version']}", False),
        ("--help", "grade", False),
        ("open --help", "options for JupyterLab", False),
        ("", "required", True),
        ("opne", "invalid choice", True),
        ("open file", "a folder is needed", True),
        ("open file/labs", "file", True),
        ("grade .", "--out", True),
        ("grade nowhere --out out", "no file or folder named nowhere", True),
        ("grade empty --out out", "holds no files", True),
        ("grade . --out file", "a folder is needed", True),
        ("grade . --out out --timeout -1", "positive number", True),
    ],
)
def test_the_command_answers_in_a_sentence(tmp_path, monkeypatch, capsys, arguments, said, fails):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    Path("empty").mkdir()
    with pytest.raises(SystemExit) as ending:
        cli.main(arguments.split())
    assert bool(ending.value.code) == fails
    assert said in "".join(capsys.readouterr()) + str(ending.value.code)
