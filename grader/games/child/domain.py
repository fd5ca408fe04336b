"""The student's states and trees, as a body, an observer or a stand-in meets them."""

from ast import literal_eval
from binascii import crc32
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
from grader.runner.attributes import MISSING, sketch, snapshot
from grader.runner.bodies import run_module
from grader.runner.signals import Fault
from grader.runner.values import CONTAINERS
from grader.runner.work import Work

_MODULES = {"toys": toys}
_FINGERPRINT_DEPTH = 12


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
        self._children: dict[int, tuple[Any, list[Any]]] = {}
        self._readings: dict[Any, set[Any]] = {}
        self._is_translating = False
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

    def fingerprint(self, thing: Any) -> str:
        """The same for the same state, on the reference and on any work. Empty for what is no state."""
        if is_toy(thing):
            content = thing._name
        elif (board := self.states.read(thing)) is not None:
            content = self.states.essence(board)
        elif type(thing).__module__ in self.work.helpers and not isinstance(thing, Enum):
            content = snapshot(thing, _FINGERPRINT_DEPTH)  # of a game that is handed out
        else:
            return ""
        return f"{crc32(repr(content).encode()):x}"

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
        if not spec["is_supplied"]:
            return None
        nodes: Any = self.Node
        for derived in getattr(nodes._stands_for, "__subclasses__", list)():
            if not issubclass(derived, nodes) and "_stands_for" not in vars(derived):
                with suppress(TypeError):  # the student's own kinds of tree now build on ours
                    derived.__bases__ = tuple(
                        nodes if each is nodes._stands_for else each for each in derived.__bases__
                    )
        nodes._on_use = staticmethod(on_use)
        nodes._stops_at_the_end = bool(spec["settings"])
        return nodes

    def translate(self, thing: Any, name: str) -> Any:
        interface = self.interface
        if name in (interface.node_state, interface.children) and self._is_a(interface.tree, thing):
            return self._part_of_node(thing, name)
        if name not in (interface.board, interface.turn) or not self._is_a(interface.state, thing):
            return MISSING
        # To find the board we make a state, and a stand-in for its constructor may come back here.
        if self._is_translating:
            return MISSING
        self._is_translating = True
        try:
            if name == interface.board:
                return self.states.board_like(self._kept_as, thing)
            player = self.states.player_of(thing)
            return getattr(thing, name, interface.players[0]) if player is None else player
        finally:
            self._is_translating = False

    def are_same(self, one: Any, other: Any) -> bool:
        boards = [self.work.helpers["states"].read(each) for each in (one, other)]
        return None not in boards and self.states.essence(boards[0]) == self.states.essence(boards[1])

    def _is_a(self, name: str | None, thing: Any) -> bool:
        kind = name and self.work.as_handed_in(name)
        return isinstance(kind, type) and isinstance(thing, kind)

    @cached_property
    def _kept_as(self) -> Any:
        with suppress(ValueError, SyntaxError):
            return literal_eval(self.interface.kept_as)
        return None

    def _part_of_node(self, node: Any, name: str) -> Any:
        held = getattr(node, name, MISSING)
        if name == self.interface.node_state:
            return self.walker(node).state(node) if held is MISSING or callable(held) else held
        if type(held) is list:
            return held
        # The children may be a generator, which can be read only once.
        if id(node) not in self._children:
            self._children[id(node)] = node, self.children_of(node)
        return self._children[id(node)][1]

    def fit_to_caller(
        self, spec: StandInSpec, value: Any, arguments: Sequence[Any], extras: list[Any]
    ) -> Any:
        if spec["settings"] and arguments:
            return self._allowed(value, arguments[0], spec["settings"])
        if type(value) in (int, float) and _asks_for_the_other_side(extras):
            is_position = any(self._is_position(each) for each in arguments)
            return -value if is_position else value
        return value

    def _is_position(self, thing: Any) -> bool:
        return is_ours(thing) or self._is_a(self.interface.tree, thing) or self.label(thing)[0] != "other"

    def _allowed(self, moves: Any, state: Any, table: Any) -> Any:
        """Only those that this student's reading of the rules allows. ``table`` has it, board by board."""
        states = self.states

        def position(board: Any) -> Any:
            return states.essence(self.work.helpers["states"].read(board))

        if not self._readings:
            self._readings = {position(board): set(map(position, after)) for board, after in table}
        board = states.read(state)
        allowed = None if board is None else self._readings.get(states.essence(board))
        if allowed is None:
            return moves
        moves = list(moves)
        following = [self.game.after(state, move) for move in moves] if self.interface.play else moves
        pairs = zip(moves, following, strict=True)
        return [move for move, after in pairs if states.essence(states.read(after)) in allowed]


def _asks_for_the_other_side(extras: list[Any]) -> bool:
    """Textbooks give minimax a further argument, ``maximizing=False`` or a sign, for the opponent's view."""
    return any(each is False for each in extras) or extras == [-1]
