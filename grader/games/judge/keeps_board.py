"""A new state holds the board that it was given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grader.compare.base import RIGHT, Answered, Comparison, Context, Finding, Sample, Stop
from grader.compare.pasting import around
from grader.compare.shapes import freeze
from grader.games.judge.boards import Boards
from grader.model.explanation import Explanation
from grader.model.plan import Json, Question


@dataclass(frozen=True)
class KeepsBoard(Comparison):
    """The body returns a state, made from the case's ``board``."""

    observer = "grader.games.child.observers:board"

    def replay(self, question: Question, stop: Stop, boards: Boards) -> str:
        return around(question.call, boards.game.code_for_board("@")) if stop.is_declared else question.call

    def expect(self, sample: Sample) -> Json:
        board: Json = sample.observe()
        return board

    def is_answer(self, value: Any, boards: Boards) -> bool:
        return value is None or boards.is_board(value)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        return [_weigh(question, board, context.domain) for question, board in answered]

    def describe(self, question: Question, boards: Boards) -> str:
        return f"a state that holds {boards.show(question.board)}"

    def note_choices(self, answered: Answered, context: Context, passed: bool) -> None:
        held = [(question.board, board) for question, board in answered if board is not None]
        context.choices.held = [(freeze(given), freeze(kept)) for given, kept in held]


def _weigh(question: Question, board: Any, boards: Boards) -> Finding:
    # A board that cannot be read is judged by its moves.
    if board is None or boards.essence(freeze(board)) == boards.essence(freeze(question.board)):
        return RIGHT
    shown, game = boards.show(board), boards.game

    def explain() -> Explanation:
        call = around(question.call, game.code_for_board("@"))
        # To find the board, the observer makes a sample state. States that share one board now hold that.
        for sample in game.samples[:1]:
            if freeze(sample) == freeze(board):
                steps = f"other = {game.code_for(sample)}\n{game.code_for_board('@')}"
                call = around(question.call, steps, "state")
        return Explanation(f"holds {shown}, not the board that it was given.", shown, call=call)

    return Finding(0, shown, explain)
