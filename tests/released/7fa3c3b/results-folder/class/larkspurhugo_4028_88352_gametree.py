class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate
        self.moves = tuple(GameTree(g) for g in gamestate.moves())
