"""The rules of Connect Four. Do not change this file: the grader uses its own copy.

Two players take turns to drop a disc into one of seven columns, where it falls to the lowest free row of
six. Four of one player's discs in a line win: across, upwards or on a diagonal. A full board with no such
line is a draw.

    >>> board = Board().play(3).play(3).play(4)
    >>> print(board)
    . . . . . . .
    . . . . . . .
    . . . . . . .
    . . . . . . .
    . . . O . . .
    . . . X X . .
    0 1 2 3 4 5 6
    >>> board.player, board.cell(0, 3), board.cell(1, 3), board.cell(2, 3)
    (1, 0, 1, None)

Player 0 is drawn as X and starts. Player 1 is O. Board("334") is a short way to write the board above.
"""

from __future__ import annotations

ROWS, COLUMNS = 6, 7

# You need none of the private names. To find lines quickly, a board also keeps each player's discs as the
# bits of one number. A column has seven bits, so that an empty one parts it from the next column.
_DIRECTIONS = (1, 6, 7, 8)  # how many bits away the next cell is: up, down and right, right, up and right


class Board:
    """A position. It never changes, and may be a key in a dictionary."""

    __slots__ = ("_columns", "_mine", "_moves", "_theirs", "_winner")

    _columns: tuple[tuple[int | None, ...], ...]
    _mine: int  # the discs of the player to move
    _theirs: int
    _moves: str
    _winner: int | None

    def __new__(cls, moves: str = "") -> Board:
        """The empty board, or the board after the columns in moves have been played in turn."""
        board = object.__new__(Board)
        board._columns = ((None,) * ROWS,) * COLUMNS
        board._mine, board._theirs, board._moves, board._winner = 0, 0, "", None
        for column in moves:
            board = board.play(int(column))
        return board

    @property
    def player(self) -> int:
        """Who moves next: 0 or 1."""
        return len(self._moves) % 2

    def cell(self, row: int, column: int) -> int | None:
        """Whose disc is there: 0, 1, or None for nobody's. Row 0 is the bottom, and column 0 the left."""
        try:
            if row >= 0 and column >= 0:
                return self._columns[column][row]
        except IndexError:
            pass
        raise IndexError(f"cell({row}, {column}) is off the board: rows are 0 to 5, and columns 0 to 6")

    def legal_moves(self) -> list[int]:
        """The columns that are not full, in rising order. It does not look whether somebody has won."""
        return [column for column, cells in enumerate(self._columns) if cells[-1] is None]

    def play(self, column: int) -> Board:
        """The board after the player to move drops a disc into this column."""
        if column not in range(COLUMNS) or self._columns[column][-1] is not None:
            raise ValueError(f"column {column!r} cannot be played: the open columns are {self.legal_moves()}")
        player, column = self.player, int(column)
        cells = list(self._columns[column])
        row = cells.index(None)
        cells[row] = player
        discs = self._mine | 1 << (7 * column + row)

        after = object.__new__(Board)
        after._columns = tuple(
            [tuple(cells) if at == column else old for at, old in enumerate(self._columns)]
        )
        after._mine, after._theirs = self._theirs, discs
        after._moves, after._winner = self._moves + "0123456"[column], self._winner
        for step in _DIRECTIONS:
            pairs = discs & discs >> step
            if pairs & pairs >> 2 * step and self._winner is None:
                after._winner = player
        return after

    def winner(self) -> int | None:
        """Who has four in a line: 0, 1, or None for nobody. Test it with `is None`, since 0 is a player."""
        return self._winner

    def is_over(self) -> bool:
        """Whether somebody has won or the board is full."""
        return self._winner is not None or len(self._moves) == ROWS * COLUMNS

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self._mine == other._mine and self._theirs == other._theirs

    def __hash__(self) -> int:
        return hash((self._mine, self._theirs))

    def __deepcopy__(self, memo: object) -> Board:
        return self

    def __repr__(self) -> str:
        return f'Board("{self._moves}")' if self._moves else "Board()"

    def __str__(self) -> str:
        signs = {None: ".", 0: "X", 1: "O"}
        rows = [[signs[self.cell(row, column)] for column in range(COLUMNS)] for row in reversed(range(ROWS))]
        return "\n".join(" ".join(row) for row in [*rows, "0123456"])
