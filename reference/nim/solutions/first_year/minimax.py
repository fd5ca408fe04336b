from gametree import GameTree
from nim import Nim


def minimax(tree: GameTree) -> int:
    if tree.state.isover() == True:  # noqa: E712
        return -1
    if tree.state.draw() == True:  # noqa: E712
        return 0
    if len(tree.moves) == 0:
        return 1
    best = -100
    for i in range(len(tree.moves)):
        score = minimax(tree.moves[i]) * -1
        if score > best:
            best = score
    return best


def best_move(tree: GameTree) -> Nim | None:
    if tree.state.isover() or tree.moves == []:
        return None
    scores = []
    for child in tree.moves:
        scores.append(minimax(child))
    print("scores:", scores)
    return tree.moves[scores.index(min(scores))].state
