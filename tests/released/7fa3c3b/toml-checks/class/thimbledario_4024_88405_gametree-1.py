class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate
        if gamestate.isover() or gamestate.draw():
            self.moves = []
        else:
            self.moves = [GameTree(move) for move in gamestate.moves()]
