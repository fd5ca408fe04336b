"""The rows are a NumPy array, and every answer is a NumPy value."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike


class Nim:
    def __init__(self, rows: ArrayLike, player: int = 0) -> None:
        self.rows = np.array(rows, dtype=int)
        self.player = np.int8(player)

    def moves(self) -> list[Nim]:
        units = np.eye(len(self.rows), dtype=int)
        return [
            Nim(self.rows - (n + 1) * unit, 1 - self.player)
            for unit, row in zip(units, self.rows, strict=True)
            for n in range(row)
        ]

    def isover(self) -> np.bool_:
        return self.rows.sum() == 1

    def draw(self) -> np.bool_:
        return np.False_


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate
        self.moves = [GameTree(state) for state in gamestate.moves()]


def minimax(tree: GameTree) -> np.int64:
    if tree.state.isover():
        return np.int64(-1)
    if tree.state.draw():
        return np.int64(0)
    return -np.min([minimax(child) for child in tree.moves] or [-1])


def best_move(tree: GameTree) -> Nim | None:
    if tree.state.isover() or not tree.moves:
        return None
    return tree.moves[np.argmin([minimax(child) for child in tree.moves])].state
