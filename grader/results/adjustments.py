"""From the score that the checks gave to the final one."""

from dataclasses import dataclass, replace
from decimal import Decimal

from grader.judge.criteria import with_criteria
from grader.model.note import Note, NoteKind
from grader.model.result import Adjustment, Comment, Criterion, Result, Status, Submitter
from grader.repair.slip_cost import forgive_slips
from grader.results.decisions import Basis, Decision
from grader.results.lateness import LatePenalty
from grader.results.ruling import Ruling

NOTHING_HANDED_IN = Note(NoteKind.NOTHING_HANDED_IN, "Nothing was handed in.")
"""The note on the result of a student who has only a decision."""


@dataclass(frozen=True)
class AdjustmentInputs:
    """What goes into a result besides the checks: the student, the policies, and what staff decided."""

    student: Submitter
    penalty: LatePenalty | None = None
    """With any extension allowed for."""
    slip_cost: Decimal | None = None
    criteria: tuple[Criterion, ...] = ()
    decisions: tuple[Decision, ...] = ()
    works: tuple[str, ...] = ("",)
    """The digests by which the work is known. New decisions take the first."""


def adjust(automatic: Result, terms: AdjustmentInputs) -> Result:
    """Forgive slips, add the marks by hand, take the late penalty, and apply the overrides, in that order."""
    ruling = Ruling.of(terms.decisions)
    criteria = _marked(terms.criteria, ruling)
    result = forgive_slips(automatic, terms.slip_cost)
    late_doubt = terms.penalty.doubt if terms.penalty and result.status is not Status.NOT_GRADABLE else ""
    if late_doubt and result.score is not None:
        result = _doubted(result, NoteKind.UPLOAD, [late_doubt])
    is_checked = automatic.score is not None and automatic.status is not Status.NOT_GRADABLE
    # Points for unreadable work stand for what the checks would have given. Marks by hand come on top.
    has_points = (
        result.status is Status.NOT_GRADABLE
        and not ruling.final
        and any(each.kind == "change" and each.origin == "desk" for each in ruling.changes)
    )
    if has_points or (is_checked and ruling.settles):
        result = replace(result, status=Status.GRADED)
    result = with_criteria(result, criteria)
    if is_checked and terms.penalty:
        penalty = late_points(result.max_score, terms.penalty.percent)
        result = _changed(result, Adjustment("late", -penalty, terms.penalty.reason))
    result = _overridden(result, ruling)
    if not is_checked and not has_points and ruling.settles and result.score is not None:
        result = replace(result, status=Status.GRADED)
    comments = tuple(as_comment(each, terms.works) for each in ruling.comments)
    doubts = ruling.doubts(basis(automatic, terms), terms.works, criteria) if terms.decisions else []
    if excusal := ruling.excusal:
        if excusal.text:
            comments += (Comment(excusal.text),)
        if not doubts:
            result = replace(result, status=Status.EXCUSED, score=None, notes=automatic.notes)
    if doubts and result.score is not None:
        result = _doubted(result, NoteKind.DECISION, doubts)
    return replace(result, student=terms.student, comments=comments)


def basis(automatic: Result, terms: AdjustmentInputs) -> Basis:
    """What a decision that is made now is made on."""
    criteria = _marked(terms.criteria, Ruling.of(terms.decisions))
    return Basis(
        terms.works[0],
        forgive_slips(automatic, terms.slip_cost).score,
        terms.penalty.percent if terms.penalty else Decimal(0),
        sum((each.max_score for each in criteria), automatic.max_score),
        sum((each.score or Decimal(0) for each in criteria), Decimal(0)),
    )


def late_points(maximum: Decimal, percent: Decimal) -> Decimal:
    return round(maximum * percent / 100, 2)


def as_comment(decision: Decision, works: tuple[str, ...]) -> Comment:
    code = decision.code
    # Folders of format 2 did not keep the line, so on other work the comment fits none.
    if code is None and decision.location and decision.basis and decision.basis.work not in works:
        code = ""
    return Comment(decision.text, decision.location, code)


def _marked(criteria: tuple[Criterion, ...], ruling: Ruling) -> list[Criterion]:
    return [replace(each, score=mark.amount) if (mark := ruling.mark(each)) else each for each in criteria]


def _overridden(result: Result, ruling: Ruling) -> Result:
    final, confirmation = ruling.final, ruling.confirmation
    if final and final.amount is not None:
        before = result.score or Decimal(0)
        result = _changed(
            replace(result, score=before), Adjustment("override", final.amount - before, final.text)
        )
    # Gains come first, so that stopping at 0 does not depend on the order of the decisions.
    changes = sorted(ruling.changes, key=lambda each: (each.amount or 0) < 0)
    changes += ruling.reasons
    if confirmation and confirmation.kind == "confirm" and not (final or changes):
        changes.append(confirmation)
    for each in changes:
        result = _changed(result, Adjustment("override", each.amount or Decimal(0), each.text))
    return result


def _changed(result: Result, adjustment: Adjustment) -> Result:
    """When the grader failed there is nothing to add to, and counting from zero would blame the student."""
    if result.score is None:
        return result
    score = max(result.score + adjustment.change, Decimal(0))
    made = replace(adjustment, change=score - result.score)
    return replace(result, score=score, adjustments=(*result.adjustments, made))


def _doubted(result: Result, kind: NoteKind, doubts: list[str]) -> Result:
    return replace(
        result, status=Status.NEEDS_REVIEW, notes=(*(Note(kind, text) for text in doubts), *result.notes)
    )
