"""The cases of each check, smallest first, since a student is shown the first one that fails.

A function may take a seeded random generator. It gives a dictionary of fields for each case.
"""

from collections.abc import Iterator
from random import Random
from typing import Any

from search import value
from tictactoe import TicTacToe

from grader.authoring.cases import Case, Toy, toy_tables

_WINS = [
    "XXXOO....",
    "OO.XXX...",
    "OO....XXX",
    "XO.XO.X..",
    "OX.OX..X.",
    "O.XO.X..X",
    "XO.OX...X",
    "O.XOX.X..",
]
_ENDINGS = {
    "OOOXX.X..": "O has a line.",
    "XOXXOOOX.": "One square is still free.",
    "XOXXOOOXX": "The board is full, and nobody has a line.",
    "XOXOXOOXX": "The last square completed a line, so this is a win and no draw.",
}


def _played(random: Random, games: int) -> list[str]:
    """Every board of some random games, so that a table of answers fails."""
    boards = []
    for _ in range(games):
        state = TicTacToe(".........")
        while moves := state.moves():
            state = random.choice(moves)
            boards.append(state.board)
    return boards


def _smallest_first(boards: list[str]) -> list[str]:
    return sorted(dict.fromkeys(boards), key=lambda board: -board.count("."))


def boards(random: Random) -> list[Case]:
    # Each win, and the same with any one X taken away: that tries every square of every line.
    nearly = [win[:at] + "." + win[at + 1 :] for win in _WINS for at in range(9) if win[at] == "X"]
    chosen = _smallest_first([".........", *nearly, *_WINS, *_ENDINGS, *_played(random, 12)])
    # "about" is a sentence for the student who fails that case.
    return [{"board": board, "about": _ENDINGS.get(board, "")} for board in chosen]


def endgames(random: Random) -> list[Case]:
    """Few moves from the end, so that even a slow search is quick."""
    late = [board for board in _smallest_first([*_ENDINGS, *_played(random, 4)]) if board.count(".") <= 5]
    return [{"board": board} for board in reversed(late)]


def toy_games(random: Random) -> list[Case]:
    return [{"table": table} for table in toy_tables(random)]


def best_moves(table: dict[str, Any]) -> list[Toy | None]:
    """Several moves may be equally good, and any of them is right."""
    state = Toy(table)
    best: list[Toy | None] = [move for move in state.moves() if -value(move) == value(state)]
    return best or [None]


def wide_wins() -> Iterator[Case]:
    for moves in ("BC", "BCDEF"):
        table = {"A": list(moves), **dict.fromkeys(moves, "lost")}
        yield {"width": len(moves), "table": table, "expected": "a look at one move"}
