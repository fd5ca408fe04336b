"""What each check of Nim asks. Bodies go through ``game``, so a course with other names can inherit them."""

from collections.abc import Callable
from typing import Any

import cases

from grader.checks import Game, KeepsBoard, OneOf, Student, Successors, Tree, Turns, check, fail

Rows = list[int]
Table = dict[str, Any]


class NimGame(Game):
    state = "Nim"
    board = "rows"
    samples = ([3, 1, 2], [4, 5])


def without_changing(game: Game, question: Callable[[Any], Any], state: Any) -> Any:
    before = game.board_of(state)
    answer = question(state)
    if game.board_of(state) != before:
        fail("changes its own state. Asking a question must leave the state as it was.")
    return answer


@check(
    "A new state keeps its rows", id="nim.rows", function="Nim", cases=cases.few_boards, compare=KeepsBoard()
)
def rows(game: Game, board: Rows) -> Any:
    return game.new(board)


@check(
    "moves() lists every legal move",
    id="nim.moves",
    function="Nim.moves",
    cases=cases.boards_with_moves,
    compare=Successors(),
)
def moves(game: Game, board: Rows, via: Rows | None = None) -> Any:
    return game.reach(via, board)


@check(
    "The players take turns",
    id="nim.turns",
    function="Nim.moves",
    cases=cases.boards_with_players,
    compare=Turns(),
)
def turns(game: Game, board: Rows, player: Any = None) -> Any:
    return game.new(board, player)


@check(
    "isover() is true with one object left",
    id="nim.isover",
    function="Nim.isover",
    cases=cases.boards,
    shown="Nim({board}).isover()",
)
def isover(game: Game, board: Rows) -> Any:
    return without_changing(game, game.has_lost, game.new(board))


@isover.also(cases=cases.reached_boards, shown="{made}.isover()")
def isover_after_a_move(game: Game, via: Rows, board: Rows) -> Any:
    return game.has_lost(game.reach(via, board))


@isover.corners(cases=cases.round_rows, shown="Nim({board}).isover()")
def isover_on_long_rows(game: Game, board: Rows) -> Any:
    return game.has_lost(game.new(board))


@check(
    "draw() is never true",
    id="nim.draw",
    function="Nim.draw",
    cases=cases.few_boards,
    shown="Nim({board}).draw()",
)
def draw(game: Game, board: Rows) -> Any:
    return without_changing(game, game.is_drawn, game.new(board))


@draw.also(cases=cases.reached_boards, shown="{made}.draw()")
def draw_after_a_move(game: Game, via: Rows, board: Rows) -> Any:
    return game.is_drawn(game.reach(via, board))


@check(
    "The tree has a child for every move, all the way down",
    id="tree.shape",
    cases=cases.positions,
    compare=Tree("shape", own_game=True),
)
def shape(student: Student, game: Game, board: Rows) -> Any:
    return student.GameTree(game.new(board))


@shape.fallback(cases=cases.toy_games, compare=Tree("shape"))
def shape_of_a_toy(student: Student, game: Game, table: Table) -> Any:
    return student.GameTree(game.toy(table))


@check(
    "Each node holds its state and its child trees",
    id="tree.nodes",
    cases=cases.small_positions,
    compare=Tree("nodes", own_game=True),
)
def nodes(student: Student, game: Game, board: Rows) -> Any:
    return student.GameTree(game.new(board))


@nodes.fallback(cases=cases.toy_games, compare=Tree("nodes"))
def nodes_of_a_toy(student: Student, game: Game, table: Table) -> Any:
    return student.GameTree(game.toy(table))


@check(
    "GameTree works for any game",
    id="tree.any_game",
    cases=cases.toy_games,
    compare=Tree("shape", shape_once=True),
    advice="GameTree must work for any game, through moves(), isover() and draw() alone.",
)
def any_game(student: Student, game: Game, table: Table) -> Any:
    return student.GameTree(game.toy(table))


@any_game.corners(cases=cases.long_games)
def a_long_game(student: Student, game: Game, table: Table) -> Any:
    return student.GameTree(game.toy(table))


@check("minimax() says who wins with best play", id="minimax.value", cases=cases.toy_values)
def value(student: Student, game: Game, table: Table) -> Any:
    return student.minimax(student.GameTree(game.toy(table)))


@value.also(cases=cases.position_values)
def value_in_nim(student: Student, game: Game, via: Rows | None, board: Rows) -> Any:
    return student.minimax(student.GameTree(game.reach(via, board)))


@value.corners(cases=cases.long_games)
def value_of_a_long_game(student: Student, game: Game, table: Table) -> Any:
    return student.minimax(student.GameTree(game.toy(table)))


@check(
    "best_move() gives the state after a best move",
    id="minimax.best_move",
    cases=cases.toy_choices,
    compare=OneOf(),
)
def best_move(student: Student, game: Game, table: Table) -> Any:
    return student.best_move(student.GameTree(game.toy(table)))


@best_move.also(cases=cases.position_choices)
def best_move_in_nim(student: Student, game: Game, via: Rows | None, board: Rows) -> Any:
    return student.best_move(student.GameTree(game.reach(via, board)))


@best_move.corners(cases=cases.rare_choices, shown="best_move(GameTree({made}))")
def best_move_in_a_rare_game(student: Student, game: Game, table: Table | None, board: Rows) -> Any:
    return student.best_move(student.GameTree(game.toy(table) if table else game.new(board)))
