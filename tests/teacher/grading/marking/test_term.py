"""The end of a term, on the marking page alone: appeals, penalties, weights and grades."""

import shutil
import socket

import pytest

from labcore.teacher import cli
from labcore.teacher.handout import pack
from tests.support.browser import CHROMIUM, chromium, free_port, marking, need, press
from tests.support.grading import give, grade, hand_in, page, roster, rows_of, sheet_rows
from tests.support.notebooks import blank, cell_with, finished, solved

WRONG = "def mle_mean(X): return X  # WRONG"
COMMENT = "0.954*0.01/(0.954*0.01+x) <b>is</b> $x^2$, not $5 or $6"


@pytest.fixture
def out(tmp_path, quick):
    files = {
        "a1.ipynb": finished("张三", "0001", mle_mean=WRONG, q1="Long.\n\n" * 200),
        "a2.ipynb": solved(2, "张三", "0001"),
        "b1.ipynb": finished("张四", "0002", q1="Longer.\n\n" * 200),
    }
    give(tmp_path, 1, files, *roster(tmp_path, "0001 张三", "0002 张四", "0003 王五"))
    return tmp_path / "out"


@pytest.fixture
def tab(out):
    need(CHROMIUM)
    with marking(out) as (_, address), chromium() as tab:
        tab.goto(address)
        press(tab)
        yield tab


def finish(tab):
    tab.click("[data-action=finish]")
    tab.wait_for_selector("#finished")


def look_for(tab, text):
    press(tab, "l")
    tab.keyboard.insert_text(text)
    press(tab, "Enter")


def first_marks(out):
    return sorted(
        (row["mark"], row["comment"])
        for row in sheet_rows(out, "written", question="1.1")
        if row["mark"] is not None or row["comment"]
    )


@pytest.mark.slow
def test_an_appeal_a_penalty_and_weights(out, tab):
    press(tab, "g")
    look_for(tab, "张")
    assert tab.locator("#gradebook button").all_inner_texts() == ["0001 张三", "0002 张四"]
    look_for(tab, "张三")
    tab.click("#standing button:has-text('Lab 1')")
    press(tab)
    tab.get_by_label("Mark for mle_mean").fill("0.5")
    tab.keyboard.press("Tab")
    tab.keyboard.type(COMMENT)
    press(tab, "Enter")
    assert "4.5 / 10" in tab.inner_text("#standing")
    assert "0.5 (labcore mark" in tab.inner_text("#history-mle_mean")

    penalty = tab.locator(".adjustment input")
    penalty.nth(0).fill("late")
    press(tab, "Enter")
    assert "-10%" in tab.inner_text("#alert")
    penalty.nth(0).fill("-10%")
    penalty.nth(1).fill("two days late")
    press(tab, "Enter")
    assert "3.5 / 10" in tab.inner_text("#standing")

    press(tab, "g")
    tab.get_by_label("Weight of the lab").first.fill("3")
    press(tab, "Enter")
    assert tab.locator("#gradebook b").all_inner_texts() == ["41", "38", "0"]
    finish(tab)
    book = rows_of(out, "gradebook", "student_id")
    assert [row["grade"] for row in book.values()] == ["41", "38", "0"]  # (3 × 0.35 + 7/12) / 4
    report = page(out, "feedback/0001_张三_lab1")
    for text in (
        "Your teacher has set this mark",
        "0.954*0.01/(0.954*0.01+x) &lt;b&gt;",
        "$5 or $6",
    ):
        assert text in report
    assert "<msup>" in report
    assert "two days late" not in report


@pytest.mark.slow
def test_keys_behind_a_slow_save_are_typed_where_they_were_meant(out, tab):
    tab.evaluate(
        """() => { const quick = fetch;
        const wait = () => new Promise(go => setTimeout(go, 400));
        window.fetch = (...all) => wait().then(() => quick(...all)) }"""
    )
    tab.keyboard.type("1cunclear")
    press(tab, "Enter", "Enter", "c", "n", "o", "Enter")
    assert "张" not in tab.inner_text("#answer")
    finish(tab)
    rows = sheet_rows(out, "written", question="1.1")
    assert {(row["mark"], row["comment"]) for row in rows} == {(0.5, "unclear"), (None, "no")}


@pytest.mark.slow
def test_no_key_saves_a_mark_that_was_not_meant(out, tab):
    keys = tab.context.new_cdp_session(tab)
    keys.send("Input.dispatchKeyEvent", dict(type="rawKeyDown", key="ArrowDown", code="Numpad2"))
    press(tab)
    assert tab.input_value("#mark") == ""
    assert tab.eval_on_selector("#answer", "box => box.scrollTop") > 0
    press(tab, "End")
    assert tab.eval_on_selector("#answer", "box => box.scrollTop") > 2000
    for _ in range(4):
        tab.keyboard.down("1")
    tab.keyboard.up("1")
    press(tab, "Enter")
    tab.keyboard.type("0.25")
    press(tab, "Enter")
    tab.keyboard.type("10")
    press(tab, "Enter")
    assert "from 0 to 1" in tab.inner_text("#alert")
    tab.fill("#mark", "")
    finish(tab)
    marks = [row["mark"] for row in sheet_rows(out, "written") if row["mark"] is not None]
    assert sorted(marks) == [0.25, 0.5]


@pytest.mark.slow
def test_criteria_are_edited_without_surprises(out, tab):
    press(tab, "1", "2", "e")
    rows = tab.locator(".criterion")
    rows.nth(0).locator("[lang=en]").fill("Cancelled")
    tab.click("[data-action=cancel]")
    press(tab)
    press(tab, "e")
    assert rows.nth(0).locator("[lang=en]").input_value() == "The three factors"
    rows.nth(0).locator("[lang=en]").fill("The factor $10^4$")
    rows.nth(2).locator("[lang=en]").fill("A unit")
    rows.nth(2).locator(".points").fill("0.25")
    press(tab, "Enter")
    assert "worth more than the question" in tab.inner_text("dialog")
    rows.nth(1).locator(".points").fill("0.25")
    press(tab, "Enter")
    assert tab.locator("#marks math").count() == 1
    assert "added since" in tab.inner_text("#marks")
    assert "1.1 (2)" in tab.inner_text("#bar")
    press(tab, "k", "e")
    assert "1.1 (1)" in tab.inner_text("#bar")
    assert rows.nth(0).locator("[lang=zh]").input_value() == "三个倍数"


@pytest.mark.slow
def test_a_comment_from_another_tab_is_shown_and_kept(out, tab):
    other = tab.context.browser.new_page()
    other.goto(tab.url)
    press(other)
    for writer, text in ((other, "Theirs"), (tab, "Mine")):
        press(writer, "c", *text, "Enter")
    assert tab.input_value("#comment") == "Theirs\nMine"
    press(tab, "c", "Enter")
    finish(tab)
    assert first_marks(out) == [(None, "Theirs\nMine")]


@pytest.mark.slow
def test_one_key_chooses_between_files_and_can_be_changed(out, tab):
    give(out.parent, 1, {"again.ipynb": finished("张四", "0002", q2="", q3="New.")})
    press(tab, "f")
    assert "New." in tab.inner_text(".pair")
    counted = []
    for key in ("1", "2", "u"):
        press(tab, key)
        files = rows_of(out) if grade(None, out) else {}
        counted += [name for name, row in files.items() if "counts in place" in row["note"]]
    assert counted == ["again.ipynb", "b1.ipynb", "again.ipynb"]


@pytest.mark.slow
def test_a_pair_shows_its_differences_and_leads_to_the_mark(tab):
    press(tab, "p")
    assert "Nearly the same notebook" in tab.inner_text("#answer")
    assert "Suppose that x1 was measured" in tab.inner_text("#answer")
    assert "Longer" in "".join(tab.locator("mark").all_inner_texts())
    assert "does not compare pictures" in tab.inner_text("#answer")
    tab.get_by_text("Go to its mark").nth(1).click()
    press(tab)
    assert "Longer." in tab.inner_text("#answer")
    assert tab.locator("#mark").count() == 1


@pytest.mark.slow
def test_a_reworded_question_is_offered_the_earlier_criteria(tmp_path, quick, monkeypatch):
    need(CHROMIUM)
    monkeypatch.setattr(pack, "run_in_new_kernel", lambda *_: None)
    lesson, worked = blank(1), finished("张三", "0001")
    for notebook in (lesson, worked):
        cell = cell_with(notebook, "**Question 1.1")
        cell.source = cell.source.replace("Suppose that", "Say that")
    mine, handout = hand_in(tmp_path / "mine", {"a.ipynb": lesson}), tmp_path / "a.zip"
    cli.main(["handout", str(handout), "--notebooks", str(mine)])
    give(tmp_path, 1, {"a.ipynb": worked | dict(metadata={})}, "--handout", handout)
    with marking(tmp_path / "out") as (_, address), chromium() as tab:
        tab.goto(address)
        press(tab)
        assert "written for an earlier wording" in tab.inner_text("main")
        tab.click("[data-action=adopt]")
        press(tab)
        assert "The three factors" in tab.inner_text("#marks")


def test_the_port_can_be_chosen(out):
    port = free_port()
    with marking(out, "--port", str(port)) as (_, address):
        assert address.startswith(f"http://127.0.0.1:{port}/")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        number = str(taken.getsockname()[1])
        with pytest.raises(SystemExit, match=f"port {number} cannot be used"):
            cli.main(["mark", str(out), "--no-browser", "--port", number])


def test_an_edited_gradebook_is_kept_and_the_command_says_where(out, capsys):
    shutil.copy(out / "grades.xlsx", out / "gradebook.xlsx")
    grade(None, out)
    assert "gradebook.xlsx had been edited, so your copy is kept as" in capsys.readouterr().out
