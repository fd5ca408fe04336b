"""Another right answer: one file, a list under another name, a generator, and moves from the last square."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any


class TicTacToe:
    def __init__(self, board: Sequence[str]) -> None:
        self.squares = list(board)

    def isover(self) -> bool:
        text = "".join(self.squares)
        lines = [text[:3], text[3:6], text[6:], text[::3], text[1::3], text[2::3], text[::4], text[2:7:2]]
        return "XXX" in lines or "OOO" in lines

    def draw(self) -> bool:
        return not self.isover() and not list(self.moves())

    def moves(self) -> Iterator[TicTacToe]:
        for square in reversed(range(9)):
            if self.squares[square] == "." and not self.isover():
                after = TicTacToe(self.squares)
                after.squares[square] = "OX"[self.squares.count(".") % 2]
                yield after


def value(state: Any) -> int:
    results = {0 if state.draw() else -1}
    for move in state.moves():
        results.add(-value(move))
        if 1 in results:
            return 1
    return max(results)


def best_move(state: Any) -> Any:
    ranked = sorted(state.moves(), key=lambda move: -value(move))
    return ranked[-1] if ranked else None
