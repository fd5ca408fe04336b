"""A position, as rows of cells that any report can draw without knowing the game."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Cell:
    """One mark on a drawn board. A ``store`` stands in the first row and is as tall as the board."""

    shape: Literal["token", "pit", "store", "square", "label", "hole", "disc_a", "disc_b"]
    text: str = ""


SpotKind = Literal["yours", "best"]


@dataclass(frozen=True)
class Spot:
    """The cell of a move that the feedback speaks of. ``column`` counts the cells of that row."""

    row: int
    column: int
    kind: SpotKind
    text: str


@dataclass(frozen=True)
class Board:
    rows: tuple[tuple[Cell, ...], ...]
    caption: str = ""
    spots: tuple[Spot, ...] = ()


def board_from(rows: Iterable[Iterable[Any]], caption: str) -> Board:
    """From what an assignment's ``draw`` gives, where each cell is a shape and any value for its text."""
    return Board(tuple(tuple(Cell(shape, str(text)) for shape, text in row) for row in rows), caption)
