"""A loaded submission, as the observers see it. A check or a probe gets this as ``work``."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from functools import cached_property
from numbers import Integral, Number
from types import ModuleType
from typing import Any

from grader.games.child.adapter import Game
from grader.games.child.nodes import node_class
from grader.games.child.states import States
from grader.games.child.trees import Walk
from grader.games.interface import Interface
from grader.runner import signals
from grader.runner.attributes import MISSING, is_toy, sketch, stored
from grader.runner.values import pack

_CONTAINERS = (list, tuple, set, frozenset, dict)


class Work:
    Fault = signals.Fault
    fault = staticmethod(signals.fail)
    excuse = staticmethod(signals.skip)

    def __init__(
        self,
        found: Mapping[str, tuple[ModuleType, str] | None],
        modules: list[ModuleType],
        helpers: Mapping[str, ModuleType],
        interface: Interface,
        adapter: type[Game] = Game,
        tree_source: str = "",
    ) -> None:
        """``found`` has each wanted name's module and spelling. ``helpers`` are given files and probes."""
        self._found, self.modules, self.helpers, self._tree_source = found, modules, helpers, tree_source
        self._replacements: dict[str, Any] = {}
        self._names_in_nodes: dict[str, str] = {}
        self._places_of: dict[str, list[tuple[Any, str]]] = {}
        self.interface = interface
        self.names: dict[str, str] = {}
        """The attribute names that the student chose in place of the documented ones."""
        self.kept: list[Any] = []
        """Objects held until the end, so that a cache keyed by ``id`` never meets an id twice."""
        self.until_observed = ExitStack()
        """What is entered here is left when the current case has been observed."""
        self.is_reference = self.uses_stand_ins = False
        self.game = game = adapter()
        self.states = States(game, helpers["states"], self.names)
        vars(game).update(vars(interface), interface=interface, find=self.function)
        usual = {
            "new": self.states.make,
            "reach": self.states.after,
            "board_of": self.states.read,
            "toy": self._toy,
        }
        vars(game).update({name: method for name, method in usual.items() if not hasattr(game, name)})

    def __getitem__(self, name: str) -> Any:
        """The student's function or class of this name, or what replaces it."""
        name = self.own_name(name)
        if name in self._replacements:
            return self._replacements[name]
        if not (place := self._found.get(name)):
            raise signals.Undefined(
                name, {"type": "NameError", "text": "", "cause": "unwritten", "frames": [], "name": name}
            )
        return getattr(*place)

    @property
    def wanted(self) -> list[str]:
        return list(self._found)

    def own_name(self, name: str) -> str:
        """What this course calls a function that an inherited check names."""
        return name if name in self._found else self.interface.renamed.get(name, name)

    def spelling(self, name: str) -> str:
        """The accepted spelling under which the student defined a wanted name."""
        place = self._found.get(self.own_name(name))
        return place[1] if place else name

    def is_wanted(self, name: str) -> bool:
        return self.own_name(name) in self._found

    def ungraded(self, name: str) -> Any:
        """A constant or a helper from any of the student's modules."""
        homes = [place[0] for place in self._found.values() if place]
        holder = next((module for module in (*homes, *self.modules) if hasattr(module, name)), None)
        return getattr(holder, name) if holder else self[name]

    def function(self, name: str) -> Any:
        """The student's function of this name, or else that of a given file."""
        if self.is_wanted(name):
            return self[name]
        given = (getattr(module, name) for module in self.helpers.values() if hasattr(module, name))
        return next(given, None) or self.ungraded(name)

    def beside(self, function: str, name: str, default: Any = None) -> Any:
        """A global, such as a constant, from the module in which ``function`` was defined."""
        defined, place = self[function], self._found.get(self.own_name(function))
        return getattr(defined, "__globals__", vars(place[0]) if place else {}).get(name, default)

    def _toy(self, table: Mapping[str, Sequence[str]]) -> Any:
        return self.helpers["toys"].Toy(table)

    @contextmanager
    def replaced(self, **replacements: Any) -> Iterator[None]:
        """Put other objects in place of the student's, in all of their modules."""
        before, undo = dict(self._replacements), []
        try:
            for name, replacement in replacements.items():
                undo += self.replace(name, replacement)
            yield
        finally:
            self._replacements = before
            for owner, key, held in reversed(undo):
                if held is not MISSING:
                    setattr(owner, key, held)
                elif key in vars(owner):
                    delattr(owner, key)

    def replace(self, name: str, replacement: Any) -> list[tuple[Any, str, Any]]:
        """Replace a global or a ``Class.method``. Gives each place that was changed, and what it held."""
        name = self.own_name(name)
        changed = [(owner, key, vars(owner).get(key, MISSING)) for owner, key in self._places(name)]
        for owner, key, _ in changed:
            setattr(owner, key, replacement)
        self._replacements[name] = replacement
        return changed

    def _places(self, name: str) -> list[tuple[Any, str]]:
        """Where the student's code would look for ``Class.method``, or for a global under any alias."""
        owner, _, method = name.partition(".")
        if method:
            return [(self[owner], method)]
        if name not in self._places_of:
            own = self[name] if self._found.get(name) else MISSING
            # After ``f = g``, both may be graded, and replacing one must leave the other.
            others = {place[1] for key, place in self._found.items() if place and key != name}
            self._places_of[name] = [
                (module, key)
                for module in self.modules
                for key in {name, *(key for key, held in vars(module).items() if held is own)} - others
            ]
        return self._places_of[name]

    @cached_property
    def Node(self) -> type:
        """``Node(state, children)``: a tree node of the grader's own, under the student's attribute names."""
        place = self._found.get(self.interface.tree)
        own = getattr(*place) if place else None
        return node_class(getattr(own, "_stands_for", own), self._tree_source, self.game, self.names)

    def make_node(self, state: Any, children: list[Any]) -> Any:
        """A node with these children: of the class in use if that takes them, and else one of ours."""
        kind = self[self.interface.tree]
        if self.interface.tree_takes_children and not self.is_reference:
            return kind(state, children)
        return self.Node(state, children)

    def learn(self, names: Mapping[str, str]) -> None:
        """Take in the names that earlier checks found, in this child or another."""
        self.names.update(names)
        if self.names != self._names_in_nodes and self.interface.tree not in self._replacements:
            self._names_in_nodes = dict(self.names)
            vars(self).pop("Node", None)

    def walk(self, tree: Any, height: int | None = None) -> dict[str, Any]:
        """A tree as data that can be compared."""
        self.kept.append(tree)
        return self.walker(tree).observe(height)

    def state_of(self, node: Any) -> Any:
        """The state in a node of the student's, under any name; or None."""
        state = self.walker(node).state(node)
        return None if state is MISSING else state

    def children_of(self, node: Any) -> list[Any]:
        return self.walker(node).children(node)

    def walker(self, tree: Any) -> Walk:
        return Walk(tree, self.label, self.interface, self.names)

    def label(self, thing: Any) -> tuple[str, Any]:
        """Which state this is: a toy by its name, one with a board, one that cannot be read, or no state."""
        if is_toy(thing):
            return ("toy", thing._name)
        if not self.interface.state:
            board = None if type(thing) in (list, tuple, str) else self.states.read(thing)
        elif (board := self.states.read(thing)) is None and self.states.is_unreadable(thing):
            return ("unreadable", sketch(thing))
        return ("other", sketch(thing)) if board is None else ("board", board)

    def plain(self, value: Any) -> Any:
        """An answer as JSON data."""
        return pack(value, self._describe)

    def _describe(self, value: Any) -> Any:
        """An answer that is not exactly of a built-in type."""
        if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
            return self.plain(value.tolist())
        if isinstance(value, str):
            return str.__str__(value)
        if type(value) is not int and isinstance(value, Number):
            with suppress(TypeError, OverflowError):
                return self.plain(int(value) if isinstance(value, Integral) else float(value))  # type: ignore[arg-type]
        label = self.label(value)
        if label[0] != "other":
            return {"is": label}
        for container in _CONTAINERS:
            if isinstance(value, container):
                return self.plain(container(value))
        if isinstance(value, Enum):
            return {"is": ("other", f"{type(value).__name__}.{value.name}")}
        # A node in place of its state is half of a right answer.
        with suppress(Exception, signals.Fault):
            if (held := self.label(self.state_of(value)))[0] != "other":
                return {"is": label, "holds": held}
        is_given = sys.modules.get(type(value).__module__) in self.helpers.values()
        is_record = is_given or hasattr(type(value), "__dataclass_fields__")
        return {"is": label, "fields": self.plain(stored(value))} if is_record else {"is": label}
