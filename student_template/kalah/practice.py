"""Small trees and ratings for trying one function at a time. The feedback's calls use them."""

from collections.abc import Callable, Mapping
from typing import Any

from kalah import Player, Rating, State, get_player, play


class Node:
    def __init__(self, state: State, moves: list[Any]) -> None:
        self.state = state
        self.moves = moves


def tree_from(state: State, pits: Mapping[int, Any], node: Callable[..., Any] = Node) -> Any:
    """A tree that follows only these pits. {} is a lone root; {1: {}, 4: {2: {}}} has a child for pit 1,
    and one for pit 4, which has a child of its own for pit 2. To use your class, pass GameTree as node."""
    return node(state, [tree_from(play(state, pit), below, node) for pit, below in pits.items()])


def outline(tree: Any, levels: int = 3, indent: str = "") -> None:
    """Print the top of any tree, one node a line."""
    print(f"{indent}{tree.state}")
    for child in tree.moves if levels else ():
        outline(child, levels - 1, indent + "    ")


def rating_by_pit(state: State, values: Mapping[int, float]) -> Rating:
    """A rating of the states one move from this one: for the mover, {3: 7} makes the state after pit 3
    worth 7, and so -7 for the other player. Any other state is worth 0."""
    worth = {play(state, pit): value for pit, value in values.items()}
    mover = get_player(state)

    def rating(player: Player, state: State) -> float:
        if not isinstance(player, Player) or not isinstance(state, State):
            raise TypeError("a rating takes a player and then a state")
        return worth.get(state, 0) * (1 if player is mover else -1)

    return rating


def own_store(player: Player, state: State) -> int:
    """A rating that counts only the stones in that player's store."""
    return state.side(player).score
