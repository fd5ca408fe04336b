"""Perfect play. Both functions must work for any game, so use only what every state has:

state.moves()    the states one move away, and none once the game has ended; it may not be a list
state.isover()   True when the player to move has lost
state.draw()     True when the game is tied
"""

from typing import Any


def value(state: Any) -> int:
    """Return 1 if the player to move wins, 0 for a draw, or -1 if they lose, when both play their best.

    Once you have found a winning move, do not look at any other.
    """
    raise NotImplementedError


def best_move(state: Any) -> Any:
    """Return the state after a best move, or None when the game has ended.

    Of several equally good moves, any will do.
    """
    raise NotImplementedError
