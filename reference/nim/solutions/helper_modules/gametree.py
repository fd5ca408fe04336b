from framework import GameState


class GameTree:
    def __init__(self, gamestate: GameState) -> None:
        self.state = gamestate
        self.moves = [GameTree(state) for state in gamestate.moves()]

    def is_leaf(self) -> bool:
        return not self.moves
