"""Its own attribute names throughout: .heaps, .turn and .position."""

from __future__ import annotations

import copy


class Nim:
    def __init__(self, heaps: list[int], turn: int = 0) -> None:
        self.heaps = list(heaps)
        self.turn = turn

    def moves(self) -> list[Nim]:
        states = []
        for i, heap in enumerate(self.heaps):
            for left in range(heap):
                state = copy.deepcopy(self)
                state.heaps[i] = left
                state.turn = 1 - self.turn
                states.append(state)
        return states

    def isover(self) -> bool:
        return sum(self.heaps) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, position: Nim) -> None:
        self.position = position
        self.moves = [GameTree(after) for after in position.moves()]


def minimax(node: GameTree) -> int:
    if node.position.isover():
        return -1
    if node.position.draw():
        return 0
    return max([-minimax(child) for child in node.moves] or [1])


def best_move(node: GameTree) -> Nim | None:
    if node.position.isover() or not node.moves:
        return None
    return min(reversed(node.moves), key=minimax).position
