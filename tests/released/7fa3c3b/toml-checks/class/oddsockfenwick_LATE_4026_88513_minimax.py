def minimax(tree):
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
    # pick the best child
    return max([minimax(child) for child in tree.moves] or [1])


def best_move(tree):
    # ran out of time, sorry
    raise NotImplementedError
