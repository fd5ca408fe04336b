"""Tic-tac-toe. A board is nine characters, row by row: X, O, or a dot for an empty square."""

from __future__ import annotations

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TicTacToe:
    def __init__(self, board: str) -> None:
        self.board = board

    def isover(self) -> bool:
        """Whether the player to move has lost: the other has just completed a line."""
        return any(self.board[a] == self.board[b] == self.board[c] != "." for a, b, c in LINES)

    def draw(self) -> bool:
        return "." not in self.board and not self.isover()

    def moves(self) -> list[TicTacToe]:
        if self.isover():
            return []
        board = self.board
        mark = "X" if board.count("X") == board.count("O") else "O"
        empty = [square for square, held in enumerate(board) if held == "."]
        return [TicTacToe(board[:square] + mark + board[square + 1 :]) for square in empty]
