"""From the score that the checks gave to the final one, and back."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from grader.batch.lateness import LatePenalty
from grader.batch.overrides import Override
from grader.judge.slip_cost import forgive_slips
from grader.model.result import Adjustment, Result, Status, Submitter, points

NOTHING_HANDED_IN = "Nothing was handed in."
"""The note on the result of a student who has only an override."""


@dataclass(frozen=True)
class AdjustmentInputs:
    """What goes into a result besides the checks: the student, and any policy or override that applies."""

    student: Submitter
    penalty: LatePenalty | None = None
    override: Override | None = None
    decided_on: Decimal | None = field(default=None, repr=False)
    """The score, with any slips forgiven, when an earlier run first applied this same ``change``."""
    slip_cost: Decimal | None = None


def adjust(result: Result, terms: AdjustmentInputs) -> Result:
    """Forgive slips, take the late penalty, then apply the override, which clears the need for review."""
    result = forgive_slips(result, terms.slip_cost)
    score, status, notes = result.score, result.status, result.notes
    adjustments = list(result.adjustments)
    if terms.penalty and score is not None and status is not Status.NOT_GRADABLE:
        taken = min(score, round(result.max_score * terms.penalty.percent / 100, 2))
        adjustments.append(Adjustment("late", -taken, terms.penalty.reason))
        score -= taken
        if terms.penalty.doubt:
            status, notes = Status.NEEDS_REVIEW, (terms.penalty.doubt, *notes)
    override = terms.override
    # When the grader failed there is nothing to add to, and counting from zero would blame the student.
    if override and (override.is_final or score is not None):
        before = score or Decimal(0)
        score = max(override.amount if override.is_final else before + override.amount, Decimal(0))
        adjustments.append(Adjustment("override", score - before, override.reason))
        status, then, now = Status.GRADED, terms.decided_on, result.score
        if then is not None and now is not None and then != now:
            doubt = (
                f"The override's change was made on an automatic score of {points(then)}, which is now "
                f"{points(now)}. To confirm or correct it, edit its change or its reason."
            )
            status, notes = Status.NEEDS_REVIEW, (doubt, *notes)
    return replace(
        result, student=terms.student, score=score, status=status, notes=notes, adjustments=tuple(adjustments)
    )


def unadjust(result: Result, status: Status, notes: int) -> Result:
    """Undo ``adjust``, given the status and the number of notes that there were before it."""
    kept = result.notes[len(result.notes) - notes :]
    return replace(result, score=result.automatic_score, status=status, notes=kept, adjustments=())
