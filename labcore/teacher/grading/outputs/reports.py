"""A student's lab report, and the templates that the other pages share with it."""

from dataclasses import replace
from typing import Any

import jinja2
from markupsafe import Markup

from labcore.homework.judge import STATUS_STYLES
from labcore.language import current_language, in_current_language, tr, using_language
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
TEMPLATES.globals.update(looks=STATUS_STYLES, tr=tr, language=current_language)
TEMPLATES.globals["typed_style"] = Markup(render.STYLE.read_text(encoding="utf-8"))
TEMPLATES.filters.update(
    comment=lambda text: render.render(text, keep_lines=True),
    cell=render.render_cell,
    outputs=render.render_outputs,
    in_current_language=in_current_language,
    points=lambda points: "" if points is None else str(tidy(round(points, 3))),
)


def render_template(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(**values)


def render_report(work: Work, store: Store) -> bytes:
    """The report is in its notebook's language."""
    whole = without_repeated_outputs(store.whole(work.hand_in.reading))
    with using_language(whole.language):
        return render_template("report.html", work=work, whole=whole).encode(errors="replace")


def report_inputs(work: Work) -> list[Any]:
    """All that a report is made from."""
    answers = [(a.mark, a.points, a.comment, a.criteria) for a in work.answers.values()]
    marks = [work.worth, work.adjustment, answers, bool(work.outstanding)]
    return [work.student, work.hand_in.reading.whole, work.hand_in.came_with, work.verdict, marks]


def without_repeated_outputs(submission: Submission) -> Submission:
    """A cell that defines several exercises shows its outputs under the first alone."""
    code, seen = {}, set()
    for name, cell in submission.code.items():
        code[name] = replace(cell, outputs=[]) if cell.number in seen else cell
        seen.add(cell.number)
    return replace(submission, code=code)
