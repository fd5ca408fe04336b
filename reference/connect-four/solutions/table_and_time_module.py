"""It keeps a table of bounds, sorts moves by evaluate, prefers quick wins, and reads the time module."""

import time

WIN = 10**6


class Searcher:
    def __init__(self, evaluate, deadline=None):
        self.evaluate, self.deadline = evaluate, deadline
        self.bounds = {}

    def value(self, board, depth, alpha=-2 * WIN, beta=2 * WIN):
        if self.deadline is not None and time.time() > self.deadline:
            raise TimeoutError
        if board.winner() is not None:
            return -WIN - depth
        if depth == 0 or board.is_over():
            return self.evaluate(board, board.player) if not board.is_over() else 0
        low, high = self.bounds.get((board, depth), (-2 * WIN, 2 * WIN))
        if low >= beta or low == high:
            return low
        if high <= alpha:
            return high
        children = [board.play(column) for column in board.legal_moves()]
        if depth > 1:
            children.sort(key=lambda child: self.evaluate(child, child.player))
        best = -2 * WIN
        for child in children:
            best = max(best, -self.value(child, depth - 1, -beta, -max(alpha, best)))
            if best >= beta:
                break
        self.bounds[board, depth] = (best if best > alpha else low, best if best < beta else high)
        return best


def search(board, depth, evaluate):
    return Searcher(evaluate).value(board, depth)


def evaluate(board, player):
    cells = [(board.cell(row, column), row, column) for row in range(5) for column in range(1, 6)]
    return sum(
        (6 - abs(row - 2) - abs(column - 3)) * (1 if owner == player else -1)
        for owner, row, column in cells
        if owner is not None
    )


def choose_move(board, time_left):
    searcher = Searcher(evaluate, time.time() + 0.03)
    columns = board.legal_moves()
    try:
        for depth in range(12):
            columns = sorted(columns, key=lambda column: searcher.value(board.play(column), depth))
            if abs(searcher.value(board.play(columns[0]), depth)) >= WIN:
                break
    except TimeoutError:
        pass
    return columns[0]
