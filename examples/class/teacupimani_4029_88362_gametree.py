class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate
        self.moves = [GameTree(next_state) for next_state in gamestate.moves()]
