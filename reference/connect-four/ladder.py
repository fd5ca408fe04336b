"""The top rung of the ladder. Students are not given it, since it searches as they must."""

import random
from collections.abc import Callable

from connect4 import Board


def four_ahead(board: Board, time_left: Callable[[], float]) -> int:
    """Sees every win and loss within four moves, and plays at random among the moves that do best by that."""
    values = {column: -_outcome(board.play(column), 3, -4, 4) for column in board.legal_moves()}
    return random.choice([column for column, value in values.items() if value == max(values.values())])


def _outcome(board: Board, depth: int, alpha: int, beta: int) -> int:
    """For the player to move: above 0 for a win and below for a loss, and the sooner, the further from 0."""
    if board.winner() is not None:
        return -1 - depth
    if depth == 0 or board.is_over():
        return 0
    for column in board.legal_moves():
        alpha = max(alpha, -_outcome(board.play(column), depth - 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha
