"""A first-year style, with prints, a game at the foot of the file, and the tree in a module of its own."""

import kalah
from kalah import Player, Rating, State
from trees import GameTree

DEPTH = 2


def game_tree(player: Player) -> GameTree:
    return GameTree(kalah.initial_state(player))


def prune(height: int, tree: GameTree) -> GameTree:
    kept = []
    if height > 0:
        for i in range(len(tree.moves)):
            kept.append(prune(height - 1, tree.moves[i]))
    return GameTree(tree.state, kept)


def minimax(player: Player, tree: GameTree) -> float:
    if tree.is_leaf():
        return kalah.score(player, tree.state)
    sign = 1.0 if kalah.get_player(tree.state) == player else -1.0
    best = float("-inf")
    for child in tree.moves:
        best = max(best, sign * minimax(player, child))
    return sign * best


def rating(player: Player, state: State) -> float:
    return minimax(player, prune(DEPTH, GameTree(state)))


def best_move(rating: Rating, state: State) -> int:
    player = kalah.get_player(state)
    best_pit, best_value = 0, float("-inf")
    for index, stones in enumerate(state.side(player).pits):
        if stones > 0:
            value = rating(player, kalah.play(state, index + 1))
            print("pit", index + 1, "is worth", value)
            if value >= best_value:
                best_pit, best_value = index + 1, value
    return best_pit


if __name__ == "__main__":
    kalah.play_computer(rating, best_move)
