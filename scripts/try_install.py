"""Use this Python's labcore as a new user would, away from the checkout."""

import csv
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

SOLVED = Path(__file__).resolve().parent.parent / "tests/samples/released/lab2-0.1.0.json"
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
    assert len(notebooks) == 3, notebooks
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
    os.chdir(SOLVED.parent)  # Windows cannot remove the working folder
print("This install works.")
