"""What the checks of search and tactics ask. The boards are in cases.py, and the ladder is in the rubric."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import cases
from agent import Evaluate
from connect4 import Board

from grader.checks import OneOf, Student, check, fail

SEARCH = "search({board}, {depth}, {evaluate})"
AGAIN = f"search({{board}}, {{first_depth}}, {{first_evaluate}})\n{SEARCH}"
BEST = OneOf(chance=0.25)

# Alpha-beta evaluates about 350 with most orders of moves, and up to 850 if it does not cut off on a tie.
MOST_BOARDS = 1000


@check("search() gives a board's worth to the player to move", id="search.value", cases=cases.quiet)
def value(student: Student, board: Board, depth: int, evaluate: Evaluate) -> object:
    return student.search(board, depth, evaluate)


@value.corners(cases=cases.asked_again, shown=AGAIN)
def again(
    student: Student, board: Board, first_depth: int, first_evaluate: Evaluate, depth: int, evaluate: Evaluate
) -> object:
    student.search(board, first_depth, first_evaluate)
    return student.search(board, depth, evaluate)


@check("search() knows when the game is over", id="search.endings", cases=cases.endings)
def endings(student: Student, board: Board, depth: int, evaluate: Evaluate) -> object:
    return student.search(board, depth, evaluate)


@endings.also(cases=cases.finished, shown=SEARCH)
def finished(student: Student, board: Board, depth: int, evaluate: Evaluate) -> object:
    worth: Any = student.search(board, depth, evaluate)
    # A loss may be worth what evaluate gives, or any other large amount.
    is_a_loss = board.winner() is not None and isinstance(worth, Real) and worth <= -100
    return float("-inf") if is_a_loss else worth


@check(
    "search() leaves out what cannot change the value",
    id="search.pruning",
    function="search",
    cases=cases.openings,
    shown=SEARCH,
    all_or_nothing=True,
)
def pruning(student: Student, board: Board, depth: int, evaluate: Evaluate) -> object:
    # Counting boards, and not calls, lets a search sort its moves by evaluate, or deepen step by step.
    ahead, evaluated = {board}, set()
    for _ in range(depth):
        ahead = {each.play(column) for each in ahead for column in each.legal_moves()}

    def watched(board: Board, player: int) -> float:
        evaluated.add(board)
        return evaluate(board, player)

    worth = student.search(board, depth, watched)
    if (count := len(evaluated & ahead)) > MOST_BOARDS:
        fail(
            f"evaluates {count:,} of the {len(ahead):,} boards that lie {depth} moves ahead. "
            f"With pruning, {MOST_BOARDS:,} are more than enough."
        )
    return worth


# The rubric drops this. It only tells whether the tactics must be asked with a working evaluate().
@check(
    "evaluate() gives a number", id="evaluate.number", function="evaluate", points=0, cases=cases.unfinished
)
def number(student: Student, board: Board, player: int) -> object:
    return isinstance(student.evaluate(board, player), Real)


@check("choose_move() takes a win", id="tactics.win", cases=cases.wins, compare=BEST)
def win(student: Student, board: Board, time_left: Callable[[], float]) -> object:
    return student.choose_move(board, time_left)


@check("choose_move() blocks a win", id="tactics.block", cases=cases.blocks, compare=BEST)
def block(student: Student, board: Board, time_left: Callable[[], float]) -> object:
    return student.choose_move(board, time_left)


@check("choose_move() finds a win in two moves", id="tactics.forced", cases=cases.forced_wins, compare=BEST)
def forced(student: Student, board: Board, time_left: Callable[[], float]) -> object:
    return student.choose_move(board, time_left)
