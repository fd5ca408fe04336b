"""Equal positions share one subtree, and rating is a memoised search that builds no tree at all."""

from collections.abc import Sequence
from functools import cache

from kalah import Player, Rating, State, get_player, initial_state, legal_moves, next_states, play, score

DEPTH = 5


class GameTree:
    def __init__(self, state: State, moves: "Sequence[GameTree] | None" = None) -> None:
        self.state = state
        self._moves = moves

    @property
    def moves(self) -> "Sequence[GameTree]":
        if self._moves is None:
            self._moves = tuple(map(shared_tree, next_states(self.state)))
        return self._moves


@cache
def shared_tree(state: State) -> GameTree:
    return GameTree(state)


def game_tree(player: Player) -> GameTree:
    return shared_tree(initial_state(player))


@cache
def prune(height: int, tree: GameTree) -> GameTree:
    return GameTree(tree.state, tuple(prune(height - 1, child) for child in tree.moves) if height else ())


@cache
def minimax(player: Player, tree: GameTree) -> int:
    return back_up(player, tree.state, [minimax(player, child) for child in tree.moves])


def back_up(player: Player, state: State, values: list[int]) -> int:
    return (max if get_player(state) is player else min)(values or [score(player, state)])


@cache
def rating(player: Player, state: State, depth: int = DEPTH) -> int:
    below = next_states(state) if depth else []
    return back_up(player, state, [rating(player, after, depth - 1) for after in below])


def best_move(rating: Rating, state: State) -> int:
    return max(legal_moves(state), key=lambda pit: rating(get_player(state), play(state, pit)))
