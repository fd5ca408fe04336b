"""The computer's moves, from right and wrong submissions in the real sandbox."""

import time
from dataclasses import replace

import pytest

from grader.grading.planning import load_plan, private_paths
from grader.intake.files import read_files
from grader.intake.find_work import find_work
from grader.matches.messages import ENTRY
from grader.matches.players import Program
from grader.matches.terminal import explained
from grader.sandbox.sandbox import Sandbox
from tests.matches.games import ROOT, game_of, line_of, play, solutions, submission

PIT = "return max(legal_moves(state), key=lambda pit: rating(mover, play(state, pit)))"
STATE = "return min(tree.moves, key=minimax).state"


def failure(name, computer, state):
    return explained(computer.move(state), game_of(name), computer)


@pytest.fixture(scope="module")
def seat():
    """Gives a game's rules, and a computer that plays it with the work at a path."""
    games = {name: (game_of(name), load_plan(name)) for name in ("nim", "kalah")}
    with Sandbox(private=private_paths("nim"), entry=ENTRY) as sandbox:

        def seat(name, work, **limits):
            game, plan = games[name]
            plan = replace(plan, limits=replace(plan.limits, **limits))
            found = find_work(read_files(work), plan.outline)
            return game.rules, Program(sandbox, plan, game, found)

        yield seat


@pytest.mark.parametrize("work", solutions("nim"), ids=lambda path: path.stem)
def test_every_right_nim_finds_the_only_winning_move_on_the_board_as_shown(seat, work):
    rules, computer = seat("nim", work)
    assert computer.move(rules.start(1, "4,0,1,2")) == (1, 1)


@pytest.mark.parametrize("work", solutions("kalah"), ids=lambda path: path.stem)
def test_every_right_kalah_takes_a_large_capture(seat, work):
    rules, computer = seat("kalah", work)
    state = rules.kalah.position([20, 0, 1, 1], [1, 0, 1, 0], (0, 0), rules.Player.B)
    assert computer.move(state) == 3


def test_the_row_shown_is_the_row_that_the_student_chose(seat, tmp_path):
    rules, computer = seat("nim", submission(tmp_path, "nim", STATE, "return tree.moves[2].state"))
    assert computer.move(rules.start(0, "2,2")) == (2, 1)


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("kalah", "return 0", "returns 0, which is not a legal move. The pits that can be played are [1,"),
        ("kalah", "return '1'", "returns '1', which is not a legal move."),
        ("kalah", "return play(state, 1)", "returns the state "),
        ("kalah", "return 1 / 0", "raised ZeroDivisionError"),
        ("kalah", "raise NotImplementedError", "best_move() is not written yet."),
        ("kalah", "return int(input())", "called input()"),
        ("kalah", "return 1 +* 2", "syntax error"),
        ("kalah", "raise ValueError('\\x1b[2J')", "raised ValueError: \\x1b[2J"),
        ("kalah", "while True: pass", "was still working when its 0.3 s for the move ran out"),
        ("nim", "return tree.state", "[2, 3], which is not a legal move. No single move leads there."),
        ("nim", "return tree.moves[0].moves[-1].state", "No single move leads there."),
        (
            "nim",
            "return tree.moves[0]",
            "returns <GameTree>, which is not a legal move. It must return a Nim",
        ),
        ("nim", "return [2, 2]", "It must return a Nim"),
        ("nim", "return None", "returns None, which is not a legal move."),
    ],
)
def test_a_failure_to_move_is_explained_with_the_students_line(seat, tmp_path, name, code, words):
    file, old, board = {"kalah": ("strategy.py", PIT, {}), "nim": ("minimax.py", STATE, {"rows": "2,3"})}[
        name
    ]
    line = line_of(ROOT / "reference" / name / file, old)
    rules, computer = seat(name, submission(tmp_path, name, old, code), cpu_seconds=0.3)
    state = rules.start(0, **board)
    message, call, where, shown = failure(name, computer, state).split("\n")
    assert message.startswith("best_move() ") and words in message
    assert call == f"  in {rules.call(state)}"
    assert (where, shown) == (f"  at {file}, line {line}", f"    {code}")


def test_a_function_that_only_passes_is_called_unwritten(seat, tmp_path):
    work = submission(tmp_path, "kalah", "return minimax(player, prune(DEPTH, GameTree(state)))", "pass")
    rules, computer = seat("kalah", work)
    assert "Not written yet: rating." in failure("kalah", computer, rules.start(0))
    (work / "strategy.py").write_text("def best_move(rating, state):\n    pass\n")
    rules, computer = seat("kalah", work)
    assert "best_move() is not written yet." in failure("kalah", computer, rules.start(0))


def test_a_child_that_ends_itself_forfeits(seat, tmp_path):
    rules, computer = seat("kalah", submission(tmp_path, "kalah", PIT, "import os; os._exit(3)"))
    assert "ended the whole program with status 3" in failure("kalah", computer, rules.start(0))


def test_a_game_at_the_foot_of_the_file_does_not_stop_the_computer(seat, tmp_path):
    code = "return 2\n\nimport kalah\nkalah.play_computer(rating, best_move)"
    rules, computer = seat("kalah", submission(tmp_path, "kalah", PIT, code))
    assert computer.move(rules.start(0)) == 2


def test_a_person_may_think_for_longer_than_a_submission_may_run(seat, monkeypatch, tmp_path):
    rules, computer = seat("nim", submission(tmp_path, "nim"))
    state = rules.start(0, "3")
    assert computer.move(state) == (1, 2)
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 3600)
    assert computer.move(state) == (1, 2)


def test_a_move_that_outlasts_the_whole_budget_forfeits(seat, tmp_path):
    work = submission(tmp_path, "kalah", PIT, "import select; select.select([], [], [], 60)")
    rules, computer = seat("kalah", work, total_seconds=0.3, move_seconds=0.01)
    assert computer.move(rules.start(0)).depends_on_machine


def test_a_submission_cannot_read_the_reference(tmp_path):
    secret = ROOT / "reference" / "kalah" / "strategy.py"
    work = submission(tmp_path, "kalah", PIT, f"return open({str(secret)!r}).read() and 1")
    with Sandbox() as sandbox:
        if "filesystem" not in sandbox.protections:
            pytest.skip("this machine cannot hide files")
    assert "raised PermissionError" in play("kalah", "--submission", work, "--people", "0").stderr
