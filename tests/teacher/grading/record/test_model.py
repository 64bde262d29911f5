"""The results folder beside a plain model, under whatever a term may do to it."""

import contextlib
import io
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from labcore.teacher.grading.outputs import folder
from labcore.teacher.grading.running import jobs
from tests.support.grading import as_bytes, grade, hand_in, rows_of, sheet_rows, type_into, zipped
from tests.support.notebooks import answered, solved

STUDENTS = {"0001": "张三", "0002": "李四"}
SCORES = (
    3,
    4,
    5,
)  # each student has a file with each, all by one path, and each with its own answer
POINTS = "points"


def notebook(number, score):
    slips = {name: f"def {name}(X): WRONG" for name in ("mle_mean", "mle_covariance")[: 5 - score]}
    made = answered(solved(1, STUDENTS[number], number, **slips), q1=f"Answer {score}.")
    for cell in made.cells:
        cell.pop("outputs", None)
    return as_bytes(made)


FILES = {(number, score): notebook(number, score) for number in STUDENTS for score in SCORES}
some_files = st.dictionaries(st.sampled_from(list(STUDENTS)), st.sampled_from(SCORES), min_size=1)


@dataclass
class Copy:
    """A copy of the workbook: when it was written, what it showed then, and what is typed in it."""

    written_at: int
    showed: dict
    points: float
    typed: dict = field(default_factory=dict)
    content: bytes = b""


class Term(RuleBasedStateMachine):
    """A key is POINTS, or a file. A decision is a list of values, with several in a dispute."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.out = self.root / "out"
        self.given, self.log, self.seen = set(), [], set()
        self.current, self.copies = None, []

    def teardown(self):
        shutil.rmtree(self.root)

    # The model

    def decided(self, key):
        return next((values for each, values in reversed(self.log) if each == key), [None])

    def points(self):
        return self.decided(POINTS)[0] or 1

    def counted(self):
        return [max(f for f in self.given if f[0] == n) for n in STUDENTS if n in dict(self.given)]

    def shown(self):
        cells = {POINTS: self.points()}
        for key in self.counted():
            share = self.decided(key)[0]
            cells[key] = None if share is None else share * self.points()
        return {key: "?" if len(self.decided(key)) > 1 else each for key, each in cells.items()}

    def take(self, copy):
        for key, text in copy.typed.items():
            edit = (copy.written_at, frozenset(copy.showed), key, text)
            if text == copy.showed[key] or edit in self.seen:
                continue
            self.seen.add(edit)
            value = text if key == POINTS or text is None else text / copy.points
            then = [values for each, values in self.log[: copy.written_at] if each == key]
            is_blank_as_then = self.decided(key) == [None] and then[-1:] in ([], [[None]])
            if is_blank_as_then or not any(each == key for each, _ in self.log[copy.written_at :]):
                self.log.append((key, [value]))
            elif value not in self.decided(key):
                self.log.append((key, [*self.decided(key), value]))

    # The term

    def run(self, files, *options):
        content = zipped(
            {f"{number}.ipynb": FILES[number, score] for number, score in files.items()}
        )
        self.given |= set(files.items())
        if self.current:
            self.take(self.current)
        with contextlib.redirect_stdout(io.StringIO()):
            return grade(hand_in(self.root, {"a.zip": content}) / "a.zip", self.out, *options)

    def check(self):
        shown = self.shown()
        book = rows_of(self.out, "gradebook", "student_id")
        for number, score in self.counted():
            mark = shown[number, score]
            is_marked = mark not in (None, "?")
            assert float(book[number]["total"]) == score + (mark if is_marked else 0)
            assert ("unmarked" not in book[number]["note"]) == is_marked
            (row,) = sheet_rows(self.out, "written", student_id=number, answer=f"Answer {score}.")
            assert (row["mark"], row["out_of"]) == (mark, self.points())
            earlier = [values for key, values in self.log if key == (number, score)][:-1]
            shares = {value for values in earlier for value in values if value is not None}
            assert all(f"{share * self.points():g}" in row["earlier_marks"] for share in shares)
        assert len(rows_of(self.out)) == len(self.given)
        self.current = Copy(len(self.log), shown, self.points())

    def again(self):
        return dict([min(self.given)])

    @initialize(files=some_files)
    def begin(self, files):
        self.give(files)

    @rule(files=some_files)
    def give(self, files):
        self.run(files)
        self.check()

    @precondition(lambda self: self.current)
    @rule(data=st.data())
    def the_teacher_types(self, data):
        self.type_in(self.current, self.out / "marks.xlsx", data)

    @precondition(lambda self: self.current)
    @rule(data=st.data(), types=st.booleans())
    def someone_takes_a_copy(self, data, types):
        copy = Copy(**vars(self.current) | dict(typed=dict(self.current.typed)))
        path = Path(shutil.copy(self.out / "marks.xlsx", self.root / "copy.xlsx"))
        if types:
            self.type_in(copy, path, data)
        copy.content = path.read_bytes()
        self.copies.append(copy)

    def type_in(self, copy, path, data):
        for key in data.draw(st.lists(st.sampled_from(list(copy.showed)), min_size=1, unique=True)):
            if key == POINTS:
                copy.typed[key] = data.draw(st.sampled_from([1, 2, 8]))
                type_into(path, "points", dict(item="1.1"), points=copy.typed[key])
            else:
                copy.typed[key] = data.draw(
                    st.sampled_from([None, 0, copy.points / 2, copy.points])
                )
                where = dict(student_id=key[0], answer=f"Answer {key[1]}.")
                type_into(path, "written", where, mark=copy.typed[key])

    @precondition(lambda self: self.copies)
    @rule(data=st.data())
    def a_copy_is_merged(self, data):
        copy = data.draw(st.sampled_from(self.copies))
        hand_in(self.root, {"copy.xlsx": copy.content})
        self.run(self.again(), "--marks", self.root / "copy.xlsx")
        self.take(copy)
        self.check()

    @precondition(lambda self: self.copies)
    @rule(data=st.data())
    def a_copy_is_saved_over_the_workbook(self, data):
        self.current = data.draw(st.sampled_from(self.copies))
        hand_in(self.out, {"marks.xlsx": self.current.content})
        self.give(self.again())

    @rule()
    def the_workbook_is_emptied(self):
        hand_in(self.out, {"marks.xlsx": b""})
        self.current = None

    @rule(
        files=some_files,
        where=st.sampled_from([(jobs, "run_notebook"), (folder, "write_atomically")]),
    )
    def a_run_is_stopped(self, files, where):
        def stop(*_):
            raise KeyboardInterrupt

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(SystemExit):
            patch.setattr(*where, stop)
            self.run(files)
        self.give(self.again())


def test_the_folder_does_what_the_model_does(quick):
    run_state_machine_as_test(Term, settings=settings(max_examples=15, stateful_step_count=14))
