"""A frozen dataclass with sorted rows; equal boards merge, and moves and children are sets."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Nim:
    rows: tuple[int, ...]
    player: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", tuple(sorted(self.rows)))

    def moves(self) -> set[Nim]:
        return {
            Nim((*self.rows[:i], left, *self.rows[i + 1 :]), 1 - self.player)
            for i, row in enumerate(self.rows)
            for left in range(row)
        }

    def isover(self) -> bool:
        return sum(self.rows) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate
        self.moves = {GameTree(state) for state in gamestate.moves()}


def minimax(tree: GameTree) -> int:
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
    replies = {minimax(child) for child in tree.moves}
    if not replies or -1 in replies:
        return 1
    return 0 if 0 in replies else -1


def best_move(tree: GameTree) -> Nim | None:
    if tree.state.isover():
        return None
    by_value = {minimax(child): child.state for child in tree.moves}
    return by_value[min(by_value)] if by_value else None
