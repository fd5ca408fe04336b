class Nim:
    def __init__(self, rows, player=0):
        self.rows = list(rows)
        self.player = player

    def moves(self):
        nexts = []
        for i in range(len(self.rows)):
            for j in range(self.rows[i]):
                nexts.append(Nim(self.rows[:i] + [j] + self.rows[i + 1:], 1 - self.player))  # fixed turns
        return nexts

    def isover(self):
        return sum(1 for row in self.rows if row != 0) == 1

    def draw(self):
        return False


class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate
        self.moves = [GameTree(x) for x in gamestate.moves()]


def minimax(tree):
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
    return max([-minimax(x) for x in tree.moves], default=1)


def best_move(tree):
    if tree.state.isover() or len(tree.moves) == 0:
        return None
    values = [minimax(x) for x in tree.moves]
    return tree.moves[values.index(min(values))].state
