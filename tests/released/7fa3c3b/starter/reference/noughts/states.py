"""How to read and draw a board. Students can see this file, so it holds no rule of the game."""

from typing import Any


def read(value: Any) -> str | None:
    """The board in an attribute of a student's state, or None if it holds something else."""
    if isinstance(value, (list, tuple)) and all(isinstance(item, str) for item in value):
        value = "".join(value)  # nine squares, or three rows
    return value if isinstance(value, str) and len(value) == 9 else None


def draw(board: str) -> tuple[list[list[tuple[str, str]]], str]:
    """For the feedback: rows of (shape, text), and a caption."""
    rows = [[("square", mark.strip(".")) for mark in board[start : start + 3]] for start in (0, 3, 6)]
    return rows, f"The board {board}"
