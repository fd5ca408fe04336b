"""Nim: take one or more objects from a single row. Whoever takes the last object loses."""

from __future__ import annotations

from collections.abc import Iterable


class Nim:
    """A position: how many objects each row holds, and who is to move."""

    def __init__(self, rows: Iterable[int], player: int = 0) -> None:
        self.rows = list(rows)
        self.player = player

    def moves(self) -> list[Nim]:
        """The states one move away."""
        states = []
        for index, count in enumerate(self.rows):
            for taken in range(1, count + 1):
                rows = self.rows.copy()
                rows[index] = count - taken
                states.append(Nim(rows, 1 - self.player))
        return states

    def isover(self) -> bool:
        """Whether the player to move has lost, having to take the last object."""
        return sum(self.rows) == 1

    def draw(self) -> bool:
        """Nim is never tied."""
        return False
