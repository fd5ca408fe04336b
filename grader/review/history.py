"""What an action in the log did, in words, and whether it can still be taken back."""

from collections.abc import Iterator, Sequence

from grader.results.decision_log import Action, DecisionLog
from grader.results.decisions import Decision
from grader.review.desk import Desk


def words_for(desk: Desk, action: Action) -> str:
    """An undo or a redo has the words of its original."""
    log = desk.records.log
    action = log.original(action)
    if action.new_ids:
        return ", ".join(f"{old} is now {new}" for old, new in action.new_ids.items())
    withdrawn = [log.decisions[number] for number in action.withdraws if number in log.decisions]
    students = list(action.scores) or [each.student for each in log.touched_by(action) if each.student]
    if any(each.kind == "phrase" for each in withdrawn):
        what = "reusable comment deleted"
    else:
        what = "; ".join(filter(None, (_summaries(withdrawn, "withdrew "), _summaries(action.decisions))))
    if len(set(students)) > 1:
        return f"{len(set(students)):,} students: {what}"
    return f"{_name_of(desk, students[0])}: {what}" if students else what


def outcome_of(desk: Desk, action: Action) -> str:
    """Its words, and how it moved the score."""
    words = words_for(desk, action)
    if len(action.scores) == 1:
        [(before, after)] = action.scores.values()
        if before != after:
            return f"{words} ({before or 'no score'} → {after or 'no score'})"
    return words


def _name_of(desk: Desk, id: str) -> str:
    return desk.seats[id].student.name if id in desk.seats else id


def brought_back(log: DecisionLog, action: Action) -> list[Decision]:
    """The decisions that taking back this action, or this undo, would restore."""
    if action.undoes is not None:
        return list(log.original(action).decisions)
    return [log.decisions[number] for number in action.withdraws]


def why_it_must_stay(log: DecisionLog, action: Action) -> str | None:
    """Why this action, or this undo, cannot be taken back whole: somebody else has built on it."""
    changed = {each.subject for each in log.touched_by(action) if each.kind == "phrase"}
    returning = brought_back(log, action)
    clashing = {(each.student, each.kind) for each in returning if each.student}
    for later in _decided_since(log, action):
        if later.subject in changed:
            did = "changed" if later.kind == "phrase" else "given"
            return f"{later.who} has {did} this reusable comment since. Change or delete it under Comments."
        if (later.student, later.kind) in clashing:
            return (
                f"{later.who} has since decided '{later.summary}' about the same student. Look at their page."
            )
    needed = {each.subject for each in returning if each.kind == "comment" and each.subject}
    if action.undoes is not None:
        needed |= {each.subject for each in returning if each.kind == "phrase" and _is_an_edit(log, each)}
    restored = {each.subject for each in returning if each.kind == "phrase" and not _is_an_edit(log, each)}
    if needed - restored - log.phrases.keys():
        return "That reusable comment has been deleted since."
    return None


def _is_an_edit(log: DecisionLog, phrase: Decision) -> bool:
    return any(each.subject == phrase.subject and each.number < phrase.number for each in log.history(""))


def _decided_since(log: DecisionLog, action: Action) -> Iterator[Decision]:
    """By others, if it still stands."""
    for later in log.actions.values():
        if later.number > action.number and later.who != action.who:
            yield from (
                each for each in log.touched_by(later) if not log.ended_by(each) and each.who != action.who
            )


def _summaries(decisions: Sequence[Decision], start: str = "") -> str:
    about = [each for each in decisions if each.student] or decisions
    summaries = list(dict.fromkeys(each.summary for each in about))
    more = ", and more" if summaries[3:] else ""
    return f"{start}{', '.join(summaries[:3])}{more}" if summaries else ""
