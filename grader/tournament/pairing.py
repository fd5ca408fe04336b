"""Who plays whom, and how often.

A Swiss system would pair by earlier results, so one resubmission would change every later round. Here each
pair has a lot that depends on those two alone, and an agent plays the others with whom it drew the lowest.
"""

import heapq
import math
from collections.abc import Sequence
from itertools import combinations

from grader.cache import digest

MOST_FOR_ALL_PAIRS = 32
"""The largest class in which everybody plays everybody."""
OPPONENTS, FEWEST_OPPONENTS = 20, 12
"""That an agent draws in a larger class. It comes down from the one to the other, to spare a laptop."""
_DRAWS_WANTED = 3600
GAMES_WANTED = 40
"""For each agent, unless the number of games is given."""
_MOST_OPENINGS = 5


def pairs_of(students: Sequence[str], landmarks: Sequence[str]) -> list[tuple[str, str]]:
    """Each player is a token that changes when its work does. The order of the players does not matter."""
    players = sorted((*students, *landmarks))
    if len(students) <= MOST_FOR_ALL_PAIRS:
        return list(combinations(players, 2))
    pairs = set(combinations(sorted(landmarks), 2))
    opponents = max(FEWEST_OPPONENTS, min(_DRAWS_WANTED // len(students), OPPONENTS))
    for player in players:
        possible = ((min(player, other), max(player, other)) for other in players if other != player)
        pairs.update(heapq.nsmallest(opponents, possible, key=digest))
    return sorted(pairs)


def default_openings(players: int) -> int:
    """For each pair. Another opponent tells more than another opening, so only a small class gets several."""
    return min(math.ceil(GAMES_WANTED / 2 / max(players - 1, 1)), _MOST_OPENINGS)
