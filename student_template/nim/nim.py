"""Nim: take one or more objects from a single row. Whoever takes the last object loses."""

from collections.abc import Iterable


class Nim:
    """A position in a game of Nim."""

    def __init__(self, rows: list[int], player: int = 0) -> None:
        """Keep the board in self.rows, and the player to move in self.player.

        rows is a list with the number of objects in each row, such as [2, 3, 4]. There may be any
        number of rows, of any length, and some may be empty. player is 0 or 1.
        """
        raise NotImplementedError

    def moves(self) -> Iterable["Nim"]:
        """Return the states that are one move away, as Nim objects.

        A move takes one or more objects from a single row, up to the whole row. In each new state
        the other player is to move. Give each move once, in any order, as a list, a tuple, a set
        or a generator. This state must stay as it was.

        You may keep the rows sorted or drop the empty ones; equal boards may then count as one move.

        At the end of the game, follow any one of these, the same on every board:
          - Taking the last object is a move like any other, and leads to the empty board.
          - A state with one object left has no moves, but a longer last row may be taken whole.
          - No move leads to the empty board.
        The empty board itself has no moves.
        """
        raise NotImplementedError

    def isover(self) -> bool:
        """Return True if the player to move has lost, and False otherwise.

        That player has lost when exactly one object is left, since they have to take it. If your
        moves can lead to the empty board, return False there: the player to move has won.
        """
        raise NotImplementedError

    def draw(self) -> bool:
        """Return True if the game is tied. Nim never is, so this one is done."""
        return False

    def __repr__(self) -> str:
        """How a state is printed. This one is done too, and is not checked."""
        return f"Nim({', '.join(map(repr, getattr(self, '__dict__', {}).values()))})"
