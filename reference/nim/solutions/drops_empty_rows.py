"""A move drops the rows that are empty, the tree stops where the game ends, and all are tuples."""

from __future__ import annotations


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows = tuple(rows)
        self.player = player

    def take(self, index: int, count: int) -> Nim:
        rows = list(self.rows)
        rows[index] -= count
        return Nim([row for row in rows if row], int(not self.player))

    def moves(self) -> tuple[Nim, ...]:
        return tuple(self.take(i, n + 1) for i, row in enumerate(self.rows) for n in range(row))

    def isover(self) -> bool:
        return [row for row in self.rows if row] == [1]

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate
        ended = gamestate.isover() or gamestate.draw()
        self.moves = () if ended else tuple(GameTree(state) for state in gamestate.moves())


def minimax(tree: GameTree) -> int:
    if tree.moves:
        return max(-minimax(child) for child in tree.moves)
    if tree.state.isover():
        return -1
    return 0 if tree.state.draw() else 1


def best_move(tree: GameTree) -> Nim | None:
    return max(tree.moves, key=lambda child: -minimax(child)).state if tree.moves else None
