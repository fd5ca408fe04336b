"""moves() yields, and the tree's .moves is a property that yields its children afresh each time."""

from __future__ import annotations

from collections.abc import Iterator


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows = tuple(rows)
        self.player = player

    def moves(self) -> Iterator[Nim]:
        for i, row in reversed(list(enumerate(self.rows))):
            yield from (Nim([*self.rows[:i], n, *self.rows[i + 1 :]], 1 - self.player) for n in range(row))

    def isover(self) -> bool:
        return sum(self.rows) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate

    @property
    def moves(self) -> Iterator[GameTree]:
        if not self.state.isover():
            yield from map(GameTree, self.state.moves())


def minimax(tree: GameTree) -> int:
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
    return -min((minimax(child) for child in tree.moves), default=-1)


def best_move(tree: GameTree) -> Nim | None:
    child = min(tree.moves, key=minimax, default=None)
    return None if child is None else child.state
