"""Alpha-beta over a prune that is itself lazy, with cached_property, at the greatest accepted DEPTH."""

import math
from functools import cached_property

from kalah import Player, Rating, State, get_player, initial_state, legal_moves, next_states, play, score

DEPTH = 5


class GameTree:
    def __init__(self, state: State, moves: "list[GameTree] | None" = None) -> None:
        self.state = state
        if moves is not None:
            self.moves = moves

    @cached_property
    def moves(self) -> "list[GameTree]":
        return [GameTree(after) for after in next_states(self.state)]


class Pruned(GameTree):
    def __init__(self, height: int, whole: GameTree) -> None:
        super().__init__(whole.state)
        self.height, self.whole = height, whole

    @cached_property
    def moves(self) -> list[GameTree]:
        return [Pruned(self.height - 1, child) for child in self.whole.moves] if self.height else []


def game_tree(player: Player) -> GameTree:
    return GameTree(initial_state(player))


def prune(height: int, tree: GameTree) -> GameTree:
    return Pruned(height, tree)


def minimax(player: Player, tree: GameTree, alpha: float = -math.inf, beta: float = math.inf) -> float:
    if not tree.moves:
        return score(player, tree.state)
    is_mine = get_player(tree.state) is player
    for child in tree.moves:
        value = minimax(player, child, alpha, beta)
        alpha, beta = (max(alpha, value), beta) if is_mine else (alpha, min(beta, value))
        if alpha >= beta:
            break
    return alpha if is_mine else beta


def rating(player: Player, state: State) -> float:
    return minimax(player, prune(DEPTH, GameTree(state)))


def best_move(rating: Rating, state: State) -> int:
    return max((rating(state.player, play(state, pit)), pit) for pit in legal_moves(state))[1]
