"""A short search for forced wins, in any game. It is bounded by a count, so every run finds the same."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

from grader.matches.game import Game

_RANDOM_GAMES = 20


class OutOfPositions(Exception):
    """The search has looked at as many positions as it may."""


class Lookahead:
    def __init__(self, game: Game, positions: int) -> None:
        self._game, self._rules = game, game.rules
        self.positions_left = positions

    def options(self, state: Any) -> Iterator[tuple[Any, Any]]:
        """Each legal move, with the state after it."""
        return ((move, self._after(state, move)) for move in self._game.moves(state))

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

    def is_open(self, player: int, state: Any) -> bool:
        """Whether one of a few random games from here does not end in the player's loss."""
        random = Random(0)
        for _ in range(_RANDOM_GAMES):
            reached = state
            while (ending := self._rules.ending(reached)) is None:
                reached = self._after(reached, random.choice(self._game.moves(reached)))
            if ending[0] != 1 - player:
                return True
        return False

    def _after(self, state: Any, move: Any) -> Any:
        if not self.positions_left:
            raise OutOfPositions
        self.positions_left -= 1
        return self._rules.after(state, move)
