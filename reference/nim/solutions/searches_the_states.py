"""minimax ignores the tree's children and searches the states themselves, under functools.cache."""

from __future__ import annotations

from functools import cache


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self._rows = tuple(rows)
        self._player = player

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Nim) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self._rows)

    def moves(self) -> frozenset[Nim]:
        return frozenset(
            Nim([*self._rows[:i], left, *self._rows[i + 1 :]], 1 - self._player)
            for i, row in enumerate(self._rows)
            for left in range(row)
        )

    def isover(self) -> bool:
        return sum(self._rows) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self._state = gamestate

    @property
    def moves(self) -> list[GameTree]:
        return [GameTree(state) for state in self._state.moves()]


@cache
def value(state: Nim) -> int:
    if state.isover():
        return -1
    return 0 if state.draw() else max((-value(after) for after in state.moves()), default=1)


def minimax(tree: GameTree) -> int:
    return value(tree._state)


def best_move(tree: GameTree) -> Nim | None:
    return None if tree._state.isover() else min(tree._state.moves(), key=value, default=None)
