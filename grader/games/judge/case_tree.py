"""The tree of a case, as its author drew it, with the student's wrong answers written in."""

import json
import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from grader.games.judge.drawing import Path, changed, cut, fitted, levels
from grader.model.codec import decode
from grader.model.explanation import Example, Explanation, Retry
from grader.model.plan import Question
from grader.model.result import Branch
from grader.model.text import first_sentence, one_line


class _Node(NamedTuple):
    """The items of a node in ``Question.drawing``. ``part`` is its place in ``Question.parts``."""

    caption: str
    state: Any
    children: list[Any]
    part: int | None
    left_out: int


def packed(parts: Sequence[Question]) -> str:
    """For ``Question.parts``. They repeat much of each other, and are read only after a wrong answer."""
    text = json.dumps(parts, default=vars).encode()
    return b2a_base64(zlib.compress(text), newline=False).decode() if parts else ""


def parts_of(question: Question) -> list[Question]:
    return [decode(Question, part) for part in json.loads(zlib.decompress(a2b_base64(question.parts)))]


def beside(own: str, right: str) -> str:
    """The note on a node that went wrong."""
    return f"yours: {one_line(own, 50)}, right: {one_line(right, 50)}"


def places(question: Question) -> Iterator[tuple[Path, int]]:
    """Each node that can be asked about alone, with the position of its question. Shallowest first."""
    queue: list[tuple[Path, _Node]] = [((), _root(question))]
    for path, node in queue:
        queue += (((*path, at), _Node(*child)) for at, child in enumerate(node.children))
        if node.part is not None:
            yield path, node.part


def with_wrong_values(question: Question, own: str, notes: Mapping[int, str], path: Path = ()) -> Branch:
    """``own`` is the root's note, and ``notes`` are those of the parts. ``path`` leads to the mark."""
    tree = replace(_branch(_root(question), notes), note=own)
    return fitted(changed(tree, path, lambda node: replace(node, mark="wrong")), path)


def with_choice(
    question: Question, is_chosen: Callable[[Any], bool], is_right: Callable[[Any], bool]
) -> Branch | None:
    """The mark is on the move that was chosen. None if the answer is the state of no child of the root."""
    root = _root(question)
    states = {
        at: state for at, child in enumerate(root.children) if (state := _Node(*child).state) is not None
    }
    chosen = next((at for at, state in states.items() if is_chosen(state)), None)
    if chosen is None:
        return None
    tree = _branch(root, {})
    for at, state in states.items():
        if is_right(state):
            tree = changed(tree, [at], lambda node: replace(node, note="a right choice"))
    return fitted(changed(tree, [chosen], lambda node: replace(node, mark="wrong", note="your choice")), ())


def deepest_wrong_node(whole: Example, retry: Retry) -> Example:
    """Put the same body to every node of the tree, each as a case of its own."""
    question, parts = whole.question, parts_of(whole.question)
    wrong, are_all_right = retry.wrong_answers(parts)
    found = {path: part for path, part in places(question) if part in wrong}
    if not found:
        if not are_all_right:
            return whole
        key = f"{whole.explanation.key} Asked about any other node on its own, your code is right.".strip()
        return replace(whole, explanation=replace(whole.explanation, key=key))
    # Of equally deep nodes, take one whose wrong value was passed on upwards.
    path = max(found, key=lambda path: (len(path), sum(path[:end] in found for end in range(len(path)))))
    part = found[path]
    # The nodes shared one child, so something that was kept from an earlier one may be all that is wrong.
    deepest = retry.alone(parts[part])
    if deepest is None:
        return whole

    def note(asked: Question, explanation: Explanation) -> str:
        return beside(explanation.actual, retry.right_answer(asked))

    notes = {at: note(parts[at], each) for at, each in {**wrong, part: deepest.explanation}.items()}
    tree = with_wrong_values(question, note(question, whole.explanation), notes, path)
    remark = (
        f"This is the deepest node that goes wrong in a larger tree, {levels(path)} below its root. "
        f"For the whole tree, your code {first_sentence(whole.explanation.sentence)}."
    )
    explanation = replace(deepest.explanation, tree=tree, key=whole.explanation.key)
    return replace(deepest, explanation=explanation, remark=remark)


def _root(question: Question) -> _Node:
    return _Node(*cast(list[Any], question.drawing))


def _branch(node: _Node, notes: Mapping[int, str]) -> Branch:
    children = tuple(_branch(_Node(*child), notes) for child in node.children)
    note = "" if node.part is None else notes.get(node.part, "")
    return Branch(node.caption, (cut(node.left_out),) if node.left_out else children, note=note)
