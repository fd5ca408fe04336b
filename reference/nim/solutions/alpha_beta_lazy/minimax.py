import math
from typing import Any


def minimax(tree: Any, alpha: float = -math.inf, beta: float = math.inf) -> int:
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
    if not tree.moves:
        return 1
    best = -1
    for child in tree.moves:
        best = max(best, -minimax(child, -beta, -alpha))
        alpha = max(alpha, best)
        if alpha >= beta:
            break
    return best


def best_move(tree: Any) -> Any:
    if tree.state.isover():
        return None
    choice, alpha = None, -math.inf
    for child in tree.moves:
        value = -minimax(child, -math.inf, -alpha)
        if value > alpha:
            choice, alpha = child.state, value
    return choice
