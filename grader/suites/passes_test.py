"""A pytest or unittest test passes. It holds its own expected answers, and the child says how it went."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.compare.base import RAISED, RIGHT, Answered, Comparison, Context, Finding, Sample
from grader.compare.shapes import is_text, row
from grader.model import messages
from grader.model.domain import InJudge
from grader.model.explanation import Explanation
from grader.model.plan import Check, Json, Question
from grader.model.text import one_line

_is_answer = row(is_text, is_text, is_text, is_text)


@dataclass(frozen=True)
class PassesTest(Comparison):
    """An answer is what ``grader.suites.child.bodies.run_test`` gives.

    A question's ``expected`` is what the judged function did on the reference.
    """

    test: str
    """As pytest names it: ``test_board.py::TestWinner::test_row[X]``."""

    def expect(self, sample: Sample) -> Json:
        raise NotImplementedError("a test runs on the reference in a child, and not as a sample")

    def is_answer(self, value: Any, domain: InJudge) -> bool:
        return _is_answer(value)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        answers = (answer for _, answer in answered)
        return [
            self._failure(problem, line, name) if problem else RIGHT for problem, line, _, name in answers
        ]

    def _failure(self, problem: str, line: str, blamed: str) -> Finding:
        problem = one_line(problem, 700)
        explanation = Explanation(
            f"fails: {problem.removesuffix('.')}.",
            f"it fails at: {one_line(line, 200)}" if line else "it fails",
            subject=one_line(self.test.partition("::")[2], 70),
            blamed=one_line(blamed, 60),
        )
        return Finding(0, problem, lambda: explanation)

    def describe(self, question: Question, domain: InJudge) -> str:
        return "the test passes"

    def group(self, question: Question) -> Hashable:
        return self.answer_key(["", "", question.expected])

    def answer_key(self, value: Any) -> str:
        # A function whose answers vary within this test is no constant, so that key equals no other.
        special = {messages.RAISED: RAISED, messages.VARIED: f"varied in {self.test}"}
        return special.get(value[2], str(value[2]))


def is_test(check: Check) -> bool:
    return check.body.comparison == PassesTest.path()
