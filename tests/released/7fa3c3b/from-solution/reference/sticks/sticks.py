"""Players take sticks from a pile in turn. Whoever takes the last one wins."""

from rules import MOST_TAKEN


def moves(pile):
    """The piles that one move can leave, the largest first."""
    return [pile - taken for taken in range(1, min(pile, MOST_TAKEN) + 1)]


def wins(pile):
    """Whether the player to move wins with best play."""
    return any(not wins(left) for left in moves(pile))


def opening(name):
    """The pile that the game of this name starts with, as openings.txt lists it."""
    with open("openings.txt") as file:
        return {game: int(pile) for game, pile in map(str.split, file)}[name]
