"""A student's lab report, and the templates that the other pages share with it."""

from dataclasses import replace
from typing import Any

import jinja2
from markupsafe import Markup

from labcore.homework.judge import STATUS_STYLES
from labcore.language import current_language, in_current_language, tr, using_language
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.intake.attachments import short_name
from labcore.teacher.grading.record.graded_lab import GradedLab
from labcore.teacher.grading.record.ledger import tidy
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
    short_name=short_name,
    in_current_language=in_current_language,
    points=lambda points: "" if points is None else str(tidy(round(points, 3))),
)


def render_template(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(**values)


def render_report(graded: GradedLab, store: Store) -> bytes:
    """Return a student's report, in the language of their notebook."""
    whole = without_repeated_outputs(store.whole(graded.file))
    with using_language(whole.language):
        return render_template("report.html", graded=graded, whole=whole).encode(errors="replace")


def report_inputs(graded: GradedLab) -> list[Any]:
    """Return all that a report is made from, so that it is written again only if that changes."""
    file = graded.file
    items = [(one.mark, one.given, one.points, one.comment, one.criteria) for one in graded.items]
    marks = [graded.adjustment, items, bool(graded.outstanding)]
    return [graded.student, file.whole, [one.name for one in file.attachments], file.verdict, marks]


def without_repeated_outputs(submission: Submission) -> Submission:
    """Return a copy in which a cell that defines several exercises shows its outputs once."""
    code, seen = {}, set()
    for name, cell in submission.code.items():
        code[name] = replace(cell, outputs=[]) if cell.number in seen else cell
        seen.add(cell.number)
    return replace(submission, code=code)
