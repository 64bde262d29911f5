"""A student's lab report, and the templates that the other pages share with it."""

from dataclasses import replace
from typing import Any

import jinja2
from markupsafe import Markup

from labcore.homework.judge import LOOKS
from labcore.language import current, shown, speaking, tr
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.record.ledger import Work, tidy
from labcore.teacher.grading.record.store import Store
from labcore.teacher.html import render

TEMPLATES = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [
            jinja2.PackageLoader(__package__),
            jinja2.PrefixLoader(
                {"marking": jinja2.PackageLoader("labcore.teacher.grading.marking")}
            ),
        ]
    ),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals.update(looks=LOOKS, tr=tr, language=current)
TEMPLATES.globals["typed_style"] = Markup(render.STYLE.read_text(encoding="utf-8"))
TEMPLATES.filters.update(
    comment=lambda text: render.render(text, keep_lines=True),
    cell=render.render_cell,
    outputs=render.render_outputs,
    shown=shown,
    points=lambda points: "" if points is None else str(tidy(round(points, 3))),
)


def page(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(**values)


def report(work: Work, store: Store) -> bytes:
    """The report is in its notebook's language."""
    whole = once_each(store.whole(work.hand_in.reading))
    with speaking(whole.language):
        return page("report.html", work=work, whole=whole).encode(errors="replace")


def facts_of(work: Work) -> list[Any]:
    """All that a report is made from."""
    answers = [(a.mark, a.points, a.comment, a.criteria) for a in work.answers.values()]
    marks = [work.worth, work.adjustment, answers, bool(work.outstanding)]
    return [work.student, work.hand_in.reading.whole, work.hand_in.came_with, work.verdict, marks]


def once_each(submission: Submission) -> Submission:
    """A cell that defines several exercises shows its outputs under the first alone."""
    code, seen = {}, set()
    for name, cell in submission.code.items():
        code[name] = replace(cell, outputs=[]) if cell.number in seen else cell
        seen.add(cell.number)
    return replace(submission, code=code)
