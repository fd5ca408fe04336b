"""Perfect play in any game whose states have moves(), isover() and draw()."""

from typing import Any


def value(state: Any) -> int:
    """1, 0 or -1: the player to move wins, draws or loses when both play their best."""
    if state.isover():
        return -1
    if state.draw():
        return 0
    best = -1
    for move in state.moves():
        # The value after a move is the opponent's.
        best = max(best, -value(move))
        if best == 1:
            break
    return best


def best_move(state: Any) -> Any:
    """The state after a best move, or None when the game has ended."""
    return min(state.moves(), key=value, default=None)
