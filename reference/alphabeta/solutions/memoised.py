"""Keeps every answer from call to call, with the state as part of the key. None stands for no bound."""

from collections.abc import Callable
from functools import cache
from statistics import fmean
from typing import Any


@cache
def alphabeta(
    state: Any,
    depth: int,
    evaluate: Callable[[Any], float],
    floor: float | None = None,
    ceiling: float | None = None,
) -> float:
    seen: list[float] = []
    for move in state.moves() if depth else ():
        seen.append(value := alphabeta(move, depth - 1, evaluate, floor=floor, ceiling=ceiling))
        if state.maximizing and (floor is None or value > floor):
            floor = value
        if not state.maximizing and (ceiling is None or value < ceiling):
            ceiling = value
        if floor is not None and ceiling is not None and floor >= ceiling:
            break
    return (max if state.maximizing else min)(seen) if seen else evaluate(state)


_known: dict[tuple[int, int, object], float] = {}


def expectimax(state: Any, depth: int, evaluate: Callable[[Any], float]) -> float:
    key = id(state), depth, evaluate
    if key not in _known:
        values = [expectimax(move, depth - 1, evaluate) for move in state.moves() if depth]
        _known[key] = evaluate(state) if not values else max(values) if state.maximizing else fmean(values)
    return _known[key]
