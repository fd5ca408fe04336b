def minimax(tree):
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
    if not tree.moves:
        return 1
    return max(-minimax(child) for child in tree.moves)


def best_move(tree):
    best = None
    for child in tree.moves:
        if best is None or minimax(child) < minimax(best):
            best = child
    return best.state if best else None
