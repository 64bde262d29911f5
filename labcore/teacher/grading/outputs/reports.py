"""A student's lab report, and the templates that the other pages share with it."""

import re
from dataclasses import replace
from typing import Any

import jinja2
from markupsafe import Markup

from labcore.homework.judge import STATUS_STYLES
from labcore.language import current_language, in_current_language, tr, using_language
from labcore.teacher.editions.cells import Cell
from labcore.teacher.editions.submission import Submission
from labcore.teacher.grading.intake.attachments import short_name
from labcore.teacher.grading.record.graded_lab import GradedLab
from labcore.teacher.grading.record.ledger import tidy
from labcore.teacher.grading.record.store import Store
from labcore.teacher.html import render

_RESULT_OF_A_CHECK = re.compile(r"\W \w+[:：]")  # such as "✗ mle_mean: wrong"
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
    comment=render.plain_text,
    markdown=lambda text: render.render(text, keep_lines=True),
    printed=render.render_printed,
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
    whole = as_reported(store.whole(graded.file))
    with using_language(whole.language):
        return render_template("report.html", graded=graded, whole=whole).encode(errors="replace")


def report_inputs(graded: GradedLab) -> list[Any]:
    """Return all that a report is made from, so that it is written again only if that changes."""
    file = graded.file
    items = [(one.mark, one.given, one.points, one.comment, one.criteria) for one in graded.items]
    marks = [graded.adjustment, items, bool(graded.outstanding)]
    return [graded.student, file.whole, [one.name for one in file.attachments], file.verdict, marks]


def as_reported(submission: Submission) -> Submission:
    """Return a copy with the outputs that a report shows.

    A cell that defines several exercises shows its outputs once. What `check` said is left out,
    because the grader has checked again, perhaps with an exercise that has been corrected since.
    """
    code, seen = {}, set()
    for name, cell in submission.code.items():
        code[name] = replace(cell, outputs=[]) if cell.number in seen else _without_checks(cell)
        seen.add(cell.number)
    return replace(submission, code=code, other=list(map(_without_checks, submission.other)))


def _without_checks(cell: Cell) -> Cell:
    outputs = [output for output in cell.outputs if not _RESULT_OF_A_CHECK.match(output.value)]
    return replace(cell, outputs=outputs)
