"""The student's states and trees, as a body, an observer or a stand-in meets them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import cached_property
from types import CodeType
from typing import Any

from grader.games.child import packing, toys
from grader.games.child.adapter import Game
from grader.games.child.nodes import is_ours, node_class
from grader.games.child.states import States, is_toy
from grader.games.child.trees import Walk
from grader.games.interface import Interface
from grader.model.domain import InChild
from grader.model.messages import StandInSpec
from grader.runner.attributes import MISSING, sketch
from grader.runner.bodies import run_module
from grader.runner.signals import Fault
from grader.runner.values import CONTAINERS
from grader.runner.work import Work

_MODULES = {"toys": toys}


def last_game_among(names: Mapping[str, Any]) -> type[Game]:
    return [each for each in names.values() if isinstance(each, type) and issubclass(each, Game)][-1]


class GameInChild(InChild):
    modules = _MODULES
    on_work = ("Node", "state_of", "children_of", "walk")

    def __init__(self, work: Work, settings: Mapping[str, Any], adapter: CodeType | None) -> None:
        super().__init__(work, settings, adapter)
        self.work = work
        self.interface = Interface(**settings)
        self.game = last_game_among(run_module(adapter, work))() if adapter else Game()
        self.states = States(self.game, work.helpers["states"], self.names)
        self.supplied = {"game": self.game}
        self._names_in_nodes: dict[str, str] = {}
        vars(self.game).update(vars(self.interface), interface=self.interface, find=work.function)
        usual = {
            "new": self.states.make,
            "reach": self.states.after,
            "board_of": self.states.read,
            "toy": work.helpers["toys"].Toy,
        }
        for name, method in usual.items():
            if not hasattr(self.game, name):  # a course's adapter may have its own
                setattr(self.game, name, method)
        if self.interface.supplies_tree:
            work.replace(self.interface.tree, self.Node)

    @cached_property
    def Node(self) -> type:
        """``Node(state, children)``: a tree node of the grader's own, under the student's attribute names."""
        own = self.work.as_handed_in(self.interface.tree)
        source = self.work.texts.get(self.interface.tree, "")
        return node_class(getattr(own, "_stands_for", own), source, self.game, self.names)

    def walk(self, tree: Any, height: int | None = None) -> dict[str, Any]:
        """A tree as data that can be compared."""
        self.work.kept.append(tree)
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
        if not self.interface.state and type(thing) in (list, tuple, str):
            return ("other", sketch(thing))  # a bare board is compared as plain data
        if (board := self.states.read(thing)) is not None:
            return ("board", board)
        return ("unreadable" if self.states.is_unreadable(thing) else "other", sketch(thing))

    def learn(self, names: Mapping[str, str]) -> None:
        self.names.update(names)
        if self.names != self._names_in_nodes and not self.work.is_replaced(self.interface.tree):
            self._names_in_nodes = dict(self.names)
            vars(self).pop("Node", None)

    def maker(self, name: str, arguments: Sequence[Any]) -> Callable[..., Any] | None:
        if len(arguments) == 1 and self.work.own_name(name) == self.interface.state:
            return self.states.make
        return None

    def describe(self, answer: Any) -> Any:
        label = self.label(answer)
        if label[0] == "unreadable":
            return {"is": label, "opaque": "unreadable"}
        if label[0] != "other":
            return {"is": label}
        if not isinstance(answer, (*CONTAINERS, Enum)):
            # A node in place of its state is half of a right answer.
            with suppress(Exception, Fault):
                if (held := self.label(self.state_of(answer)))[0] != "other":
                    return {"is": label, "holds": held, "opaque": "other"}
        return None

    def advice(self, error: BaseException) -> str:
        if isinstance(error, AttributeError) and is_toy(getattr(error, "obj", None)):
            return f"It must work for any game, through {self.interface.methods} alone."
        return ""

    def allow_misspelling(self, function: str, spelling: str) -> None:
        owner, _, method = function.partition(".")
        toy = self.work.helpers["toys"].Toy
        if owner == self.interface.state and hasattr(toy, method):
            setattr(toy, spelling, getattr(toy, method))

    def pack(self, value: Any, transport: Any) -> Any:
        return packing.pack(value, self, transport)

    def unpack(self, kind: str, content: Any, transport: Any) -> Any:
        return packing.unpack(kind, content, self, transport)

    def stand_in(self, spec: StandInSpec, on_use: Callable[[], None]) -> Any:
        if spec["name"] != self.interface.tree or spec["parameters"] not in (1, 2):
            return None
        nodes: Any = self.Node
        nodes._on_use = staticmethod(on_use)
        nodes._stops_at_the_end = bool(spec["settings"])
        return nodes

    def fit_to_caller(self, name: str, value: Any, arguments: list[Any], extras: list[Any], memo: Any) -> Any:
        has_tree = bool(memo) or any(map(is_ours, arguments))
        if type(value) in (int, float) and _asks_for_the_other_side(extras):
            is_position = has_tree or any(self.label(each)[0] != "other" for each in arguments)
            return -value if is_position else value
        if not has_tree:
            return value
        # A state chosen from a tree's children is that very object: the caller may test it with ``is``.
        if (label := self.label(value))[0] in ("toy", "board"):
            for tree in arguments:
                for child in self.children_of(tree) if is_ours(tree) else memo.get(id(tree), ()):
                    if self.label(state := self.state_of(child)) == label:
                        return state
        return value

    def restrict(self, value: Any, arguments: list[Any], settings: Any) -> Any:
        """Only the moves that this student's reading of the rules allows."""
        if not settings:
            return value
        states, state = self.states, arguments[0]

        def position(board: Any) -> Any:
            return states.essence(self.work.helpers["states"].read(board))

        here = states.essence(states.read(state))
        allowed = next(
            (set(map(position, after)) for board, after in settings if position(board) == here), None
        )
        if allowed is None:
            return value
        moves = list(value)
        following = [self.game.after(state, move) for move in moves] if self.interface.play else moves
        pairs = zip(moves, following, strict=True)
        return [move for move, after in pairs if states.essence(states.read(after)) in allowed]


def _asks_for_the_other_side(extras: list[Any]) -> bool:
    """Textbooks give minimax a further argument, ``maximizing=False`` or a sign, for the opponent's view."""
    return any(each is False for each in extras) or extras == [-1]
