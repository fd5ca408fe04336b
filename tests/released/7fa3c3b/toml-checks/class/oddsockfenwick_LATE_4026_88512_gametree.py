class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate
        self.moves = list(map(GameTree, gamestate.moves()))

    def size(self):
        return 1 + sum(child.size() for child in self.moves)
