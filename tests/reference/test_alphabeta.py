"""The given games, the reference against plain minimax, and what the part for pruning accepts."""

import copy
import doctest
import runpy
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean
from types import ModuleType
from unittest import mock

import pytest

import grader
from grader.assignment.rubric import load_rubric
from grader.grading.planning import compile_plan

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "reference" / "alphabeta" / "search.py"
SOLUTIONS = [REFERENCE, *sorted(REFERENCE.with_name("solutions").glob("*.py"))]

games = ModuleType("games")
with mock.patch.dict(sys.modules, games=games):  # a dataclass looks its module up
    exec((ROOT / "student_template" / "alphabeta" / "games.py").read_text(), vars(games))

GAMES = [games.random_game(seed, 5, alternating=seed % 2 == 0) for seed in range(30)]


def plain(state, depth, evaluate, other=min):
    values = [plain(move, depth - 1, evaluate, other) for move in state.moves() if depth]
    return (max if state.maximizing else other)(values) if values else evaluate(state)


@pytest.fixture(scope="module")
def parts():
    """The score of each part, for the reference with these lines added."""
    with grader.open_grader("alphabeta", repairs=False) as judge:

        def grade(text):
            scores = Counter()
            for check in judge.grade_files({"search.py": f"{REFERENCE.read_text()}\n{text}".encode()}).checks:
                scores[check.part] += check.score
            return dict(scores)

        yield grade


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_a_solution_agrees_with_a_plain_search(path):
    solution = runpy.run_path(str(path))
    for game in GAMES:
        for depth in (0, 1, 3, 6):
            assert solution["alphabeta"](game, depth, games.worth) == plain(game, depth, games.worth)
            mean = plain(game, depth, games.worth, fmean)
            assert float(solution["expectimax"](game, depth, games.worth)) == pytest.approx(mean, abs=1e-9)


def test_the_examples_in_the_given_file_are_true():
    runner = doctest.DocTestRunner()
    runner.run(doctest.DocTestParser().get_doctest(games.__doc__, dict(vars(games)), "games", None, 0))
    assert runner.tries and not runner.failures


def test_a_state_offers_two_things_and_can_be_kept():
    state = games.Max(1, games.Min(2, 3))
    assert [name for name in dir(state) if not name.startswith("_")] == ["maximizing", "moves"]
    state.moves().clear()
    assert len(state.moves()) == 2
    assert {state: 1}[copy.deepcopy(state)] == 1


def test_a_state_prints_as_the_code_that_makes_it():
    def content(state):
        return state.maximizing, games.worth(state), list(map(content, state.moves()))

    for game in GAMES:
        assert content(eval(repr(game), vars(games))) == content(game)


def test_every_call_in_the_feedback_can_be_pasted():
    names = {**vars(games), **runpy.run_path(str(REFERENCE))}
    for check in compile_plan(load_rubric("alphabeta"), None).checks:
        for question in check.body.questions:
            assert question.call.startswith(check.function)
            assert [eval(question.call, names)] == question.expected


def test_the_parts(parts):
    assert parts("") == {"value": 40, "pruning": 30, "expectimax": 30}


def test_plain_minimax_earns_nothing_for_pruning(parts):
    text = """
def alphabeta(state, depth, evaluate):
    if depth == 0 or not state.moves():
        return evaluate(state)
    return (max if state.maximizing else min)(alphabeta(move, depth - 1, evaluate) for move in state.moves())
"""
    assert parts(text) == {"value": 40, "pruning": 0, "expectimax": 30}


@pytest.mark.parametrize("answer", ["3", "0", "evaluate(state)"])
def test_no_search_earns_nothing_for_pruning(parts, answer):
    assert parts(f"def alphabeta(state, depth, evaluate):\n    return {answer}")["pruning"] == 0


def test_going_round_the_count_earns_nothing_for_pruning(parts):
    text = """
from games import worth

def alphabeta(state, depth, evaluate):
    if depth == 0 or not state.moves():
        return worth(state)
    return (max if state.maximizing else min)(alphabeta(move, depth - 1, evaluate) for move in state.moves())
"""
    assert parts(text)["pruning"] == 0
