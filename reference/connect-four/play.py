"""Connect Four for ``grader play``, the ladder and tournaments."""

from typing import NamedTuple

from connect4 import COLUMNS, ROWS, Board

RULES = "Drop a disc into a column. Four of yours in a line win: across, upwards or on a diagonal."


class State(NamedTuple):
    board: Board
    first: int
    """Who started, and so has the board's X: 0 for A, and 1 for B."""


def start(first: int) -> State:
    return State(Board(), first)


def show(state: State) -> str:
    legend = f"{'AB'[state.first]} is X, and {'BA'[state.first]} is O."
    return "\n".join(f"  {line}" for line in [*str(state.board).split("\n"), legend])


def draw(state: State) -> tuple[list[list[tuple[str, object]]], str]:
    cells = {None: ("hole", ""), 0: ("disc_a", "X"), 1: ("disc_b", "O")}
    rows: list[list[tuple[str, object]]] = [
        [cells[state.board.cell(row, column)] for column in range(COLUMNS)] for row in reversed(range(ROWS))
    ]
    return [*rows, [("label", column) for column in range(COLUMNS)]], repr(state.board)


def mover(state: State) -> int:
    return state.board.player ^ state.first


def moves(state: State) -> list[int]:
    return state.board.legal_moves()


def after(state: State, move: int) -> State:
    return State(state.board.play(move), state.first)


def describe(state: State, move: int) -> str:
    return f"drops a disc in column {move}"


def ending(state: State) -> tuple[int | None, str] | None:
    if not state.board.is_over():
        return None
    if (winner := state.board.winner()) is None:
        return None, "The board is full, so it is a draw."
    return winner ^ state.first, f"{'XO'[winner]} has four in a line, and wins."


def call(state: State) -> str:
    return f"choose_move({state.board!r}, time_left)"
