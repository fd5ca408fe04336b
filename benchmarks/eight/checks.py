"""The eight light checks. Their answers are the same under all three readings of how Nim ends.

The peers' tests are made from the calls that these show, so each body is one plain expression that needs
nothing of the grader's. A check has one case, and so is passed or failed whole, as theirs are.
"""

from typing import Any

from grader.checks import Student, check

Board = list[int]

OPEN_BOARDS = [{"boards": [[1, 2], [3, 0, 2], [2, 3, 4]]}]
ONE_BOARD = [{"board": [1, 2, 2]}]
LATE_BOARDS = [{"boards": [[1], [0, 1, 0], [2], [1, 1], [1, 1, 1], [2, 2]]}]
# Each has just one winning move.
WON_BOARDS = [{"boards": [[1, 3], [1, 1, 2]]}]


@check("A new state keeps its rows", id="light.rows", points=1, function="Nim", cases=OPEN_BOARDS)
def rows(student: Student, boards: list[Board]) -> Any:
    return [sorted(filter(None, student.Nim(board).rows)) for board in boards]


@check("moves() lists every legal move", id="light.moves", points=1, function="Nim.moves", cases=OPEN_BOARDS)
def moves(student: Student, boards: list[Board]) -> Any:
    return [
        sorted(sorted(filter(None, move.rows)) for move in student.Nim(board).moves()) for board in boards
    ]


@check("The players take turns", id="light.turns", points=1, function="Nim.moves", cases=ONE_BOARD)
def turns(student: Student, board: Board) -> Any:
    return [[move.player for move in student.Nim(board, player).moves()] for player in (0, 1)]


@check(
    "isover() is true with one object left",
    id="light.isover",
    points=1,
    function="Nim.isover",
    cases=LATE_BOARDS,
)
def isover(student: Student, boards: list[Board]) -> Any:
    return [student.Nim(board).isover() for board in boards]


@check(
    "The tree has a child for every move", id="light.shape", points=1, function="GameTree", cases=ONE_BOARD
)
def shape(student: Student, board: Board) -> Any:
    return sorted(len(list(child.moves)) for child in student.GameTree(student.Nim(board)).moves)


@check("Each node holds its state", id="light.nodes", points=1, function="GameTree", cases=ONE_BOARD)
def nodes(student: Student, board: Board) -> Any:
    return sorted(
        sorted(filter(None, child.state.rows)) for child in student.GameTree(student.Nim(board)).moves
    )


@check(
    "minimax() says who wins with best play",
    id="light.value",
    points=1,
    function="minimax",
    cases=LATE_BOARDS,
)
def value(student: Student, boards: list[Board]) -> Any:
    return [student.minimax(student.GameTree(student.Nim(board))) for board in boards]


@check(
    "best_move() gives the state after a best move",
    id="light.best_move",
    points=1,
    function="best_move",
    cases=WON_BOARDS,
)
def best_move(student: Student, boards: list[Board]) -> Any:
    return [
        sorted(filter(None, student.best_move(student.GameTree(student.Nim(board))).rows)) for board in boards
    ]
