from framework import GameState, Outcome
from gametree import GameTree


def minimax(tree: GameTree) -> Outcome:
    if not tree.is_leaf():
        return Outcome(max(-minimax(child) for child in tree.moves))
    if tree.state.isover():
        return Outcome.LOSS
    return Outcome.DRAW if tree.state.draw() else Outcome.WIN


def best_move(tree: GameTree) -> GameState | None:
    return None if tree.is_leaf() else min(tree.moves, key=minimax).state
