"""A computer player for Kalah: a lazy tree, cut to a few levels and valued by minimax."""

from __future__ import annotations

from kalah import Player, Rating, State, get_player, initial_state, legal_moves, next_states, play, score

DEPTH = 4


class GameTree:
    """A state and its child trees: those given, or else all of them, built when first asked for."""

    def __init__(self, state: State, moves: list[GameTree] | None = None) -> None:
        self.state = state
        self._moves = moves

    @property
    def moves(self) -> list[GameTree]:
        if self._moves is None:
            self._moves = [GameTree(state) for state in next_states(self.state)]
        return self._moves


def game_tree(player: Player) -> GameTree:
    """The whole game. It costs nothing until someone looks into it."""
    return GameTree(initial_state(player))


def prune(height: int, tree: GameTree) -> GameTree:
    """A copy of the tree's top: the root, and this many levels below it."""
    if height == 0:
        return GameTree(tree.state, [])
    return GameTree(tree.state, [prune(height - 1, child) for child in tree.moves])


def minimax(player: Player, tree: GameTree) -> int:
    """What the tree is worth to the player."""
    if not tree.moves:
        return score(player, tree.state)
    values = [minimax(player, child) for child in tree.moves]
    # A move can earn another turn, so the state says who chooses, not the level.
    return max(values) if get_player(tree.state) == player else min(values)


def rating(player: Player, state: State) -> int:
    """What the state is worth to the player, looking DEPTH moves ahead."""
    return minimax(player, prune(DEPTH, GameTree(state)))


def best_move(rating: Rating, state: State) -> int:
    """The pit that leads to the state which the rating likes best for the mover."""
    mover = get_player(state)
    return max(legal_moves(state), key=lambda pit: rating(mover, play(state, pit)))
