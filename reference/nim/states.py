"""How to read, compare and draw a Nim board. Students can see this file, so it holds no rule of the game."""

from collections import deque
from collections.abc import Callable
from typing import Any

Board = tuple[int, ...]


def read(value: Any) -> Board | None:
    """The board in an attribute of a student's state, or None if it holds something else."""
    if type(value) is not list and type(value) is not tuple:
        value = value.tolist() if hasattr(value, "tolist") and not isinstance(value, type) else value
        value = list(value.values()) if type(value) is dict else value
        if not isinstance(value, (list, tuple, deque, bytes, bytearray)):
            return None
    try:
        board = tuple(map(int, value))
        return board if board == tuple(value) and len(board) <= 50 else None
    except (TypeError, ValueError, OverflowError):
        return None


def as_given(board: Board) -> Board:
    return board


def without_empty_rows(board: Board) -> Board:
    return tuple(filter(None, board))


def in_order(board: Board) -> Board:
    return tuple(sorted(board))


def essence(board: Board) -> Board:
    return tuple(sorted(filter(None, board)))


# The ways in which students may hold a board, from the most exact to the loosest.
FORMS = [as_given, without_empty_rows, in_order, essence]


def form_of(moves: list[tuple[Board, Board]]) -> Callable[[Board], Board]:
    """Rows are compared one by one, unless the student's own moves show that they drop or sort them."""
    drops = any(len(after) < len(before) for before, after in moves)
    sorts = any(len(set(after)) > 1 for _, after in moves) and any(
        all(list(after) == sorted(after, reverse=reverse) for _, after in moves) for reverse in (False, True)
    )
    return FORMS[drops + 2 * sorts]


def draw(board: Board) -> tuple[list[list[tuple[str, object]]], str]:
    rows: list[list[tuple[str, object]]] = [[("label", count), *[("token", "")] * count] for count in board]
    return rows, f"The board {list(board)}"
