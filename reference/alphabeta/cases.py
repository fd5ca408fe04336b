"""The games of each check, smallest first. Those written out can be worked by hand from the feedback."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce, wraps
from itertools import islice
from math import inf
from random import Random
from typing import NamedTuple

import games
from games import Max, Min, State, negated, random_game, worth
from search import Evaluate, alphabeta, expectimax

from grader.checks import Case, Drawing

Maker = Callable[..., Iterable[Case]]

_KEY = (
    "Each box is a state and its right value. "
    "A bare number is a state with no moves. There, and where the depth is used up, the value is evaluate's."
)


class Node(NamedTuple):
    state: State
    depth: int
    """What is left there."""


def _height(state: State) -> int:
    return max((_height(move) + 1 for move in state.moves()), default=0)


def _case(state: State, depth: int | None = None, evaluate: Evaluate = worth) -> Case:
    return {"state": state, "depth": _height(state) if depth is None else depth, "evaluate": evaluate}


def _drawn(search: Callable[..., float], must_prune: bool = False) -> Callable[[Maker], Maker]:
    """Gives each case of a function the drawing of its game, with the values that this search finds."""

    def decorate(maker: Maker) -> Maker:
        @wraps(maker)
        def cases(*random: Random) -> Iterator[Case]:
            return ({**case, "drawing": _drawing(search, case, must_prune)} for case in maker(*random))

        return cases

    return decorate


def _drawing(search: Callable[..., float], case: Case, must_prune: bool) -> Drawing:
    def value(node: Node) -> float:
        return search(node.state, node.depth, case["evaluate"])

    def caption(node: Node) -> str:
        shown = repr(round(value(node), 4))
        if not node.state.moves():
            return shown
        return f"{'Max' if node.state.maximizing else 'Min'}{'' if node.depth else ' at depth 0'}: {shown}"

    def children(node: Node) -> list[Node]:
        return [Node(move, node.depth - 1) for move in node.state.moves()] if node.depth else []

    drawing = Drawing(Node(case["state"], case["depth"]), caption, Node._asdict, children, _KEY)
    return (
        replace(drawing, value=value, maximizing=lambda node: node.state.maximizing)
        if must_prune
        else drawing
    )


def _seeded(random: Random, name: str, height: int, depth: int, alternating: bool = True) -> Iterator[Case]:
    """Endless larger games, so that a table of answers fails. Each is shown as the call that makes it."""
    while True:
        seed = random.randrange(10_000)
        game = f"random_game({seed}, {height}{'' if alternating else ', alternating=False'})"
        case = _case(random_game(seed, height, alternating), depth, random.choice([worth, negated]))
        yield {**case, "shown": f"{name}({game}, {{depth}}, {{evaluate}})"}


@_drawn(alphabeta)
def whole_games(random: Random) -> Iterator[Case]:
    yield from map(_case, [Max(3, 8, 5), Min(6, 2, 4), Max(1, 2, 7), Min(9, 5, 1), Max(4), Min(6, 6)])
    yield from map(_case, [Max(-4, -2, -7), Min(-1, -5), Max(0, -3), Min(0, 3), Max(0.25, 0.75, 0.5)])
    yield from map(_case, [Max(Min(3, 5), Min(2, 9)), Max(Min(2, 9), Min(6, 4)), Min(Max(3, 5), Max(4, 1))])
    yield from map(
        _case, [Max(Min(5, 7), Min(5, 1)), Min(Max(5, 2), Max(5, 8)), Max(Min(1.5), Min(1.75, 1.6))]
    )
    yield _case(Max(3, 8, 5), evaluate=negated)
    # Games that end before the depth is used up.
    yield from (_case(Max(worth=7), 2), _case(Min(worth=-7), 1), _case(Max(1, 4), 3))
    yield from map(_case, [Max(6, Min(2, 9)), Min(Max(4, Min(7, 5)), 8)])
    yield from map(_case, [Max(-3e30, -2e30), Min(3e30, 2e30), Max(1e30, 2e30), Min(-1e30, -2e30)])
    for height in (3, 4, 5):
        yield from islice(_seeded(random, "alphabeta", height, height), 2)


def _cut_short(random: Random, name: str) -> Iterator[Case]:
    yield from (_case(Max(1, 2, worth=5), 0), _case(Min(1, 2, worth=-4), 0))
    yield _case(Max(Min(1, 2, worth=6), Min(3, 4, worth=5)), 1)
    yield _case(Min(Max(1, 2, worth=7), Max(3, 4, worth=9)), 1)
    yield _case(Max(Min(Max(1, worth=4), Max(2, worth=8), worth=9), 3), 2)
    yield _case(Min(Max(Min(9, worth=-2), Min(8, worth=-6), worth=1), 5), 2)
    for height, depth in [(2, 1), (3, 2), (4, 3)]:
        yield from islice(_seeded(random, name, height, depth), 2)


@_drawn(alphabeta)
def cut_short(random: Random) -> Iterator[Case]:
    return _cut_short(random, "alphabeta")


def _rare(name: str) -> Iterator[Case]:
    """States that two lines of play share, values that are close for their size, and a long game."""
    for shared, game, depth in [
        ("Max(6, 9)", "Max(Min(1, s), Max(s))", 3),
        ("Min(6, 0)", "Min(Max(7, s), Min(s))", 3),
        ("Max(Max(8, worth=1))", "Max(Max(s), s)", 3),
        ("Max(Max(8, worth=1))", "Min(s, Max(s))", 3),
    ]:
        state = eval(game, vars(games), {"s": eval(shared, vars(games))})
        yield {**_case(state, depth), "shown": f"s = {shared}; {name}({game}, {depth}, worth)"}
    if name == "alphabeta":
        yield _case(Max(10**12, Min(10**12 + 2, 10**12 + 1), Min(10**12 + 3, 0)))
    yield _case(reduce(lambda state, _: Max(state), range(12), Min(7)))


@_drawn(alphabeta)
def rare_games() -> Iterator[Case]:
    return _rare("alphabeta")


@_drawn(expectimax)
def rare_gambles() -> Iterator[Case]:
    return _rare("expectimax")


def asked_again() -> Iterator[Case]:
    """One game searched twice, so that a table of values must have all that a value depends on in its key."""
    game = Max(Min(1, 2, worth=6), Min(3, 4, worth=5))
    for first_depth, first_evaluate, depth in [(2, negated, 2), (1, worth, 2), (2, worth, 1)]:
        yield {**_case(game, depth), "first_depth": first_depth, "first_evaluate": first_evaluate}


@_drawn(alphabeta)
def extra_turns(random: Random) -> Iterator[Case]:
    yield from map(_case, [Max(Max(1, 5), 3), Min(Min(2, 6), 4), Max(2, Max(1, 7)), Min(8, Min(9, 3))])
    yield from map(_case, [Max(Min(4, 9), Max(1, 6)), Max(Max(worth=8), 1), Min(Min(worth=-5), 1)])
    yield _case(Max(Max(Max(9, worth=4), worth=7), 1), 2)
    for height, depth in [(3, 3), (4, 3), (4, 4)]:
        yield from islice(_seeded(random, "alphabeta", height, depth, alternating=False), 2)


def most_evaluations(state: State, depth: int, evaluate: Evaluate) -> int:
    """Those of the textbook search that prunes least: it cuts on a strict inequality, and fails hard."""
    seen = []

    def search(state: State, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or not state.moves():
            seen.append(state)
            return evaluate(state)
        for move in state.moves():
            value = search(move, depth - 1, alpha, beta)
            alpha, beta = (max(alpha, value), beta) if state.maximizing else (alpha, min(beta, value))
            if alpha > beta:
                return beta if state.maximizing else alpha
        return alpha if state.maximizing else beta

    search(state, depth, -inf, inf)
    return len(seen)


def _leaves(state: State, depth: int) -> int:
    return sum(_leaves(move, depth - 1) for move in state.moves()) or 1 if depth else 1


def _is_telling(case: Case) -> bool:
    """Whether it is failed both by a search that never prunes and by one that never looks ahead."""
    state, depth, evaluate = case["state"], case["depth"], case["evaluate"]
    is_pruned = most_evaluations(state, depth, evaluate) < _leaves(state, depth)
    return is_pruned and alphabeta(state, depth, evaluate) != evaluate(state)


@_drawn(alphabeta, must_prune=True)
def prunable(random: Random) -> Iterator[Case]:
    yield from map(_case, [Max(Min(3, 5), Min(2, 9)), Min(Max(4, 1), Max(6, 2))])
    yield from map(_case, [Max(7, Min(8, 1, 9, 2)), Min(-2, Max(-5, 3, -9, 4))])
    # A bound of 0 is a bound.
    yield from map(
        _case, [Max(0, Min(-1, 5), 2), Min(0, Max(1, -5), -2), Max(3, Min(0, 9)), Min(-3, Max(0, -9))]
    )
    # The bound comes from the first move, and not from the latest.
    yield from map(_case, [Max(6, Min(1), Min(4, 9)), Min(1, Max(8), Max(5, 0))])
    # The bound comes from further up than the parent.
    yield from map(_case, [Max(5, Min(Max(Min(2, 9), 8))), Min(-5, Max(Min(Max(-2, -9), -8)))])
    yield from map(_case, [Max(5, Min(Max(1, Min(3, 9)))), Min(2, Max(Min(8, Max(4, 0))))])
    yield from map(_case, [Max(9, Max(Min(2, 7))), Min(-3, Min(Max(4, 1)))])
    for height, depth, alternating in [
        (3, 3, True),
        (4, 4, True),
        (4, 4, False),
        (4, 3, True),
        (5, 5, True),
    ]:
        yield from islice(filter(_is_telling, _seeded(random, "alphabeta", height, depth, alternating)), 2)


@_drawn(expectimax)
def whole_gambles(random: Random) -> Iterator[Case]:
    yield from map(_case, [Max(3, 8, 5), Min(2, 6), Min(1, 2), Min(1, 2, 7), Min(5), Min(3, 3, 9)])
    yield from map(_case, [Max(-4, -2, -7), Min(-1, -4), Min(0.1, 0.2, 0.4), Max(-3e30, -2e30)])
    yield from map(_case, [Max(Min(3, 5), Min(0, 9)), Min(Max(3, 5), Max(4, 1)), Max(6, Min(1, 2, 30))])
    yield from map(_case, [Max(Max(1, 5), 4), Min(Min(2, 6, 10), 1)])
    yield from (_case(Min(1, 4), evaluate=negated), _case(Max(worth=7), 2), _case(Min(worth=-7), 1))
    for height, alternating in [(3, True), (3, False), (4, False)]:
        yield from islice(_seeded(random, "expectimax", height, height, alternating), 2)


@_drawn(expectimax)
def gambles_cut_short(random: Random) -> Iterator[Case]:
    return _cut_short(random, "expectimax")
