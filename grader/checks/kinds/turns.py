"""The player starts as given, and alternates with each move.

An answer lists the players seen at the start, one move on, two moves on, and at the start again.
"""

from typing import Any

from grader.checks.kinds.base import RIGHT, Answered, Context, Finding, Kind, Words
from grader.checks.messages import is_shallow, list_of, row
from grader.checks.rules import Rules, listing
from grader.model.plan import Question, Route

# When each list was seen, and a call that shows it.
_LEVELS = (
    ("at the start", "{state}.{turn}"),
    ("after one move", "{{a.{turn} for a in {state}.moves()}}"),
    ("after two moves", "{{b.{turn} for a in {state}.moves() for b in a.moves()}}"),
    ("once its moves() has been called", "a = {state}; list(a.moves()); a.{turn}"),
)


def _judge(route: Route, answered: Answered, context: Context) -> list[Finding | None]:
    return [_compare(question, levels, context.rules) for question, levels in answered]


def _compare(question: Question, levels: list[list[Any]], rules: Rules) -> Finding | None:
    first = question.expected
    for (when, call), right, players in zip(_LEVELS, (first, 1 - first, first, first), levels, strict=True):
        if any(player != right for player in players):
            own = [rules.show_value(player) for player in players]
            form = "{{{}}}" if call.startswith("{{") else "{}"
            words = Words(
                f"has player {listing(own, ' or ')} {when}, where player {right} is to move.",
                form.format(listing(own)),
                form.format(right),
                call=call.format(state=question.call, turn=rules.game["turn"]),
            )
            return Finding(0, when, lambda words=words: words)  # type: ignore[misc]
    # With no moves there is no sign that turns pass.
    return RIGHT if levels[0] and levels[1] else None


KIND = Kind(
    shape=lambda rules: row(*[list_of(is_shallow)] * len(_LEVELS)),
    judge=_judge,
    expected=lambda route, question, rules: f"player {question.expected}, then {1 - question.expected}",
)
