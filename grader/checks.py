"""All that an assignment's ``checks.py`` may import from the grader. These names will not change.

    @check("minimax() picks an optimal action", points=25, cases=late_boards, compare=OneOf(optimal))
    def best(student: Student, board: Board) -> Action:
        return student.minimax(board)

The body runs on the reference when the plan is made, and on each student's code in a confined child.
"""

from grader.assignment.definitions import Case, check, forbid
from grader.assignment.random_cases import unseen
from grader.assignment.reference_proxy import reference
from grader.compare.any_order import AnyOrder
from grader.compare.close import Close
from grader.compare.equal import Equal
from grader.compare.one_of import OneOf
from grader.compare.prints import Prints
from grader.compare.raises import Raises
from grader.compare.score import Score
from grader.compare.unchanged import Unchanged
from grader.games.child.adapter import Game
from grader.games.judge.keeps_board import KeepsBoard
from grader.games.judge.successors import Successors
from grader.games.judge.tree import Tree
from grader.games.judge.turns import Turns
from grader.games.planning.drawings import Drawing
from grader.games.planning.toy_tables import toy_tables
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
    "Prints",
    "Raises",
    "Score",
    "Student",
    "Successors",
    "Tree",
    "Turns",
    "Unchanged",
    "Work",
    "check",
    "fail",
    "forbid",
    "reference",
    "skip",
    "toy_tables",
    "unseen",
]
