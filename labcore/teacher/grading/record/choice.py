"""Which of a student's files for one lab counts."""

from labcore.language import N_, tr
from labcore.teacher.grading.record.decisions import Decisions
from labcore.teacher.grading.record.handins import HandIn

_BY_NAME, _BY_CHANCE = N_("its name sorts last"), N_("nothing tells them apart")


def choose(versions: list[HandIn], decisions: Decisions) -> HandIn:
    """Give the one that counts. Each gets a note that says why, and a doubt if it is not clear."""
    if len(versions) == 1:
        return versions[0]
    passed_over = set()
    for hand_in in versions:
        if not hand_in.use and any(_is_chosen_over(each, hand_in, decisions) for each in versions):
            passed_over.add(hand_in)
    merits = {each: _merits(each, versions, each in passed_over) for each in versions}
    best, *others = sorted(versions, key=lambda each: list(merits[each].values()), reverse=True)

    for other in others:
        why = next(why for why, merit in merits[best].items() if merit != merits[other][why])
        best.notes.append(
            tr("counts in place of {file}, since {why}", file=other.file, why=tr(why))
        )
        other.notes.append(
            tr("does not count: {file} does, since {why}", file=best.file, why=tr(why))
        )
        if _is_chosen_over(other, best, decisions) and _is_chosen_over(best, other, decisions):
            best.doubts.append(tr("{file} has use = yes as well", file=other.file))
        elif other in passed_over:
            other.doubts, other.notes = [], other.doubts + other.notes
        elif doubt := _doubt(best, other, why):
            best.doubts.append(doubt)
    return best


def _is_chosen_over(chosen: HandIn, rival: HandIn, decisions: Decisions) -> bool:
    """To accept a file is no choice against one that comes later."""
    deliveries = [decisions.when(("delivered", each.delivery)) for each in rival.arrivals]
    first_listed = 0 if rival.inherited else min(deliveries, default=0)
    return bool(chosen.use) and decisions.when(chosen.key("use")) > first_listed


def _merits(hand_in: HandIn, versions: list[HandIn], is_passed_over: bool) -> dict[str, object]:
    """What speaks for a file, the weightiest first."""
    # Old work that is sent again, in next week's folder, is no newer for that.
    copies = [each for each in versions if hand_in.digest and each.digest == hand_in.digest]
    saved = min(each.saved for each in [hand_in, *copies])
    is_a_late_copy = hand_in.late and not all(each.late for each in copies)
    return {
        N_("you chose it"): not is_passed_over,
        N_("it passes more exercises"): hand_in.score,
        N_("it has more written answers"): len(hand_in.answered),
        N_("it was saved later"): saved,
        N_("it came on time"): not is_a_late_copy,
        _BY_NAME: (hand_in.path.removesuffix(".ipynb"), hand_in.path),
        _BY_CHANCE: hand_in.version,
    }


def _doubt(best: HandIn, other: HandIn, why: str) -> str:
    """Why the teacher should look before the other file is left aside."""
    if only_there := [number for number in other.answered if number not in best.answered]:
        return tr("only {file} answers {numbers}", file=other.file, numbers=", ".join(only_there))
    if why in (_BY_NAME, _BY_CHANCE) and _answers(other) != _answers(best):
        return tr("{file} has other written answers", file=other.file)
    if other.doubts:  # settling those doubts might change the choice
        return tr("{file} is theirs too, and is to review", file=other.file)
    return ""


def _answers(hand_in: HandIn) -> list[str]:
    assert hand_in.submission
    return [each.version for each in hand_in.submission.written.values()]
