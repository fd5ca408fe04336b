"""Tournaments of players whose true ratings are known, with the real pairing and the real ratings."""

from dataclasses import dataclass
from random import Random
from statistics import correlation, fmean, median

from grader.tournament.pairing import default_openings, pairs_of
from grader.tournament.ratings import AVERAGE, PairScore, rate

SPREAD = 300
"""The standard deviation of the true ratings."""


@dataclass(frozen=True)
class Accuracy:
    order: float
    """Spearman's correlation between the true ratings and those that were found."""
    coverage: float
    """The share of the intervals that hold the true rating."""
    margin: float
    """Half the width of the median interval."""


def simulate(players: int, repeats: float, seed: int) -> Accuracy:
    """``repeats`` is the chance that an opening's second game merely ends as its first did."""
    random = Random(seed)
    numbers = {f"{seed}/{number}": number for number in range(players)}
    truth = [random.gauss(0, SPREAD) for _ in numbers]
    centre = fmean(truth)
    truth = [AVERAGE + each - centre for each in truth]
    openings, scores = default_openings(players), []
    for tokens in pairs_of(list(numbers), []):
        first, second = numbers[tokens[0]], numbers[tokens[1]]
        chance, wins = 1 / (1 + 10 ** ((truth[second] - truth[first]) / 400)), 0
        for _ in range(openings):
            has_won = random.random() < chance
            wins += sum([has_won, has_won if random.random() < repeats else random.random() < chance])
        scores.append(PairScore(first, second, 2 * openings, wins))
    ratings = rate(players, scores)
    return Accuracy(
        correlation(ranks(truth), ranks([each.value for each in ratings])),
        fmean(each.low <= true <= each.high for each, true in zip(ratings, truth, strict=True)),
        median(each.high - each.value for each in ratings),
    )


def ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their places."""
    ordered = sorted(values)
    return [ordered.index(value) + (ordered.count(value) - 1) / 2 for value in values]
