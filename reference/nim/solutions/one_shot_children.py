"""The tree's .moves is a plain generator, which minimax and best_move each walk only once."""

from __future__ import annotations

from collections.abc import Iterator


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows = list(rows)
        self.player = player

    def moves(self) -> Iterator[Nim]:
        return (
            Nim([n - take * (i == j) for j, n in enumerate(self.rows)], 1 - self.player)
            for i, row in enumerate(self.rows)
            for take in range(1, row + 1)
        )

    def isover(self) -> bool:
        return sum(self.rows) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate
        self.moves = (GameTree(state) for state in gamestate.moves())


def solve(tree: GameTree) -> tuple[int, Nim | None]:
    if tree.state.isover():
        return -1, None
    if tree.state.draw():
        return 0, None
    options = [(-solve(child)[0], child.state) for child in tree.moves]
    return max(options, key=lambda option: option[0], default=(1, None))


def minimax(tree: GameTree) -> int:
    return solve(tree)[0]


def best_move(tree: GameTree) -> Nim | None:
    return solve(tree)[1]
