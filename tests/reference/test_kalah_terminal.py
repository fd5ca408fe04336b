"""The board and the three ways to play that come with the students' kalah.py."""

import io
import subprocess
import sys

import pytest

from tests.reference.kalah_module import PATH, kalah

A, B = kalah.Player.A, kalah.Player.B
START = kalah.initial_state(A)


def greedy(rating, state):
    return max(kalah.legal_moves(state), key=lambda pit: rating(state.player, kalah.play(state, pit)))


def generous(player, state):
    return -kalah.score(player, state)


@pytest.fixture
def keys(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.StringIO(text))


@pytest.fixture(params=["simulate_game", "play_computer"])
def game_with_a_person(request):
    arguments = (kalah.score, greedy) if request.param == "play_computer" else ()
    return lambda *state: getattr(kalah, request.param)(*arguments, *state)


def test_the_board_has_each_pit_opposite_the_one_that_it_captures():
    assert kalah.show(kalah.position([1, 2, 13], [4, 5, 6], (7, 18))).split("\n") == [
        "B's pit   3    2    1",
        "        ( 6) ( 5) ( 4)",
        " B [18]                [ 7] A",
        "        ( 1) ( 2) (13)",
        "A's pit   1    2    3",
    ]


def test_the_board_widens_for_large_counts():
    assert kalah.show(kalah.position([100, 2], [3, 4], (5, 120))).split("\n") == [
        "B's pit     2     1",
        "         (  4) (  3)",
        " B [120]             [  5] A",
        "         (100) (  2)",
        "A's pit     1     2",
    ]


@pytest.mark.parametrize(
    ("a", "b", "pit", "words"),
    [
        ([1, 1, 1], [1, 1, 1], 1, "sows pit 1"),
        ([1, 1, 1], [1, 1, 1], 3, "sows pit 3 and moves again"),
        ([1, 0, 1], [1, 4, 1], 1, "sows pit 1 and captures 5"),
        ([0, 0, 1], [1, 1, 1], 3, "sows pit 3, which ends the game"),
    ],
)
def test_a_move_is_put_into_words(a, b, pit, words):
    assert kalah.describe_move(kalah.position(a, b), pit) == words


def test_two_people_play_to_the_end(keys, capsys):
    keys("2\n 1 \n2\n")
    end = kalah.simulate_game(kalah.initial_state(A, pits=2, stones=1))
    said = capsys.readouterr().out
    assert (end.a.score, end.b.score) == (3, 1)
    assert "A sows pit 2 and moves again." in said
    assert said.endswith("A wins, 3 to 1.\n")


@pytest.mark.parametrize(
    "entry", ["", "x", "7", "-1", "1.5", "1 2", "²", "\x1b[A", "9" * 5000], ids=lambda e: e[:5]
)
def test_a_wrong_key_is_explained_and_asked_again(game_with_a_person, entry, keys, capsys):
    keys(f"{entry}\n3\n0\n")
    assert game_with_a_person() == kalah.play(START, 3)
    assert capsys.readouterr().out.count("Type a pit from 1 to 6, or 0 to quit.") == 1


def test_an_empty_pit_is_explained_and_asked_again(game_with_a_person, keys, capsys):
    keys("3\n3\n0\n")
    assert game_with_a_person() == kalah.play(START, 3)
    assert "(1, 2, 4, 5, 6; 0 quits): Pit 3 is empty." in capsys.readouterr().out


@pytest.mark.parametrize("text", ["0\n3\n", "Q\n3\n", "quit\n3\n", ""])
def test_quitting_and_the_end_of_input_abandon_the_game(game_with_a_person, text, keys, capsys):
    keys(text)
    assert game_with_a_person() == START
    assert capsys.readouterr().out.endswith("Game abandoned.\n")


def test_a_closed_input_abandons_the_game(game_with_a_person, keys, monkeypatch):
    keys("3\n")
    sys.stdin.close()
    assert game_with_a_person() == START
    monkeypatch.setattr(sys, "stdin", None)
    assert game_with_a_person() == START


def test_the_computer_answers_as_b(keys, capsys):
    keys("1\n")
    state = kalah.play_computer(kalah.score, greedy)
    assert state.player is A and state.b.score > 0
    assert "B sows pit" in capsys.readouterr().out


def test_each_rating_plays_its_own_side_of_a_war(capsys):
    first, second = (
        kalah.computer_war(a, b, greedy) for a, b in [(kalah.score, generous), (generous, kalah.score)]
    )
    assert kalah.legal_moves(first) == kalah.legal_moves(second) == []
    assert kalah.score(A, first) > 0 > kalah.score(A, second)
    assert capsys.readouterr().out.endswith(f"B wins, {second.b.score} to {second.a.score}.\n")


def test_a_draw_is_called_one(capsys):
    kalah.computer_war(kalah.score, kalah.score, greedy, kalah.initial_state(A, pits=1, stones=1))
    assert capsys.readouterr().out.endswith("It is a draw, 1 to 1.\n")


@pytest.mark.parametrize("answer", [0, 7, None, "1", START])
def test_a_computer_that_chooses_no_playable_pit_stops_the_game(answer, capsys):
    assert kalah.computer_war(kalah.score, kalah.score, lambda rating, state: answer) == START
    assert f"A chose {answer!r}, but the pits that can be played are [1, 2," in capsys.readouterr().out


def test_ctrl_c_abandons_the_game(capsys):
    def interrupted(rating, state):
        raise KeyboardInterrupt

    assert kalah.computer_war(kalah.score, kalah.score, interrupted) == START
    assert capsys.readouterr().out.endswith("Game abandoned.\n")


def test_the_handouts_command_needs_no_package_and_survives_bytes_that_are_not_text():
    command = [sys.executable, "-B", "-S", "-X", "utf8", "-c", "import kalah; kalah.simulate_game()"]
    done = subprocess.run(command, cwd=PATH.parent, input=b"\xff\xfe\r\n3\r\n", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Type a pit" in done.stdout and b"A sows pit 3 and moves again." in done.stdout
