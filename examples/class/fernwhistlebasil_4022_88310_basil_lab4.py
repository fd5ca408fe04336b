# Lab 4, all in one file.
from functools import cached_property


class Nim:
    def __init__(self, rows, player=0):
        self.rows = tuple(sorted(n for n in rows if n))
        self.player = player

    def __repr__(self):
        return f"Nim({list(self.rows)}, {self.player})"

    def moves(self):
        seen = set()
        for i, n in enumerate(self.rows):
            for keep in range(n):
                after = Nim((*self.rows[:i], keep, *self.rows[i + 1:]), self.player ^ 1)
                # Nobody would take the last object by choice.
                if after.rows and after.rows not in seen:
                    seen.add(after.rows)
                    yield after

    def isover(self):
        return self.rows == (1,)

    def draw(self):
        return False


class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate

    @cached_property
    def moves(self):
        return tuple(map(GameTree, self.state.moves()))


def minimax(tree):
    if tree.state.draw():
        return 0
    best = -1
    if not tree.state.isover():
        for child in tree.moves:
            best = max(best, -minimax(child))
            if best == 1:
                break
    return best


def best_move(tree):
    if tree.state.isover() or tree.state.draw():
        return None
    ranked = sorted(tree.moves, key=minimax)
    return ranked[0].state if ranked else None


print("From 1, 2, 3 I would move to", best_move(GameTree(Nim([1, 2, 3]))))
