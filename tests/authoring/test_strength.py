"""``verify`` on rubrics with matches and scores."""

from decimal import Decimal
from math import comb

import pytest

from grader import verify
from grader.authoring.luck import chances_to_miss
from grader.errors import RubricError
from grader.matches.referee import Played
from grader.model.levels import Level
from grader.model.plan import Match, Opponent
from tests.authoring.small import edit, write
from tests.command import grader
from tests.judge.own_course import assignment
from tests.matches.duel import SEARCH, duel

PERFECT = "def choose(n, time_left):\n    return n % 4 or 1\n"
AGAINST_RANDOM = '[checks.play.random]\nopponent = "random"\ngames = 10\nlevels = { %s }\n'
MISTAKE = """
[never-loses]
check = "search.value"
summary = "see no loss"
hint = "Who took the last?"
old = "return -1"
new = "return 0"
"""


def test_the_chance_to_miss_is_the_binomial_one_where_each_pair_ends_alike():
    played = [Played(side, 0, (), winner) for winner in (0, 0, 0, 1) for side in (0, 1)]
    match = Match(Opponent("random", ""), 10, (Level(Decimal(80), Decimal(1)),), "")
    exact = sum(comb(5, won) * 0.75**won * 0.25 ** (5 - won) for won in range(4))
    assert chances_to_miss(match, played) == [pytest.approx(exact, abs=0.02)]


def test_a_reference_below_the_top_is_sound_and_its_player_has_no_survivors(tmp_path):
    rubric = duel(tmp_path, AGAINST_RANDOM % "100 = 80")
    write(tmp_path, {"reference/duel/mistakes.toml": MISTAKE})
    report = verify(rubric)
    summaries = [claim.summary for claim in report.claims]
    assert summaries[:2] == ["The reference gets 20 of 100.", "The skeleton gets 0 of 100."]
    assert "Known mistakes: 1 of 1 are named, and cost points in their own part only." in summaries
    assert "in code that only matches and scores judge" in summaries[-1]
    assert not [fault for fault in report.faults if not fault.endswith(" in search")]


def test_luck_and_a_level_that_random_play_reaches_are_warned_of(tmp_path):
    duel(tmp_path, AGAINST_RANDOM % "20 = 10, 80 = 80")
    write(tmp_path, {"reference/duel/solutions/perfect.py": SEARCH + PERFECT})
    done = grader("verify", "duel", "--no-mutants", "--games", "50", cwd=tmp_path)
    assert done.returncode == 0
    assert "% of 60 " in done.stdout
    assert "Luck decides whether the reference reaches 80% in play.random" in done.stdout
    assert "whether perfect.py" not in done.stdout
    assert "A random player would reach 20% in play.random" in done.stdout


def test_a_forfeit_by_the_opponent_or_a_right_solution_is_a_fault(tmp_path):
    rubric = duel(tmp_path, rivals="def greedy(n, time_left):\n    return 3\n")
    edit(rubric, "players.timid", "rivals.greedy")
    write(tmp_path, {"reference/duel/solutions/slow.py": f"{SEARCH}def choose(n, t):\n    while n: n += 1\n"})
    faults = " ".join(verify(rubric, mutants=False).faults)
    assert "the opponent forfeits" in faults
    assert "returns 3, which is not a legal move" in faults
    assert "slow.py forfeits 20 of 20 games" in faults


def test_a_known_mistake_cannot_belong_to_a_match(tmp_path):
    write(tmp_path, {"reference/duel/mistakes.toml": MISTAKE.replace("search.value", "play.timid")})
    with pytest.raises(RubricError, match="a match has none"):
        verify(duel(tmp_path))


def test_a_score_shows_its_figure_and_warns_if_a_constant_earns_points(tmp_path):
    solution = "WEIGHT = 3\n\ndef rate(n):\n    return WEIGHT * n + 1\n"
    checks = """
        @check("Rates well", cases=[1, 2], compare=Score({1: 2, 9: 5}))
        def mean(student, n):
            return student.rate(n)
    """
    report = verify(assignment(tmp_path, solution, checks))
    assert (report.faults, report.survivors) == ((), ())
    assert report.claims[0].details == ("rate.mean: 5.5, which earns 2 of 5",)
    assert report.warnings[0].startswith("rate() earns 2 in rate.mean when its whole body is")
