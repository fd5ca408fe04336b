from functools import cached_property
from typing import Any


class GameTree:
    def __init__(self, gamestate: Any) -> None:
        self.state = gamestate

    @cached_property
    def moves(self) -> list["GameTree"]:
        return [type(self)(state) for state in self.state.moves()]
