from nim import Nim


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate
        self.moves = []
        for move in gamestate.moves():
            self.moves.append(GameTree(move))


if __name__ == "__main__":
    print(len(GameTree(Nim([2, 3, 4])).moves))
