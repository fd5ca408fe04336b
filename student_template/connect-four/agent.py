"""Your Connect Four player. README.md says in what order to write it, and how the clock works."""

from collections.abc import Callable

from connect4 import Board

Evaluate = Callable[[Board, int], float]


def search(board: Board, depth: int, evaluate: Evaluate) -> float:
    """Return what the board is worth to the player who moves next, looking exactly depth moves ahead.

    A finished board is worth -math.inf to the player who has lost, which is always the one to move, and 0
    if it is a draw. Otherwise, at depth 0 it is worth evaluate(board, board.player). Any other board is worth
    as much as its best move, and what a move is worth to you is minus what it leaves for the other player.

    Use the evaluate that is passed in, since the checks bring their own. What it gives for one player is
    always minus what it gives for the other.

    Prune with alpha-beta, trying the moves in any order. At depth 4 you may evaluate at most three quarters
    of the boards that lie four moves ahead. You may add parameters, if they have defaults.
    """
    raise NotImplementedError


def evaluate(board: Board, player: int) -> float:
    """Return a guess at how good an unfinished board is for this player: the higher, the better.

    No check asks this function anything. It is judged by the games that it wins.
    """
    raise NotImplementedError


def choose_move(board: Board, time_left: Callable[[], float]) -> int:
    """Return the column to play for board.player. The game is not over.

    time_left() gives the seconds that are left for this move, and you must return before it reaches 0.
    Return an open column even when every move loses.
    """
    raise NotImplementedError
