"""The tree is built with a queue, and minimax values the nodes from the leaves up."""

from __future__ import annotations

from collections import deque


class Nim:
    def __init__(self, rows: list[int], player: int = 0) -> None:
        self.rows = list(rows)
        self.player = player

    def moves(self) -> list[Nim]:
        states = []
        for i in range(len(self.rows)):
            rows = list(self.rows)
            while rows[i] > 0:
                rows[i] -= 1
                states.append(Nim(rows, 1 - self.player))
        return states

    def isover(self) -> bool:
        return sum(self.rows) == 1

    def draw(self) -> bool:
        return False


class GameTree:
    def __init__(self, gamestate: Nim) -> None:
        self.state = gamestate
        self.moves: list[GameTree] = []
        waiting = deque([self])
        while waiting:
            node = waiting.popleft()
            for state in node.state.moves():
                child = object.__new__(GameTree)
                child.state, child.moves = state, []
                node.moves.append(child)
            waiting.extend(node.moves)


def minimax(tree: GameTree) -> int:
    nodes = [tree]
    for node in nodes:
        nodes.extend(node.moves)
    values: dict[int, int] = {}
    for node in reversed(nodes):
        if node.state.isover():
            values[id(node)] = -1
        elif node.state.draw():
            values[id(node)] = 0
        else:
            values[id(node)] = max((-values[id(child)] for child in node.moves), default=1)
    return values[id(tree)]


def best_move(tree: GameTree) -> Nim | None:
    if tree.state.isover() or not tree.moves:
        return None
    return min(tree.moves, key=minimax).state
