"""The tree of a case, as its author drew it, with the student's wrong answers written in."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from grader.games.judge.drawing import Path, annotated, cut, fitted
from grader.games.judge.packing import unpacked
from grader.model.codec import decode
from grader.model.plan import Question
from grader.model.result import Branch
from grader.model.text import one_line


@dataclass(frozen=True)
class Node:
    """``Question.drawing`` holds the root."""

    caption: str
    children: tuple[Node, ...] = ()
    left_out: int = 0
    """How many children it has, where there was no room for them."""
    fingerprint: str = ""
    """Of its state, by which it is known in the student's calls."""
    state: Any = None
    """As an answer would give it, for a child of the root that may be chosen."""
    part: int | None = None
    """The place of its own question in ``Question.parts``."""
    is_maximizing: bool = False
    value: float | None = None
    """These two are for a tree that the search must prune."""

    @property
    def is_leaf(self) -> bool:
        return not self.children and not self.left_out

    def at(self, path: Path) -> Node:
        return self.children[path[0]].at(path[1:]) if path else self

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, Node]]:
        """Each node with the way to it, in the order that a search meets them."""
        yield path, self
        for at, child in enumerate(self.children):
            yield from child.walk((*path, at))

    def branch(self) -> Branch:
        children = tuple(child.branch() for child in self.children)
        return Branch(self.caption, (cut(self.left_out),) if self.left_out else children)


def root_of(question: Question) -> Node:
    return decode(Node, unpacked(question.drawing))


def parts_of(question: Question) -> list[Question]:
    return [decode(Question, part) for part in unpacked(question.parts)]


def right_number(question: Question) -> float | None:
    """The right answer, if that is one number."""
    match question.expected:
        case [int() | float() as number] if not isinstance(number, bool):
            return number
    return None


def beside(own: str, right: str) -> str:
    """The note on a node that went wrong."""
    return f"yours: {one_line(own, 50)}, right: {one_line(right, 50)}"


def with_wrong_node(root: Node, notes: Mapping[Path, str], path: Path = ()) -> Branch:
    """``path`` leads to the mark."""
    tree = annotated(root.branch(), path, mark="wrong")
    for at, note in notes.items():
        tree = annotated(tree, at, note=note)
    return fitted(tree, path)


def with_choice(
    root: Node, is_chosen: Callable[[Any], bool], is_right: Callable[[Any], bool]
) -> Branch | None:
    """The mark is on the move that was chosen. None if the answer is the state of no child of the root."""
    states = {at: child.state for at, child in enumerate(root.children) if child.state is not None}
    chosen = next((at for at, state in states.items() if is_chosen(state)), None)
    if chosen is None:
        return None
    tree = root.branch()
    for at, state in states.items():
        if is_right(state):
            tree = annotated(tree, (at,), note="a right choice")
    return fitted(annotated(tree, (chosen,), mark="wrong", note="your choice"), ())
