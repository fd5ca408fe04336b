def rate(tree):
    """The value of a position, and the state to move to."""
    if tree.state.isover():
        return -1, None
    if tree.state.draw():
        return 0, None
    value, choice = 1, None
    for child in tree.moves:
        mine = -rate(child)[0]
        if choice is None or mine > value:
            value, choice = mine, child.state
    return value, choice


def minimax(tree):
    return rate(tree)[0]


def best_move(tree):
    return rate(tree)[1]
