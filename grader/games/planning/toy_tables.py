"""Tables of toy games for an assignment's cases: draws, uneven depth, and nothing of any real game."""

from itertools import combinations
from random import Random
from string import ascii_uppercase
from typing import Any

Table = dict[str, Any]
Outline = Any
"""The word lost or draw, or a tuple of the outlines one move away."""

_ENDS = ("lost", "draw")


def toy_tables(random: Random) -> list[Table]:
    """Smallest first, and with every part of a game before the whole.

    So the first table on which a function of trees fails has its first wrong node at the root.
    """
    won, drawn = ("lost",), ("draw",)
    small = [*_ENDS, won, drawn, (won,), (drawn,)]
    pairs = [order for pair in combinations(small[:5], 2) for order in (pair, pair[::-1])]
    chain: Outline = "lost"
    for _ in range(11):
        chain = (chain,)
    wide = (*[won] * 4, drawn, *[won] * 5, (won,), won)
    larger = [_grown(random, depth) for depth in (3, 4, 4, 5)]
    games = [
        *small,
        *pairs,
        (won, won),
        (won, "draw", (won,)),
        (drawn, (won,), won),
        wide,
        (chain, won),
        *larger,
    ]
    parts: dict[Outline, None] = {}
    for game in games:
        _collect(game, parts)
    # Two ways into one state, as in most real games.
    diamond = {"A": ["B", "C"], "B": ["D"], "C": ["E", "D"], "D": ["F"], "E": "draw", "F": "lost"}
    return sorted([*map(_table, parts), diamond], key=len)


def _grown(random: Random, depth: int) -> Outline:
    """One line of play of this length, with shorter ones beside it."""
    if depth == 0:
        return random.choices(_ENDS, weights=(3, 1))[0]
    moves = [
        _grown(random, depth - 1),
        *(_grown(random, random.randrange(min(depth, 3))) for _ in range(random.randint(1, 2))),
    ]
    random.shuffle(moves)
    return tuple(moves)


def _collect(game: Outline, parts: dict[Outline, None]) -> None:
    for move in () if game in _ENDS else game:
        _collect(move, parts)
    parts[game] = None


def _table(game: Outline) -> Table:
    table, queue = {}, [game]
    for number, outline in enumerate(queue):
        if outline in _ENDS:
            table[_name(number)] = outline
        else:
            table[_name(number)] = [_name(len(queue) + offset) for offset in range(len(outline))]
            queue.extend(outline)
    return table


def _name(number: int) -> str:
    return ascii_uppercase[number % 26] + str(number // 26 or "")
