"""Put the lessons into the wheel, and nothing else that JupyterLab has left beside them."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Lessons(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        for path in Path(self.root, "notebooks").rglob("[0-9][0-9]_*.ipynb"):
            if ".ipynb_checkpoints" not in path.parts and "-Copy" not in path.name:
                place = path.relative_to(self.root).as_posix()
                build_data["force_include"][place] = f"labcore/{place}"
