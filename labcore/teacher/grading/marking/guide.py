"""Start the model answers and the criteria from the marking guide.

Each row names its question by topic, so a reworded question gets none of another's criteria.
"""

import re
from pathlib import Path

from labcore import shipped
from labcore.language import LANGUAGES, Translations, tr
from labcore.teacher.grading.errors import CannotGrade
from labcore.teacher.grading.record.decisions import Decisions

IN_A_CLONE = [shipped.ROOT / "docs/marking.md", shipped.ROOT / "docs/zh/marking.md"]
_ROW = re.compile(
    r"(?m)^\|[^|]*<!-- (?P<topic>q\w+)(?P<experiment> experiment)? -->(?P<rest>.*)\|$"
)


def import_guide(paths: list[Path], decisions: Decisions) -> None:
    """Record what the guide says, for each topic on which nothing has been decided."""
    texts: dict[str, list[Translations]] = {}  # by topic: the model answer, and then the criteria
    about_the_experiment = set()
    for path in paths or [path for path in IN_A_CLONE if path.exists()]:
        guide = path.read_text(encoding="utf-8-sig", errors="replace")
        language = "zh" if re.search("[\u3400-\u9fff]", guide) else "en"
        rows = list(_ROW.finditer(guide))
        if not rows:
            raise CannotGrade(tr("{path} is not a marking guide, like docs/marking.md", path=path))
        for row in rows:
            cells = [cell.strip() for cell in row["rest"].split("|")[1:]]
            known = texts.setdefault(
                row["topic"], [dict.fromkeys(LANGUAGES, cell) for cell in cells]
            )
            for text, cell in zip(known, cells, strict=False):
                text[language] = cell
            if row["experiment"]:
                about_the_experiment.add(row["topic"])

    for topic, (model, *criteria) in texts.items():
        start = {
            "model": model,
            "experiment": topic in about_the_experiment,
            "criteria": [
                dict(id=str(number), text=text, share=1 / len(criteria))
                for number, text in enumerate(criteria, start=1)
            ],
        }
        for kind, value in start.items():
            if (kind, topic) not in decisions.history:
                decisions.decide("labcore", (kind, topic), value, origin="the guide")
