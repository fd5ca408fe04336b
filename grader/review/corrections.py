"""Points for mended work: what an accepted repair or an edited copy adds, and when their fault is gone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from grader.model.result import Result, Status, points
from grader.repair.slip_cost import forgive_slips
from grader.results.adjustments import late_points
from grader.results.decisions import SLIPS, Decision
from grader.review.copies import has_slips_mended, saved_copies
from grader.review.desk import Change, Desk, Seat


@dataclass(frozen=True)
class Offer:
    points: Decimal
    is_final: bool = False
    """True if it is the whole score, and no change."""


class CorrectedWork:
    """One student's work with the corrections that staff have saved. The next correction starts from it."""

    def __init__(self, desk: Desk, seat: Seat) -> None:
        self._records, self._seat = desk.records, seat
        self._results: dict[str, Result | None] = {}
        self.copies, self.has_slips_mended = saved_copies(seat.terms), has_slips_mended(seat.terms)

    @property
    def key(self) -> str:
        """Of the work in the store."""
        return self.copies[-1] if self.copies else self._records.work_in_force(self._seat.graded)

    def result(self, key: str | None = None) -> Result | None:
        """Its own, or another copy's. None for a copy that the present rubric has not graded."""
        graded, key = self._seat.graded, key or self.key
        if key not in self._results:
            self._results[key] = self._records.store.result(graded.owner, graded.grading, key)
        return self._results[key]

    def offer_for_slips(self) -> Decimal:
        if self._seat.ruling.final:
            return Decimal(0)
        paid = sum(
            each.amount or 0 for each in points_for(self._seat, [SLIPS]) if each.copy not in self.copies
        )
        return max(self.worth_of_slips() - paid, Decimal(0))

    def worth_of_slips(self) -> Decimal:
        start = self.result() if self.copies else self._seat.automatic
        if start is None or start.score is None:
            return Decimal(0)
        return self._gain(self._score(start, False), self._score(start, True))

    def offer_for(self, copy: str) -> Offer | None:
        """None if the copy gains nothing."""
        start, after, final = self.result(), self.result(copy), self._seat.ruling.final
        if start is None or after is None or self._seat.ruling.excusal:
            return None
        before, score = (self._score(each, self.has_slips_mended) for each in (start, after))
        if start.score is None or (start.status is Status.NOT_GRADABLE and final):
            return Offer(self._with_marks_and_penalty(score), is_final=True)
        if start.status is Status.NOT_GRADABLE:  # No late penalty has been taken.
            gain = self._with_marks_and_penalty(score) - self._seat.basis.marks
        else:
            gain = score - before if final else self._gain(before, score)
        for each in points_for(self._seat, self.faults_mended(copy)):
            if each.copy not in self.copies and each.subject != SLIPS:  # Those are in the start already.
                gain -= each.amount or 0
        return Offer(gain) if gain > 0 else None

    def faults_mended(self, copy: str) -> tuple[str, ...]:
        start, after = self.result(), self.result(copy)
        if start is None or after is None:
            raise ValueError("The rubric has changed since that copy was graded. Grade it again.")
        before = start.mended_scores
        checks = tuple(id for id, score in after.mended_scores.items() if score > before.get(id, 0))
        if len(after.slips) < len(start.slips) and not self.has_slips_mended:
            return (*checks, SLIPS)
        return checks

    def _score(self, result: Result, with_slips_mended: bool) -> Decimal:
        if with_slips_mended:
            return sum((repair.gain for repair in result.slips), result.score or Decimal(0))
        return forgive_slips(result, self._seat.terms.slip_cost).score or Decimal(0)

    def _gain(self, before: Decimal, after: Decimal) -> Decimal:
        """A late penalty that had nothing to take has its part of it."""
        return self._with_marks_and_penalty(after) - self._with_marks_and_penalty(before)

    def _with_marks_and_penalty(self, score: Decimal) -> Decimal:
        basis = self._seat.basis
        return max(score + basis.marks - late_points(basis.maximum, basis.late), Decimal(0))


def points_for(seat: Seat, faults: Collection[str]) -> list[Decision]:
    """The decisions that give points back for any of these faults."""
    gains = (each for each in seat.ruling.changes if (each.amount or 0) > 0)
    return [each for each in gains if any(fault in faults for fault in _faults_of(each))]


@dataclass(frozen=True)
class Undue:
    """A decision whose fault the work no longer has, or has only in part."""

    decision: Decision
    why: str
    still_due: Decimal = Decimal(0)


def find_undue(desk: Desk, seat: Seat) -> list[Undue]:
    """Among the decisions that need confirming."""
    stale = [each for each in seat.stale if each.kind in ("change", "comment")]
    if not stale or not desk.row(seat).checked:
        return []
    result = desk.records.automatic(seat.graded)
    scores = result.mended_scores
    lost = {check.id: check.max_score - scores[check.id] for check in result.checks}
    lost[SLIPS] = CorrectedWork(desk, seat).worth_of_slips()
    found = []
    for each in stale:
        faults, amount = _faults_of(each), each.amount or 0
        left = sum((lost.get(fault, Decimal(0)) for fault in faults), Decimal(0))
        if not faults:
            has_risen = each.basis is not None and (each.basis.score or 0) < (seat.basis.score or 0)
            if amount > 0 and has_risen and not result.failures:
                found.append(Undue(each, "every check passes now"))
        elif not left:
            found.append(Undue(each, "its fault is gone"))
        elif each.kind == "change" and left < amount:
            found.append(Undue(each, f"its fault now costs only {points(left)}", left))
    return found


def confirm_without(undue: Sequence[Undue]) -> Change:
    # What is still due names no copy: that was of other work, and no correction may start from it.
    lowered = (
        Decision("", "change", each.still_due, each.decision.text, faults=_faults_of(each.decision))
        for each in undue
        if each.still_due
    )
    return Change([*lowered, Decision("", "confirm")], [each.decision.number for each in undue])


def _faults_of(decision: Decision) -> tuple[str, ...]:
    return (SLIPS,) if decision.subject == SLIPS else decision.faults
