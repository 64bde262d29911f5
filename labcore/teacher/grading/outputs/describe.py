"""Put decisions into words: their values, their history, and the conflicts among them."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from labcore.language import in_current_language, tr
from labcore.teacher.grading.intake.roster import Student
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.graded_lab import Item
from labcore.teacher.grading.record.ledger import Ledger, tidy
from labcore.teacher.grading.record.store import Decision, Key


class Conflict(NamedTuple):
    about: str
    keys: list[Key]  # a decision that settles it goes under the first
    out_of: float = 1  # what a mark or an adjustment is a share of
    item: Item | None = None  # if it is about a mark or a comment


def in_words(decision: Decision, decisions: Decisions, out_of: float = 1) -> str:
    """Return a decision's value as a teacher would type it."""
    kind, value = decision.key[0], decision.value
    if value is None:
        return ""
    match kind:
        case "mark":
            return str(tidy((decisions.share(value) or 0) * out_of))
        case "adjust":
            return "; ".join(f"{tidy(share * out_of):+} {why}".strip() for share, why in value)
        case "use":
            return "no" if value is False else "yes"
        case "assign_to":
            return str(value[0] or value[1])
        case "criteria":
            texts = [(in_current_language(one["text"]), one["share"]) for one in value]
            return "; ".join(f"{text} ({share:.0%})" for text, share in texts)
        case "model":
            return in_current_language(value)
        case "roster":
            return tr("The roster has {n} students.", n=len(value["students"]))
    return value if isinstance(value, str) else str(tidy(value))


def sides(decisions: Decisions, keys: list[Key], out_of: float = 1) -> list[tuple[str, Decision]]:
    """Return a line that says who says what, for each side of a conflict."""
    conflict, lines = decisions.conflict(*keys), []
    for side in conflict:
        who = side.who
        same_source = [other for other in conflict if other.who == side.who]
        if len(same_source) > 1 and side is same_source[-1]:
            who = tr("{who}, a later save", who=who)
        elif len(same_source) > 1:
            who = tr("{who}, an earlier save", who=who)
        lines.append((f"{who}: {in_words(side, decisions, out_of) or tr('nothing')}", side))
    return lines


def dispute(decisions: Decisions, keys: list[Key], out_of: float = 1) -> str:
    """Return a sentence with all the sides of a conflict, or "" if there is none."""
    lines = [line for line, _ in sides(decisions, keys, out_of)]
    return tr("Markers differ. {sides}", sides=" | ".join(lines)) if lines else ""


def earlier_marks(item: Item) -> list[str]:
    """Return a line for each mark or comment that this item had before, the latest first."""
    graded, decisions = item.graded, item.graded.decisions
    own_keys = item.keys("mark") + item.keys("comment")
    current = decisions.ids(*own_keys)
    history = []
    for file in [graded.file, *graded.rivals]:
        for kind in ("mark", "comment"):
            history += decisions.history.get((kind, file.id, item.name), [])
    lines = []
    for decision in sorted(history, key=lambda one: one.at, reverse=True):
        if decision.id not in current and decision.value is not None:
            line = signed(decision, decisions, item.points)
            if decision.key not in own_keys:
                line = tr("on another version: {what}", what=line)
            lines.append(line)
    return lines


def history(item: Item) -> list[str]:
    """Return a line for the item's mark and its comment, and for each earlier one."""
    decisions, lines = item.graded.decisions, []
    for decision in decisions.current(*item.keys("mark"), *item.keys("comment")):
        if decision.value is not None:
            lines.append(signed(decision, decisions, item.points))
    return lines + [f"{tr('Before:')} {line}" for line in earlier_marks(item)]


def earlier(decisions: Decisions, keys: list[Key], out_of: float) -> list[str]:
    """Return a line for each decision under these keys that has been replaced, the latest first."""
    every = [decision for key in keys for decision in decisions.history.get(key, [])]
    every.sort(key=lambda decision: decision.at, reverse=True)
    return [signed(one, decisions, out_of) for one in every if one.id in decisions.replaced]


def signed(decision: Decision, decisions: Decisions, out_of: float = 1) -> str:
    """Return a decision's value, with who made it and when."""
    when = datetime.fromisoformat(decision.at).astimezone()
    value = in_words(decision, decisions, out_of) or tr("nothing")
    return f"{value} ({decision.who}, {when:%Y-%m-%d %H:%M})"


def conflicts(ledger: Ledger) -> list[Conflict]:
    """Return everything on which people differ, and that has a say in the results."""
    decisions = ledger.decisions
    return [subject for subject in _subjects(ledger) if decisions.conflict(*subject.keys)]


def _subjects(ledger: Ledger) -> Iterator[Conflict]:
    """Yield each thing that has more than one current decision, and so may be in conflict."""
    decisions = ledger.decisions
    questions: dict[str, str] = {}  # their numbers, by topic
    for graded in ledger.graded.values():
        questions |= {one.written.topic: number for number, one in graded.answers.items()}
        for item in graded.items:
            for kind in ("mark", "comment"):
                if len(decisions.current(*item.keys(kind))) > 1:
                    about = f"{graded.student}, {item.name}"
                    yield Conflict(about, item.keys(kind), item.points, item)
    students = {student.key: student for student in ledger.students}
    for who, lab in ledger.adjustments:
        student = students.get(who, Student(who, ""))
        about = tr("{who}: the adjustments of lab {n}", who=student, n=lab)
        yield Conflict(about, ledger.adjustment_keys(student, lab), ledger.maximum(student, lab))
    names = {file.id: file.name for file in ledger.files}
    for key in decisions.history:
        match key:
            case ("assign_to" | "use", file_id) if file_id in names:
                yield Conflict(names[file_id], [key])
            case ("points", lab_number, item_name):
                yield Conflict(f"{tr('Lab {n}', n=lab_number)}, {item_name}", [key])
            case ("criteria" | "model", topic) if topic in questions:
                yield Conflict(tr("Question {n}", n=questions[topic]), [key])
            case ("roster",):
                yield Conflict(tr("The roster"), [key])
