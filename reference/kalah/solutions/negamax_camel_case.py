"""Negamax that changes sign only when the turn passes, in camel case, with everything under ``kalah.``."""

import kalah

DEPTH = 4


class GameTree:
    def __init__(self, state: kalah.State, moves: "list[GameTree] | None" = None) -> None:
        self.state = state
        self.__moves = moves

    @property
    def moves(self) -> "list[GameTree]":
        if self.__moves is not None:
            return self.__moves
        return [GameTree(kalah.play(self.state, pit)) for pit in kalah.legal_moves(self.state)[::-1]]


def gameTree(player: kalah.Player) -> GameTree:
    return GameTree(kalah.initial_state(player))


def prune(height: int, tree: GameTree) -> GameTree:
    return GameTree(tree.state, moves=[] if height <= 0 else [prune(height - 1, sub) for sub in tree.moves])


def negamax(tree: GameTree) -> int:
    """What the tree is worth to whoever moves at its root."""
    mover = kalah.get_player(tree.state)
    return max((minimax(mover, sub) for sub in tree.moves), default=kalah.score(mover, tree.state))


def minimax(player: kalah.Player, tree: GameTree) -> int:
    return negamax(tree) if kalah.get_player(tree.state) == player else -negamax(tree)


def rating(player: kalah.Player, state: kalah.State) -> int:
    return minimax(player, prune(DEPTH, GameTree(state)))


def bestMove(rating: kalah.Rating, state: kalah.State) -> int:
    mover = kalah.get_player(state)
    return sorted(kalah.legal_moves(state), key=lambda pit: -rating(mover, kalah.play(state, pit)))[0]
