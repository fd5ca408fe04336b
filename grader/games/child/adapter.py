"""The adapter between the grader and one course's way of writing a game."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from grader.games.interface import Interface

_USUAL = Interface()


class Game:
    """How a course's states and trees are used. Subclass it in ``checks.py``, and set what differs.

    A body that has a parameter called ``game`` gets an instance, which works on the student's code.
    """

    state: str | None = _USUAL.state
    """The students' class of states, made as ``State(board)`` or ``State(board, player)``.

    None when the game is given to them, or when a state is a bare board.
    """
    board: str = _USUAL.board
    """The attribute of a state that holds its board."""
    turn: str = _USUAL.turn
    """The attribute that holds the player to move."""
    players: Sequence[int | str] = _USUAL.players
    """The two values of that attribute. The first player starts."""
    samples: Sequence[object] = _USUAL.samples
    """Two different boards. They serve to find the board when a student keeps it under another name."""
    moves: str = _USUAL.moves
    """The method, or else the function, that gives the next states. With ``play``, it gives moves."""
    play: str | None = _USUAL.play
    """The method or function that gives the state after a move."""
    isover: str = _USUAL.isover
    """The one that says whether the player to move has lost."""
    draw: str = _USUAL.draw
    """The one that says whether the game is tied."""
    tree: str = _USUAL.tree
    """The students' class of trees, made as ``Tree(state)``, and perhaps ``Tree(state, children)``."""
    node_state: str = _USUAL.node_state
    children: str = _USUAL.children
    """The two attributes of a tree."""
    renamed: Mapping[str, str] = MappingProxyType({})
    """In a rubric that extends another, this course's names for other functions: ``{"minimax": "solve"}``."""

    if TYPE_CHECKING:
        # GameInChild sets these when it makes the instance.
        interface: Interface
        find: Callable[[str], Any]
        """Gives the student's function of a name, or else that of a given file."""
        new: Callable[..., Any]
        """``new(board)`` or ``new(board, player)`` makes one of the student's states."""
        reach: Callable[[Any, Any], Any]
        """``reach(via, board)`` is the state with this board that the student's own moves give from ``via``.

        The case is skipped if there is none. With ``via`` None, the state is a new one.
        """
        board_of: Callable[[Any], Any]
        """The board of one of the student's states, as ``read`` in states.py gives it; or None."""
        toy: Callable[[Mapping[str, Sequence[str]]], Any]
        """The first state of a toy game, with this course's method names."""

    def call(self, name: str, state: Any, *arguments: Any) -> Any:
        """``state.name(...)``, or ``name(state, ...)`` in a game of plain functions."""
        if self.state or hasattr(state, name):
            return getattr(state, name)(*arguments)
        return self.find(name)(state, *arguments)

    def successors(self, state: Any) -> Iterable[Any]:
        """The states one move away."""
        moves: Iterable[Any] = self.call(self.moves, state)
        if self.play is None or not isinstance(moves, Iterable):
            return moves
        return (self.after(state, move) for move in moves)

    def after(self, state: Any, move: Any) -> Any:
        """The state after a move. Override this if ``play`` changes its state in place."""
        assert self.play
        return self.call(self.play, state, move)

    def has_lost(self, state: Any) -> Any:
        return self.call(self.isover, state)

    def is_drawn(self, state: Any) -> Any:
        return self.call(self.draw, state)
