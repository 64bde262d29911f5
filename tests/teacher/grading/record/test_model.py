"""The results folder beside a plain model of the rules, under whatever a term may do to it."""

import contextlib
import io
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import openpyxl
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

from labcore.teacher.grading.outputs import about, folder
from labcore.teacher.grading.running import jobs
from tests.support.grading import as_bytes, grade, hand_in, rows_of, sheet_rows, type_into
from tests.support.notebooks import answered, solved

NAMES = {"0001": "张三", "0002": "李四"}
ROSTER = "学号,姓名\n0001,张三\n0002,李四\n"
OTHER_POINTS = 9  # five exercises, and four questions that nobody marks


class Notebook(NamedTuple):
    day: int
    number: str  # or none: it is signed with 张三's name alone
    score: int

    @property
    def name(self):
        return f"day{self.day}.ipynb"

    def content(self):
        wrong = ("mle_mean", "mle_covariance")[: 5 - self.score]
        slips = {name: f"def {name}(X): WRONG" for name in wrong}
        made = solved(1, NAMES.get(self.number, "张三"), self.number, **slips)
        for cell in answered(made, q1=f"Answer {self.day}.").cells:
            cell.pop("outputs", None)
        return as_bytes(made)


SIGNED = [("0001", 4), ("0002", 5), ("0001", 5), ("0002", 3), ("", 5), ("0001", 3)]
FILES = [Notebook(day, *signed) for day, signed in enumerate(SIGNED)]
CONTENTS = {file: file.content() for file in FILES}
some_files = st.sets(st.sampled_from(FILES), min_size=1, max_size=3)


class Decision(NamedTuple):
    key: tuple
    value: object
    replaces: frozenset
    origin: str


@dataclass
class Model:
    """What a folder has been told. Two copies are merged by taking all that either has."""

    given: frozenset = frozenset()
    decisions: tuple = ()
    has_a_namesake: bool = False

    def merged(self, other):
        new = tuple(one for one in other.decisions if one not in self.decisions)
        namesake = self.has_a_namesake or other.has_a_namesake
        return Model(self.given | other.given, self.decisions + new, namesake)

    def current(self, *keys):
        replaced = {old for one in self.decisions for old in one.replaces}
        return frozenset(one for one in self.decisions if one.key in keys and one not in replaced)

    def values(self, *keys):
        return {one.value for one in self.current(*keys)}

    def value(self, *keys):
        values = self.values(*keys)
        return next(iter(values)) if len(values) == 1 else None

    def points(self):
        return self.value(("points",)) or 1

    def owner(self, file):
        if self.values(("assign_to", file)) - {None}:
            return self.value(("assign_to", file))
        return file.number or (None if self.has_a_namesake else "0001")

    def files_of(self, student):
        return sorted(file for file in self.given if self.owner(file) == student)

    def use(self, file):
        """False, or the files that it was chosen over, or None."""
        current = [one for one in self.decisions if one in self.current(("use", file))]
        kinds = {one.value is False for one in current}
        return current[-1].value if len(kinds) == 1 else None

    def earned(self, file):
        return file.score + (self.value(("mark", file)) or 0) * self.points()

    def counted(self, student):
        """The file that counts, and whether the teacher is asked to choose."""
        files = [file for file in self.files_of(student) if self.use(file) is not False]
        beaten = {other for file in files for other in self.use(file) or ()}
        files = [file for file in files if file not in beaten] or files
        if not files:
            return None, False
        *earlier, latest = files
        for old in earlier:
            if old.score > latest.score or self.use(old) or self.values(("mark", old)) - {None}:
                return max(reversed(files), key=self.earned), True
        return latest, False

    def adjustment_keys(self, student):
        aside = [file for file in self.given if not self.owner(file) and self.use(file) is False]
        keys = [("adjust", who, file) for who in NAMES for file in self.files_of(student)]
        return keys + [("adjust", student, file) for file in [None, *aside]]

    def total(self, student):
        file, _ = self.counted(student)
        share = self.value(*self.adjustment_keys(student)) or 0
        return (self.earned(file) if file else 0) + share * (OTHER_POINTS + self.points())


@dataclass
class Workbook:
    """A copy of marks.xlsx: what its folder knew when it was written, and what is typed in it."""

    path: Path
    model: Model
    typed: dict = field(default_factory=dict)  # decisions, by cell

    def type(self, cell, key, value, keys=None):
        origin = about.read_state_id(openpyxl.load_workbook(self.path))
        self.typed[cell] = Decision(key, value, self.model.current(*(keys or [key])), origin)

    def as_model(self):
        return Model(decisions=tuple(self.typed.values()))


class Term(RuleBasedStateMachine):
    """The teacher has the folder "out". An assistant may have a copy of it, or of its workbook."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.models, self.workbooks, self.copies = {"out": Model()}, {}, []

    def teardown(self):
        shutil.rmtree(self.root)

    def command(self, name, files=(), *options):
        source = None
        if files:
            source = Path(tempfile.mkdtemp(dir=self.root))
            for file in files:
                hand_in(source, {file.name: CONTENTS[file]})
                os.utime(source / file.name, (1.7e9 + 86_400 * file.day,) * 2)
        self.models[name] = self.models[name].merged(Model(frozenset(files)))
        if workbook := self.workbooks.pop(name, None):
            self.models[name] = self.models[name].merged(workbook.as_model())
        with contextlib.redirect_stdout(io.StringIO()):
            grade(source, self.root / name, *options)

    def check(self, name):
        model, out = self.models[name], self.root / name
        self.workbooks[name] = Workbook(out / "marks.xlsx", model)
        assert len(rows_of(out)) == len(model.given)
        if len(model.values(("points",))) > 1:
            assert sheet_rows(out, "points", item="1.1")[0]["points"] == "?"
            return
        book, written = rows_of(out, "gradebook", "student_id"), sheet_rows(out, "written")
        for student in NAMES:
            file, is_asked = model.counted(student)
            assert float(book[student]["total"] or 0) == pytest.approx(
                model.total(student), abs=1e-4
            )
            if file:
                assert ("please choose" in rows_of(out)[file.name]["note"]) == is_asked
                (row,) = (r for r in written if _is_the_row_of(r, student, file))
                share = model.value(("mark", file))
                shown = None if share is None else share * model.points()
                assert row["mark"] == ("?" if len(model.values(("mark", file))) > 1 else shown)

    def type_in(self, workbook, data):
        """Make one change that the workbook does not show already."""
        model, path = workbook.model, workbook.path
        kind = data.draw(st.sampled_from(["mark", "mark", "adjust", "use", "assign_to", "points"]))
        student = data.draw(st.sampled_from(list(NAMES)))
        file = data.draw(st.sampled_from(sorted(model.given)))
        counted, _ = model.counted(student)
        if workbook.typed or not sheet_rows(path, "points", item="1.1"):
            return
        if kind == "points" or len(model.values(("points",))) > 1:
            points = data.draw(st.sampled_from(sorted({2, 8} - {model.value(("points",))})))
            type_into(path, "points", dict(item="1.1"), points=points)
            workbook.type("points", ("points",), points)
        elif kind == "mark" and counted:
            shares = [
                x for x in (None, 0, 0.5, 1) if {x} != (model.values(("mark", counted)) or {None})
            ]
            share = data.draw(st.sampled_from(shares))
            where = dict(student_id=student, answer=f"Answer {counted.day}.")
            type_into(path, "written", where, mark=share and share * model.points())
            workbook.type("mark", ("mark", counted), share)
        elif kind == "adjust":
            keys = model.adjustment_keys(student)
            shares = [x for x in (0, -0.25, -0.5) if {x} != (model.values(*keys) or {0})]
            share = data.draw(st.sampled_from(shares))
            for row in sheet_rows(path, "adjust", student_id=student):
                type_into(path, "adjust", row, **dict.fromkeys(row))
            if share:
                points = share * (OTHER_POINTS + model.points())
                type_into(
                    path,
                    "adjust",
                    None,
                    student_id=student,
                    lab=1,
                    points=points,
                    reason=path.parent.name,
                )
            workbook.type("adjust", ("adjust", student, counted), share, keys)
        elif kind == "assign_to" and model.values(("assign_to", file)) != {student}:
            type_into(path, "files", dict(file=file.name), assign_to=student)
            workbook.type("assign_to", ("assign_to", file), student)
        elif kind == "use":
            shown = sheet_rows(path, "files", file=file.name)[0]["use"]
            word = data.draw(st.sampled_from(sorted({"yes", "no"} - {shown})))
            type_into(path, "files", dict(file=file.name), use=word)
            theirs = model.files_of(model.owner(file)) if model.owner(file) else []
            rivals = tuple(other for other in theirs if other != file and word == "yes")
            keys = [("use", other) for other in rivals if model.use(other) is not False]
            workbook.type("use", ("use", file), word == "yes" and rivals, [("use", file), *keys])

    @initialize(files=some_files)
    def begin(self, files):
        hand_in(self.root, {"class.csv": ROSTER, "more.csv": f"{ROSTER}0003,张三\n"})
        self.command("out", files, "--roster", self.root / "class.csv")
        self.check("out")

    @rule(data=st.data(), files=some_files)
    def files_are_given(self, data, files):
        name = data.draw(st.sampled_from(list(self.models)))
        self.command(name, files)
        self.check(name)

    @rule()
    def a_roster_with_a_namesake_is_given(self):
        self.models["out"] = self.models["out"].merged(Model(has_a_namesake=True))
        self.command("out", (), "--roster", self.root / "more.csv")
        self.check("out")

    @rule(data=st.data(), times=st.integers(1, 3), is_read=st.booleans())
    def someone_decides(self, data, times, is_read):
        name = data.draw(st.sampled_from(list(self.models)))
        for left in reversed(range(times)):
            if name in self.workbooks:
                self.type_in(self.workbooks[name], data)
            if left or is_read:
                self.command(name)
                self.check(name)

    @precondition(lambda self: "out" in self.workbooks and not self.workbooks["out"].typed)
    @rule(data=st.data())
    def someone_marks_in_a_copy_of_the_workbook(self, data):
        path = shutil.copy(self.root / "out/marks.xlsx", self.root / f"copy{len(self.copies)}.xlsx")
        self.copies.append(Workbook(path, self.workbooks["out"].model))
        self.type_in(self.copies[-1], data)

    @precondition(lambda self: self.copies)
    @rule(data=st.data(), is_saved_over_ours=st.booleans())
    def that_copy_comes_back(self, data, is_saved_over_ours):
        copy = data.draw(st.sampled_from(self.copies))
        if is_saved_over_ours:
            shutil.copy(copy.path, self.root / "out/marks.xlsx")
            self.workbooks.pop("out", None)
        self.command("out", (), "--marks", copy.path)
        self.models["out"] = self.models["out"].merged(copy.as_model())
        self.check("out")

    @precondition(lambda self: "assistant" not in self.models and "out" in self.workbooks)
    @rule()
    def an_assistant_copies_the_folder(self):
        out, ours = (
            shutil.copytree(self.root / "out", self.root / "assistant"),
            self.workbooks["out"],
        )
        self.models["assistant"] = self.models["out"]
        self.workbooks["assistant"] = Workbook(out / "marks.xlsx", ours.model, dict(ours.typed))

    @precondition(lambda self: "assistant" in self.models)
    @rule(order=st.permutations(["out", "assistant"]))
    def the_folders_are_merged_in_either_order(self, order):
        for name, other in (order, reversed(order)):
            self.command(name, (), "--marks", self.root / other)
            self.models[name] = self.models[name].merged(self.models[other])
            if other in self.workbooks:
                self.models[name] = self.models[name].merged(self.workbooks[other].as_model())
            self.check(name)
        first, second = (rows_of(self.root / name, "gradebook", "student_id") for name in order)
        assert first == second

    @rule()
    def the_workbook_is_emptied(self):
        hand_in(self.root, {"out/marks.xlsx": b""})
        self.workbooks.pop("out", None)

    @rule(
        files=some_files,
        where=st.sampled_from([(jobs, "run_notebook"), (folder, "write_atomically")]),
    )
    def a_run_is_stopped(self, files, where):
        def stop(*_):
            raise KeyboardInterrupt

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(SystemExit):
            patch.setattr(*where, stop)
            self.command("out", files)
        self.command("out")
        self.check("out")


def _is_the_row_of(row, student, file):
    return (row["student_id"], row["answer"]) == (student, f"Answer {file.day}.")


def test_the_folder_does_what_the_model_does(quick):
    examples = int(os.environ.get("LABCORE_TERMS", "5"))  # raise it after a change to the rules
    run_state_machine_as_test(
        Term, settings=settings(max_examples=examples, stateful_step_count=16)
    )
