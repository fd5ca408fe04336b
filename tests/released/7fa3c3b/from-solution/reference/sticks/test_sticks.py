import pytest
from answers import LOST
from sticks import moves, opening, wins


@pytest.mark.parametrize("pile, left", [(0, []), (2, [1, 0]), (5, [4, 3, 2])])
def test_moves(pile, left):
    assert moves(pile) == left


def test_wins_small():
    """A pile of three is won, and one of four is lost"""
    assert wins(3)
    assert not wins(4)


def test_wins_all():
    assert [pile for pile in range(14) if not wins(pile)] == LOST


def test_opening():
    assert (opening("short"), opening("long")) == (5, 12)
