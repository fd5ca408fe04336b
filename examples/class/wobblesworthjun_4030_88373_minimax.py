"""Perfect play in any game whose players take turns.

Both functions take a GameTree of any game. Use tree.state, tree.moves, and the state's isover() and
draw(). A state of another game has no rows and no player.
"""

from typing import Any


def minimax(tree: Any) -> int:
    """Return 1 if the player to move wins, 0 for a draw, or -1 if they lose, when both play their best.

    Where isover() is true, the player to move has lost, whatever moves are left. If your Nim can reach
    the empty board, which has no moves and is neither lost nor tied, the player to move there has won.
    """
    raise NotImplementedError


def best_move(tree: Any) -> Any:
    """Return the state (not the tree) after a best move for the player to move.

    A win is better than a draw, and a draw better than a loss. Of several equally good moves, any will
    do; so in a lost position, return any move. Return None when the game has ended: it is lost or
    tied, or there are no moves.
    """
    raise NotImplementedError
