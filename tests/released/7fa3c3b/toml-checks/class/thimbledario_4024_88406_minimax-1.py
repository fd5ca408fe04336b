WIN, TIE, LOSS = 1, 0, -1


def minimax(tree):
    if tree.state.isover():
        return LOSS
    if tree.state.draw():
        return TIE
    results = {minimax(child) for child in tree.moves}
    if LOSS in results or not results:
        return WIN
    return TIE if TIE in results else LOSS


def best_move(tree):
    if tree.state.isover():
        return None
    for wanted in (LOSS, TIE, WIN):
        for child in tree.moves:
            if minimax(child) == wanted:
                return child
    return None
