"""How to read, name and draw a Kalah position. A board is A's pits and store, B's, and 1 if B is to move."""

import re
from typing import Any

Board = tuple[int, ...]

PITS = 6


def read(value: Any) -> Board | None:
    if type(value).__name__ == "State" and type(value).__module__ == "kalah":
        value = (*value.a.pits, value.a.score, *value.b.pits, value.b.score, int(value.player.name == "B"))
    if type(value) in (list, tuple) and len(value) == 2 * PITS + 3 and set(map(type, value)) == {int}:
        return tuple(value)
    return None


def as_given(board: Board) -> Board:
    return board


FORMS = [as_given]


def _sides(board: Board) -> tuple[Board, int, Board, int, str]:
    return board[:PITS], board[PITS], board[PITS + 1 : -2], board[-2], "B" if board[-1] else "A"


def show(board: Board) -> str:
    a, a_store, b, b_store, mover = _sides(board)
    a_pits, b_pits = (
        " ".join(map(str, pits)) if max(pits) > 9 else "".join(map(str, pits)) for pits in (a, b)
    )
    return f"<A {a_pits} ({a_store}) B {b_pits} ({b_store}), {mover} next>"


def key(text: str) -> str:
    """The first state that ``show`` wrote into this text, spelled out."""
    found = re.search(r"<A ([\d ]{6,17}) \((\d\d?)\) B [\d ]{6,17} \(\d\d?\), ([AB]) next>", text)
    if not found:
        return ""
    label, pits, store, mover = found.group(0, 1, 2, 3)
    stones = ", ".join(pits.split() if " " in pits else pits)
    return (
        f"{label} is a state. A's pits 1 to 6 hold {stones} stones, and A's store holds {store}. "
        f"B's pits and store follow in the same way, and {mover} is to move."
    )


def draw(board: Board) -> tuple[list[list[tuple[str, object]]], str]:
    a, a_store, b, b_store, mover = _sides(board)
    rows: list[list[tuple[str, object]]] = [
        [("store", b_store), *(("pit", stones) for stones in reversed(b)), ("store", a_store)],
        [("pit", stones) for stones in a],
    ]
    return rows, f"{mover} to move. A has the lower row, from pit 1 on the left, and the right-hand store."


def place(board: Board, pit: int) -> tuple[int, int]:
    """The row and column in that drawing of the mover's pit."""
    return (0, PITS + 1 - pit) if board[-1] else (1, pit - 1)
