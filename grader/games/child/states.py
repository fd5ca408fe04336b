"""Making the student's game states and reading them by value, under whatever names they chose."""

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from types import ModuleType
from typing import Any

from grader.games.child.adapter import Game
from grader.runner.attributes import MISSING, attribute, sketch, snapshot, stored
from grader.runner.signals import Fault, Skipped

MOST_MOVES = 500


class States:
    def __init__(self, game: Game, rules: ModuleType, names: dict[str, str]) -> None:
        """``rules`` is the assignment's states.py. The names that the student chose go into ``names``."""
        self._game, self._rules, self._names = game, rules, names
        self._kind: type | None = None
        self._getter: Callable[[Any], Any] | None = MISSING
        self._player: Callable[[Any], Any] | None = MISSING

    def make(self, board: Any, player: Any = None) -> Any:
        """Whether the player may be left out is for the check of turns to say."""
        if player is not None:
            return self.make_as(board, player)
        try:
            return self.make_as(board)
        except TypeError as error:
            if not is_signature_error(error) or "missing" not in str(error):
                raise
        return self.make_as(board, self._game.players[0])

    def make_as(self, board: Any, *player: Any) -> Any:
        is_flat = type(board) in (list, tuple, str) and not (board and isinstance(board[0], list))
        board = board[:] if is_flat else copy.deepcopy(board)
        if not self._game.state:
            return board
        kind = self._game.find(self._game.state)
        try:
            state = kind(board, *player)
        except TypeError as error:
            if not player or not is_signature_error(error):
                raise
            try:
                state = kind(board, **{self._game.turn: player[0]})
            except TypeError:
                raise error from None
        self._kind = None if state is None else type(state)
        return state

    def is_state(self, thing: object) -> bool:
        if not self._game.state:
            return self._rules.read(thing) is not None
        if type(thing) is self._kind:
            return True
        return not isinstance(thing, type) and callable(getattr(thing, self._game.isover, None))

    def is_unreadable(self, thing: object) -> bool:
        """Whether it is a state, of a class that keeps its board in no form that we know."""
        return type(thing) is self._kind and not self.readable

    def moves(self, state: Any) -> list[Any]:
        moves = self._game.successors(state)
        try:
            if isinstance(moves, (str, dict)):
                raise TypeError
            each = iter(moves)
        except TypeError:
            raise Fault(f"returns {sketch(moves)}. It must give a collection of states.") from None
        listed = list(islice(each, MOST_MOVES + 1))
        if len(listed) > MOST_MOVES:
            raise Fault(f"gives more than {MOST_MOVES} moves. Does its loop ever end?")
        return listed

    def after(self, via: Any, board: Any) -> Any:
        """The state with this board that the student's own ``moves()`` gives from ``via``, or a new one."""
        if via is None:
            return self._game.new(board)
        wanted = self.essence(self._rules.read(board))
        for state in self.moves(self._game.new(via)):
            found = self.read(state)
            if found is not None and self.essence(found) == wanted:
                return state
        raise Skipped

    def essence(self, board: Any) -> Any:
        """Equal for two boards that are the same position."""
        return self._rules.FORMS[-1](board) if hasattr(self._rules, "FORMS") else board

    @property
    def readable(self) -> bool:
        if self._getter is MISSING:
            self._getter = self._find_board()
        return self._getter is not None

    def read(self, state: object) -> Any:
        """The board of one of the student's states, or None."""
        if not self._game.state:
            return self._rules.read(state)
        if type(state) is not self._kind and not self.is_state(state):
            return None
        if self._getter is MISSING:
            self._getter = self._find_board()
        try:
            return self._getter and self._rules.read(self._getter(state))
        except AttributeError:
            return None

    def board_like(self, example: Any, state: Any) -> Any:
        """Its board, kept as ``example`` is. If it is kept so already, this is no copy."""
        if example is None or (board := self.read(state)) is None:
            return MISSING
        assert self._getter
        held = self._getter(state)
        return held if _shape(held) == _shape(example) else _written_like(example, board)

    def player_of(self, state: Any) -> Any:
        """The player to move, or None for a state that does not say."""
        if self._player is MISSING:
            self._player = None
            with suppress(Exception):
                self._player = self.turn_reader()
        with suppress(AttributeError):
            if self._player and (player := self._player(state)) in self._game.players:
                return self._game.players[self._game.players.index(player)]  # theirs may be an IntEnum
        return None

    def rebuild(self, board: Any, player: Any) -> Any:
        """A state from what ``read`` and ``player_of`` gave, on this work or on another."""
        board = _written_like(self._game.samples[0], board)
        if player is not None:
            try:
                return self._game.new(board, player)
            except TypeError as error:
                if not is_signature_error(error):
                    raise
        return self._game.new(board)

    def holds_something(self) -> bool:
        """Whether states that cannot be read at least differ from board to board."""
        one, other = (self._game.new(board) for board in self._game.samples)
        if snapshot(one) != snapshot(other):
            return True
        try:
            return len(self.moves(one)) != len(self.moves(other))
        except (Exception, Fault):
            return False

    def _find_board(self) -> Callable[[Any], Any] | None:
        if not self._game.state:
            return lambda itself: itself
        read, essence, documented = self._rules.read, self.essence, self._game.board
        sample = self._game.samples[0]
        state = self._game.new(sample)

        def holds_sample(value: object) -> bool:
            board = read(value)
            return board is not None and bool(essence(board) == essence(read(sample)))

        value = attribute(state, documented)
        if holds_sample(value):
            return attrgetter(documented)
        paths = [path for path, held in _paths(state) if holds_sample(held)]
        if len(paths) > 1:
            # One of them may be a record of the start, so prefer one that a move changes.
            try:
                moved = self.moves(state)[0]
                paths.sort(key=lambda path: holds_sample(attrgetter(path)(moved)))
            except (Exception, Fault):
                pass
        if paths:
            self._names["board"] = paths[0]
            return attrgetter(paths[0])
        if holds_sample(state):
            return lambda itself: itself
        is_plain = isinstance(value, (list, tuple, str)) and read(value) is not None
        return attrgetter(documented) if is_plain else None

    def turn_reader(self) -> Callable[[Any], Any] | None:
        """A function that gives a state's player, if a state keeps one."""
        documented, sample, players = self._game.turn, self._game.samples[0], self._game.players
        first, second = (self._game.new(sample, player) for player in players)
        value = attribute(first, documented)
        if value is not MISSING and not callable(value):
            return attrgetter(documented)
        others = dict(_paths(second))
        found = {}
        for path, held in _paths(first):
            pair = [snapshot(held), snapshot(others.get(path))]
            if pair[0] != pair[1] and not callable(held):
                found[path] = pair
        if not found:
            return None
        path = min(found, key=lambda path: (found[path] != list(players), -path.count(".")))
        self._names["turn"] = path

        def player(state: object) -> Any:
            held = attrgetter(path)(state)
            is_known = snapshot(held) in found[path]
            return players[found[path].index(snapshot(held))] if is_known else sketch(held)

        return player


def is_toy(thing: object) -> bool:
    """By name, since a course with its own method names has its own copy of toys.py."""
    return type(thing).__name__ == "Toy" and type(thing).__module__.rpartition(".")[2] == "toys"


def is_signature_error(error: TypeError) -> bool:
    """Whether the call was refused for its arguments, before any line of the student's ran."""
    frame = error.__traceback__
    while frame and frame.tb_frame.f_globals.get("__package__") in (__package__, "grader.runner"):
        frame = frame.tb_next
    return frame is None


def _written_like(sample: Any, board: Any) -> Any:
    """A board that ``read`` gave, in the form that the constructor takes."""
    if isinstance(sample, str):
        return board if isinstance(board, str) else "".join(_written_like("", each) for each in board)
    if not isinstance(sample, (list, tuple)):
        return board
    if sample and isinstance(sample[0], (list, tuple)) and isinstance(board, str):
        board = [board[start : start + len(sample[0])] for start in range(0, len(board), len(sample[0]))]
    is_nested = bool(sample) and isinstance(sample[0], (list, tuple))
    return type(sample)(_written_like(sample[0], each) if is_nested else each for each in board)


def _shape(board: Any) -> tuple[type, type | None]:
    """Its type, and that of its rows if it has any."""
    first = board[0] if isinstance(board, (list, tuple)) and board else None
    return type(board), type(first) if isinstance(first, (list, tuple)) else None


def _paths(state: object) -> Iterator[tuple[str, Any]]:
    """Its attributes, then those of the objects that it holds."""
    held = stored(state)
    yield from held.items()
    for name, value in held.items():
        if not callable(value):
            yield from ((f"{name}.{inner}", item) for inner, item in stored(value).items())
