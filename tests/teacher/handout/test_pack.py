"""The one file that a teacher posts."""

import os
import shutil
import subprocess
import sys
import zipfile

import nbclient
import nbformat
import pytest

from labcore import shipped
from labcore.teacher import cli
from labcore.teacher.handout import pack
from tests.support.grading import hand_in
from tests.support.notebooks import EDITIONS, EXERCISES, NOTEBOOKS, blank, insert

WINDOWS = sys.platform == "win32"


def unzipped(folder, *options):
    cli.main(["handout", str(folder / "labs.zip"), *options])
    with zipfile.ZipFile(folder / "labs.zip") as archive:
        archive.extractall(folder / "我的 作业")
        (top,) = {name.partition("/")[0] for name in archive.namelist()}
    return folder / "我的 作业" / top


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pack, "run_in_new_kernel", lambda *_: None)  # test_own_course.py runs them


@pytest.mark.parametrize("language", EDITIONS)
def test_it_holds_the_students_part_and_nothing_of_the_teachers(language, tmp_path):
    folder = unzipped(tmp_path, "--language", language)
    wanted = {path.name for path in EDITIONS[language].values()}
    assert {path.name for path in folder.rglob("*.ipynb")} == wanted
    assert not list(folder.glob("labcore/teacher")) + list(folder.rglob("*marking*"))
    for path in folder.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        assert not [name for name in EXERCISES if f"def {name}(" in text]
    guide = (folder / "README.txt").read_text(encoding="utf-8-sig")
    assert ("镜像" if language == "zh" else "mirror") in guide


@pytest.mark.filterwarnings("ignore:Proactor event loop")
def test_unzip_open_and_run_uses_its_own_labcore_and_survives_an_endless_loop(tmp_path):
    folder = unzipped(tmp_path, "--language", "zh")
    notebook = nbformat.read(folder / EDITIONS["zh"][1].name, as_version=4)
    more = """import sys, labcore
assert labcore.__file__.startswith(__import__("os").getcwd()), labcore.__file__
assert not {"jinja2", "markdown_it", "msgspec", "xlrd", "nbformat"} & set(sys.modules)
labcore.homework.answers.NOTEBOOK.seconds = 0.5
def mle_mean(X):
    while True: pass
print(check(mle_mean))
del mle_mean"""
    nbclient.execute(insert(notebook, "progress(", more), cwd=str(folder))
    assert "是不是有死循环" in notebook.cells[-2].outputs[0].text


def test_a_later_handout_replaces_no_work(tmp_path):
    first = unzipped(tmp_path)
    (work := first / NOTEBOOKS[1].name).write_bytes(b"my answers")
    assert unzipped(tmp_path) != first
    assert work.read_bytes() == b"my answers"


def test_it_finds_the_folder_that_the_teacher_edited(tmp_path, monkeypatch):
    name = NOTEBOOKS[2].name
    hand_in(tmp_path, {f"labs/{name}": insert(blank(2), "progress(", "# from your teacher")})
    monkeypatch.setattr(shipped, "INSTALLED", False)
    with pytest.raises(SystemExit, match="differ: pass --notebooks"):
        unzipped(tmp_path)
    assert b"from your teacher" in (unzipped(tmp_path, "--notebooks", "labs") / name).read_bytes()
    monkeypatch.setattr(shipped, "INSTALLED", True)
    assert b"from your teacher" in (unzipped(tmp_path) / name).read_bytes()


def start(folder, **environment):
    """What the starter says, if the user then presses Enter."""
    shell = [os.environ["COMSPEC"], "/c"] if WINDOWS else ["/bin/sh"]
    script = r".\start-windows.bat" if WINDOWS else "start-mac-linux.command"
    options = dict(cwd=folder, input=b"\r\n", capture_output=True, env=os.environ | environment)
    return subprocess.run([*shell, script, "--version"], **options).stdout.decode(errors="replace")


def test_the_starter_says_what_to_do_with_no_python_or_inside_the_zip(tmp_path):
    folder = unzipped(tmp_path)
    assert "Python 3.11 or later was not found" in start(folder, PATH=str(tmp_path))
    (folder / "starter/start.py").unlink()
    assert "Unzip the whole file first" in start(folder)


def test_a_failed_install_is_tried_again(tmp_path):
    folder = unzipped(tmp_path)
    settings = dict(
        HOME=str(tmp_path),
        USERPROFILE=str(tmp_path),
        PIP_NO_INDEX="1",
        PIP_FIND_LINKS=str(tmp_path),
    )
    command = [sys.executable, folder / "starter/start.py"]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True)
    assert b"First start" in done.stdout
    assert b"set a mirror" in done.stderr
    (environment,) = tmp_path.glob(".labcore/*")
    assert not (environment / "ready").exists()

    shutil.rmtree(environment)
    environment.touch()  # a file is in its way
    done = subprocess.run(command, env=os.environ | settings, capture_output=True)
    assert b"could not make an environment" in done.stderr
    assert b"network" not in done.stderr
