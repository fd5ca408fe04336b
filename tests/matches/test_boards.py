"""What each shipped play.py knows: its starting boards, its prompts, and Nim without a tree."""

import io
import sys
from functools import cache
from itertools import product

import pytest

from grader.errors import UsageError
from tests.matches.games import game_of

NIM, KALAH = game_of("nim"), game_of("kalah")


@cache
def wins(rows):
    """By search. On the empty board, the other player has just taken the last object."""
    return not any(rows) or any(
        not wins((*rows[:index], left, *rows[index + 1 :]))
        for index, count in enumerate(rows)
        for left in range(count)
    )


def test_loading_a_game_leaves_no_bare_name_behind():
    before = [sys.modules.get(name) for name in ("kalah", "practice", "play")]
    game_of("kalah")
    assert [sys.modules.get(name) for name in ("kalah", "practice", "play")] == before


def test_the_shortcut_wins_every_won_board_and_moves_legally_on_the_rest():
    for rows in product(range(6), repeat=4):
        if sum(rows) > 1:
            state = NIM.rules.Position(rows, 0)
            move = NIM.rules.shortcut(state)
            assert 1 <= move.taken <= rows[move.row - 1]
            assert wins(NIM.rules.after(state, move).rows) != wins(rows), rows


@pytest.mark.parametrize("rows", ["2,3,4", "1,3,5", "15"])
def test_a_small_tree_is_built(rows):
    assert NIM.too_large(NIM.start(0, {"rows": rows})) is None


@pytest.mark.parametrize("rows", ["3,4,5", "16", "1," * 9, "30," * 12])
def test_a_large_tree_is_not(rows):
    assert "too many to build" in NIM.too_large(NIM.start(0, {"rows": rows}))


@pytest.mark.parametrize("text", ["3,4,5", " 3 4 5 ", "[3, 4, 5]", "3;4;5;", "3,\u00a04,\t5"])
def test_rows_are_read_as_people_type_them(text):
    assert NIM.start(0, {"rows": text}).rows == (3, 4, 5)


@pytest.mark.parametrize(
    ("game", "options", "words"),
    [
        *((NIM, {"rows": text}, "whole numbers") for text in ("", "3,-1", "2.5", "9" * 5000)),
        (NIM, {"rows": "31"}, "at most 12 rows of at most 30"),
        (NIM, {"rows": "0,1"}, "over before it begins"),
        (KALAH, {"pits": 0}, "--pits takes a number from 1 to 12"),
        (KALAH, {"stones": 10**9}, "--stones takes a number from 1 to 40"),
        (KALAH, {"capture": "often"}, "opposite, always, never"),
    ],
)
def test_a_board_that_cannot_be_played_is_refused(game, options, words):
    with pytest.raises(UsageError, match=words):
        game.start(0, options)


def test_the_largest_boards_fit_a_terminal():
    for game, options in ((NIM, {"rows": "30," * 12}), (KALAH, {"pits": 12, "stones": 40})):
        assert max(map(len, game.rules.show(game.start(0, options)).split("\n"))) <= 80


@pytest.mark.parametrize(
    ("keys", "move", "words"),
    [
        ("3 2", (3, 2), ""),
        ("3,2\r", (3, 2), ""),
        ("3\n2", (3, 2), "How many from row 3?"),
        ("1", (1, 1), ""),
        ("x\n3 2", (3, 2), "Type two numbers. For example, 3 4 takes 4 from row 3."),
        ("1 2 3\n3 2", (3, 2), "Type two numbers."),
        ("4 1\n3 2", (3, 2), "There is no row 4."),
        ("0 1\n3 2", (3, 2), "There is no row 0."),
        ("2 1\n3 2", (3, 2), "Row 2 is empty."),
        ("3 5\n3 2", (3, 2), "Row 3 has 4, so take from 1 to 4."),
        ("3 0\n3 2", (3, 2), "Row 3 has 4, so take from 1 to 4."),
        ("1 2\n3 2", (3, 2), "Row 1 has 1, so take 1."),
        ("0\n3 2", None, ""),
        ("Quit\n3 2", None, ""),
        ("3", None, "How many from row 3?"),
        ("", None, ""),
    ],
)
def test_a_person_is_asked_until_they_move_or_quit(keys, move, words, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO(keys))
    assert NIM.rules.ask(NIM.start(0, {"rows": "1,0,4"})) == move
    assert words in capsys.readouterr().out
