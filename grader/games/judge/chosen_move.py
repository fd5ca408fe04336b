"""A wrong move beside a best one: what each leads to, and where each is on the board."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from grader.compare.values import show
from grader.games.judge.boards import Boards
from grader.games.judge.packing import unpacked
from grader.model.board import Spot, SpotKind
from grader.model.explanation import Explanation
from grader.model.plan import Question


class Move(NamedTuple):
    """An item of ``Question.outcomes``."""

    answer: Any
    outcome: str
    """Follows "leads to"."""
    place: tuple[int, int] | None
    """Its row and column in the drawing of the board."""


def with_outcomes(
    explanation: Explanation,
    question: Question,
    boards: Boards,
    is_own: Callable[[Any], bool],
    is_right: Callable[[Any], bool],
) -> Explanation:
    """An answer that is none of the case's moves gets only a best one marked."""
    moves = [Move(*each) for each in unpacked(question.outcomes)]
    best = next((move for move in moves if is_right(move.answer)), None)
    if best is None:
        return explanation
    told: list[tuple[Move, SpotKind, str]] = [
        (best, "best", f"A best move, {show(best.answer, boards)}, leads to {best.outcome}.")
    ]
    if own := next((move for move in moves if is_own(move.answer)), None):
        told.insert(0, (own, "yours", f"Your move leads to {own.outcome}."))
        sentences = [explanation.sentence, *(text for _, _, text in told)]
        explanation = replace(explanation, sentence=" ".join(sentences))
    spots = tuple(Spot(*move.place, kind, text) for move, kind, text in told if move.place)
    board = boards.draw(question.board)
    return replace(explanation, board=board and replace(board, spots=spots))
