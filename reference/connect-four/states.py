"""How to read and draw a board. It is kept as the text that makes it: Board("334")."""

import re
from typing import Any

ROWS, COLUMNS = 6, 7


def read(value: Any) -> str | None:
    if type(value).__name__ == "Board" and type(value).__module__ == "connect4":
        return repr(value)
    return value if type(value) is str and re.fullmatch(r'Board\(("[0-6]{1,42}")?\)', value) else None


def show(board: str) -> str:
    return board


def stacks(board: str) -> tuple[tuple[int, ...], ...]:
    """The owners of each column's discs, from the bottom. They are the same by any order of moves."""
    moves = re.findall(r"\d", board)
    return tuple(
        tuple(turn % 2 for turn, move in enumerate(moves) if int(move) == column) for column in range(COLUMNS)
    )


FORMS = [str, stacks]


def draw(board: str) -> tuple[list[list[tuple[str, object]]], str]:
    discs = [("disc_a", "X"), ("disc_b", "O")]
    columns = [[discs[owner] for owner in stack] + [("hole", "")] * ROWS for stack in stacks(board)]
    rows: list[list[tuple[str, object]]] = [
        [cells[row] for cells in columns] for row in reversed(range(ROWS))
    ]
    player = sum(map(len, stacks(board))) % 2
    return [
        *rows,
        [("label", column) for column in range(COLUMNS)],
    ], f"{'XO'[player]}, player {player}, is next."


def place(board: str, column: int) -> tuple[int, int]:
    """The row and column in that drawing where a disc lands."""
    return ROWS - 1 - board.count(str(column)), column
