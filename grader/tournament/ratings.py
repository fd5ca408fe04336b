"""Bradley-Terry ratings with their intervals, on Elo's scale.

The model gives each player a strength, and expects a to take 1 / (1 + e ** (b - a)) of the points against b.
The ratings are the likeliest strengths, given the games and a wide normal prior. Without the prior, a player
that won every game would be infinitely strong.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul
from statistics import fmean

AVERAGE = 1500
_ELO = 400 / math.log(10)
"""Rating points for one unit of strength. A lead of 400 is odds of ten to one."""
_PRIOR_SPREAD = 600
"""Its standard deviation, in rating points."""
_PRIOR_WEIGHT = (_ELO / _PRIOR_SPREAD) ** 2
_DEVIATIONS = 1.96
"""On each side, for an interval of 95%."""
_CLOSE_ENOUGH = 1e-6
_MOST_ROUNDS = 10_000


@dataclass(frozen=True)
class PairScore:
    """All the games between two players, who are numbered from 0."""

    first: int
    second: int
    games: int
    points: float
    """The first player's: 1 for a win, and a half for a draw."""


@dataclass(frozen=True)
class Rating:
    value: int
    low: int
    high: int


def rate(players: int, scores: Sequence[PairScore]) -> list[Rating]:
    """The average is ``AVERAGE``, and an interval says how far from it a player may truly be."""
    strengths = _fit(players, scores)
    dispersion = _dispersion(strengths, scores)
    ratings = []
    for strength, variance in zip(strengths, _variances(strengths, scores), strict=True):
        value, margin = AVERAGE + _ELO * strength, _ELO * _DEVIATIONS * math.sqrt(dispersion * variance)
        ratings.append(Rating(round(value), round(value - margin), round(value + margin)))
    return ratings


def _share(lead: float) -> float:
    """Of the points, for the player with this lead in strength."""
    return 1 / (1 + math.exp(-lead))


def _fit(players: int, scores: Sequence[PairScore]) -> list[float]:
    """Newton's method on one player at a time, until each is expected to take the points that it took."""
    points = [0.0] * players
    opponents: list[list[tuple[int, int]]] = [[] for _ in range(players)]
    for each in scores:
        points[each.first] += each.points
        points[each.second] += each.games - each.points
        opponents[each.first].append((each.second, each.games))
        opponents[each.second].append((each.first, each.games))

    strengths = [0.0] * players
    for _ in range(_MOST_ROUNDS):
        largest_step = 0.0
        for player, strength in enumerate(strengths):
            surplus, slope = points[player] - _PRIOR_WEIGHT * strength, _PRIOR_WEIGHT
            for other, games in opponents[player]:
                share = _share(strength - strengths[other])
                surplus -= games * share
                slope += games * share * (1 - share)
            # Far from the answer the curve is nearly flat, and a whole step would overshoot.
            step = max(-1.0, min(surplus / slope, 1.0))
            strengths[player] += step
            largest_step = max(largest_step, abs(step))
        # Only the prior pulls the whole field to 0, and it would take thousands of rounds over that.
        centre = fmean(strengths)
        strengths = [strength - centre for strength in strengths]
        if largest_step < _CLOSE_ENOUGH:
            break
    return strengths


def _dispersion(strengths: Sequence[float], scores: Sequence[PairScore]) -> float:
    """How many times as much the pairs' scores vary as they would if every game were a toss of its own.

    Two games on one opening tend to end alike, and an agent may have another's measure whatever their
    strengths. The intervals widen by this much, and never narrow.
    """
    spare = len(scores) - (len(strengths) - 1)
    if spare <= 0:
        return 1.0
    seen = expected = 0.0
    for each in scores:
        share = _share(strengths[each.first] - strengths[each.second])
        seen += (each.points - each.games * share) ** 2
        expected += each.games * share * (1 - share)
    # The strengths were fitted to these very scores, which makes them look closer than they are.
    return max(1.0, seen / expected * len(scores) / spare)


def _variances(strengths: Sequence[float], scores: Sequence[PairScore]) -> list[float]:
    """Of each strength's distance from the average, from the curvature of the likelihood at its peak."""
    players = len(strengths)
    curvature = [[0.0] * player + [_PRIOR_WEIGHT] for player in range(players)]
    for each in scores:
        share = _share(strengths[each.first] - strengths[each.second])
        information = each.games * share * (1 - share)
        curvature[each.first][each.first] += information
        curvature[each.second][each.second] += information
        curvature[max(each.first, each.second)][min(each.first, each.second)] -= information
    of_the_average = 1 / (players * _PRIOR_WEIGHT)
    return [max(variance - of_the_average, 0.0) for variance in _diagonal_of_inverse(curvature)]


def _diagonal_of_inverse(lower_half: Sequence[Sequence[float]]) -> list[float]:
    """Of a symmetric, positive definite matrix, by way of its Cholesky factor."""
    factor: list[list[float]] = []
    for entries in lower_half:
        row: list[float] = []
        for entry, above in zip(entries, factor, strict=False):
            row.append((entry - _dot(row, above)) / above[-1])
        factor.append([*row, math.sqrt(entries[-1] - _dot(row, row))])
    diagonal = []
    for start, top in enumerate(factor):
        # A column of the factor's inverse, without the zeros above the diagonal.
        column = [1 / top[-1]]
        for row in factor[start + 1 :]:
            column.append(-_dot(row[start:], column) / row[-1])
        diagonal.append(_dot(column, column))
    return diagonal


def _dot(these: Sequence[float], those: Sequence[float]) -> float:
    """As far as the shorter goes."""
    return float(sum(map(mul, these, those)))
