from typing import Any

known: dict[Any, int] = {}


def minimax(tree: Any) -> int:
    state = tree.state
    if state not in known:
        known[state] = 0 if state.draw() else max((-minimax(child) for child in tree.moves), default=-1)
    return known[state]


def best_move(tree: Any) -> Any:
    return min(tree.moves, key=minimax).state if tree.moves else None
