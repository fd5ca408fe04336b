"""An abstract base class, enums and helper modules, with a finished state that has no moves."""

from __future__ import annotations

from collections.abc import Iterator

from framework import GameState, Player
from removals import removals


class Nim(GameState):
    def __init__(self, rows: list[int], player: int = Player.FIRST) -> None:
        if any(row < 0 for row in rows):
            raise ValueError("A row cannot hold fewer than no objects.")
        self._rows = tuple(rows)
        self._player = Player(player)

    @property
    def rows(self) -> list[int]:
        return list(self._rows)

    @property
    def player(self) -> Player:
        return self._player

    def moves(self) -> Iterator[Nim]:
        if not self.isover():
            for rows in removals(self.rows):
                yield Nim(rows, self.player.opponent)

    def isover(self) -> bool:
        return sum(self.rows) == 1
