def minimax(tree):
    if tree.state.isover():
        return -1
    elif tree.state.draw():
        return 0
    scores = [-minimax(t) for t in tree.moves]
    if len(scores) == 0:
        return 1
    return max(scores)


def best_move(tree):
    if tree.state.isover():
        return None
    best, best_score = None, -2
    for t in tree.moves:
        score = -minimax(t)
        if score > best_score:
            best, best_score = t.state, score
    return best
