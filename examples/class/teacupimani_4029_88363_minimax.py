def minimax(tree):
    if tree.state.draw():
        return 0
    if tree.state.isover():
        return -1
    return max((-minimax(subtree) for subtree in tree.moves), default=1)


def best_move(tree):
    options = list(tree.moves)
    if tree.state.isover() or options == []:
        return None
    best = options[0]
    i = 1
    while i < len(options):
        if minimax(options[i]) < minimax(best):
            best = options[i]
            i += 1
    return best.state
