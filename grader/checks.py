"""All that an assignment's ``checks.py`` may import from the grader. These names will not change.

    @check("minimax() picks an optimal action", points=25, cases=late_boards, compare=OneOf(optimal))
    def best(student: Student, board: Board) -> Action:
        return student.minimax(board)

The body runs on the reference when the plan is made, and on each student's code in a confined child.
"""

from grader.assignment.definitions import Case, check
from grader.assignment.drawings import Drawing
from grader.assignment.random_cases import unseen
from grader.assignment.reference_proxy import reference
from grader.assignment.toy_games import toy_tables
from grader.compare import (
    AnyOrder,
    Close,
    Equal,
    KeepsBoard,
    OneOf,
    Raises,
    Successors,
    Tree,
    Turns,
    Unchanged,
)
from grader.runner.game import Game
from grader.runner.signals import fail, skip
from grader.runner.student import Student
from grader.runner.work import Work

__all__ = [
    "AnyOrder",
    "Case",
    "Close",
    "Drawing",
    "Equal",
    "Game",
    "KeepsBoard",
    "OneOf",
    "Raises",
    "Student",
    "Successors",
    "Tree",
    "Turns",
    "Unchanged",
    "Work",
    "check",
    "fail",
    "reference",
    "skip",
    "toy_tables",
    "unseen",
]
