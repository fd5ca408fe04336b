"""Players to try your agent against. Each is called as your choose_move is. Do not change this file."""

import random
from collections.abc import Callable

from connect4 import Board


def random_player(board: Board, time_left: Callable[[], float]) -> int:
    """Plays any open column."""
    return random.choice(board.legal_moves())


def blocker(board: Board, time_left: Callable[[], float]) -> int:
    """Wins if it can. Otherwise it fills a cell where you would win, or else plays at random."""
    columns = board.legal_moves()
    threats = [
        column
        for other in columns
        for column in _winning_columns(board.play(other))
        if column != other  # a win on top of the other disc is no threat yet
    ]
    return random.choice(_winning_columns(board) or threats or columns)


def two_ahead(board: Board, time_left: Callable[[], float]) -> int:
    """Wins if it can. Otherwise it plays at random among the moves that you cannot answer with a win."""
    columns = board.legal_moves()
    safe = [column for column in columns if not _winning_columns(board.play(column))]
    return random.choice(_winning_columns(board) or safe or columns)


def _winning_columns(board: Board) -> list[int]:
    return [column for column in board.legal_moves() if board.play(column).winner() == board.player]
