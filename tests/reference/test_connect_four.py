"""The rules that students are given, and the grades of agents that ``grader verify`` does not try."""

import doctest
import runpy
from dataclasses import replace
from importlib import import_module
from random import Random
from unittest.mock import patch

import pyspiel
import pytest

from grader.assignment.shipped import ROOT
from grader.grading.grader import Grader
from grader.grading.planning import load_plan
from tests.command import grader

TEMPLATE = ROOT / "student_template" / "connect-four"
RIGHT = (ROOT / "reference" / "connect-four" / "agent.py").read_text()
Board = runpy.run_path(str(TEMPLATE / "connect4.py"))["Board"]


def graded(text, *wanted):
    plan = load_plan("connect-four")
    checks = tuple(check for check in plan.checks if check.part in wanted)
    with Grader(replace(plan, checks=checks, mistakes=(), repairs=False)) as judge:
        result = judge.grade_files({"agent.py": text.encode()})
    assert result.status.value == "graded"
    return result


def parts(text, *wanted):
    result = graded(text, *wanted)
    return [sum(check.score for check in result.checks if check.part == part) for part in wanted]


def test_the_published_counts_of_positions():
    paths, counts = {Board(): 1}, []
    for _ in range(7):
        counts.append(sum(ways * len(board.legal_moves()) for board, ways in paths.items()))
        earlier, paths = paths, {}
        for board, ways in earlier.items() if len(counts) < 7 else ():
            for after in map(board.play, board.legal_moves()):
                paths[after] = paths.get(after, 0) + ways
    assert counts == [7, 49, 343, 2401, 16807, 117649, 823536]


def test_random_games_go_as_in_open_spiel():
    random, game = Random(0), pyspiel.load_game("connect_four")
    for _ in range(200):
        board, state = Board(), game.new_initial_state()
        while not state.is_terminal():
            assert not board.is_over()
            assert (board.player, board.legal_moves()) == (state.current_player(), state.legal_actions())
            column = random.choice(board.legal_moves())
            board = board.play(column)
            state.apply_action(column)
        assert board.is_over()
        assert board.winner() == {1: 0, -1: 1, 0: None}[state.returns()[0]]
        assert str(board).lower().replace(" ", "").split()[:-1] == str(state).split()
        assert eval(repr(board)) == board


@pytest.mark.parametrize(
    "call", ["play(0)", "play(-1)", "play(7)", "play(None)", "cell(-1, 0)", "cell(0, 7)"]
)
def test_a_full_column_and_a_place_off_the_board_are_refused(call):
    with pytest.raises((ValueError, IndexError), match=r"cannot be played|off the board"):
        eval(f'Board("000000").{call}')


def test_the_handouts_examples_and_its_clock(tmp_path, monkeypatch):
    (tmp_path / "agent.py").write_text(RIGHT)
    monkeypatch.syspath_prepend(TEMPLATE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    with patch.dict("sys.modules"):
        assert doctest.testfile(str(TEMPLATE / "README.md"), module_relative=False) == (0, 7)
        seconds = load_plan("connect-four").limits.move_seconds
        assert seconds == import_module("practice").MOVE_SECONDS
    assert f"{seconds} seconds" in (TEMPLATE / "README.md").read_text()


def test_a_table_is_no_pruning():
    text = RIGHT.replace("if alpha >= beta:", "if False:").replace("-beta, -alpha)", ")")
    text = "from functools import cache\n" + text.replace("def search", "@cache\ndef search")
    result = graded(text, "search")
    assert result.score == 20
    assert (
        "the minimiser finds one worth -27. The maximiser is already sure of -26" in result.fix_first.message
    )
    leaves = result.fix_first.counterexample.tree.children[0].children[0].children[1].children
    assert [leaf.mark for leaf in leaves] == [None] * 2 + ["skip"] * 5


def test_a_fault_in_search_costs_no_tactics_where_evaluate_knows_nothing_of_wins():
    search, tactics = parts(RIGHT.replace("value = -search", "value = search"), "search", "tactics")
    assert search < 15
    assert tactics == 20


def test_an_evaluate_that_crashes_costs_no_tactics():
    broken = RIGHT.replace("range(ROWS)", "range(ROWS + 1)").replace(
        "break\n            weight", "continue\n            weight"
    )
    assert parts(broken, "evaluate", "tactics") == [0, 20]


def test_the_best_given_opponent_earns_less_than_half_of_play():
    assert 0 < parts("from opponents import two_ahead as choose_move", "play")[0] < 25


def test_two_people_play_at_the_terminal():
    done = grader("play", "connect-four", "--people", "2", keys="3\n9\n4\n3\n4\n3\n4\n3\n")
    assert "X has four in a line, and wins." in done.stdout
