from nim import Nim


class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate
        self.moves = [GameTree(s) for s in gamestate.moves()]


if __name__ == "__main__":
    print(len(GameTree(Nim([2, 3, 4])).moves))
