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


def draw(board: str) -> tuple[list[list[tuple[str, object]]], str]:
    moves = re.findall(r"\d", board)
    discs = [("disc_a", "X"), ("disc_b", "O")]
    columns = [
        [discs[turn % 2] for turn, move in enumerate(moves) if int(move) == column] + [("hole", "")] * ROWS
        for column in range(COLUMNS)
    ]
    rows: list[list[tuple[str, object]]] = [
        [cells[row] for cells in columns] for row in reversed(range(ROWS))
    ]
    player = len(moves) % 2
    return [
        *rows,
        [("label", column) for column in range(COLUMNS)],
    ], f"{'XO'[player]}, player {player}, is next."
