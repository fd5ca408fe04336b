"""Name-mangled attributes in __slots__, read through getters as in Java."""

from __future__ import annotations


class Nim:
    __slots__ = ("__board", "__mover")

    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.__board = list(rows)
        self.__mover = player

    def get_board(self) -> list[int]:
        return self.__board.copy()

    def moves(self) -> list[Nim]:
        states = []
        for i, row in enumerate(self.__board):
            for left in range(row):
                board = self.get_board()
                board[i] = left
                states.append(Nim(board, 1 - self.__mover))
        return states

    def isover(self) -> bool:
        return sum(self.__board) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    __slots__ = ("__state", "moves")

    def __init__(self, gamestate: Nim) -> None:
        self.__state = gamestate
        self.moves = [GameTree(state) for state in gamestate.moves()]

    def get_state(self) -> Nim:
        return self.__state


def minimax(tree: GameTree) -> int:
    if tree.get_state().isover():
        return -1
    if tree.get_state().draw():
        return 0
    return max((-minimax(child) for child in tree.moves), default=1)


def best_move(tree: GameTree) -> Nim | None:
    if tree.get_state().isover() or not tree.moves:
        return None
    return min(tree.moves, key=minimax).get_state()
