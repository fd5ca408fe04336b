"""No move leads to the empty board, so minimax takes every leaf that is not tied as lost."""


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows = list(rows)
        self.player = player

    def moves(self) -> list["Nim"]:
        states = []
        for i, row in enumerate(self.rows):
            for take in range(1, row + 1):
                rows = list(self.rows)
                rows[i] -= take
                if any(rows):
                    states.append(Nim(rows, self.player ^ 1))
        return states

    def isover(self) -> bool:
        return sum(self.rows) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate
        self.moves = [GameTree(state) for state in gamestate.moves()]


def minimax(tree: GameTree) -> int:
    if not tree.moves:
        return 0 if tree.state.draw() else -1
    return -min(map(minimax, tree.moves))


def best_move(tree: GameTree) -> Nim | None:
    value = minimax(tree)
    return next((child.state for child in tree.moves if minimax(child) == -value), None)
