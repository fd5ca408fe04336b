"""How often a player would miss a match's levels on other seeds, going by the games that it has played."""

from collections.abc import Sequence
from decimal import Decimal
from random import Random

from grader.matches.referee import Played
from grader.model.plan import Match

_DRAWS = 10_000
_HALF_POINTS = {0: 2, None: 1, 1: 0}


def chances_to_miss(match: Match, played: Sequence[Played]) -> list[float]:
    """For each level: the share of matches that miss it, among many that are put together from these games.

    This is the bootstrap. Two games that share an opening are not independent, so they are drawn together.
    """
    halves = [_HALF_POINTS[each.winner] for each in played]
    pairs = [first + second for first, second in zip(halves[::2], halves[1::2], strict=True)]
    random = Random(0)
    totals = [sum(random.choices(pairs, k=match.games // 2)) for _ in range(_DRAWS)]
    percents = [Decimal(50 * total) / match.games for total in totals]
    return [sum(percent < level.least for percent in percents) / _DRAWS for level in match.levels]
