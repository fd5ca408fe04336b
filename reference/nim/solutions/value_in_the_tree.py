"""Each node works out its value as it is built, and best_move picks at random among the best."""

from __future__ import annotations

import random


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows = list(rows)
        self.player = player

    def moves(self) -> list[Nim]:
        states = [
            Nim([*self.rows[:i], left, *self.rows[i + 1 :]], 1 - self.player)
            for i, row in enumerate(self.rows)
            for left in range(row)
        ]
        random.shuffle(states)
        return states

    def isover(self) -> bool:
        return sum(self.rows) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim, parent: GameTree | None = None) -> None:
        self.parent = parent
        self.state = gamestate
        self.moves: list[GameTree] = []
        if gamestate.isover():
            self.value = -1
        elif gamestate.draw():
            self.value = 0
        else:
            self.moves = [GameTree(state, self) for state in gamestate.moves()]
            self.value = max((-child.value for child in self.moves), default=1)


def minimax(tree: GameTree) -> int:
    return tree.value


def best_move(tree: GameTree) -> Nim | None:
    best = [child.state for child in tree.moves if child.value == -tree.value]
    return random.choice(best) if best else None
