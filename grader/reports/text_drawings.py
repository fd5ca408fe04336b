"""Boards and trees as lines of text. They take room, so each is drawn only if it marks a place."""

from collections.abc import Iterator

from grader.model.board import Board
from grader.model.result import Branch

_SIGNS = {"yours": "!", "best": "*"}
_MEANINGS = {"yours": "your move", "best": "a best move"}
_BLANKS = {"token": "o", "disc_a": "A", "disc_b": "B", "label": ""}


def board_text(board: Board) -> str:
    if not board.spots:
        return ""
    rows = [[cell.text or _BLANKS.get(cell.shape, ".") for cell in row] for row in board.rows]
    for spot in board.spots:
        rows[spot.row][spot.column] = rows[spot.row][spot.column].removesuffix(".") + _SIGNS[spot.kind]
    if board.rows[0] and board.rows[0][0].shape == "store":  # it is as tall as the board
        rows[1:] = [["", *row] for row in rows[1:]]
    width = max(len(text) for row in rows for text in row)
    lines = [" ".join(text.ljust(width) for text in row).rstrip() for row in rows]
    legend = ", and ".join(f"{_SIGNS[spot.kind]} is {_MEANINGS[spot.kind]}" for spot in board.spots)
    return "\n".join([*lines, f"{legend}."])


def tree_text(tree: Branch | None) -> str:
    """A mark on the root alone says no more than the message does."""
    return "\n".join(_outline(tree, "")) if tree and any(map(_is_marked, tree.children)) else ""


def _is_marked(node: Branch) -> bool:
    return bool(node.mark) or any(map(_is_marked, node.children))


def _outline(node: Branch, indent: str) -> Iterator[str]:
    label = f"... {node.label}" if node.cut else node.label
    mark, note = f"  <- {node.mark.upper()}" if node.mark else "", f"  ({node.note})" if node.note else ""
    yield f"{indent}{label}{mark}{note}"
    for child in node.children:
        yield from _outline(child, indent + "|  ")
