"""Write the results: two spreadsheets, a page for each student, and one for the teacher."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from labcore.homework.checking import LOOKS
from labcore.homework.exercises import EXERCISES, LABS
from labcore.homework.grader.grade import Grade
from labcore.homework.grader.submission import questions
from labcore.tables.save import save_table

RESULTS = ("grades.csv", "grades.xlsx", "summary.html", "feedback")
_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)


def write_reports(grades: list[Grade], out: Path) -> None:
    (feedback := out / "feedback").mkdir(parents=True, exist_ok=True)
    sheet = _sheet(grades)
    for suffix in (".xlsx", ".csv"):
        save_table(sheet, out / f"grades{suffix}", overwrite=True)
    for earlier in feedback.glob("*.feedback.html"):
        earlier.unlink()
    asked = {lab: questions(lab) for lab in LABS}
    pages = _page_names(grades)
    for grade in grades:
        _render("feedback.html", feedback / pages[grade.file], grade=grade, questions=asked)
    scored = [(g.submission.lab, g) for g in grades if g.submission and g.score is not None]
    labs = {lab: [grade for its, grade in scored if its == lab] for lab in LABS}
    _render(
        "summary.html",
        out / "summary.html",
        grades=grades,
        pages=pages,
        questions=asked,
        labs={lab: (group, _by_exercise(group)) for lab, group in labs.items() if group},
    )


def _sheet(grades: list[Grade]) -> pd.DataFrame:
    rows = [
        {
            "file": grade.file,
            **{key: getattr(grade.submission, key, None) for key in ("name", "student_id", "lab")},
            "status": grade.status,
            "score": grade.score,
            "max_score": len(grade.outcome.results) or None,
            "note": grade.note,
            **dict.fromkeys(EXERCISES),
            **{result.name: int(result.status == "passed") for result in grade.outcome.results},
        }
        for grade in grades
    ]
    return pd.DataFrame(rows, dtype=object)


def _by_exercise(grades: list[Grade]) -> list[dict[str, Any]]:
    return [
        {
            "name": results[0].name,
            "counts": Counter(result.status for result in results),
            "mistakes": Counter(r.hint for r in results if r.status in ("wrong", "error")),
        }
        for results in zip(*(grade.outcome.results for grade in grades), strict=True)
    ]


def _page_names(grades: list[Grade]) -> dict[str, str]:
    """Names that every file system takes, and tells apart."""
    pages: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for grade in grades:
        stem = re.sub(r"[^\w()-]+", "_", grade.file.removesuffix(".ipynb"))[-55:]
        taken[stem.casefold()] += 1
        copy = taken[stem.casefold()]
        pages[grade.file] = f"{stem}{f'.{copy}' if copy > 1 else ''}.feedback.html"
    return pages


def _render(template: str, path: Path, **values: Any) -> None:
    page = _PAGES.get_template(template).render(looks=LOOKS, **values)
    path.write_text(page, encoding="utf-8", errors="replace")
