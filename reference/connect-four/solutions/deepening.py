"""It searches one move deeper each round. A round that meets the clock is given up by an exception."""

from math import inf

WEIGHTS = [
    [3, 4, 5, 7, 5, 4, 3],
    [4, 6, 8, 10, 8, 6, 4],
    [5, 8, 11, 13, 11, 8, 5],
    [5, 8, 11, 13, 11, 8, 5],
    [4, 6, 8, 10, 8, 6, 4],
    [3, 4, 5, 7, 5, 4, 3],
]


class OutOfTime(Exception):
    pass


def middle_first(board):
    return sorted(board.legal_moves(), key=lambda column: abs(column - 3))


def search(board, depth, evaluate, alpha=-inf, beta=inf):
    """It fails hard: the value never leaves the window."""
    if board.is_over():
        return 0 if board.winner() is None else -inf
    if depth == 0:
        return evaluate(board, board.player)
    for column in middle_first(board):
        alpha = max(alpha, -search(board.play(column), depth - 1, evaluate, -beta, -alpha))
        if alpha >= beta:
            return beta
    return alpha


def evaluate(board, player):
    total = 0
    for column in range(7):
        for row in range(6):
            if (owner := board.cell(row, column)) is None:
                break
            total += WEIGHTS[row][column] if owner == player else -WEIGHTS[row][column]
    return total


def choose_move(board, time_left):
    def in_time(board, player):
        if time_left() < 0.05:
            raise OutOfTime
        return evaluate(board, player)

    columns = middle_first(board)
    choice = columns[0]
    for depth in range(5):
        try:
            values = [-search(board.play(column), depth, in_time) for column in columns]
        except OutOfTime:
            break
        if max(values) > -inf:
            choice = columns[values.index(max(values))]
        if abs(max(values)) == inf:
            break
    return choice
