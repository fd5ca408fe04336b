"""The measuring that the drawings of boards and trees need. ``templates/drawings.html`` draws them."""

from grader.model.board import Board
from grader.model.result import Branch

# In CSS pixels, to match drawings.css.
_CHARACTER, _NODE_MARGINS, _NOTE, _TWIG = 7.9, 30, 150, 28
_PHONE, _DESK = 310, 740


def store_height(board: Board) -> int:
    """How many rows a store spans: all but the rows of labels at the bottom."""
    played = [n for n, row in enumerate(board.rows, 1) if any(cell.shape != "label" for cell in row)]
    return max(played, default=1)


def tree_layout(tree: Branch) -> str:
    """From the top down where that fits, else from left to right, else as an outline, which always does."""
    if _width_down(tree) <= _PHONE:
        return "narrow"
    if _width_down(tree) <= _DESK:
        return "down"
    return "across" if _width_across(tree) <= _DESK else "outline"


def _width(node: Branch) -> float:
    note = min(len(node.note) * _CHARACTER, _NOTE)
    return max(len(node.label) * _CHARACTER, note, len(node.mark or "") * _CHARACTER) + _NODE_MARGINS


def _width_down(node: Branch) -> float:
    return max(_width(node), sum(map(_width_down, node.children)))


def _width_across(node: Branch) -> float:
    return _width(node) + max((_TWIG + _width_across(child) for child in node.children), default=0)
