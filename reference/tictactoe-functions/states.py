"""How to read and draw a board. Students can see this file, so it holds no rule of the game."""

from typing import Any

Rows = tuple[tuple[str | None, ...], ...]


def read(value: Any) -> Rows | None:
    """Three rows of three cells, or None for anything else."""
    if _is_three(value) and all(map(_is_three, value)):
        rows = tuple(map(tuple, value))
        if all(cell is None or type(cell) is str for row in rows for cell in row):
            return rows
    return None


def _is_three(value: Any) -> bool:
    return type(value) in (list, tuple) and len(value) == 3


def draw(board: Rows) -> tuple[list[list[tuple[str, str]]], str]:
    """For the feedback: rows of (shape, text), and a caption."""
    return [[("square", cell or "") for cell in row] for row in board], "Row 0 is at the top."


def place(board: Rows, action: tuple[int, int]) -> tuple[int, int]:
    """The row and column of a move in that drawing."""
    return action
