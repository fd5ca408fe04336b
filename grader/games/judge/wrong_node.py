"""Finding the node at which a wrong answer starts.

First each node is asked as a case of its own, and the deepest wrong one becomes the call to show. That call
is then watched, since a node that is right on its own may go wrong through what is passed down to it.
"""

from dataclasses import replace
from functools import partial

from grader.compare.values import show
from grader.games.interface import OPAQUE
from grader.games.judge.case_tree import Node, beside, parts_of, right_number, root_of, with_wrong_node
from grader.games.judge.drawing import Path, levels
from grader.games.judge.inner_calls import Call, InnerCalls, Search, Value, Visit
from grader.model.domain import InJudge
from grader.model.explanation import Example, Explanation, Retry
from grader.model.plan import Question
from grader.model.text import first_sentence, listing, one_line


class WrongNode:
    def __init__(self, whole: Example, retry: Retry, domain: InJudge) -> None:
        self._whole, self._retry, self._domain = whole, retry, domain
        self._root = root_of(whole.question)
        self._parts = parts_of(whole.question)

    def example(self) -> Example:
        example, node = self._deepest_on_its_own()
        return self._first_within(example, node) or example

    def _deepest_on_its_own(self) -> tuple[Example, Node]:
        whole, parts = self._whole, self._parts
        wrong, are_all_right = self._retry.wrong_answers(parts)
        found = {
            path: node.part for path, node in self._root.walk() if node.part is not None if node.part in wrong
        }
        if not found:
            if not are_all_right:
                return whole, self._root
            key = (
                f"{whole.explanation.key} Asked about any other node on its own, your code is right.".strip()
            )
            return replace(whole, explanation=replace(whole.explanation, key=key)), self._root
        # Of equally deep nodes, take one whose wrong value was passed on upwards.
        path = max(found, key=lambda path: (len(path), sum(path[:end] in found for end in range(len(path)))))
        # The nodes shared one child, so something that was kept from an earlier one may be all that is wrong.
        deepest = self._retry.alone(parts[found[path]])
        if deepest is None:
            return whole, self._root
        wrong = {**wrong, found[path]: deepest.explanation}
        notes = {at: self._note(parts[part], wrong[part]) for at, part in found.items()}
        tree = with_wrong_node(self._root, {**notes, (): self._note(whole.question, whole.explanation)}, path)
        remark = (
            f"This is the deepest node that goes wrong in a larger tree, {levels(path)} below its root. "
            f"For the whole tree, your code {first_sentence(whole.explanation.sentence)}."
        )
        explanation = replace(deepest.explanation, tree=tree, key=whole.explanation.key)
        return replace(deepest, explanation=explanation, remark=remark), self._root.at(path)

    def _first_within(self, example: Example, top: Node) -> Example | None:
        """With only the tree of the example's own call, whose root is ``top``."""
        if all(child.is_leaf for child in top.children) or right_number(example.question) is None:
            return None
        states = sorted({node.fingerprint for _, node in top.walk()} - {""})
        seen = self._retry.observe(example.question, InnerCalls.path(), {"states": states})
        if seen is None or show(seen["answer"], self._domain) != example.explanation.actual:
            return None
        search = Search(top, seen["calls"], example.explanation.actual, self._value_of)
        if not (way := search.way_to_first_wrong()):
            return None

        path = tuple(visit.position for visit in way)
        notes: dict[Path, str] = {(): self._note(example.question, example.explanation)}
        notes |= {
            path[:depth]: beside(_answer(visit.call), self._right(visit, search))
            for depth, visit in enumerate(way, 1)
        }
        tree = with_wrong_node(top, notes, path)
        explanation = replace(example.explanation, tree=tree, key=self._whole.explanation.key)
        return replace(example, explanation=explanation, remark=self._account(way[-1], path, search))

    def _account(self, visit: Visit, path: Path, search: Search) -> str:
        call = visit.call
        given = [one_line(f"{name}={text}", 50) for name, text in call.given.items() if text != OPAQUE]
        called = f"is called with {listing(given, ' and ')}, and " if given else ""
        account = (
            f'It first goes wrong {levels(path)} down, at the node "{visit.node.caption}". '
            f"There {one_line(call.function, 60)}() {called}returns {_answer(call)}, "
            f"where the value is {self._right(visit, search)}."
        )
        if self._retry.wrong_answers([self._question(visit.node)])[1]:
            account += (
                " On its own that node comes out right, so look at what is passed down, and how it is used."
            )
        return account

    def _question(self, node: Node) -> Question:
        assert node.part is not None
        return self._parts[node.part]

    def _value_of(self, node: Node) -> Value | None:
        if node.part is None or (number := right_number(question := self._question(node))) is None:
            return None
        return Value(number, partial(self._retry.accepts, question))

    def _right(self, visit: Visit, search: Search) -> str:
        question = self._question(visit.node)
        right, number = self._retry.right_answer(question), right_number(question)
        return f"{right} (or {-number} for the other side)" if search.negates and number else right

    def _note(self, asked: Question, explanation: Explanation) -> str:
        return beside(explanation.actual, self._retry.right_answer(asked))


def _answer(call: Call) -> str:
    return one_line(call.answer[0] if len(call.answer) == 1 else f"({', '.join(call.answer)})", 50)
