"""The textbook design: a maximiser and a minimiser four moves deep, which score all 69 lines of four."""

import math


def score_window(window, player):
    mine, theirs, empty = window.count(player), window.count(1 - player), window.count(None)
    if mine == 3 and empty == 1:
        return 5
    if mine == 2 and empty == 2:
        return 2
    if theirs == 3 and empty == 1:
        return -4
    return 0


def evaluate(board, player):
    if board.winner() is not None:
        return 1_000_000 if board.winner() == player else -1_000_000
    score = 3 * [board.cell(row, 3) for row in range(6)].count(player)
    for row in range(6):
        for column in range(4):
            score += score_window([board.cell(row, column + i) for i in range(4)], player)
    for row in range(3):
        for column in range(7):
            score += score_window([board.cell(row + i, column) for i in range(4)], player)
    for row in range(3):
        for column in range(4):
            score += score_window([board.cell(row + i, column + i) for i in range(4)], player)
            score += score_window([board.cell(row + 3 - i, column + i) for i in range(4)], player)
    return score


def minimax(board, depth, alpha, beta, me, evaluate):
    """The best column and its value for me. It leaves a finished board to evaluate."""
    if depth == 0 or board.is_over():
        return None, evaluate(board, me)
    best_column = None
    best = -math.inf if board.player == me else math.inf
    for column in board.legal_moves():
        _, value = minimax(board.play(column), depth - 1, alpha, beta, me, evaluate)
        if board.player == me:
            if value > best:
                best_column, best = column, value
            alpha = max(alpha, best)
        else:
            if value < best:
                best_column, best = column, value
            beta = min(beta, best)
        if alpha >= beta:
            break
    return best_column, best


def search(board, depth, evaluate):
    return minimax(board, depth, -math.inf, math.inf, board.player, evaluate)[1]


def choose_move(board, time_left):
    return minimax(board, 4, -math.inf, math.inf, board.player, evaluate)[0]
