"""Alpha-beta on a stack of its own, and expectimax a level at a time from the bottom up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf
from typing import Any


@dataclass
class Frame:
    maximizing: bool
    rest: Iterator[Any]
    alpha: float
    beta: float

    def take(self, value: float) -> None:
        if self.maximizing:
            self.alpha = max(self.alpha, value)
        else:
            self.beta = min(self.beta, value)


def alphabeta(state: Any, depth: int, evaluate: Callable[[Any], float]) -> float:
    above = Frame(True, iter([state]), -inf, inf)
    stack = [above]
    while stack:
        top = stack[-1]
        move = next(top.rest, None) if top.alpha < top.beta else None
        if move is None:
            stack.pop()
            if stack:
                stack[-1].take(top.alpha if top.maximizing else top.beta)
        elif len(stack) > depth or not move.moves():
            top.take(evaluate(move))
        else:
            stack.append(Frame(move.maximizing, iter(move.moves()), top.alpha, top.beta))
    return above.alpha


def expectimax(state: Any, depth: int, evaluate: Callable[[Any], float]) -> float:
    levels = [[state]]
    for _ in range(depth):
        levels.append([move for each in levels[-1] for move in each.moves()])
    values = {each: evaluate(each) for each in levels.pop()}
    for level in reversed(levels):
        deeper, values = values, {}
        for each in level:
            below = [deeper[move] for move in each.moves()] or [evaluate(each)]
            values[each] = max(below) if each.maximizing else sum(below) / len(below)
    return values[state]
