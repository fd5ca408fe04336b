"""``grader play``, run as a person runs it."""

import os
import re
import signal
import subprocess

import psutil
import pytest

from tests.batch.classes import wait_for
from tests.command import GRADER
from tests.matches.games import ROOT, play, submission

COUNTDOWN = """\
OPTIONS = {"count_from": "The number to start at."}
def start(first, count_from=3): return count_from, first
def show(state): return f"{state[0]} left"
def mover(state): return state[1]
def ask(state): return int(input("Take: "))
def after(state, move): return state[0] - move, 1 - state[1]
def describe(state, move): return f"takes {move}"
def ending(state): return None if state[0] else (1 - state[1], "Nothing is left.")
def call(state): return f"len(Nim([{state[0]}]).moves())"
def move_from(state, answer): return answer
"""


def moves_in(done):
    return re.findall(r"\b[AB] (?:takes|sows) [^.]*", done.stdout)


def own_game(folder, text):
    (folder / "rubrics").mkdir()
    (folder / "rubrics" / "mine.toml").write_text('extends = "nim"\n')
    (folder / "reference" / "mine").mkdir(parents=True)
    (folder / "reference" / "mine" / "play.py").write_text(text, encoding="utf-8")
    return folder / "rubrics" / "mine.toml"


def test_a_person_moves_first_against_the_reference_and_can_win():
    done = play("nim", "--rows", "2,3", keys="2 1\n" + "1 2\n2 2\n1 1\n2 1\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert "You are A. The computer plays B, with the reference." in done.stdout
    assert moves_in(done)[0] == "A takes 1 from row 2"
    assert done.stdout.endswith("B must take the last object, so A wins. Well played!\n")


def test_the_computer_goes_first_and_wins_a_won_game():
    done = play("nim", "--rows", "4", "--first", "computer")
    assert moves_in(done) == ["B takes 3 from row 1"]
    assert done.stdout.endswith("so B wins. The computer beat you.\n")


def test_two_people_play_and_whoever_takes_the_last_object_loses():
    done = play("nim", "--people", 2, "--first", "b", "--rows", "1 2", keys="1\n2\n2\n")
    assert moves_in(done) == ["B takes 1 from row 1", "A takes 2 from row 2"]
    assert done.stdout.endswith("A took the last object, so B wins.\n")


def test_the_reference_plays_a_board_whose_tree_cannot_be_built():
    done = play("nim", "--people", 0, "--rows", "1,3,5,7")
    assert "with a shortcut" in done.stdout
    assert done.stdout.endswith("so B wins.\n")


def test_kalah_takes_its_board_from_the_options():
    done = play("kalah", "--people", 0, "--pits", 2, "--stones", 2, "--capture", "always")
    assert (done.returncode, done.stderr) == (0, "")
    assert "( 2) ( 2)\nA's pit   1    2\n" in done.stdout
    # The published result of this board: the first player loses.
    assert re.search(r"\nB wins, \d to \d\.\n$", done.stdout)


def test_a_person_plays_kalah_against_a_submission_until_the_input_ends(tmp_path):
    work = submission(tmp_path, "kalah", "return max(legal_moves(state), key", "return 6 or max(key")
    done = play("kalah", "--submission", work, keys="x\n3\n3\n1\n")
    assert done.returncode == 0
    assert moves_in(done) == ["A sows pit 3 and moves again", "A sows pit 1", "B sows pit 6"]
    assert "Type a pit from 1 to 6" in done.stdout and "Pit 3 is empty." in done.stdout
    assert done.stdout.endswith("Game abandoned.\n")


def test_a_submission_that_cannot_move_ends_the_game_with_one_message():
    done = play("kalah", "--submission", ROOT / "student_template" / "kalah", "--first", "computer")
    assert done.returncode == 1
    assert done.stderr.count("The computer cannot move.") == 1
    assert "best_move() is not written yet." in done.stderr and "  at strategy.py, line" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("nimm", "Did you mean 'nim'?"),
        ("nim --rows 3,x", "--rows takes whole numbers"),
        ("kalah --pits 9", "at most 8 pits a side in time. Two people can play"),
        ("nim --rows 1,3,5,7 --submission reference/nim", "too many to build in time"),
        ("nim --submission nowhere", "no such file or folder: nowhere"),
        ("nim --submission Makefile", "Makefile cannot play."),
        ("nim --people 2 --submission reference/nim", "with --people 2 there is none"),
        ("nim --people 0 --first person", "there is no person to go first"),
        ("nim-lab", "nim-lab does not ask for best_move()"),
    ],
)
def test_what_cannot_be_played_is_refused_before_the_game(arguments, words):
    done = play(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_the_help_lists_the_games_and_each_games_options():
    assert re.findall(r"^  (\w[\w-]*)  +[A-Z]", play("--help").stdout, re.M) == [
        "connect-four",
        "kalah",
        "nim",
    ]
    assert re.search(r"--rows TEXT +The objects in each row", play("nim", "--help").stdout)


def test_an_instructors_game_is_played_from_its_own_file(tmp_path):
    rubric = own_game(tmp_path, "\ufeff" + COUNTDOWN.replace("\n", "\r\n"))
    done = play(rubric, "--count-from", 5, keys="1\n")
    assert moves_in(done) == ["A takes 1", "B takes 4"]
    assert done.stdout.endswith("Nothing is left. The computer beat you.\n")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def mover", "def turn", "play.py must define mover()."),
        ("def show(state):", "def show(state)", "play.py, line 3: SyntaxError"),
        ("return state[1]", "return state[2]", "play.py, line 4: IndexError"),
    ],
)
def test_a_fault_in_an_instructors_game_is_pointed_at(tmp_path, old, new, words):
    done = play(own_game(tmp_path, COUNTDOWN.replace(old, new)), "--people", 2)
    assert done.returncode == 2
    assert words in done.stderr


def test_an_assignment_without_a_game_says_which_file_it_lacks(tmp_path):
    rubric = own_game(tmp_path, "")
    rubric.write_text((ROOT / "rubrics" / "nim.toml").read_text())
    (tmp_path / "student_template" / "mine").mkdir(parents=True)
    (tmp_path / "reference" / "mine" / "play.py").unlink()
    done = play(rubric)
    assert done.returncode == 2
    assert re.search(r"mine cannot be played, since there is no file .*mine.play\.py", done.stderr)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
@pytest.mark.parametrize("name", ["nim", "kalah"])
def test_ctrl_c_at_the_prompt_abandons_the_game(name):
    command = [*GRADER, "play", name]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as game:
        seen = b""
        while not seen.endswith(b"quits): "):
            more = game.stdout.read1()
            assert more, seen
            seen += more
        # Python does not see a signal that comes between the prompt and the start of the read.
        wait_for(lambda: psutil.Process(game.pid).status() == psutil.STATUS_SLEEPING)
        game.send_signal(signal.SIGINT)
        assert game.wait(30) == 130
        assert game.stdout.read() == b"\nGame abandoned.\n"
