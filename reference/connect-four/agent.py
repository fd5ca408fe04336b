"""A Connect Four player: alpha-beta to a fixed depth, which likes the cells near the middle."""

from collections.abc import Callable
from math import inf

from connect4 import COLUMNS, ROWS, Board

Evaluate = Callable[[Board, int], float]

# How far it looks beyond its own move. The second breaks ties, so that it wins soon and loses late.
DEPTHS = (4, 1)
# Good moves first make for more cut-offs.
MIDDLE_FIRST = (3, 2, 4, 1, 5, 0, 6)


def search(board: Board, depth: int, evaluate: Evaluate, alpha: float = -inf, beta: float = inf) -> float:
    """Higher up, the player to move is already sure of alpha, and the other can hold them to beta."""
    if board.is_over():
        return 0 if board.winner() is None else -inf
    if depth == 0:
        return evaluate(board, board.player)
    best = -inf
    for column in sorted(board.legal_moves(), key=MIDDLE_FIRST.index):
        value = -search(board.play(column), depth - 1, evaluate, -beta, -alpha)
        best = max(best, value)
        alpha = max(alpha, value)
        if alpha >= beta:
            break
    return best


def evaluate(board: Board, player: int) -> float:
    """A cell near the middle lies on more lines of four."""
    total = 0.0
    for column in range(COLUMNS):
        for row in range(ROWS):
            if (owner := board.cell(row, column)) is None:
                break
            weight = 6 - abs(row - 2.5) - abs(column - 3)
            total += weight if owner == player else -weight
    return total


def choose_move(board: Board, time_left: Callable[[], float]) -> int:
    """It leaves the other player the least. DEPTHS are small enough that the clock needs no watching."""
    values = {
        column: [search(board.play(column), depth, evaluate) for depth in DEPTHS]
        for column in board.legal_moves()
    }
    return min(values, key=values.__getitem__)
