"""Rows sorted downwards without the empty ones, no move to the empty board, shared subtrees and a memo."""

from __future__ import annotations

from collections.abc import Iterable


class Nim:
    def __init__(self, rows: Iterable[int], player: int = 0) -> None:
        self.rows = tuple(sorted(filter(None, rows), reverse=True))
        self.player = player

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Nim) and (self.rows, self.player) == (other.rows, other.player)

    def __hash__(self) -> int:
        return hash((self.rows, self.player))

    def moves(self) -> list[Nim]:
        states = []
        for size in set(self.rows):
            others = list(self.rows)
            others.remove(size)
            states += [Nim([*others, left], 1 - self.player) for left in range(size) if others or left]
        return states

    def isover(self) -> bool:
        return self.rows == (1,)

    def draw(self) -> bool:
        return False
