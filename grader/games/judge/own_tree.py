"""Pointing at one node of the student's tree: in words, in a drawing, and in code that they can paste."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from grader.compare.pasting import around
from grader.games.judge.boards import Boards
from grader.games.judge.drawing import Path, changed, fitted, levels
from grader.games.judge.subtrees import Nodes
from grader.model.explanation import Explanation
from grader.model.plan import Question
from grader.model.result import Branch
from grader.model.text import one_line

# Further down than the observer goes. A longer path is neither drawn nor written out.
MOST_STEPS = 200

# The child says how to list a node's children, and that becomes code which a person runs.
_READER = re.compile(r"@\.\w{1,60}(\(\))?|list\(@\.\w{1,60}(\(\))?(\.values\(\))?\)")


@dataclass(frozen=True)
class OwnTree:
    question: Question
    answer: Any
    boards: Boards

    @property
    def nodes(self) -> Nodes:
        nodes: Nodes = self.answer["nodes"]
        return nodes

    @property
    def reader(self) -> str:
        """Code that lists the children of the node ``@``."""
        reader: str = self.answer.get("reader", "")
        return reader if _READER.fullmatch(reader) else f"@.{self.boards.game.children}"

    def place(self, fault: str) -> Path:
        """Where the child saw this fault, as far as that is a way through the tree."""
        node, path = len(self.nodes) - 1, []
        for step in self.answer.get("places", {}).get(fault, ()):
            if step >= len(self.nodes[node][1]):
                break
            node = self.nodes[node][1][step]
            path.append(step)
        return path

    def steps(self, positions: Sequence[int]) -> Path:
        """The path through these entries of the table."""
        return [self.nodes[parent][1].index(child) for parent, child in pairwise(positions)]

    def paths(self) -> Iterator[tuple[int, Path]]:
        """Each entry of the table with a way to it, shallowest first."""
        queue: list[tuple[int, Path]] = [(len(self.nodes) - 1, ())]
        seen = set()
        for node, path in queue:
            yield node, path
            for at, child in enumerate(self.nodes[node][1]):
                if child not in seen and len(path) < MOST_STEPS:
                    seen.add(child)
                    queue.append((child, (*path, at)))
        # The root stands for any entry that is out of reach.
        yield from ((node, ()) for node in range(len(self.nodes)))

    def where(self, path: Path) -> str:
        """By the name that the drawing gives it, or else by the code that gets there."""
        if not path:
            return "at its root"
        label = self.nodes[self._at(path)][0]
        is_state = label is not None and label[0] in ("board", "toy")
        name = (
            f"the node for {self._name(label)}"
            if is_state
            else self._code(path[:MOST_STEPS]).replace("@", "tree")
        )
        return f"at {one_line(name, 200)}, {levels(path)} down"

    def shown(
        self,
        explanation: Explanation,
        path: Path,
        note: str,
        look: str,
        lacking: Sequence[str] = (),
        extra: Sequence[int] = (),
    ) -> Explanation:
        """With the node marked in a drawing, and a call that ends in ``look``, where ``@`` is that node.

        ``lacking`` names the children that it should have too, and ``extra`` are those that it should not.
        """
        if len(path) > MOST_STEPS:
            return explanation
        spare, below = Counter(extra), self.nodes[self._at(path)][1]

        def marked(node: Branch) -> Branch:
            children = list(node.children)
            for at, child in reversed(list(enumerate(below))):
                if spare[child] > 0:
                    spare[child] -= 1
                    children[at] = replace(children[at], mark="extra")
            missing = (Branch(one_line(label, 60), mark="missing") for label in lacking)
            return Branch(node.label, (*children, *missing), "wrong", note)

        tree = fitted(changed(self._whole(), path, marked), path, self.question.settings.get("levels"))
        call = around(self.question.call, look.replace("@", self._code(path)), "tree")
        key = "Your tree, with the children that it lacks in dashed boxes." if lacking else "Your tree."
        if any(label is None for label, _ in self.nodes):
            key += " A node that holds no state is shown as ?."
        return replace(explanation, tree=tree, call=call, key=key)

    def _at(self, path: Path) -> int:
        node = len(self.nodes) - 1
        for step in path:
            node = self.nodes[node][1][step]
        return node

    def _code(self, path: Path) -> str:
        code = "@"
        for step in path:
            code = f"{self.reader.replace('@', code)}[{step}]"
        return code

    def _name(self, label: Any) -> str:
        return one_line(self.boards.show_label(label), 60)

    def _whole(self) -> Branch:
        branches: list[Branch] = []
        for label, children in self.nodes:
            branches.append(Branch(self._name(label), tuple(branches[child] for child in children)))
        return branches[-1]
