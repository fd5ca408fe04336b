"""Children come from a generator, anew at each look, and DEPTH is the least that is accepted."""

from collections.abc import Iterable, Iterator

from kalah import Player, Rating, State, get_player, initial_state, legal_moves, next_states, play, score

DEPTH = 2


class GameTree:
    def __init__(self, state: State, moves: "Iterable[GameTree] | None" = None) -> None:
        self.state = state
        self.given = None if moves is None else tuple(moves)

    @property
    def moves(self) -> "Iterator[GameTree]":
        if self.given is None:
            yield from map(GameTree, next_states(self.state))
        else:
            yield from self.given


def game_tree(player: Player) -> GameTree:
    return GameTree(initial_state(player))


def prune(height: int, tree: GameTree) -> GameTree:
    return GameTree(tree.state, (prune(height - 1, child) for child in tree.moves) if height else ())


def minimax(player: Player, tree: GameTree) -> int:
    pick = max if get_player(tree.state) == player else min
    return pick((minimax(player, child) for child in tree.moves), default=score(player, tree.state))


def rating(player: Player, state: State) -> int:
    return minimax(player, prune(DEPTH, GameTree(state)))


def best_move(rating: Rating, state: State) -> int:
    return max(reversed(legal_moves(state)), key=lambda pit: rating(get_player(state), play(state, pit)))
