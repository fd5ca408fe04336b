"""It plays on a board of its own, in a second file. Its search() tries the last column first."""

from math import inf

from bits import COLUMN_BITS, completing, from_board, playable

ORDER = (3, 2, 4, 1, 5, 0, 6)


def search(board, depth, evaluate):
    def value(board, depth, alpha, beta):
        if board.winner() is not None:
            return -99_999
        if depth == 0 or not board.legal_moves():
            return -evaluate(board, 1 - board.player)
        for column in reversed(board.legal_moves()):
            alpha = max(alpha, -value(board.play(column), depth - 1, -beta, -alpha))
            if alpha > beta:
                return beta
        return alpha

    return value(board, depth, -inf, inf)


def promise(discs, others):
    threats = completing(discs) & ~others
    return 4 * threats.bit_count() + (discs & COLUMN_BITS[3]).bit_count()


def best(mine, theirs, depth, alpha, beta):
    """The value for the player to move, and a column."""
    free = playable(mine, theirs)
    if wins := free & completing(mine):
        return 1000 + depth, (wins.bit_length() - 1) // 7
    if depth == 0 or not free:
        return (promise(mine, theirs) - promise(theirs, mine) if free else 0), None
    choice = None
    for column in ORDER:
        if disc := free & COLUMN_BITS[column]:
            value = -best(theirs, mine | disc, depth - 1, -beta, -alpha)[0]
            if value > alpha:
                alpha, choice = value, column
            if alpha >= beta:
                break
    return alpha, choice


def choose_move(board, time_left):
    return best(*from_board(board), 6, -inf, inf)[1]
