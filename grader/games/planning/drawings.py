"""The tree that a case draws, and how it goes into the plan."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from grader.assignment.definitions import Case
from grader.games.child.domain import GameInChild
from grader.games.judge.case_tree import Node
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
    value: Callable[[Any], float] | None = None
    maximizing: Callable[[Any], bool] | None = None
    """For a check of pruning: a node's value, and whether the player there takes the highest."""

    def __post_init__(self) -> None:
        if (self.value is None) != (self.maximizing is None):
            raise TypeError("a Drawing takes value and maximizing together")


def as_nodes(
    drawing: Drawing, domain: GameInChild, part_of: Callable[[Any], int | None] | None, is_choice: bool
) -> Node:
    """As many whole levels as fit.

    ``part_of`` gives the position of a node's own question, if it can have one. With ``is_choice``, the
    answer may be the state of a child of the root.
    """
    game = domain.interface
    children_of = drawing.children or (lambda node: getattr(node, game.children))

    def level(nodes: list[Any], depth: int, room: int) -> list[Node]:
        alone = [bare(node, depth) for node in nodes]
        families = [list(children_of(node)) for node in nodes]
        below = [child for family in families for child in family]
        if not below or (depth and len(below) > room):
            return [replace(node, left_out=len(family)) for node, family in zip(alone, families, strict=True)]
        made = iter(level(below, depth + 1, room - len(below)))
        return [
            replace(node, children=tuple(islice(made, len(family))))
            for node, family in zip(alone, families, strict=True)
        ]

    def bare(node: Any, depth: int) -> Node:
        state = getattr(node, game.node_state, None)
        return Node(
            drawing.caption(node),
            fingerprint=domain.fingerprint(node if state is None else state),
            state=domain.work.plain(state) if is_choice and depth == 1 else None,
            part=part_of(node) if part_of and depth else None,
            is_maximizing=bool(drawing.maximizing and drawing.maximizing(node)),
            value=float(drawing.value(node)) if drawing.value else None,
        )

    return level([drawing.root], 0, MOST_ASKED if part_of or drawing.value else MOST_BOXES)[0]
