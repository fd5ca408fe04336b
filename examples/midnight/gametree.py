class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate
        self.moves = []
        if not gamestate.isover():
            for state in gamestate.moves():
                self.moves.append(GameTree(state))
