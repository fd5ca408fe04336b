"""A short search for forced wins, in any game. It is bounded by a count, so every run finds the same."""

from collections.abc import Iterable, Iterator
from typing import Any

from grader.matches.game import Game


class OutOfPositions(Exception):
    """The search has looked at as many positions as it may."""


class Lookahead:
    def __init__(self, game: Game, positions: int) -> None:
        self._game, self._rules = game, game.rules
        self.positions_left = positions

    def options(self, state: Any) -> Iterator[tuple[Any, Any]]:
        """Each legal move, with the state after it."""
        for move in self._game.moves(state):
            if not self.positions_left:
                raise OutOfPositions
            self.positions_left -= 1
            yield move, self._rules.after(state, move)

    def wins(self, player: int, state: Any, moves: int) -> bool:
        """Whether the player can force a win within so many moves, which are counted for both sides."""
        if (ending := self._rules.ending(state)) is not None:
            return bool(ending[0] == player)
        if not moves:
            return False
        following: Iterable[Any] = (after for _, after in self.options(state))
        if self._rules.mover(state) != player:
            return all(self.wins(player, after, moves - 1) for after in following)
        # Looking for a win at once before any longer one saves most of the work.
        following = list(following)
        return any(self.wins(player, after, more) for more in sorted({0, moves - 1}) for after in following)
