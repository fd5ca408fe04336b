"""Sums that several reports need."""

from dataclasses import dataclass
from decimal import Decimal

from grader.errors import GraderError
from grader.model.result import CheckResult, Result, points
from grader.model.text import one_line


@dataclass(frozen=True)
class PartTotal:
    name: str
    checks: tuple[CheckResult, ...]

    @property
    def score(self) -> Decimal:
        return sum((check.score for check in self.checks), Decimal(0))

    @property
    def max_score(self) -> Decimal:
        return sum((check.required_points for check in self.checks), Decimal(0))

    @property
    def is_extra(self) -> bool:
        return all(check.extra for check in self.checks)

    @property
    def progress(self) -> Decimal:
        """Towards ``out_of``. Extra credit does not hide a required check that fails."""
        return sum((check.score for check in self.checks if self.is_extra or not check.extra), Decimal(0))

    @property
    def out_of(self) -> Decimal:
        """What its score is shown against. A part that is all extra credit has no maximum to show."""
        return (
            sum((check.max_score for check in self.checks), Decimal(0)) if self.is_extra else self.max_score
        )


def parts(result: Result) -> list[PartTotal]:
    """The checks by part, in the rubric's order."""
    names = dict.fromkeys(check.part for check in result.checks)
    return [PartTotal(name, tuple(check for check in result.checks if check.part == name)) for name in names]


def extra_credit_words(result: Result) -> str:
    """To stand beside the score. Empty where the assignment has none."""
    if not result.extra_credit or result.score is None:
        return ""
    earned = sum((check.score for check in result.checks if check.extra), Decimal(0))
    return f"with {points(earned)} of {points(result.extra_credit)} for extra credit"


def all_pass_sentence(result: Result) -> str:
    """For a result that has no failure to show."""
    is_all = all(check.passed for check in result.checks)
    return "Every check passes." if is_all else "Every required check passes."


def required_score(result: Result) -> Decimal:
    """The score, or GraderError. Some platforms can only be told of a failure by getting no report."""
    if result.score is None:
        raise GraderError(one_line(" ".join(result.notes), 2000) or "grading failed, so there is no score")
    return result.score


def settled_scores(result: Result, is_capped: bool = False) -> list[Decimal]:
    """Each check's score with the adjustments worked in, for a platform that does its own adding up.

    Where no score may be over its maximum, extra credit makes up for points lost in the other checks.
    """
    scores = [
        min(check.score, check.required_points) if is_capped else check.score for check in result.checks
    ]
    owed = required_score(result) - sum(scores)
    for index, check in reversed(list(enumerate(result.checks))):
        change = max(-scores[index], min(owed, max(check.required_points - scores[index], Decimal(0))))
        scores[index] += change
        owed -= change
    if scores and not is_capped:
        scores[-1] += owed  # A bonus above full marks has no check with room for it.
    return scores
