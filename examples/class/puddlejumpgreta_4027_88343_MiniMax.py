def search(tree, alpha, beta):
    """Alpha-beta, from the next chapter."""
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
    if not tree.moves:
        return 1
    for child in tree.moves:
        alpha = max(alpha, -search(child, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def minimax(tree):
    return search(tree, -1, 1)


def best_move(tree):
    if tree.state.isover() or not tree.moves:
        return None
    value = minimax(tree)
    return next(child.state for child in tree.moves if -minimax(child) == value)
