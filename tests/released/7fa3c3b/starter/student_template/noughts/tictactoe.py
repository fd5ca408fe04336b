"""Tic-tac-toe. A board is nine characters, row by row: X, O, or a dot for an empty square."""

from collections.abc import Iterable


class TicTacToe:
    """A position. X moves first, so the board also says whose turn it is."""

    def __init__(self, board: str) -> None:
        """Keep the board, such as "X...O....", in self.board. This one is done."""
        self.board = board

    def isover(self) -> bool:
        """Return True if a row, a column or a diagonal holds three of one mark, and False otherwise."""
        raise NotImplementedError

    def draw(self) -> bool:
        """Return True if the board is full and nobody has won, and False otherwise."""
        raise NotImplementedError

    def moves(self) -> Iterable["TicTacToe"]:
        """Return the states that are one move away, in any order. A finished game has none.

        This state must stay as it was.
        """
        raise NotImplementedError
