""".moves is a plain generator, as the skeleton allows, so the children of a node can be read only once."""

from collections.abc import Iterable

from kalah import Player, Rating, State, get_player, initial_state, legal_moves, next_states, score

DEPTH = 3


class GameTree:
    def __init__(self, state: State, moves: "Iterable[GameTree] | None" = None) -> None:
        self.state = state
        self.moves = (GameTree(after) for after in next_states(state)) if moves is None else moves


def game_tree(player: Player) -> GameTree:
    return GameTree(initial_state(player))


def prune(height: int, tree: GameTree) -> GameTree:
    if height == 0:
        return GameTree(tree.state, [])
    return GameTree(tree.state, [prune(height - 1, child) for child in tree.moves])


def minimax(player: Player, tree: GameTree) -> int:
    values = [minimax(player, child) for child in tree.moves]
    if not values:
        return score(player, tree.state)
    return max(values) if get_player(tree.state) is player else min(values)


def rating(player: Player, state: State) -> int:
    return minimax(player, prune(DEPTH, GameTree(state)))


def best_move(rating: Rating, state: State) -> int:
    values = [rating(get_player(state), after) for after in next_states(state)]
    return legal_moves(state)[values.index(max(values))]
