"""For trying your work by yourself. The feedback's calls use this file too. Do not change this file."""

import time
from collections.abc import Callable

from connect4 import COLUMNS, ROWS, Board

Player = Callable[[Board, Callable[[], float]], int]

MOVE_SECONDS = 0.25

# What each cell is worth to by_table, with the bottom row first. The numbers say nothing about good play.
TABLE = (
    (7, 2, 11, 5, 11, 2, 7),
    (13, 17, 1, 9, 1, 17, 13),
    (4, 8, 15, 20, 15, 8, 4),
    (18, 12, 6, 0, 6, 12, 18),
    (3, 21, 10, 14, 10, 21, 3),
    (16, 0, 19, 7, 19, 0, 16),
)


def by_table(board: Board, player: int) -> float:
    """An evaluate for trying search(): the TABLE's numbers for that player's discs, less the other's.

    In case you ask it about a finished board, a win is 1000, a loss -1000 and a draw 0.
    """
    if board.is_over():
        return 0 if board.winner() is None else 1000 if board.winner() == player else -1000
    total = 0
    for column in range(COLUMNS):
        for row in range(ROWS):
            owner = board.cell(row, column)
            if owner is None:
                break
            total += TABLE[row][column] if owner == player else -TABLE[row][column]
    return total


def against_table(board: Board, player: int) -> float:
    """Another evaluate: a quarter of by_table's value with the other sign, until the game is over."""
    return by_table(board, player) if board.is_over() else -by_table(board, player) / 4


def timer(seconds: float = MOVE_SECONDS) -> Callable[[], float]:
    """A time_left for one move, which starts now: choose_move(Board("33"), timer())."""
    deadline = time.perf_counter() + seconds
    return lambda: deadline - time.perf_counter()


def person(board: Board, time_left: Callable[[], float]) -> int:
    """You, at the keyboard."""
    columns = [str(column) for column in board.legal_moves()]
    while (typed := input("Your column (q quits): ").strip()) not in columns:
        if typed == "q":
            raise SystemExit
        print(f"The open columns are {', '.join(columns)}.")
    return int(typed)


def watch(first: Player, second: Player) -> None:
    """Play one game, and print each move with the time that it took. Nobody forfeits here for being slow."""
    board = Board()
    print(board)
    while not board.is_over():
        time_left = timer()
        column = (first, second)[board.player](board, time_left)
        seconds = MOVE_SECONDS - time_left()
        sign, board = "XO"[board.player], board.play(column)
        print(f"\n{sign} plays column {column} after {seconds:.2f} s, which makes {board!r}\n{board}")
    winner = board.winner()
    print("\nIt is a draw." if winner is None else f"\n{'XO'[winner]} wins.")
