"""The tree that a case draws, and how it goes into the plan."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from grader.assignment.definitions import Case
from grader.games.interface import Interface
from grader.games.judge.drawing import MOST_BOXES

# A tree whose nodes can be asked about is kept to this size, since the fault may lie anywhere in it.
MOST_ASKED = 500


@dataclass(frozen=True)
class Drawing:
    """What a case gives under ``drawing``."""

    root: Any
    caption: Callable[[Any], str]
    """A node's text."""
    case: Callable[[Any], Case] | None = None
    """The fields that put the check's body to a node alone. With these, the deepest wrong node is found."""
    children: Callable[[Any], Iterable[Any]] | None = None
    """A node's children, if they are not where the game's trees keep them."""
    key: str = ""
    """How to read the captions."""


def as_data(
    drawing: Drawing, game: Interface, plain: Callable[[Any], Any], part_of: Callable[[Any], Any] | None
) -> list[Any]:
    """As many whole levels as fit, in the form of ``Question.drawing``.

    ``plain`` packs a state. ``part_of`` gives the position of a node's own question, if it can have one.
    """
    children_of = drawing.children or (lambda node: getattr(node, game.children))
    top: list[Any] = [drawing.caption(drawing.root), None, [], None, 0]
    level: list[tuple[Any, list[Any]]] = [(drawing.root, top)]
    room = MOST_ASKED if part_of else MOST_BOXES
    while level:
        below = [(child, parent) for node, parent in level for child in children_of(node)]
        room, level = room - len(below), []
        for node, parent in below:
            if room < 0 and parent is not top:
                parent[4] += 1
                continue
            state = getattr(node, game.node_state, None) if parent is top else None
            part = part_of(node) if part_of else None
            parent[2].append([drawing.caption(node), plain(state), [], part, 0])
            level.append((node, parent[2][-1]))
    return top
