"""Use this Python's labcore as a new user would, away from the checkout."""

import csv
import json
import os
import runpy
import shutil
import subprocess
import sysconfig
import tempfile
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import nbformat

SOLVED = Path(__file__).resolve().parent.parent / "tests/samples/released/lab2-0.1.0.json"
perceptron = SimpleNamespace(**runpy.run_path(str(SOLVED.parents[2] / "support/perceptron.py")))
PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
LABCORE, JUPYTER = (str(shutil.which(name, path=PATH)) for name in ("labcore", "jupyter"))

with tempfile.TemporaryDirectory(prefix="实验 ") as folder:
    os.chdir(folder)
    command = [LABCORE, "open", "--language", "en", "--no-browser", "--allow-root"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        started = any(b"/lab?token=" in line for line in server.stderr or [])
        server.terminate()
        server.communicate()
    assert started, "JupyterLab did not start"

    notebooks = sorted(Path("labs").glob("*.ipynb"))
    assert len(notebooks) >= 3, notebooks
    subprocess.run([JUPYTER, "execute", *notebooks], check=True, env=os.environ | {"PATH": PATH})

    shutil.copy(SOLVED, "张三 实验二.ipynb")
    subprocess.run([LABCORE, "grade", "张三 实验二.ipynb", "--out", "成绩"], check=True)
    with Path("成绩/grades.csv").open(encoding="utf-8-sig") as file:
        assert [row["score"] for row in csv.DictReader(file)] == ["5"]

    subprocess.run([LABCORE, "handout", "labs.zip", "--language", "zh"], check=True)
    shutil.unpack_archive("labs.zip", "学生")
    (handout,) = Path("学生").iterdir()
    starter = (
        ["cmd", "/c", r".\start-windows.bat"]
        if os.name == "nt"
        else ["sh", "start-mac-linux.command"]
    )
    # It makes its environment in the home folder. pip keeps the settings of the real one.
    own = {"XDG_CONFIG_HOME": str(Path.home() / ".config"), **os.environ}
    own |= {"HOME": folder, "USERPROFILE": folder}
    options = dict(cwd=handout, env=own, input=b"\n", stdout=subprocess.PIPE, check=True)
    assert b"\n4." in subprocess.run([*starter, "--version"], **options).stdout, "no JupyterLab 4"
    (ready,) = Path(".labcore").resolve().glob("*/ready")
    scripts = ready.with_name("Scripts" if os.name == "nt" else "bin")
    own["PATH"] = f"{scripts}{os.pathsep}{PATH}"
    subprocess.run([scripts / "jupyter", "execute", *handout.glob("*.ipynb")], check=True, env=own)

    subprocess.run([LABCORE, "publish", "pages", "--lab", "1"], check=True)
    assert b'connect("film-0"' in Path("pages/lab1.html").read_bytes()

    # A lab of the teacher's own, from the handout to a grade on the marking page.
    Path("labs/exercises.py").write_text(perceptron.EXERCISES, encoding="utf-8")
    nbformat.write(perceptron.lesson(), "labs/04_perceptron.ipynb")
    subprocess.run([LABCORE, "handout", "lab4.zip", "--lab", "4"], check=True)
    shutil.unpack_archive("lab4.zip", "lab4")
    worked = nbformat.read(next(Path("lab4").glob("*/*.ipynb")), 4)
    worked.cells[1].source = "Name: Li Si\n\nStudent number: 0002"
    (exercise,) = (cell for cell in worked.cells if "def perceptron_step" in cell.source)
    exercise.source = perceptron.RIGHT
    nbformat.write(worked, "li.ipynb")
    subprocess.run(
        [LABCORE, "grade", "li.ipynb", "--out", "4", "--handout", "lab4.zip"], check=True
    )
    with subprocess.Popen([LABCORE, "mark", "4", "--no-browser"], stdout=subprocess.PIPE) as server:
        address = next(line for line in server.stdout if line.startswith(b"http")).decode().strip()
        start, _, token = address.partition("?token=")
        body, headers = b'{"view": {"screen": "class"}}', {"Authorization": f"token {token}"}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        reply = opener.open(urllib.request.Request(f"{start}screen", body, headers)).read()
        server.terminate()
    assert "<b>33</b>" in json.loads(reply)["html"], "one point of three"
    os.chdir(SOLVED.parent)  # Windows cannot remove the working folder
print("This install works.")
