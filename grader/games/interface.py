"""The names by which one course's games and trees are used."""

from collections.abc import Mapping
from dataclasses import dataclass, field

ENDLESS_TREE = "endless tree"
"""The label of a fault that shows only when something walks through the tree."""
OPAQUE = "..."
"""In the record of a call, a value that is too much to write out."""


@dataclass(frozen=True)
class Interface:
    """The settings of a ``grader.checks.Game``, as plain data. That class explains each of them."""

    state: str | None = None
    board: str = "board"
    turn: str = "player"
    players: tuple[int | str, ...] = (0, 1)
    samples: tuple[object, ...] = ()
    moves: str = "moves"
    play: str | None = None
    isover: str = "isover"
    draw: str = "draw"
    tree: str = "GameTree"
    node_state: str = "state"
    children: str = "moves"
    renamed: Mapping[str, str] = field(default_factory=dict)
    tree_takes_children: bool = False
    """Whether the reference's tree can be made as ``Tree(state, children)``."""
    kept_as: str = ""
    """The first sample as the reference's state holds it, written as Python."""
    supplies_tree: bool = False
    """Whether the rubric has dropped the class of trees, so that the grader's own nodes take its place."""

    def graded_name(self, method: str) -> str:
        """``Nim.moves``, or the bare name in a game of plain functions."""
        return f"{self.state}.{method}" if self.state else method

    def code_for(self, board: object, *player: object) -> str:
        """An expression that makes this state, for the feedback."""
        arguments = ", ".join(map(repr, (board, *player)))
        return f"{self.state}({arguments})" if self.state else repr(board)

    def code_for_board(self, state: str) -> str:
        """An expression for the board of ``state``, which is an expression too."""
        return f"{state}.{self.board}" if self.state else state

    def code_for_moves(self, state: str) -> str:
        """An expression for the states one move from ``state``, which is an expression too."""

        def call(name: str, subject: str, *more: str) -> str:
            if self.state:
                return f"{subject}.{name}({', '.join(more)})"
            return f"{name}({', '.join((subject, *more))})"

        if self.play is None:
            return call(self.moves, state)
        return f"[{call(self.play, state, 'move')} for move in {call(self.moves, state)}]"

    @property
    def methods(self) -> str:
        """What every state has, in words: "moves(), isover() and draw()"."""
        names = [f"{name}()" for name in (self.moves, self.play, self.isover, self.draw) if name]
        return f"{', '.join(names[:-1])} and {names[-1]}"
