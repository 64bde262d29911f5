"""Open JupyterLab on the folder above this one. The first time, make an environment for it."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
REQUIREMENTS = HERE / "requirements.txt"


def environment() -> Path:
    """Return the Python of the virtual environment, and create the environment if it is missing.

    It lies outside the handout, so that a later handout can use it too.
    """
    made_for = REQUIREMENTS.read_bytes() + os.fsencode(sys.executable + sys.version)
    # Avoid AppData, where Windows redirects the writes of the Microsoft Store's Python. Keep the
    # path short, since JupyterLab's own paths come near Windows' limit of 260 characters.
    folder = Path.home() / ".labcore" / hashlib.sha256(made_for).hexdigest()[:6]
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if (folder / "ready").exists():
        return python
    print("@INSTALLING@", folder, sep="\n", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", folder]) or not python.exists():
        sys.exit("@NO_ENVIRONMENT@")
    if subprocess.call([python, "-m", "pip", "install", "--prefer-binary", "-r", REQUIREMENTS]):
        sys.exit("@NO_PACKAGES@")
    (folder / "ready").touch()
    return python


def main() -> int:
    # --installed means that uv has already installed the packages.
    options = [option for option in sys.argv[1:] if option != "--installed"]
    python = sys.executable if "--installed" in sys.argv else str(environment())
    print("@STARTING@", flush=True)
    folders = filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), str(HERE)])
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(folders)
    try:
        return subprocess.call([python, "-m", "jupyterlab", *options], cwd=HERE.parent)
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main())
