"""The reference against OpenSpiel, and what the choice of cases promises."""

import runpy
import sys
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pyspiel
import pytest

from grader.assignment.rubric import load_rubric
from grader.grading.grader import Grader
from grader.grading.planning import compile_plan
from grader.reports.formats import render

FOLDER = Path(__file__).parents[2] / "reference" / "tictactoe-functions"
SOURCE = (FOLDER / "tictactoe.py").read_text()
SQUARES = list(product(range(3), repeat=2))

right = SimpleNamespace(**runpy.run_path(str(FOLDER / "tictactoe.py")))


@pytest.fixture(scope="module")
def plan():
    return compile_plan(load_rubric("tictactoe-functions"), None)


@pytest.fixture(scope="module")
def grade_minimax(plan):
    """Grades the reference with these lines added, on the checks of minimax alone."""
    checks = tuple(check for check in plan.checks if check.part == "minimax")
    with Grader(replace(plan, checks=checks, mistakes=(), repairs=False)) as grader:
        yield lambda text: grader.grade_files({"tictactoe.py": f"{SOURCE}\n{text}".encode()})


def questions(plan, id):
    return next(check for check in plan.checks if check.id == id).body.questions


def test_the_reference_agrees_with_openspiel_on_every_board():
    values = {}

    def solve(state):
        if (key := str(state)) not in values:
            board = [[None if cell == "." else cell.upper() for cell in row] for row in key.split()]
            assert right.terminal(board) == state.is_terminal()
            if state.is_terminal():
                values[key] = state.returns()[0]
                assert right.utility(board) == values[key]
                assert right.winner(board) == {1: "X", -1: "O", 0: None}[values[key]]
                assert right.minimax(board) is None
            else:
                moves = {divmod(move, 3): solve(state.child(move)) for move in state.legal_actions()}
                values[key] = (max, min)[state.current_player()](moves.values())
                assert right.player(board) == "XO"[state.current_player()]
                assert right.actions(board) == moves.keys()
                assert moves[right.minimax(board)] == values[key]
        return values[key]

    assert solve(pyspiel.load_game("tic_tac_toe").new_initial_state()) == 0
    assert len(values) == 5478


def test_each_function_is_a_part(plan):
    parts = {
        part: sum(check.points for check in plan.checks if check.part == part) for part in plan.functions
    }
    assert parts == {
        "player": 12,
        "actions": 10,
        "result": 18,
        "winner": 15,
        "terminal": 10,
        "utility": 5,
        "minimax": 30,
    }


def test_the_cheap_functions_meet_every_board_that_they_are_asked_on(plan):
    ids = ["winner.line", "terminal.over", "player.turn", "actions.free", "utility.score"]
    assert [len({each.call for each in questions(plan, id)}) for id in ids] == [
        5478,
        5478,
        4520,
        4520,
        958,
    ]


@pytest.mark.parametrize("id", ["result.mark", "result.unchanged", "result.taken"])
def test_result_is_tried_on_every_square_for_both_players(plan, id):
    asked = (eval(each.call, {"result": lambda *both: both}) for each in questions(plan, id))
    assert {(right.player(board), action) for board, action in asked} == set(product("XO", SQUARES))


def wrong_choices(plan, id, depth, order):
    """Of a search that stops at this depth, and takes the first of equally good squares in this order."""

    @cache
    def guess(rows, depth):
        board = list(map(list, rows))
        if right.terminal(board) or not depth:
            return right.utility(board)
        return (max if right.player(board) == "X" else min)(
            after(board, action, depth) for action in right.actions(board)
        )

    def after(board, action, depth):
        return guess(tuple(map(tuple, right.result(board, action))), depth - 1)

    for board in (each.arguments["board"] for each in questions(plan, id)):
        free = [square for square in order if square in right.actions(board)]
        choose = max if right.player(board) == "X" else min
        action = choose(free, key=lambda action: after(board, action, depth))
        if right.value(right.result(board, action)) != right.value(board):
            yield board


@pytest.mark.parametrize("depth", [4, 5])
def test_a_depth_limit_shows_however_ties_are_broken(plan, depth):
    """From depth 6 a search plays perfectly."""
    centre_first = sorted(SQUARES, key=lambda square: (square != (1, 1), sum(square) % 2))
    for order in (SQUARES, SQUARES[::-1], centre_first, Random(0).sample(SQUARES, 9)):
        assert any(wrong_choices(plan, "minimax.early", depth, order))


RULE_OF_THUMB = """
def minimax(board):
    if terminal(board):
        return None
    free = sorted(actions(board), key=lambda at: (at != (1, 1), sum(at) % 2, at))
    for mark in {marks}:
        for i, j in free:
            after = [list(row) for row in board]
            after[i][j] = mark
            if winner(after):
                return i, j
    return {otherwise}
"""


@pytest.mark.parametrize(
    ("marks", "otherwise"),
    [
        ("()", "min(free)"),
        ("()", "free[0]"),
        ("[player(board)]", "min(free)"),
        ("(player(board), X, O)", "free[0]"),
    ],
    ids=["first free", "centre first", "one move ahead", "win or block"],
)
def test_no_search_earns_little(grade_minimax, marks, otherwise):
    result = grade_minimax(RULE_OF_THUMB.format(marks=marks, otherwise=otherwise))
    assert [check.id for check in result.checks if check.passed] == ["minimax.finished"]
    assert result.score <= 7.5


@pytest.mark.parametrize(("free", "answer"), [(9, "None"), (8, "min(actions(board))")])
def test_a_wrong_opening_book_fails(grade_minimax, free, answer):
    result = grade_minimax(
        "searched = minimax\n"
        f"def minimax(board):\n    return {answer} if len(actions(board)) == {free} else searched(board)"
    )
    assert [check.id for check in result.checks if not check.passed] == ["minimax.early"]


KEEPS_BOUNDS = """
def minimax(board):
    table = {}

    def search(board, alpha, beta):
        if terminal(board):
            return -abs(utility(board))
        if str(board) not in table:
            best = -2
            for action in sorted(actions(board)):
                best = max(best, -search(result(board, action), -beta, -max(alpha, best)))
                if any(best >= limit for limit in (beta, 2)):
                    break
            table[str(board)] = best
        return table[str(board)]

    if not terminal(board):
        return min(sorted(actions(board)), key=lambda action: search(result(board, action), -2, 2))
"""


def test_a_table_that_keeps_bounds_as_values_fails(grade_minimax):
    (check,) = (check for check in grade_minimax(KEEPS_BOUNDS).checks if not check.passed)
    assert (check.id, check.verdict.value, check.printed) == ("minimax.early", "wrong", "")


def test_a_long_search_is_stopped_even_behind_a_bare_except():
    unless_it_searches = runpy.run_path(str(FOLDER / "probes.py"))["unless_it_searches"]
    visited, tracer = [], sys.gettrace()

    def search(depth):
        visited.append(depth)
        for _ in range(depth):
            try:  # noqa: SIM105
                search(depth - 1)
            except:  # noqa: E722
                pass

    def excuse():
        raise LookupError

    work = SimpleNamespace(modules=[sys.modules[__name__]], excuse=excuse)
    assert unless_it_searches(work, search, 3) is None
    with pytest.raises(LookupError):
        unless_it_searches(work, search, 9)
    assert len(visited) < 2500
    assert sys.gettrace() is tracer


def test_both_squares_are_marked_with_what_they_lead_to(grade_minimax):
    result = grade_minimax("def minimax(board):\n    return None if terminal(board) else min(actions(board))")
    wrong = result.fix_first
    yours, best = wrong.counterexample.board.spots
    board = eval(wrong.counterexample.call.removeprefix("minimax"))
    sign = 1 if right.player(board) == "X" else -1
    for spot in (yours, best):
        value = sign * right.value(right.result(board, (spot.row, spot.column)))
        assert ("draw", "win", "loss")[value] in spot.text
        assert spot.text in wrong.message
    assert (yours.kind, (yours.row, yours.column)) == ("yours", min(right.actions(board)))
    assert (best.kind, f"({best.row}, {best.column})") == ("best", wrong.counterexample.expected[:6])
    assert '<i class="spot yours"' in render("html", result)
