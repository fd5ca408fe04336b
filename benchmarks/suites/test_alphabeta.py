from math import inf
from random import Random
from statistics import fmean

import pytest


class Node:
    """A random game. Turns need not alternate, and some lines end early."""

    def __init__(self, random, height):
        self.maximizing, self.worth = random.random() < 0.5, random.randint(-9, 9)
        count = random.choice([0, 2, 2, 3, 3, 3]) if height else 0
        self._moves = [Node(random, height - 1) for _ in range(count)]

    def moves(self):
        return list(self._moves)


GAMES = [Node(Random(seed), 4) for seed in range(12)]


def worth(state):
    return state.worth


def value(state, depth, opponent):
    if depth == 0 or not state.moves():
        return state.worth
    return (max if state.maximizing else opponent)(
        [value(each, depth - 1, opponent) for each in state.moves()]
    )


def textbook(state, depth, evaluate, alpha=-inf, beta=inf):
    """Cuts only on a strict inequality, so that either textbook rule does as well."""
    if depth == 0 or not state.moves():
        return evaluate(state)
    best = -inf if state.maximizing else inf
    for move in state.moves():
        found = textbook(move, depth - 1, evaluate, alpha, beta)
        best = max(best, found) if state.maximizing else min(best, found)
        alpha, beta = (max(alpha, best), beta) if state.maximizing else (alpha, min(beta, best))
        if alpha > beta:
            break
    return best


def evaluations(search, game):
    seen = []
    search(game, 4, lambda state: seen.append(state) or state.worth)
    return len(seen)


@pytest.mark.parametrize("game", GAMES)
class TestAlphabeta:
    def test_value(self, work, game):
        for depth in range(6):
            assert work.search.alphabeta(game, depth, worth) == value(game, depth, min)

    def test_prunes(self, work, game):
        assert evaluations(work.search.alphabeta, game) <= evaluations(textbook, game)


@pytest.mark.parametrize("game", GAMES)
class TestExpectimax:
    def test_value(self, work, game):
        for depth in range(6):
            assert work.search.expectimax(game, depth, worth) == pytest.approx(value(game, depth, fmean))
