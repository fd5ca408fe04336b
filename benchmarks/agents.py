"""Connect-four agents in the styles that students write, for timing the counted clock."""

import copy
import math
import random
from collections.abc import Callable
from typing import Any

Cells = list[list[int | None]]

ROWS, COLUMNS = 6, 7
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
LINES = [
    [(row + i * up, column + i * across) for i in range(4)]
    for row in range(ROWS)
    for column in range(COLUMNS)
    for up, across in DIRECTIONS
    if 0 <= row + 3 * up < ROWS and 0 <= column + 3 * across < COLUMNS
]


class Grid:
    def __init__(self, cells: Cells | None = None, player: int = 0, has_won: bool = False) -> None:
        self.cells: Cells = cells or [[None] * COLUMNS for _ in range(ROWS)]
        self.player, self.has_won = player, has_won

    def cell(self, row: int, column: int) -> int | None:
        return self.cells[row][column]

    def moves(self) -> list[int]:
        return [column for column in range(COLUMNS) if self.cells[-1][column] is None]

    def copied_cells(self) -> Cells:
        return [row[:] for row in self.cells]

    def play(self, column: int) -> "Grid":
        cells = self.copied_cells()
        row = 0
        while cells[row][column] is not None:
            row += 1
        cells[row][column] = self.player
        return type(self)(cells, 1 - self.player, is_in_four(cells, row, column))


class DeepCopiedGrid(Grid):
    def copied_cells(self) -> Cells:
        return copy.deepcopy(self.cells)


class Bits:
    def __init__(self, own: int = 0, both: int = 0) -> None:
        self.own, self.both = own, both
        other = own ^ both
        self.has_won = False
        for shift in (1, 6, 7, 8):
            pairs = other & other >> shift
            if pairs & pairs >> 2 * shift:
                self.has_won = True

    def moves(self) -> list[int]:
        return [column for column in range(COLUMNS) if not self.both >> 7 * column + 5 & 1]

    def play(self, column: int) -> "Bits":
        return Bits(self.own ^ self.both, self.both | self.both + (1 << 7 * column))


def is_in_four(cells: Cells, row: int, column: int) -> bool:
    for up, across in DIRECTIONS:
        length = 1
        for sign in (1, -1):
            r, c = row + sign * up, column + sign * across
            while 0 <= r < ROWS and 0 <= c < COLUMNS and cells[r][c] == cells[row][column]:
                length, r, c = length + 1, r + sign * up, c + sign * across
        if length >= 4:
            return True
    return False


def alpha_beta(
    board: Grid | Bits,
    depth: int,
    evaluate: Callable[[Any], float],
    alpha: float = -math.inf,
    beta: float = math.inf,
) -> float:
    if board.has_won:
        return -1000 - depth
    if depth == 0:
        return evaluate(board)
    for move in board.moves():
        alpha = max(alpha, -alpha_beta(board.play(move), depth - 1, evaluate, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def centre(board: Grid) -> int:
    return sum(1 if row[3] == board.player else -1 for row in board.cells if row[3] is not None)


def windows(board: Grid) -> int:
    total = 0
    for line in LINES:
        window = [board.cell(row, column) for row, column in line]
        own, other = window.count(board.player), window.count(1 - board.player)
        if not own or not other:
            total += own**2 - other**2
    return total


def tight_loops(board: Grid) -> int:
    total, cells, player = 0, board.cells, board.player
    for line in LINES:
        for row, column in line:
            if cells[row][column] == player:
                total += 1
    return total


def generators(board: Grid) -> int:
    cells, player = board.cells, board.player
    return sum(sum(1 for row, column in line if cells[row][column] == player) ** 2 for line in LINES)


def rollouts(count: int) -> int:
    chance, wins = random.Random(0), 0
    for _ in range(count):
        board = Grid()
        while not board.has_won and (moves := board.moves()):
            board = board.play(chance.choice(moves))
        wins += board.player
    return wins


STYLES: dict[str, Callable[[], float]] = {
    "alpha-beta that counts the centre": lambda: alpha_beta(Grid(), 6, centre),
    "alpha-beta that scores every line through a method": lambda: alpha_beta(Grid(), 4, windows),
    "alpha-beta that scores every line in bare loops": lambda: alpha_beta(Grid(), 5, tight_loops),
    "alpha-beta that scores every line with generators": lambda: alpha_beta(Grid(), 4, generators),
    "alpha-beta that copies boards with `deepcopy`": lambda: alpha_beta(DeepCopiedGrid(), 5, centre),
    "alpha-beta on bitboards": lambda: alpha_beta(Bits(), 9, lambda board: board.own.bit_count()),
    "Monte Carlo rollouts": lambda: rollouts(400),
}
