"""Fitting a tree into a small drawing. Whatever is left out is shown as cut."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from grader.model.result import Branch

MOST_BOXES = 25
MOST_LEVELS = 5
# How many children are drawn: of any node where there is room, and else of those that are not marked.
_MANY, _FEW = 12, 3

Path = Sequence[int]
"""The way from the root to a node: at each level, the position of a child."""


def levels(path: Path) -> str:
    return "1 level" if len(path) == 1 else f"{len(path)} levels"


def cut(count: int, is_all: bool = True) -> Branch:
    """In place of a node's children, or of the rest of them."""
    return Branch(f"{count} {'more' if not is_all else 'child' if count == 1 else 'children'}", cut=True)


def changed(tree: Branch, path: Path, change: Callable[[Branch], Branch]) -> Branch:
    if not path:
        return change(tree)
    children = list(tree.children)
    children[path[0]] = changed(children[path[0]], path[1:], change)
    return replace(tree, children=tuple(children))


def annotated(tree: Branch, path: Path, **fields: Any) -> Branch:
    """With a ``mark`` or a ``note`` on this node."""
    return changed(tree, path, lambda node: replace(node, **fields))


def fitted(tree: Branch, path: Path, horizon: object = None) -> Branch:
    """The way down to this node and the node's children, with as much around them as there is room for.

    ``horizon`` is the depth below which the tree was not looked at, if there is one.
    """
    best = _View(0, _FEW, horizon).along(tree, path, 0, 0)
    for below in range(MOST_LEVELS):
        larger = _View(below, _MANY, horizon).along(tree, path, 0, 0)
        if _boxes(larger) > MOST_BOXES:
            break
        best = larger
    return best


@dataclass(frozen=True)
class _View:
    levels: int
    """How far to draw below the nodes beside the path."""
    width: int
    horizon: object

    def along(self, node: Branch, path: Path, depth: int, row: int) -> Branch:
        """A node on the path. Its ``row`` in the drawing is less than its ``depth`` once levels are cut."""
        if depth == self.horizon:
            return self.beside(node, depth, 0)
        if row == 1 and len(path) >= MOST_LEVELS - 1:
            skipped = len(path) + 3 - MOST_LEVELS
            for step in path[:skipped]:
                node = node.children[step]
            rest = self.along(node, path[skipped:], depth + skipped, row + 1)
            return Branch(f"{skipped} levels", (rest,), cut=True)

        def draw(at: int, child: Branch) -> Branch:
            if path and at == path[0]:
                return self.along(child, path[1:], depth + 1, row + 1)
            return self.beside(child, depth + 1, min(self.levels, MOST_LEVELS - row - 1))

        return _with_children(node, self.width if path else _MANY, draw, path[0] if path else None)

    def beside(self, node: Branch, depth: int, levels: int) -> Branch:
        if depth == self.horizon and not node.cut and node.mark != "missing":
            return replace(node, children=(Branch("not looked at", cut=True),))
        if levels > 0:
            return _with_children(
                node, self.width, lambda _, child: self.beside(child, depth + 1, levels - 1)
            )
        if node.children and not node.children[0].cut:
            return replace(node, children=(cut(len(node.children)),))
        return node


def _with_children(
    node: Branch, width: int, draw: Callable[[int, Branch], Branch], needed: int | None = None
) -> Branch:
    """Where there are too many, those with something to say are kept."""
    children = node.children
    ranked = sorted(
        range(len(children)), key=lambda at: (at != needed, not children[at].mark, not children[at].note)
    )
    kept = sorted(ranked if len(ranked) <= width + 1 else ranked[:width])
    rest = [cut(len(children) - len(kept), is_all=False)] if len(kept) < len(children) else []
    return replace(node, children=(*(draw(at, children[at]) for at in kept), *rest))


def _boxes(tree: Branch) -> int:
    return 1 + sum(map(_boxes, tree.children))
