"""Players take sticks from a pile in turn. Whoever takes the last one wins."""

from rules import MOST_TAKEN


def moves(pile):
    """The piles that one move can leave, the largest first."""
    raise NotImplementedError


def wins(pile):
    """Whether the player to move wins with best play."""
    raise NotImplementedError


def opening(name):
    """The pile that the game of this name starts with, as openings.txt lists it."""
    raise NotImplementedError
