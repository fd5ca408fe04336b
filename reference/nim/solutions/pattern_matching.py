"""A named tuple for the state, a dataclass for the tree, and match statements for minimax."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple


class Nim(NamedTuple):
    rows: Sequence[int]
    player: int = 0

    def moves(self) -> Iterator[Nim]:
        return chain.from_iterable(map(self._from_row, range(len(self.rows))))

    def _from_row(self, i: int) -> Iterator[Nim]:
        for left in range(self.rows[i]):
            yield Nim((*self.rows[:i], left, *self.rows[i + 1 :]), not self.player)

    def isover(self) -> bool:
        return sum(self.rows) == 1

    def draw(self) -> bool:
        return False


@dataclass
class GameTree:
    state: Nim
    moves: list[GameTree] = field(init=False)

    def __post_init__(self) -> None:
        self.moves = [*map(GameTree, self.state.moves())]


def minimax(tree: GameTree) -> int:
    match tree:
        case GameTree(state) if state.isover():
            return -1
        case GameTree(state) if state.draw():
            return 0
        case GameTree(moves=[]):
            return 1
        case GameTree(moves=children):
            return -min(map(minimax, children))
    raise TypeError("minimax needs a GameTree")


def best_move(tree: GameTree) -> Nim | None:
    match sorted(tree.moves, key=minimax):
        case [best, *_] if not tree.state.isover():
            return best.state
        case _:
            return None
