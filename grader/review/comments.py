"""Giving comments, and who has a reusable one. The same words given again are a correction."""

import uuid
from collections.abc import Collection, Iterable
from dataclasses import replace

from grader.results.decision_log import Action, DecisionLog
from grader.results.decisions import Decision
from grader.review.desk import Change, Seat


def phrase_for(log: DecisionLog, typed: Decision, students: Collection[str]) -> Decision:
    """The reusable comment to give to these students. It has no number if it is new or changed."""
    alike = [each for each in log.phrases.values() if each.words == typed.words]
    for phrase in alike:
        if phrase.amount == typed.amount:
            return phrase
    for phrase in alike:
        holders = {use.student for use in log.standing_uses(phrase)}
        if holders and holders.issubset(students):
            return as_phrase(typed, phrase.subject)
    return as_phrase(typed, uuid.uuid4().hex)


def as_phrase(typed: Decision, key: str) -> Decision:
    return Decision("", "phrase", typed.amount, typed.text, key)


def use_of(phrase: Decision) -> Decision:
    return Decision("", "comment", phrase.amount, phrase.text, phrase.subject)


def give(phrase: Decision | None, comments: Iterable[tuple[Seat, Decision]]) -> Change:
    """``phrase`` is the reusable comment that they follow, if there is one."""
    decisions = [phrase] if phrase and not phrase.number else []
    withdraws = []
    for seat, comment in comments:
        same = [old for old in seat.own_decisions if _is_same(old, comment)]
        if phrase:
            has_it = any(old.subject == phrase.subject for old in same)
        else:
            has_it = any(old.amount == comment.amount for old in same)
        if has_it:
            continue
        if same and not comment.location:
            comment = replace(comment, location=same[0].location, code=same[0].code)
        decisions.append(seat.about(comment))
        withdraws += [old.number for old in same]
    return Change(decisions, withdraws)


def delete(log: DecisionLog, phrase: Decision) -> Change:
    versions = (each for each in log.history("") if each.subject == phrase.subject and not log.ended_by(each))
    return Change(withdraws=[each.number for each in (*versions, *log.standing_uses(phrase))])


def withdrawals(log: DecisionLog, phrase: Decision) -> dict[str, Action]:
    """The students from whom a marker took a comment with these words, and who have not had it again."""
    found, holders = {}, set()
    for alike in (each for each in log.phrases.values() if each.words == phrase.words):
        for use in log.uses(alike.subject):
            ender = log.ended_by(use)
            if ender is None:
                holders.add(use.student)
            elif ender.undoes is None and all(each.kind != "comment" for each in ender.decisions):
                found[use.student] = ender
    return {student: action for student, action in found.items() if student not in holders}


def _is_same(old: Decision, new: Decision) -> bool:
    """A comment that is not reusable may be made once on each line."""
    if old.kind != "comment" or old.words != new.words:
        return False
    return bool(new.subject) or new.location in (None, old.location)
