"""Walking a student's tree, under whatever names they chose, into a short table of its distinct subtrees."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from grader.games.child.states import MOST_MOVES
from grader.games.interface import ENDLESS_TREE, Interface
from grader.runner.attributes import MISSING, attribute, sketch, stored
from grader.runner.signals import Fault

MOST_NODES = 30_000
MOST_DEPTH = 150
MOST_DISTINCT = 5_000

_PLAIN = (list, tuple, set, frozenset, dict, str, int, float, bool, type(None))


class Walk:
    """One pass over one tree. Children are read once only, since ``.moves`` may be a generator."""

    def __init__(self, root: Any, label: Callable[[Any], Any], game: Interface, names: dict[str, str]):
        self._root, self._label, self._names = root, label, names
        self._state_name, self._children_name = game.node_state, game.children
        self._isover = game.isover
        self._table: dict[tuple[Any, tuple[int, ...]], int] = {}
        self._nodes: list[tuple[Any, tuple[int, ...]]] = []
        # The node is kept with its number, or its id could pass to another.
        self._seen: dict[tuple[int, int], tuple[Any, int | None]] = {}
        self._faults: dict[str, str] = {}
        self._root_state = MISSING
        self._path: list[int] = []
        self.places: dict[str, list[int]] = {}
        """For each fault, the way to the node that has it: at each level, the position of a child."""
        self.reader = f"@.{game.children}"
        """Code that lists the children of a node, which is written as ``@``."""
        if not self.is_tree(root):
            raise Fault(f"gives {'a state' if self._is_state(root) else sketch(root)}. It must give a tree.")

    def observe(self, height: int | None = None) -> dict[str, Any]:
        """The subtrees, children before parents and the root last, down to ``height`` if one is given."""
        self._visit(self._root, 0, height)
        return {"nodes": self._nodes, "faults": self._faults}

    def _visit(self, node: Any, depth: int, height: int | None) -> int:
        identity = (id(node), 0 if height is None else depth)
        if identity in self._seen:
            number = self._seen[identity][1]
            if number is None:
                raise Fault("gives a tree that contains itself.", ENDLESS_TREE)
            return number
        if len(self._seen) > MOST_NODES or depth > MOST_DEPTH or len(self._table) > MOST_DISTINCT:
            raise Fault("gives a tree that goes on far past where it should end.", ENDLESS_TREE)
        self._seen[identity] = (node, None)
        below = []
        if type(node) is type(self._root) or self.is_tree(node):
            state = self.state(node)
            label = None if state is MISSING else self._label(state)
            for at, child in enumerate(() if depth == height else self.children(node)):
                self._path.append(at)
                below.append(self._visit(child, depth + 1, height))
                self._path.pop()
        else:
            self._note("child", "a state" if self._is_state(node) else sketch(node))
            label = self._label(node)
        # The order of children makes no subtree different. It is kept, so that feedback can point at one.
        number = self._table.setdefault((label, tuple(sorted(below))), len(self._table))
        if number == len(self._nodes):
            self._nodes.append((label, tuple(below)))
        self._seen[identity] = (node, number)
        return number

    def _note(self, kind: str, fault: str) -> None:
        """Only the first fault of each kind is kept."""
        if kind not in self._faults:
            self._faults[kind], self.places[kind] = fault, self._path.copy()

    def _is_state(self, thing: object) -> bool:
        return bool(self._label(thing)[0] != "other") or callable(getattr(thing, self._isover, None))

    def is_tree(self, thing: object) -> bool:
        if type(thing) in _PLAIN or isinstance(thing, Iterator):
            return False
        return not self._is_state(thing) or any(map(self._is_state, stored(thing).values()))

    def state(self, node: Any) -> Any:
        state = attribute(node, self._state_name)
        if state is not MISSING and not callable(state):
            return state
        if "node_state" in self._names:
            return attribute(node, self._names["node_state"])
        held = {
            name: v for name, v in stored(node).items() if type(v) is not type(node) and self._is_state(v)
        }
        # A node may remember the state before its own, or the root's. Only a child can show which is which.
        own = [name for name, value in held.items() if value is not self._root_state] or list(held)
        if len(own) == 1:
            self._names["node_state"] = own[0]
        state = held[own[0]] if own else MISSING
        self._root_state = state if node is self._root else self._root_state
        return state

    def children(self, node: Any) -> list[Any]:
        name = self._children_name
        value = attribute(node, name)
        if (
            node is self._root
            and self._seen
            and type(value) is list
            and (first := len(value)) != (second := len(getattr(node, name)))
        ):
            raise Fault(f"has {first} in .{name} at the first look, and {second} at the second.")
        if type(value) is list and len(value) <= MOST_MOVES and (not value or type(value[0]) is type(node)):
            return value
        if value is MISSING:
            self._note("children", f"A node has no attribute .{name}")
        elif callable(value) and not isinstance(value, list):
            self._note("children", f".{name} is a method. Set it in __init__, or make it a @property")
            self._names["children_method"] = name
            value, name = value(), f"{name}()"
        children = None if value is MISSING else _listed(value)
        if value is not MISSING and (children is None or isinstance(value, dict)):
            self._note("children", f"A node's .{self._children_name} is {sketch(value)}")
        if children:
            self.reader = _reader(name, value)
        if children is not None and (not children or self.is_tree(children[0])):
            return children
        return self._children_elsewhere(node) or children or []

    def _children_elsewhere(self, node: Any) -> list[Any] | None:
        lazy = [
            name
            for name, value in vars(type(node)).items()
            if hasattr(value, "attrname") or type(value) is property
        ]
        for name in (*lazy, *stored(node)):
            value = MISSING if name == self._children_name else attribute(node, name)
            children = _listed(value)
            if children and type(children[0]) is type(node):
                self._names["children"] = name
                self._faults["children"] = f"The child trees are in .{name}"
                self._faults["elsewhere"] = name
                self.places.setdefault("children", self._path.copy())
                self.reader = _reader(name, value)
                return children
        return None


def _reader(name: str, children: Any) -> str:
    if isinstance(children, (list, tuple)):
        return f"@.{name}"
    return f"list(@.{name}.values())" if isinstance(children, dict) else f"list(@.{name})"


def _listed(value: Any) -> list[Any] | None:
    if isinstance(value, str) or not (
        hasattr(type(value), "__iter__") or hasattr(type(value), "__getitem__")
    ):
        return None
    children = list(islice(value.values() if isinstance(value, dict) else value, MOST_MOVES + 1))
    if len(children) > MOST_MOVES:
        raise Fault(f"gives a node with more than {MOST_MOVES} children. Does its loop ever end?")
    return children
