from functools import cache
from typing import Any


class GameTree:
    def __init__(self, gamestate: Any) -> None:
        self.state = gamestate
        self.moves = [subtree(state) for state in gamestate.moves()]


@cache
def subtree(state: Any) -> GameTree:
    return GameTree(state)
