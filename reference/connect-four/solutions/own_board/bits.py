"""A board of its own: two numbers, with seven bits for each column."""

COLUMN_BITS = [0b111111 << 7 * column for column in range(7)]
ALL = sum(COLUMN_BITS)
BOTTOM = sum(1 << 7 * column for column in range(7))


def from_board(board):
    """The discs of the player to move, and of the other."""
    discs = [0, 0]
    for row in range(6):
        for column in range(7):
            if board.cell(row, column) is not None:
                discs[board.cell(row, column)] |= 1 << 7 * column + row
    return discs[board.player], discs[1 - board.player]


def playable(mine, theirs):
    return (mine + theirs + BOTTOM) & ALL


def completing(discs):
    """The cells that would make four in a line with these discs."""
    cells = 0
    for step in (1, 6, 7, 8):
        before, after = discs << step & discs << 2 * step, discs >> step & discs >> 2 * step
        cells |= before & (discs << 3 * step | discs >> step) | after & (discs >> 3 * step | discs << step)
    return cells & ALL
