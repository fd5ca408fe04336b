"""Pairing and ratings, with no game played."""

from collections import Counter
from statistics import fmean

import pytest

from benchmarks.simulated_players import simulate
from grader.tournament.pairing import OPPONENTS, pairs_of
from grader.tournament.ratings import PairScore, rate


def test_three_points_in_four_are_a_lead_of_191():
    first, second = rate(2, [PairScore(0, 1, 4000, 3000)])
    assert (first.value, second.value) == (1595, 1405)
    assert (first.low, first.high) == (1589, 1602)


def test_perfect_and_hopeless_players_have_finite_ratings():
    scores = [PairScore(better, worse, 1000, 1000) for worse in range(6) for better in range(worse)]
    values = [each.value for each in rate(6, scores)]
    assert values == sorted(set(values), reverse=True)
    assert values[0] < 6000


@pytest.mark.parametrize("repeats", [0, 1], ids=["independent games", "an opening decides both its games"])
def test_a_large_class_comes_out_in_order_and_the_intervals_hold(repeats):
    found = [simulate(80, repeats, seed) for seed in range(4)]
    assert min(each.order for each in found) > 0.9
    assert 0.92 < fmean(each.coverage for each in found) < 0.98


def test_a_small_class_plays_all_pairs():
    assert len(pairs_of([f"s{number}" for number in range(30)], ["x", "y"])) == 32 * 31 / 2


def test_a_large_class_plays_few_pairs_and_a_change_adds_fewer():
    students = [f"s{number}" for number in range(150)]
    pairs = set(pairs_of(students, ["x"]))
    assert min(Counter(player for pair in pairs for player in pair).values()) == OPPONENTS
    assert len(pairs) < 0.6 * OPPONENTS * len(students)
    assert all("late" in pair for pair in set(pairs_of(["late", *students], ["x"])) - pairs)
    assert len(set(pairs_of(["changed", *students[1:]], ["x"])) - pairs) < 3 * OPPONENTS
