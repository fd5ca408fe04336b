"""Finding the move that threw a lost game away, and saying no more of it than a search has shown."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from textwrap import dedent
from typing import Any

from grader.matches.game import Game
from grader.matches.lookahead import Lookahead, OutOfPositions
from grader.matches.referee import Played
from grader.model.replay import Lesson

# In moves of both sides. A longer line would teach nothing.
_LONGEST = 12
# A move that only puts the loss off is no better move, so it is followed this much further than the loss.
_MARGIN = 6
# A missed win may lie at any turn, so looking for a longer one would use up the whole search.
_MISSED_WINS = (0, 2)


@dataclass
class LostGame:
    played: Played
    states: list[Any]
    turns: list[int]
    """The states in which the loser chose a move, as places in ``states``."""
    hopeless: int = 0
    """How many of the last turns had no escape."""


def find_lesson(game: Game, lost: Sequence[LostGame], search: Lookahead) -> tuple[LostGame, Lesson]:
    """The game with the shortest lesson. If none has any, the first game, with words that say so."""
    with suppress(OutOfPositions):
        for moves in range(_LONGEST):
            for each in lost:
                missed = _missed_win(game, each, search, moves) if moves in _MISSED_WINS else None
                if lesson := missed or _forced_loss(game, each, search, moves):
                    return each, lesson
    first = lost[0]
    text = "In one lost game, a short search found no single move that threw it away."
    if first.hopeless == len(first.turns):
        text += " It found no way to save the game from the position that your agent was first given."
    elif first.hopeless:
        text += f" It found no way to save the game from move {first.turns[-first.hopeless] + 1} on."
    return first, Lesson(text)


def with_mover(game: Game, state: Any) -> str:
    """As text, a position in which the student's agent is asked for a move."""
    return f"{dedent(game.show(state)).rstrip()}\nYour agent is {'AB'[game.mover(state)]}, and is to move."


def _missed_win(game: Game, lost: LostGame, search: Lookahead, moves: int) -> Lesson | None:
    side = lost.played.side
    for turn in reversed(lost.turns):
        for move, after in search.options(lost.states[turn]):
            if search.wins(side, after, moves):
                if search.wins(side, lost.states[turn + 1], moves):
                    break
                return _lesson(game, lost, turn, "misses a win", "", move, _wins(moves))
    return None


def _forced_loss(game: Game, lost: LostGame, search: Lookahead, moves: int) -> Lesson | None:
    """Goes back from the end of the game, to the last turn at which the loss could be avoided."""
    for turn in lost.turns[::-1][lost.hopeless :]:
        if not search.wins(1 - lost.played.side, lost.states[turn + 1], moves):
            break
        if escape := _escape(search, lost.states[turn], lost.played.side, moves):
            loss = f"lets the opponent force a win {_within(moves)}" if moves else "loses at once"
            return _lesson(game, lost, turn, "walks into a loss", f" That {loss}.", *escape)
        lost.hopeless += 1
    return None


def _escape(search: Lookahead, state: Any, side: int, moves: int) -> tuple[Any, str] | None:
    """A move that holds out for so many moves and is not seen to lose later, with what is known of it."""
    for move, after in search.options(state):
        # A game on points may be decided long before it ends. To drag it out is no escape.
        if search.wins(1 - side, after, moves) or not search.is_open(side, after):
            continue
        safe_for = moves
        try:
            for depth in range(moves + 1, moves + _MARGIN + 1):
                if search.wins(1 - side, after, depth):
                    break
                safe_for = depth
                if search.wins(side, after, depth):
                    return move, _wins(depth)
            else:
                return move, _holds(safe_for)
        except OutOfPositions:
            if safe_for:
                return move, _holds(safe_for)
            raise
    return None


def _lesson(game: Game, lost: LostGame, turn: int, fault: str, result: str, better: Any, gain: str) -> Lesson:
    state = lost.states[turn]
    chosen = game.moves(state)[lost.played.moves[turn]]
    text = (
        f"At move {turn + 1} of a lost game, your agent {game.describe(state, chosen)}.{result} "
        f"If instead it {game.describe(state, better)}, {gain}."
    )
    return Lesson(text, turn + 1, fault, with_mover(game, state), game.rules.call(state))


def _wins(moves: int) -> str:
    return f"it can force a win {_within(moves)}" if moves else "it wins at once"


def _holds(moves: int) -> str:
    # A deep search may have seen a later loss in that move too, and given up.
    return (
        f"the opponent cannot force a win {_within(moves)}. "
        "Even where every move loses, choose the one that lasts longest"
    )


def _within(moves: int) -> str:
    return "on the next move" if moves == 1 else f"within the next {moves} moves"
