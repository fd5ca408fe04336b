"""The tree of all the ways that a two-player game can go on."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol


class GameState(Protocol):
    """All that a tree knows of its game."""

    def moves(self) -> Iterable[GameState]: ...
    def isover(self) -> bool: ...
    def draw(self) -> bool: ...


class GameTree:
    """A tree, and also the node at its root: a state, and a tree for each move."""

    def __init__(self, gamestate: GameState) -> None:
        self.state = gamestate
        self.moves = [GameTree(state) for state in gamestate.moves()]
