"""Write an old folder's contents as ordinary facts and decisions.

Wherever today's rules would give another owner or another file, a decision keeps the old result,
and a question asks the teacher to look at it.
"""

from collections import defaultdict
from datetime import timedelta
from typing import Any

import msgspec

from labcore.language import N_, tr_all
from labcore.teacher.grading.intake.read import read_files
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.outputs.marks_layout import adjustment_line, state_of
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.ledger import Ledger, build_ledger
from labcore.teacher.grading.record.store import CellState, Key, State, Store
from labcore.teacher.grading.record.upgrade.old_folder import (
    OldDecision,
    OldFile,
    OldFolder,
    OldState,
    sides_of,
)
from labcore.teacher.grading.record.upgrade.old_rules import OldRules

_UNCHANGED_KINDS = ("points", "criteria", "model", "experiment", "roster", "language", "timeout")
_OTHER_OWNER = N_(
    "an earlier labcore gave it to {who}, and today's rules would not: accept it if that is right"
)
_OTHER_FILE = N_(
    "an earlier labcore counted this file, and today's rules would count {file}: choose one"
)


def convert(old: OldFolder, store: Store) -> None:
    """Fill an empty store from an old folder."""
    store.create(old.identity)
    for name, content in old.published.items():
        store.add_published(name, content, "")
    for file in old.files:
        store.add_arrivals(file.arrivals)
        if not file.digest and not file.arrivals[0].problem:
            store.add_reading(file.arrivals[0].version, file.submission, file.problems)
    read_files(store, again=[file.version for file in old.files if file.digest])
    _Converter(old, store).run()


class _Converter:
    def __init__(self, old: OldFolder, store: Store) -> None:
        self._old, self._store, self._rules = old, store, OldRules(old)
        self._decisions = Decisions(store)
        # For each new key: the number of each old decision, with the ids that it has become.
        self._timeline: dict[Key, list[tuple[int, list[str]]]] = defaultdict(list)
        self._rows: dict[Key, OldFile] = {}  # the file behind each row of the sheet "written"

    def run(self) -> None:
        self._convert_settings_and_files()
        self._keep_owners()
        self._keep_verdicts()
        counted = [self._rules.counted(files) for files in self._rules.candidates.values()]
        self._convert_marks(counted)
        self._keep_choices(counted)
        self._convert_adjustments()
        ledger = self._ledger()
        today = state_of(ledger)
        for name, state in self._old.states.items():
            self._store.add_state(self._state(state, today, ledger), name)

    def _convert_settings_and_files(self) -> None:
        files = {(file.path, file.version): file for file in self._old.files}
        for decision in self._old.decisions:
            kind, sides = decision.key[0], sides_of(decision)
            if kind == "points":
                sides.reverse()  # the first side counted meanwhile, and now the last one does
            if kind in _UNCHANGED_KINDS:
                self._add(decision, decision.key, sides)
            elif kind in ("assign_to", "use") and decision.key[1:] in files:
                file = files[decision.key[1], decision.key[2]]
                rivals = [rival.id for rival in self._rules.chosen_over(file, decision.number)]
                sides = [(who, rivals if value is True else value) for who, value in sides]
                self._add(decision, (kind, file.id), sides)

    def _keep_owners(self) -> None:
        today = {file.id: file for file in self._ledger().files}
        for file, owner in self._rules.owners.items():
            now, key = today.get(file.id), ("assign_to", file.id)
            if now is None or now.is_set_aside:
                continue
            if owner and not (now.student and now.student.key == owner.key):
                self._decide(key, list(owner))
                self._decide(("question", file.id), tr_all(_OTHER_OWNER, who=str(owner)))
            elif now.student and not owner:
                # It stays nobody's, until the teacher chooses between these two.
                self._decide(key, None, "labcore 0.3", replaces=[])
                self._decide(key, list(now.student), replaces=[])

    def _keep_verdicts(self) -> None:
        """File each verdict under today's job, so that no notebook is run again unasked."""
        today = {file.id: file for file in self._ledger().files}
        for file in self._rules.notebooks:
            if now := today.get(file.id):
                verdict = self._rules.verdict(file, now.helpers)
                file.verdict = verdict or file.verdict
                if file.verdict:
                    self._store.add_verdict(now.job if verdict else "", now.version, file.verdict)

    def _convert_marks(self, counted: list[OldFile]) -> None:
        keys_of = {}  # for each answer, the keys that its mark may have had
        for file in self._rules.notebooks:
            for number in file.submission.written if file.submission else []:
                keys_of[file, number] = self._rules.filed_under(file, number)
        counting = set(counted)
        in_use = {keys[0] for (file, _), keys in keys_of.items() if file in counting}
        decided = self._old.latest()
        files_of: dict[Key, list[OldFile]] = defaultdict(list)
        for (file, _), keys in sorted(keys_of.items(), key=lambda pair: pair[0][0] not in counting):
            if file in counting:
                keys = [keys[0], *(key for key in keys if key not in in_use)]
            else:
                keys = [key for key in keys if key not in self._rows]
            for key in keys:
                self._rows.setdefault(key, file)
            for kind in ("mark", "comment"):
                used = [(kind, *key) for key in keys if (kind, *key) in decided]
                if used:
                    files_of[used[0]].append(file)
        for decision in self._old.decisions:
            for file in files_of.get(decision.key, []):
                sides = [(who, self._with_judged(value)) for who, value in sides_of(decision)]
                self._add(decision, (decision.key[0], file.id, decision.key[3]), sides)

    def _with_judged(self, value: Any) -> Any:
        """Return a mark by criteria as one that has judged them all, as the old reports showed."""
        if not isinstance(value, dict):
            return value
        return value | {"judged": [one.id for one in self._decisions.criteria(value["topic"])]}

    def _keep_choices(self, counted: list[OldFile]) -> None:
        ledger = self._ledger()
        today = {file.id: file for file in ledger.files}
        for file in counted:
            now = today.get(file.id)
            if not (now and now.student and now.lab):
                continue
            counts_now, rivals = ledger.graded[now.student.key, now.lab].file, ledger.rivals_of(now)
            if counts_now is not now and counts_now.version != now.version:
                replaces = ledger.choices_of([now, *rivals])
                self._decide(("use", now.id), [rival.id for rival in rivals], replaces=replaces)
                self._decide(("question", now.id), tr_all(_OTHER_FILE, file=counts_now.name))

    def _convert_adjustments(self) -> None:
        """Each reason had a key of its own, with points. Now a lab has one list, with shares."""
        ledger = self._ledger()
        lists: dict[Key, dict[str, OldDecision]] = defaultdict(dict)
        for decision in self._old.decisions:
            if decision.key[0] != "adjust":
                continue
            _, who, lab, reason = decision.key
            key, maximum = self._adjusted(who, int(lab), ledger)
            lists[key][reason] = decision
            rows = {why: sides_of(latest) for why, latest in lists[key].items()}
            sides = []
            for side in range(max(map(len, rows.values()))):
                said = {why: row[min(side, len(row) - 1)] for why, row in rows.items()}
                value = [[points / maximum, why] for why, (_, points) in said.items() if points]
                sides.append((said[reason][0], value))
            self._add(decision, key, sides)

    def _state(self, old: OldState, today: State, ledger: Ledger) -> State:
        """Return the state of a workbook that is still about, so that its typed marks are read."""
        files = {(file.path, file.version): file.id for file in self._old.files}
        today_by_id = {file.id: file for file in ledger.files}
        state, lines = State(), defaultdict(list)
        for name, text in old.shown.items():
            kind, cell = name[0], CellState(text)
            if kind in ("mark", "comment") and name[1:] in self._rows:
                cell.key = (kind, self._rows[name[1:]].id, name[3])
            elif kind == "points":
                cell.key = name
            elif kind == "adjust":
                lines["adjust", name[1], name[2]].append(adjustment_line(text, name[3]))
                continue
            elif file := today_by_id.get(files.get((name[1], name[-1]), "")):
                name = (kind, file.name, name[2])
                cell = msgspec.structs.replace(today[kind, file.name, file.version], text=text)
            state[name] = cell
        for key in self._timeline:
            if key[0] == "adjust":
                name = ("adjust", Student(key[2], key[3]).key, key[1])
                state[name] = CellState("\n".join(sorted(lines[name])), key)
        for cell in state.values():
            timeline = self._timeline.get(cell.key, [])
            known = [ids for number, ids in timeline if number <= old.last_decision]
            if len(known) < len(timeline) or not cell.replaces:
                cell.replaces = known[-1] if known else []
        return state

    def _adjusted(self, who: str, lab: int, ledger: Ledger) -> tuple[Key, float]:
        """Return the key of a student's adjustments, and what they are a share of."""
        student = next((one for one in ledger.students if one.key == who), Student(who, ""))
        return ledger.adjustment_keys(student, lab)[0], ledger.maximum(student, lab) or 1

    def _add(self, old: OldDecision, key: Key, sides: list[tuple[str, Any]]) -> None:
        replaces, ids = self._decisions.ids(key), []
        for place, (who, value) in enumerate(sides):
            # The old times are to the minute, so the microseconds keep the order.
            when = old.at + timedelta(microseconds=10 * old.number + place)
            at = when.isoformat(timespec="microseconds")
            origin = f"{old.number} {place} {who}"
            ids.append(self._decisions.decide(who, key, value, replaces, origin, at))
        self._timeline[key].append((old.number, ids))

    def _decide(
        self, key: Key, value: Any, who: str = "labcore", replaces: list[str] | None = None
    ) -> None:
        self._decisions.decide(who, key, value, replaces, origin="upgrade")

    def _ledger(self) -> Ledger:
        return build_ledger(self._store, self._decisions)
