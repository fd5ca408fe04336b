"""Showing a search that prunes too little which leaves it can skip, and why."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from grader.compare.equal import Equal
from grader.compare.shapes import is_text, list_of
from grader.games.judge.case_tree import Node, root_of
from grader.games.judge.drawing import Path, annotated, fitted, levels
from grader.model.explanation import Example, Retry


@dataclass(frozen=True)
class Evaluated(Equal):
    observer = "grader.games.child.observers:evaluated"

    def is_answer(self, value: Any, domain: Any, /) -> bool:
        return list_of(is_text)(value)


@dataclass(frozen=True)
class _Cut:
    """The node at ``path`` needs no more than its first ``needed`` moves."""

    path: Path
    needed: int
    found: float
    """What the last of those is worth."""
    sure: float
    """What the other player can get higher up."""


def with_skips(example: Example, retry: Retry) -> Example:
    """With a mark on each leaf that the student's search evaluates and alpha-beta skips, if there are any."""
    question, root = example.question, root_of(example.question)
    if root.value is None:
        return example
    seen = Counter(retry.observe(question, Evaluated.path(), {}) or ())
    # Where a state is in the tree twice and evaluated once, there is no telling for which of the two.
    unseen = Counter(node.fingerprint for _, node in root.walk()) - seen
    needless = [
        (path, cut)
        for cut in _cuts(root, (), -inf, inf)
        for path, node in root.at(cut.path).walk(cut.path)
        if node.is_leaf and path[len(cut.path)] >= cut.needed and node.fingerprint not in unseen
    ]
    if not needless:
        return example
    tree = root.branch()
    for path, _ in needless:
        tree = annotated(tree, path, mark="skip")
    first, cut = needless[0]
    node = root.at(cut.path)
    mover, other = ("maximiser", "minimiser") if node.is_maximizing else ("minimiser", "maximiser")
    found, sure = _written(cut.found), _written(cut.sure)
    tree = annotated(tree, cut.path, note=f"can stop, as {found} {'>' if node.is_maximizing else '<'} {sure}")
    remark = (
        f'It evaluates leaves that can be skipped, such as "{root.at(first).caption}". '
        f'Take the moves in order. At the node "{node.caption}", {levels(cut.path)} down, the {mover} '
        f"finds one worth {found}. The {other} is already sure of {sure} higher up, and so will never let "
        "the game come here, whatever the remaining moves are worth."
    )
    explanation = replace(example.explanation, tree=fitted(tree, first), key=question.key)
    return replace(example, explanation=explanation, remark=remark)


def _cuts(node: Node, path: Path, alpha: float, beta: float) -> Iterator[_Cut]:
    """Those of alpha-beta, in its order. It does not cut on a tie, since a right search need not."""
    for at, child in enumerate(node.children):
        yield from _cuts(child, (*path, at), alpha, beta)
        value = child.value or 0
        alpha, beta = (max(alpha, value), beta) if node.is_maximizing else (alpha, min(beta, value))
        if alpha > beta:
            yield _Cut(path, at + 1, value, beta if node.is_maximizing else alpha)
            return


def _written(number: float) -> str:
    return repr(number).removesuffix(".0")
