"""Perfect play in any game whose players take turns."""

from __future__ import annotations

from gametree import GameState, GameTree


def minimax(tree: GameTree) -> int:
    """1, 0 or -1: the player to move wins, draws or loses when both play their best."""
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
    # A child's value is the opponent's. With no move left, and no loss or draw, the game is won.
    return max((-minimax(child) for child in tree.moves), default=1)


def best_move(tree: GameTree) -> GameState | None:
    """The state after a best move, or None when the game has ended."""
    if tree.state.isover() or not tree.moves:
        return None
    # The best move leaves the opponent worst off.
    return min(tree.moves, key=minimax).state
