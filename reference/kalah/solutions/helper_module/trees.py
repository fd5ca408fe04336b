"""A tree whose children are a list that is filled at the first look."""

from kalah import State, next_states


class GameTree:
    def __init__(self, state: State, moves: "list[GameTree] | None" = None) -> None:
        self.state = state
        self.is_built = moves is not None
        self.children = list(moves or [])

    @property
    def moves(self) -> "list[GameTree]":
        if not self.is_built:
            self.children += map(GameTree, next_states(self.state))
            self.is_built = True
        return self.children

    def is_leaf(self) -> bool:
        return not self.moves
