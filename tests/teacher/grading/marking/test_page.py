"""The marking page, served by the real command and worked in Chromium."""

import http.client
import json
import shutil
import signal
import socket
import sys
from urllib.parse import urlsplit

import pytest

from labcore.teacher.editions.handouts import releases, topic_of
from labcore.teacher.grading.marking.guide import IN_A_CLONE, import_guide
from labcore.teacher.grading.marking.screens import render_screen
from labcore.teacher.grading.marking.session import MarkingSession
from labcore.teacher.grading.marking.view import View
from labcore.teacher.grading.record import upgrade
from labcore.teacher.grading.record.decisions import Decisions
from tests.support.browser import CHROMIUM, chromium, marking, need, press
from tests.support.grading import (
    grade,
    hand_in,
    page,
    rows_of,
    sheet_rows,
    stand_in_for_the_worker,
    type_into,
)
from tests.support.notebooks import MISCHIEF, answered, solved, with_text

ESSAY = (
    "单位换成厘米以后，均值的第一个分量乘以一百，方差乘以一万，相关系数保持不变，对数似然整体下降。"
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    files = {
        "in/a.ipynb": with_text(
            answered(solved(1, "张三", "0001"), q1=ESSAY), "**Answer 1.2", *MISCHIEF
        ),
        "in/b.ipynb": answered(solved(1, "李四", "0002", "zh"), q1=f"我是李四。{ESSAY}"),
        "in/王五.ipynb": answered(solved(1), q1="Nameless."),
        "in/junk.txt": "x",
        "class.csv": "学号,姓名\n0001,张三\n0002,李四\n0003,王五\n",
    }
    root = hand_in(tmp_path_factory.mktemp("marking"), files)
    with pytest.MonkeyPatch.context() as patch:
        stand_in_for_the_worker(patch)
        grade(root / "in", root / "out", "--roster", root / "class.csv")
    return root


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "term") / "out"


@pytest.fixture(scope="module")
def browser():
    need(CHROMIUM)
    with chromium() as first:
        yield first.context.browser


@pytest.fixture
def desk(out, browser):
    """The command, and a way to open a tab at 李四's answer to the first question."""
    with marking(out) as (server, address), browser.new_context() as window:

        def open_tab():
            tab = window.new_page()
            tab.on("dialog", lambda dialog: dialog.accept())
            tab.goto(address)
            press(tab)
            if "我是" not in tab.inner_text("#answer"):
                press(tab, "ArrowRight")
            return tab

        yield server, open_tab


def finish(tab, server):
    tab.click("[data-action=finish]")
    tab.wait_for_selector("#finished")
    assert server.wait(30) == 0


def marks(out):
    return {
        row["student_id"]: (row["mark"], row["comment"])
        for row in sheet_rows(out, "written", question="1.1")
    }


@pytest.mark.slow
def test_three_keys_a_comment_and_a_change_of_worth(out, desk):
    server, open_tab = desk
    tab = open_tab()
    assert "falls by n log 100" in tab.inner_text("main")
    assert "李四" not in tab.content()
    press(tab, "n")
    assert "0002 李四" in tab.inner_text("#answer")
    press(tab, "1", "2", "c")
    keyboard = tab.context.new_cdp_session(tab)
    keyboard.send("Input.imeSetComposition", dict(text="hao", selectionStart=3, selectionEnd=3))
    keyboard.send(
        "Input.dispatchKeyEvent", dict(type="rawKeyDown", key="Enter", windowsVirtualKeyCode=229)
    )
    keyboard.send("Input.insertText", dict(text="好，$x^2$"))
    assert tab.evaluate("document.activeElement.id") == "comment"
    press(tab, "Enter", "Enter")
    press(tab, "2", "c")
    press(tab, "ArrowDown", "Enter")
    press(tab, "e")
    tab.locator(".criterion .points").nth(1).fill("0.25")
    press(tab, "Enter")
    finish(tab, server)
    assert marks(out) == {"0001": (0.25, "好，$x^2$"), "0002": (0.75, "好，$x^2$")}
    assert '✓ 达到： <span class="plain">三个倍数' in page(out, "feedback/0002_李四_lab1")
    assert '✗ Not met: <span class="plain">The three' in page(out, "feedback/0001_张三_lab1")


@pytest.mark.slow
def test_a_free_mark_undo_and_a_reload(out, desk):
    server, open_tab = desk
    tab = open_tab()
    press(tab, "1", "m")
    press(tab, "7", "Enter")
    assert tab.inner_text("#alert") == "NOT SAVED. Type a number from 0 to 1."
    tab.fill("#mark", "0.3")
    press(tab, "Enter")
    assert tab.inner_text("#alert") == ""
    press(tab, "0", "c")
    tab.keyboard.type("half typed")
    tab.reload()
    press(tab)
    assert tab.input_value("#comment") == "half typed"
    press(tab, "u", "u")
    finish(tab, server)
    assert marks(out) == {"0001": (None, None), "0002": (0.5, None)}


@pytest.mark.slow
def test_a_killed_process_loses_nothing_and_the_page_says_so(out, desk):
    server, open_tab = desk
    tab = open_tab()
    press(tab, "1")
    server.kill()
    server.wait()
    press(tab, "2", "Enter")
    assert tab.inner_text("#alert").startswith("NOT SAVED.")
    assert tab.input_value("#mark") == "0.5"
    assert grade(out.parent / "in", out)["0002"]["total"] == "5.5"


@pytest.mark.slow
def test_two_tabs_and_the_workbook_never_undo_each_other(out, desk):
    server, open_tab = desk
    copy = shutil.copy(out / "marks.xlsx", out.parent / "assistant.xlsx")
    first, second = open_tab(), open_tab()
    press(first, "1")
    press(second, "0")
    assert second.input_value("#mark") == "0.5"
    press(second, "Enter")
    assert "just changed this" in second.inner_text("#alert")

    type_into(copy, "written", dict(question="1.1"), mark=1)
    grade(out.parent / "in", out, "--marks", copy)
    press(first, "ArrowRight")
    assert first.input_value("#mark") == "1"
    press(first, "ArrowRight")
    first.click("button:has-text('labcore mark')")
    press(first)
    finish(first, server)
    assert marks(out) == {"0001": (1, None), "0002": (0.5, None)}


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.slow
def test_files_are_settled_and_ctrl_c_brings_all_up_to_date(out, desk):
    server, open_tab = desk
    tab = open_tab()
    press(tab, "p")
    assert tab.inner_text(".pair").count("相关系数保持不变") == 2
    press(tab, "f")
    assert "it is not a notebook" in tab.inner_text("#settle")
    press(tab, "s")
    assert "Nameless." in tab.inner_text("#answer")
    assert tab.input_value("#student") == "0003 王五"
    press(tab, "a")
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0
    assert rows_of(out, "gradebook", "student_id")["0003"]["total"] == "5"
    assert "need your decision" not in page(out, "summary")


@pytest.mark.slow
def test_students_text_cannot_run_or_load(desk):
    tab = desk[1]()
    happened = []
    tab.on("dialog", happened.append)
    tab.on(
        "request", lambda request: request.url.endswith("/screen") or happened.append(request.url)
    )
    press(tab, "]")
    assert "<script>alert(1)</script>" in tab.inner_text("#answer")
    assert tab.locator("#answer :is(script, style, button, iframe, [id])").count() == 0
    assert happened == []


def test_it_answers_only_its_own_page_with_its_token(out):
    with marking(out) as (server, address):
        ours = urlsplit(address)
        token = {"Authorization": ours.query.replace("=", " ")}
        change = dict(key=["use", "junk.txt", "v"], seen=[], value=False)
        body = json.dumps(dict(view={}, changes=[change]))

        def status(method, path, headers):
            connection = http.client.HTTPConnection(ours.netloc)
            connection.request(method, path, body if method == "POST" else None, headers)
            response = connection.getresponse()
            assert not {"access-control-allow-origin", "set-cookie"} & {
                n.lower() for n in response.headers
            }
            return response.status

        listening = [each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"]
        if sys.platform != "win32":  # Wine lists no process's sockets
            assert listening == [socket.gethostbyname("localhost")]
        for headers in (
            {},
            {"Authorization": "token 0"},
            token | {"Origin": "http://127.0.0.1:1"},
            token | {"Host": "other.test"},
        ):
            for method, path in (
                ("GET", "/"),
                ("POST", "/screen"),
                ("POST", "/finish"),
                ("GET", "/file/a"),
            ):
                assert status(method, path, headers) == 403
        assert status("POST", f"/screen?{ours.query}", {}) == 403
        with upgrade.open_results(out) as store:
            assert tuple(change["key"]) not in Decisions(store).history
            assert (status("GET", f"/?{ours.query}", {}), status("POST", "/screen", token)) == (
                200,
                200,
            )
            assert tuple(change["key"]) in Decisions(store).history


@pytest.mark.parametrize("guide", IN_A_CLONE, ids=["en", "zh"])
def test_the_guide_belongs_to_these_questions_by_their_wording(guide, tmp_path):
    with upgrade.open_results(tmp_path) as store:
        import_guide([guide], Decisions(store))
        decisions = Decisions(store)
    for edition in releases()[-1].editions:
        for number in edition.questions:
            topic = topic_of(edition.wording(number))
            assert f"| {number} <!-- {topic} " in guide.read_text(encoding="utf-8")
            assert [each.share for each in decisions.criteria(topic)] == [0.5, 0.5]
            assert decisions.criteria(topic_of(f"{edition.wording(number)} And why?")) == []


def test_questions_that_share_their_criteria_say_so(tmp_path, quick):
    grade(hand_in(tmp_path / "in", {"a.ipynb": solved(1, "张三", "0001")}), tmp_path / "out")
    with upgrade.open_results(tmp_path / "out") as store:
        desk = MarkingSession(store)
        assert "shares these criteria" not in render_screen(desk, View(), "")[1]
        desk.questions[3].topic = desk.questions[0].topic
        assert "Question 1.4 asks the same" in render_screen(desk, View(), "")[1]


def test_a_hidden_number_changes_no_other_number(tmp_path, quick):
    notebook = answered(solved(1, "张三", "1001"), q1="I am 1001. I got 0.1001 and 1001.5.")
    grade(hand_in(tmp_path / "in", {"a.ipynb": notebook}), tmp_path / "out")
    with upgrade.open_results(tmp_path / "out") as store:
        assert (
            "I am •••. I got 0.1001 and 1001.5."
            in render_screen(MarkingSession(store), View(), "")[1]
        )
