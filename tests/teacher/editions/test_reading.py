"""A notebook, read as a difference from its edition. Nothing that a student typed is lost."""

import html
import itertools
import json
import re
from types import SimpleNamespace

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labcore.teacher.editions import handouts
from labcore.teacher.editions.cells import read_notebook
from labcore.teacher.editions.edition import edition_of
from labcore.teacher.editions.handouts import releases
from labcore.teacher.editions.recognise import origins, recognise
from labcore.teacher.editions.submission import as_text, read_submission
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.outputs import reports
from labcore.teacher.grading.outputs.rows import all_else
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.facts import File
from labcore.teacher.grading.record.graded_lab import GradedLab
from labcore.teacher.grading.running.steps import steps_of
from tests.support.grading import as_bytes, hand_in, zipped
from tests.support.notebooks import (
    PICTURE,
    answered,
    blank,
    cell_with,
    insert,
    solved,
    with_text,
    without,
)

KNOWN = origins([])
EVERY_EDITION = [edition for release in releases() for edition in release.editions]


def submission_of(notebook):
    cells = read_notebook(as_bytes(notebook))
    return read_submission(cells, recognise(cells, KNOWN)[0].edition)


def doubts_of(notebook):
    return [doubt["en"] for doubt in recognise(read_notebook(as_bytes(notebook)), KNOWN)[1]]


def report_of(submission):
    """The report of a notebook that nobody has marked, as its reader sees it."""
    decisions = Decisions(SimpleNamespace(decisions=lambda skip: []))
    graded = GradedLab(Student("", ""), File("a", "a", "", "", [], submission, "", []), decisions)
    report = reports.render_template("report.html", graded=graded, whole=submission)
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", report, flags=re.DOTALL))


@pytest.fixture(params=["with ids", "ids lost"])
def reading(request):
    def of(notebook):
        if request.param == "ids lost":
            for cell in notebook.cells:
                cell.pop("id", None)
        return submission_of(notebook)

    return of


def answers(submission):
    return {n: as_text(each.answer) for n, each in submission.written.items() if each.answer}


def others(submission):
    return [cell.source for cell in submission.other]


# Each TOKEN becomes a word that no other text has.
TYPING = [
    *(
        "TOKEN",
        "\n\nTOKEN\n",
        "**Answer 1.2:** TOKEN",
        "\n**答 2.1：** TOKEN",
        "\n1.2 TOKEN",
        "3.4：TOKEN",
    ),
    *("\n**Question 1.3.** TOKEN", "\n$$\nx_1 + \\text{TOKEN}\n$$\n", "$\\text{TOKEN} % TOKEN$"),
    *(
        "\nName: TOKEN",
        "学号：TOKEN",
        "# TOKEN",
        "\n## Hand in\nTOKEN",
        "*write your answer here* TOKEN",
    ),
    *("<!-- TOKEN -->", "a<b TOKEN c>d", "[a](TOKEN)", "\n[1]: TOKEN\n", "<script>TOKEN</script>"),
    *("\n|a|\n|-|\n|b|TOKEN|\n", "\ndef mle_mean(X): TOKEN", "\nwith experiment(): TOKEN"),
    *('\nstudent_number = "TOKEN"', "\nprogress(1) TOKEN", "```TOKEN\n"),
]
ACTS = [
    "type",
    "type",
    "new text",
    "new code",
    "print",
    "split",
    "merge",
    "copy",
    "move",
    "retype",
    "delete",
]
EDIT = st.tuples(
    st.sampled_from(ACTS),
    st.integers(-16, 2) | st.integers(0, 200),  # most often the name cell and the homework
    st.floats(0, 1),
    st.sampled_from(TYPING),
)


def edited(edition, edits):
    """Do to an edition what a student might. Give its cells."""
    cells = [dict(cell_type=p.cell.kind, source=p.cell.source, id=p.cell.id) for p in edition.parts]
    numbers = itertools.count()
    for turn, (act, where, how_far, typing) in enumerate(edits):
        text = re.sub("TOKEN", lambda _: f" zq{next(numbers)}qz ", typing)
        place = where % len(cells)
        cell, new_id = cells[place], f"new{turn}"
        cut = round(how_far * len(cell["source"]))
        before, after = cell["source"][:cut], cell["source"][cut:]
        if act == "type":
            cell["source"] = before + text + after
        elif act in ("new text", "new code"):
            kind = "code" if act == "new code" else "markdown"
            cells.insert(place + 1, dict(cell_type=kind, source=text, id=new_id))
        elif act == "print":
            outputs = [dict(output_type="stream", text=text)]
            cells.insert(place, dict(cell_type="code", source="f()", id=new_id, outputs=outputs))
        elif act == "split":
            halves = [cell | dict(source=before), cell | dict(source=after)]
            halves[turn % 2]["id"] = new_id
            cells[place : place + 1] = halves
        elif act == "merge" and place + 1 < len(cells):
            lower = cells.pop(place + 1)
            cell.update(source=f"{cell['source']}\n\n{lower['source']}", outputs=[])
            cell["id"] = (cell, lower)[turn % 2]["id"]
        elif act == "copy":
            cells.insert(
                round(how_far * len(cells)), cell | dict(id=(new_id, cell["id"])[turn % 2])
            )
        elif act == "move":
            cells.insert(round(how_far * len(cells)), cells.pop(place))
        elif act == "retype":
            cell.update(cell_type="markdown" if cell["cell_type"] == "code" else "code", outputs=[])
        elif act == "delete":
            del cells[place]
    return cells


@settings(max_examples=300)
@given(st.sampled_from(EVERY_EDITION), st.lists(EDIT, min_size=1, max_size=12), st.booleans())
def test_every_token_that_was_typed_is_in_the_report(edition, edits, strip_ids):
    cells = edited(edition, edits)
    for cell in cells if strip_ids else []:
        del cell["id"]
    content = json.dumps(dict(cells=cells))
    tokens = set(re.findall(r"zq\d+qz", content))
    submission = read_submission(read_notebook(content.encode()), edition)
    if tokens:
        report = report_of(submission)
        assert [token for token in tokens if token not in report] == []


@given(st.sampled_from(EVERY_EDITION), st.data(), st.booleans())
def test_what_is_only_repeated_from_the_lesson_is_kept_too(edition, data, whole_cell):
    lesson = [
        p.cell.source for p in edition.parts if p.role.name == "LESSON" and p.cell.kind != "code"
    ]
    quoted = data.draw(st.sampled_from(lesson))
    if not whole_cell:
        quoted = data.draw(st.sampled_from([line for line in quoted.split("\n") if line.strip()]))
    cells = [dict(cell_type=p.cell.kind, source=p.cell.source) for p in edition.parts]
    first_answer = next(p for p in edition.parts if p.role.name == "ANSWER")
    cells.insert(first_answer.cell.number, dict(cell_type="markdown", source=quoted))
    submission = read_submission(read_notebook(as_bytes(dict(cells=cells))), edition)
    assert quoted in [cell.source for cell in submission.cells().values()]


@pytest.mark.parametrize("edition", EVERY_EDITION, ids=lambda each: each.id)
@pytest.mark.parametrize("with_ids", [True, False])
def test_each_edition_is_known_and_untouched(edition, with_ids):
    cells = [
        dict(cell_type=p.cell.kind, source=p.cell.source, id=p.cell.id * with_ids)
        for p in edition.parts
    ]
    submission = submission_of(dict(cells=cells))
    assert (submission.edition, submission.untouched) == (edition.id, True)
    assert doubts_of(dict(cells=cells)) == []


@pytest.mark.parametrize(
    "text",
    [
        "**Name (姓名):** 张三\n\n**Student number (学号):** 0012 自动化1班",
        "**Name (姓名):** *张三*\n\n**Student number (学号):** *００１２*",
        "**Name (姓名):**张三 *type here*\n\n**Student number (学号):**\n0012",
        "姓名：张三　学号：0012 班级：2班",
        "姓名：张三学号：0012",
        "**Name（姓名）：** *type here*\n张三<br>\n\n学号 0012",
        "- name: 张三\n- student id: 0012",
        "姓名：张三\n\n学号：00 12",
        "姓名：张三\n\n学号：0012 2024-03-01",
        "姓名：张三\n\n学号：2024级 自动化2301 0012",
    ],
)
def test_names_as_students_type_them(text, reading):
    cell_with(notebook := blank(1), "**Name").source = text
    found = reading(notebook)
    assert (found.name, found.number, answers(found)) == ("张三", "0012", {})


def test_a_blank_number_is_not_taken_from_the_lessons_code(reading):
    found = reading(solved(2, "张三", language="zh"))
    assert (found.name, found.number, found.other) == ("张三", "", [])


@pytest.mark.parametrize(
    "text",
    ["One.\n\n**Answer 1.2:** Two.", "1. One.\n2. Two.", "一。\n第二问：二。", "One. 1.2: Two."],
)
def test_an_answer_typed_in_the_cell_of_the_one_before_is_shown_for_both(reading, text):
    found = reading(answered(blank(1), q1=text))
    assert answers(found) == {"1.1": text}
    assert as_text(all_else(found)) == text


@pytest.mark.parametrize(
    "note", ["My spread was\n1.2 times larger", "So\n$$\na = b\n$$", "1.1 实验目的"]
)
@pytest.mark.parametrize("after", ["progress(", "## Hand in", "**Name"])
def test_a_note_stays_whole_and_could_be_any_empty_answer(reading, note, after):
    found = reading(with_text(answered(blank(1), q1="Mine."), after, note))
    assert (answers(found), others(found)) == ({"1.1": "Mine."}, [note])
    assert note in as_text(all_else(found))


def test_a_figure_under_an_answer_is_part_of_it(reading):
    notebook = insert(answered(blank(1), q1="See the figure."), "**Question 1.2", "plot()")
    picture = {"image/png": PICTURE.partition(",")[2]}
    cell_with(notebook, "plot()").outputs = [nbformat.v4.new_output("display_data", picture)]
    text, code = reading(notebook).written["1.1"].answer
    assert (text.source, code.source, code.outputs[0].value) == (
        "See the figure.",
        "plot()",
        PICTURE,
    )


def test_code_between_a_question_and_its_answer_is_a_part_of_the_answer():
    def handed_out():
        return insert(blank(1), "**Answer 1.2", "# Plot the two fits here")

    edition = edition_of(read_notebook(as_bytes(handed_out())), 1, "")
    assert read_submission(read_notebook(as_bytes(handed_out())), edition).untouched
    notebook = answered(handed_out(), q2="See above.")
    cell = cell_with(notebook, "# Plot the two")
    cell.id = next(part.cell.id for part in edition.parts if part.cell.source == cell.source)
    cell.source += "\nplot()"
    submission = read_submission(read_notebook(as_bytes(notebook)), edition)
    assert answers(submission) == {"1.2": f"```python\n{cell.source}\n```\n\nSee above."}
    assert others(submission) == []


def test_a_cell_that_says_which_answer_it_is(reading):
    notebook = with_text(blank(1), "progress(", "答 1.3：因为。", "It goes on.")
    assert answers(reading(notebook)) == {"1.3": "因为。\n\nIt goes on."}


def test_an_answer_without_its_marker_or_in_the_questions_cell(reading):
    notebook = blank(1)
    cell_with(notebook, "**Question 1.1").source += "\n乘以100"
    cell_with(notebook, "**Answer 1.2").source = "I replaced the marker."
    found = reading(notebook)
    assert answers(found) == {"1.2": "I replaced the marker."}
    assert "乘以100" in as_text(all_else(found))


def reworded():
    cell_with(notebook := solved(1), "**Question 1.1").source = "**Question 1.1.** Another?"
    return notebook


@pytest.mark.parametrize(
    ("notebook", "doubt"),
    [
        (without(solved(1), "**Question 1.2", "**Answer 1.2"), "lacks question 1.2"),
        (with_text(solved(1), "**Answer 1.4", "**Question 1.9.** New?"), "has a question 1.9"),
        (insert(solved(1), "progress(", "check(best_h)"), "checks best_h"),
        (reworded(), "1.1 is reworded"),
    ],
    ids=range(4),
)
def test_what_a_teacher_may_have_changed_is_asked_about(notebook, doubt):
    (found,) = doubts_of(notebook)
    assert doubt in found
    assert "--handout" in found


def sources_run(notebook):
    cells = read_notebook(as_bytes(notebook))
    return [
        step.statement.meaning for step in steps_of(cells.cells, recognise(cells, KNOWN)[0].edition)
    ]


def test_what_runs_depends_on_the_code_and_not_on_its_spelling():
    plain, commented = solved(1), solved(1)
    for cell in commented.cells:
        if cell.cell_type == "code" and "experiment(" not in cell.source:
            cell.source = f"# lab_1 answer, label, by_hand\n{cell.source}"
    assert sources_run(commented) == sources_run(plain)
    assert "by_hand" not in str(sources_run(plain))
    local = solved(1, mle_mean="def mle_mean(X):\n    by_hand = 1\n    return by_hand")
    assert len(sources_run(local)) == len(sources_run(plain))
    for use in ("by_hand", "globals()['by' + '_hand']"):
        needs_it = solved(1, mle_mean=f"def mle_mean(X):\n    return {use}")
        assert "Name(id='by_hand', ctx=Store())" in str(sources_run(needs_it))


def test_releases_are_in_the_order_of_their_numbers(tmp_path, monkeypatch):
    numbers = ["0.2.0", "0.9.1", "0.10.0"]
    hand_in(tmp_path, {f"{number}.zip": zipped({"top/number": number}) for number in numbers})
    monkeypatch.setattr(handouts, "RELEASED", tmp_path)
    frozen = releases.__wrapped__()[:-1]
    assert [release.files["number"].decode() for release in frozen] == numbers
