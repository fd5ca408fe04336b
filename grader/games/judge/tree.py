"""A tree is the tree of its game."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, cast

from grader.compare.base import RIGHT, Answered, Comparison, Context, Finding, Sample, Stop
from grader.compare.pasting import around
from grader.compare.shapes import freeze, is_count, is_text, list_of, record
from grader.games.interface import ENDLESS_TREE
from grader.games.judge.boards import Boards, Form
from grader.games.judge.own_tree import OwnTree
from grader.games.judge.subtrees import Nodes, TreePair, size, surplus
from grader.model.explanation import Explanation
from grader.model.identity_cache import cached_by_identity
from grader.model.plan import Json, Question
from grader.model.text import listing, one_line

MOST_DEPTH = 100

Aspect = Literal["whole", "shape", "nodes", "reach"]


@dataclass(frozen=True)
class Tree(Comparison):
    """The body returns a tree. Children may come in any order, and subtrees may be shared."""

    aspect: Aspect = "whole"
    """``shape``: each node has as many children as it should, whatever the nodes hold.
    ``nodes``: each node that is there holds its state, and has its children under the documented name.
    ``whole``: both at once.
    ``reach``: some root has children, which shows that the game was asked for its moves.
    """
    height: int | None = None
    """Look no deeper than this. A case can say so too, under ``levels``."""
    needs_states: bool = True
    """False accepts a tree whose nodes keep no state."""
    own_game: bool = False
    """The tree is of the student's own game from the case's ``board``, and follows their reading of it."""
    may_stop: bool = True
    """With ``own_game``, whether a tree may stop where the game is lost or drawn."""
    shape_once: bool = False
    """If an earlier check of the function is charged for a wrong shape, ask only for ``reach``."""

    observer = "grader.games.child.observers:tree"

    def settings(self, sample: Sample) -> dict[str, Json]:
        levels = sample.case.get("levels", self.height)
        return {} if levels is None else {"levels": levels}

    def replay(self, question: Question, stop: Stop, boards: Boards) -> str:
        """Lazy children are made, and a tree is found to be endless, only when something walks through it."""
        came_later = stop.function != "__init__" and f"{stop.function}(" not in question.call
        if came_later or stop.label == ENDLESS_TREE:
            walk = f"size = lambda node: 1 + sum(map(size, node.{boards.game.children}))\nsize(@)"
            return around(question.call, walk, "tree")
        return question.call

    def expect(self, sample: Sample) -> Json:
        nodes = sample.observe()["nodes"]
        game: dict[Any, Any] = {}
        waiting = [freeze(sample.case["board"])] if self.own_game else []
        for board in waiting:
            if board not in game:
                game[board] = [
                    board,
                    sample.domain.readings(board),
                    self.may_stop and sample.domain.has_ended(board),
                ]
                waiting += (move for reading in freeze(game[board][1]) for move in reading)
        return {"nodes": nodes, "game": list(game.values())}

    def is_answer(self, value: Any, boards: Boards) -> bool:
        def is_table(nodes: Any) -> bool:
            return type(nodes) is list and bool(nodes) and all(is_node(*each) for each in enumerate(nodes))

        def is_node(position: int, node: Any) -> bool:
            if type(node) is not list or len(node) != 2 or type(node[1]) is not list:
                return False
            has_label = node[0] is None or boards.is_label(node[0])
            return has_label and all(type(child) is int and 0 <= child < position for child in node[1])

        faults, path = record({}, child=is_text, children=is_text, elsewhere=is_text), list_of(is_count)
        places = record({}, child=path, children=path)
        return record({"nodes": is_table, "faults": faults}, places=places, reader=is_text)(value)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        if self.shape_once and "shape" in context.charged:
            reached = [self._best("reach", *each, context) for each in answered]
            if RIGHT in reached:
                return reached
        return [self._best(self.aspect, *each, context) for each in answered]

    def group(self, question: Question) -> Hashable:
        return repr(_expected(question)["nodes"])

    def note_choices(self, answered: Answered, context: Context, passed: bool) -> None:
        boards = context.domain
        for question, answer in answered:
            ends = {
                ("board", boards.essence(board)) for board, (_, ended) in _game(question).items() if ended
            }
            if ends and any(below and boards.identity(label) in ends for label, below in answer["nodes"]):
                context.choices.grows_past_the_end = True
                return

    def for_any_student(self) -> "Tree":
        return replace(self, own_game=False)

    def describe(self, question: Question, boards: Boards) -> str:
        if self.own_game or self.aspect == "nodes":
            return "a tree of this state"
        count = size(_expected(question)["nodes"])
        return "a tree of 1 node" if count == 1 else f"a tree of {count} nodes"

    def _best(self, aspect: Aspect, question: Question, answer: Any, context: Context) -> Finding | None:
        best, tree = None, OwnTree(question, answer, context.domain)
        for right in (
            _trees_of_own_game(question, context) if self.own_game else [_expected(question)["nodes"]]
        ):
            attempt = self._weigh(aspect, tree, right, context)
            if attempt and (best is None or attempt.credit > best.credit):
                best = attempt
            if best is RIGHT:
                break
        return best

    def _weigh(self, aspect: Aspect, tree: OwnTree, right: Nodes, context: Context) -> Finding | None:
        own, faults, boards = tree.nodes, tree.answer["faults"], context.domain
        attribute, root = boards.game.children, own[-1][0]
        is_readable = root is None or root[0] != "unreadable"
        if aspect == "reach":
            return RIGHT if own[-1][1] and right[-1][1] else None
        if aspect != "nodes" and "child" in faults:
            thing = one_line(faults["child"], 80)
            sentence = f"has {thing} among the children in .{attribute}. Each child must be a tree."
            explanation = Explanation(sentence, f"{thing} in .{attribute}", "only trees there")
            explain = partial(tree.shown, explanation, tree.place("child"), f"{thing}, not a tree", "@")
            return Finding(0.3, "child", explain, fault_name="shape")
        if aspect != "nodes":
            pair = TreePair(
                own, right, boards, labelled=aspect == "whole" and root is not None and is_readable
            )
            if not pair.equal:
                return _misshapen(tree, pair, one_line(faults.get("children", ""), 120), boards)
        if aspect == "shape":
            return RIGHT
        if "children" in faults and "children" not in context.charged:
            fault = one_line(faults["children"], 120)
            expected = f"a collection of child trees in .{attribute}, empty at a leaf"
            path = tree.place("children")
            sentence = f"must have its child trees in the attribute .{attribute}. {fault}."
            sentence += f" That is {tree.where(path)}." if path else ""
            explain = partial(
                tree.shown, Explanation(sentence, fault, expected), path, fault, f"@.{attribute}"
            )
            # A node with children shows where they went, which a leaf cannot.
            signature = "elsewhere" if "elsewhere" in faults else fault
            return Finding(0.6, signature, explain, not own[-1][1], fault_name="children")
        if any(label is None for label, _ in own):
            if "state" in context.charged:
                return RIGHT
            if root is None and not self.needs_states:
                return RIGHT if own[-1][1] else None
            return Finding(
                0.4 if aspect == "whole" else 0, "no state", partial(_stateless, tree), fault_name="state"
            )
        return (_mislabelled(tree, right, boards) if is_readable else None) or RIGHT


def _expected(question: Question) -> dict[str, Any]:
    return cast(dict[str, Any], question.expected)


@cached_by_identity
def _game(question: Question) -> dict[Any, tuple[Any, bool]]:
    """For each board that can be reached: its moves under each reading, and whether a tree may stop there."""
    return {board: (readings, ended) for board, readings, ended in freeze(_expected(question)["game"])}


def _trees_of_own_game(question: Question, context: Context) -> Iterator[Nodes]:
    """Every right tree: from the student's own moves if those are right, and else from the rules."""
    boards, choices, game = context.domain, context.choices, _game(question)
    ends = {boards.essence(board) for board, (_, ended) in game.items() if ended}

    def own(board: Any) -> Any:
        return choices.moves[board if board in choices.moves else boards.essence(board)]

    def by_the_rules(reading: int, form: Form) -> Callable[[Any], Any]:
        return lambda board: {form(move): move for move in game[board][0][: reading + 1][-1]}.values()

    def grown(moves: Callable[[Any], Any]) -> Iterator[Nodes]:
        root = freeze(question.board)
        yield _grow(root, moves)
        if ends:
            yield _grow(root, lambda board: () if boards.essence(board) in ends else moves(board))

    with suppress(LookupError):
        yield from grown(own)
        return
    every = range(max(len(readings) for readings, _ in game.values()))
    for reading in every if choices.reading is None else [choices.reading]:
        for form in boards.forms:
            yield from grown(by_the_rules(reading, form))


def _grow(root: Any, moves: Callable[[Any], Any]) -> Nodes:
    nodes: list[Any] = []
    positions: dict[Any, int] = {}

    def visit(board: Any, depth: int) -> int:
        if board not in positions:
            if depth > MOST_DEPTH:
                raise LookupError
            nodes.append((("board", board), [visit(move, depth + 1) for move in moves(board)]))
            positions[board] = len(nodes) - 1
        return positions[board]

    visit(root, 0)
    return nodes


def _stateless(tree: OwnTree) -> Explanation:
    attribute = tree.boards.game.node_state
    path = next(path for node, path in tree.paths() if tree.nodes[node][0] is None)
    sentence = f"has a node that does not keep its state. Store it in .{attribute}."
    return tree.shown(Explanation(sentence, "no state"), path, "no state", f"@.{attribute}")


def _misshapen(tree: OwnTree, pair: TreePair, oddity: str, boards: Boards) -> Finding:
    own, right = pair.own, pair.right
    sizes = size(own), size(right)

    def explain() -> Explanation:
        mismatch = pair.mismatch()
        (label, children), (_, right_children) = own[mismatch.path[-1]], right[mismatch.twin]
        keys = [[boards.identity(label) for label, _ in nodes] for nodes in (own, right)]
        extra, lacking = pair.unmatched(mismatch.path[-1], mismatch.twin)
        if label is not None:
            extra = surplus(children, keys[0], right_children, keys[1])
            lacking = surplus(right_children, keys[1], children, keys[0])
        path, game = tree.steps(mismatch.path), boards.game
        where, look = tree.where(path), f"[child.{game.node_state} for child in {tree.reader}]"
        if len(children) != len(right_children):
            look = f"@.{game.children}" if oddity and not children else f"len({tree.reader})"
            note = f"{_children(len(children))}, not {len(right_children)}"
            sentence = (
                f"has {_children(len(children))} {where}. It should have {len(right_children) or 'none'}."
            )
        elif label is not None and keys[0][mismatch.path[-1]] != keys[1][mismatch.twin]:
            note, sentence = "the wrong state", f"holds {boards.show_label(label)} {where}."
            look = f"@.{game.node_state}"
        else:
            note, sentence = "the wrong children", f"has the wrong children {where}."
        sentence += f" {oddity}." if oddity and not children else ""
        # Where the nodes hold no states, which child is lacking is only a guess from its shape.
        names = [boards.show_label(label and right[each][0]) for each in lacking]
        actual, expected = (
            _family(nodes, below, boards) for nodes, below in ((own, children), (right, right_children))
        )
        return tree.shown(Explanation(sentence, actual, expected), path, note, look, names, extra)

    # A lone root is what an unwritten loop gives, and earns nothing.
    credit = 0.9 * (min(sizes) - 1) / max(1, max(sizes) - 1)
    return Finding(credit, sizes[0], explain, fault_name="shape")


def _mislabelled(tree: OwnTree, right: Nodes, boards: Boards) -> Finding | None:
    """The first node whose state is not the root's own, or is not one move from its parent's."""
    own = tree.nodes
    keys, right_keys = ([boards.identity(label) for label, _ in nodes] for nodes in (own, right))
    legal: dict[Any, set[Any]] = {}
    for key, (_, children) in zip(right_keys, right, strict=True):
        legal.setdefault(key, set()).update(right_keys[child] for child in children)
    root = len(own) - 1
    paths: dict[int, tuple[int, ...]] = {root: (root,)}
    wrong = root if keys[root] != right_keys[-1] else None
    queue = [root]
    for node in queue:
        # What lies below the end of the right tree is for the check of shape to judge.
        for child in own[node][1] if wrong is None and legal.get(keys[node]) else ():
            if keys[child] not in legal[keys[node]] and wrong is None:
                paths[child], wrong = (*paths[node], child), child
            elif child not in paths:
                paths[child] = (*paths[node], child)
                queue.append(child)
    if wrong is None:
        return None
    path, held = paths[wrong], boards.show_label(own[wrong][0])
    if len(path) == 1:
        expected = boards.show_label(right[-1][0])
        what = ", which is no state," if own[wrong][0][0] == "other" else ""
        sentence = f"holds {held}{what} at its root. It must hold the state that it was given."
    else:
        expected = f"a state one move from {boards.show_label(own[path[-2]][0])}"
        sentence = f"has a child that holds {held}, which is not {expected}."
    look = f"@.{boards.game.node_state}"
    explain = partial(
        tree.shown, Explanation(sentence, held, expected), tree.steps(path), "the wrong state", look
    )
    return Finding(0 if len(path) == 1 else 0.4, ("state", len(path) == 1, own[wrong][0][0]), explain)


def _family(nodes: Nodes, children: list[int], boards: Boards) -> str:
    labels = [boards.show_label(nodes[child][0]) for child in children if nodes[child][0] is not None]
    return f"{_children(len(children))} there" + (f": {listing(labels)}" if labels else "")


def _children(count: int) -> str:
    return "no children" if count == 0 else "1 child" if count == 1 else f"{count} children"
