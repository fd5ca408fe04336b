"""A state with one object left has no moves; an inner function follows a maximiser and a minimiser."""


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows, self.player = list(rows), player

    def moves(self) -> list["Nim"]:
        if self.isover():
            return []
        return [
            Nim([*self.rows[:i], left, *self.rows[i + 1 :]], (self.player + 1) % 2)
            for i, row in enumerate(self.rows)
            for left in range(row)
        ]

    def isover(self) -> bool:
        return sum(self.rows) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate
        self.moves = list(map(GameTree, gamestate.moves()))


def minimax(tree: GameTree) -> int:
    def value(node: GameTree, mine: bool) -> int:
        if node.state.draw():
            return 0
        if node.state.isover():
            return -1 if mine else 1
        if not node.moves:
            return 1 if mine else -1
        pick = max if mine else min
        return pick(value(child, not mine) for child in node.moves)

    return value(tree, True)


def best_move(tree: GameTree) -> Nim | None:
    ranked = sorted(tree.moves, key=minimax)
    return ranked[0].state if ranked else None
