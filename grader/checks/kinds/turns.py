"""The player starts as given, and alternates with each move.

An answer lists the players seen at the start, one move on, two moves on, and at the start again.
"""

from typing import Any

from grader.checks.kinds.base import RIGHT, Answered, Context, Finding, Kind, Words
from grader.checks.messages import is_shallow, list_of, row
from grader.checks.rules import Rules, listing
from grader.model.plan import Question, Route

_WHEN = (
    "at the start",
    "after one move",
    "after two moves",
    "in the first state, once moves() has been called",
)


def _judge(route: Route, answered: Answered, context: Context) -> list[Finding | None]:
    return [_compare(question, levels, context.rules) for question, levels in answered]


def _compare(question: Question, levels: list[list[Any]], rules: Rules) -> Finding | None:
    first = question.expected
    for when, right, players in zip(_WHEN, (first, 1 - first, first, first), levels, strict=True):
        if any(player != right for player in players):
            own = listing([rules.show_value(player) for player in players], " or ")
            words = Words(f"has player {own} {when}, when player {right} is to move.", own, str(right))
            return Finding(0, when, lambda words=words: words)  # type: ignore[misc]
    # With no moves there is no sign that turns pass.
    return RIGHT if levels[0] and levels[1] else None


KIND = Kind(
    shape=lambda rules: row(*[list_of(is_shallow)] * len(_WHEN)),
    judge=_judge,
    expected=lambda route, question, rules: f"player {question.expected}, then {1 - question.expected}",
)
