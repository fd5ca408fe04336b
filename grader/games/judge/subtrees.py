"""A tree as the child sends it: a table of its distinct subtrees, children first and the root last."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.games.judge.boards import Boards

Nodes = Sequence[Sequence[Any]]
"""Each is a label, and the positions of its children in the table."""


@dataclass(frozen=True)
class Mismatch:
    """The first wrong node of the student's tree, beside the node that it should be."""

    path: tuple[int, ...]
    """Positions in the student's table, from the root down to the wrong node."""
    twin: int


class TreePair:
    """Two trees, with equal subtrees given equal numbers. ``identity`` says what counts of a label."""

    def __init__(self, own: Nodes, right: Nodes, boards: Boards, labelled: bool) -> None:
        self.own, self.right, self._boards = own, right, boards
        numbers: dict[Any, int] = {}
        identity: Callable[[Any], Any] = boards.identity if labelled else lambda label: None
        self._own_numbers = _number(own, identity, numbers)
        self._right_numbers = _number(right, identity, numbers)
        self.equal = self._own_numbers[-1] == self._right_numbers[-1]

    def mismatch(self) -> Mismatch:
        path, twin = [len(self.own) - 1], len(self.right) - 1
        while pair := self._differing_children(path[-1], twin):
            path.append(pair[0])
            twin = pair[1]
        return Mismatch(tuple(path), twin)

    def _differing_children(self, node: int, twin: int) -> tuple[int, int] | None:
        """A child and its counterpart that differ below, if this node itself has the right children."""
        own, right = self.own[node][1], self.right[twin][1]
        extra, lacking = self.unmatched(node, twin)
        if len(own) != len(right) or not extra:
            return None
        if self.own[extra[0]][0] is None:
            return extra[0], lacking[0]
        twins = {self._boards.identity(self.right[each][0]): each for each in right}
        pairs = [(each, twins.get(self._boards.identity(self.own[each][0]), -1)) for each in own]
        if any(other < 0 for _, other in pairs):
            return None
        return next(
            (pair for pair in pairs if self._own_numbers[pair[0]] != self._right_numbers[pair[1]]), None
        )

    def unmatched(self, node: int, twin: int) -> tuple[list[int], list[int]]:
        """The children on each side that have no equal on the other."""
        own, right = self.own[node][1], self.right[twin][1]
        return surplus(own, self._own_numbers, right, self._right_numbers), surplus(
            right, self._right_numbers, own, self._own_numbers
        )


def surplus(
    these: Sequence[int], keys: Sequence[Any], those: Sequence[int], other_keys: Sequence[Any]
) -> list[int]:
    """Those of ``these`` that are left when each is paired with one of ``those`` that has its key."""
    room = Counter(other_keys[each] for each in those)
    left = []
    for each in these:
        room[keys[each]] -= 1
        if room[keys[each]] < 0:
            left.append(each)
    return left


def _number(nodes: Nodes, identity: Callable[[Any], Any], numbers: dict[Any, int]) -> list[int]:
    found: list[int] = []
    for label, children in nodes:
        key = (identity(label), tuple(sorted([found[child] for child in children])))
        found.append(numbers.setdefault(key, len(numbers)))
    return found


def size(nodes: Nodes) -> int:
    sizes: list[int] = []
    for _, children in nodes:
        sizes.append(min(10**9, 1 + sum(sizes[child] for child in children)))
    return sizes[-1]
