"""The cases of the eight checks. Their answers are the same under all three readings of how Nim ends."""

from random import Random

from grader.authoring.cases import Case


def open_boards(random: Random) -> list[Case]:
    return [{"boards": [[1, 2], [3, 0, 2], [2, 3, 4]]}]


def one_board(random: Random) -> list[Case]:
    return [{"board": [1, 2, 2]}]


def late_boards(random: Random) -> list[Case]:
    return [{"boards": [[1], [0, 1, 0], [2], [1, 1], [1, 1, 1], [2, 2]]}]


def won_boards(random: Random) -> list[Case]:
    """Each has just one winning move."""
    return [{"boards": [[1, 3], [1, 1, 2]]}]
