"""A pytest or unittest test passes. It holds its own expected answers, and the child says how it went."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.compare.base import RAISED, RIGHT, Answered, Comparison, Context, Finding, Sample
from grader.compare.shapes import is_text, row
from grader.model import messages
from grader.model.domain import InJudge
from grader.model.explanation import Explanation
from grader.model.plan import Check, Json, Question
from grader.model.text import first_difference, one_line, printable

OLDEST_PYTEST = "8.0"
"""Earlier ones name some parametrized tests in another way, and so do not find them."""

_is_example = row(is_text, is_text, is_text, is_text)
_is_answer = row(
    is_text,
    is_text,
    is_text,
    is_text,
    lambda share: type(share) in (int, float) and 0 <= share <= 1,
    lambda example: example == [] or _is_example(example),
    is_text,
)
# The most that a failed test can set, since full credit would make it pass.
_NEARLY_ALL = 0.999999


class Report(NamedTuple):
    """How a test went in the child."""

    problem: str = ""
    """Why it failed. Empty if it passed."""
    line: str = ""
    """The line of the test that failed."""
    effect: str = ""
    """What the judged function did."""
    blamed: str = ""
    """The constant or class that is to blame, if there is one."""
    share: float = 0
    """How much of its points a failed test has awarded all the same."""
    example: Sequence[str] = []
    """For a doctest: the example, the code that leads up to it, what it should give and what it gave."""
    about: str = ""
    """The lines after the first of a long message that the test gave, such as a diagram."""


@dataclass(frozen=True)
class PassesTest(Comparison):
    """An answer is the ``Report`` that ``grader.suites.child.bodies.run_test`` gives.

    A question's ``expected`` is what the judged function did on the reference.
    """

    test: str
    """As pytest names it: ``test_board.py::TestWinner::test_row[X]``."""
    oldest_pytest: str = OLDEST_PYTEST
    """The first version that has all that the test uses."""
    calls_nothing: bool = False
    """Whether it only looks at the work, as for docstrings, and never runs the function that it judges."""

    def expect(self, sample: Sample) -> Json:
        raise NotImplementedError("a test runs on the reference in a child, and not as a sample")

    def is_answer(self, value: Any, domain: InJudge) -> bool:
        return _is_answer(value)

    def judge(self, answered: Answered, context: Context) -> Sequence[Finding | None]:
        reports = (Report(*answer) for _, answer in answered)
        return [self._failure(report) if report.problem else RIGHT for report in reports]

    def _failure(self, report: Report) -> Finding:
        problem = one_line(report.problem, 700)
        if report.example:
            explanation = _wrong_example(*report.example)
            return Finding(0, report.example, lambda: explanation)
        explanation = Explanation(
            f"fails: {problem.removesuffix('.')}.",
            f"it fails at: {one_line(report.line, 200)}" if report.line else "it fails",
            subject=one_line(self.test.rpartition("load_tests::")[2].rpartition(".py::")[2], 70),
            has_no_line=bool(report.blamed) or self.calls_nothing,
            about=printable(report.about[:3000]),
        )
        return Finding(min(report.share, _NEARLY_ALL), problem, lambda: explanation)

    def describe(self, question: Question, domain: InJudge) -> str:
        return "the test passes"

    def group(self, question: Question) -> Hashable:
        return self.answer_key(["", "", question.expected])

    def answer_key(self, value: Any) -> str:
        # A function whose answers vary within this test is no constant, so that key equals no other.
        special = {messages.RAISED: RAISED, messages.VARIED: f"varied in {self.test}"}
        return special.get(value[2], str(value[2]))


def _wrong_example(example: str, code: str, expected: str, got: str) -> Explanation:
    expected, got = expected or "nothing", got or "nothing"
    if "\n" in expected + got:
        number, *lines = first_difference(got.split("\n"), expected.split("\n"))
        theirs, right = (line or "nothing" for line in lines)
        sentence = f"gives {theirs} in line {number}, where the example shows {right}."
    else:
        sentence = f"gives {one_line(got, 100)}, where the example shows {one_line(expected, 100)}."
    return Explanation(
        sentence,
        printable(got[:2000]),
        printable(expected[:2000]),
        call=printable(code[:2000]),
        subject=printable(example),
    )


def is_test(check: Check) -> bool:
    return check.body.comparison == PassesTest.path()
